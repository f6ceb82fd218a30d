#include "policy/git/config_url.h"

#include <ctype.h>

#include "base/escape.h"
#include "base/text.h"

/* For any other, git runs git-remote-SCHEME. */
#define SCHEMES "http https ssh git git+ssh ssh+git ftp ftps"

static bool has_control_character(const char *text, size_t length)
{
    for (size_t i = 0; i < length; i++)
        if ((unsigned char)text[i] < ' ' || text[i] == '\x7f')
            return true;
    return false;
}

/*
 * `login` is [USER@]HOST[:PORT]. ssh puts the user and the host into the shell line of a ProxyCommand
 * (CVE-2023-51385), so they may have nothing that a shell would read.
 */
static bool is_harmless_for_ssh(const char *login, size_t length)
{
    bool starts_word = true;

    for (size_t i = 0; i < length; i++) {
        unsigned char c = (unsigned char)login[i];

        if (c == '-' && starts_word)
            return false;
        if (!isalnum(c) && c < 0x80 && !strchr("-._+%=@:[]", c))
            return false;
        starts_word = strchr("@:[]", c);
    }
    return length > 0;
}

/* The length of the login at the start of `text`, which ends at a `separator` outside brackets. */
static size_t login_length(const char *text, char separator)
{
    const char *bracket = strstr(text, "@["), *end;

    if (!bracket && *text == '[')
        bracket = text;
    if (bracket)
        bracket = strchr(bracket, ']');
    end = strchr(text_or(bracket, text), separator);
    if (!end)
        return strlen(text);
    return (size_t)(end - text);
}

/* `rest` is what follows "://". */
static bool is_harmless_network_url(const char *scheme, const char *rest)
{
    auto_free char *text = strdup(rest);
    const char *host;
    size_t length;

    if (!text || has_control_character(text, decode_percents(text)))
        return false;
    if (!word_in_list(scheme, "http https ftp ftps"))
        return is_harmless_for_ssh(text, login_length(text, '/'));
    length = strcspn(text, "/");
    host = text + length;
    while (host > text && host[-1] != '@')
        host--;
    return length > 0 && *text != '-' && *host != '-';
}

/* git looks for a host in brackets even here, and would then open another path than the one that is written. */
static bool is_harmless_path(const char *path)
{
    return *path != '[' && !strstr(path, "@[");
}

static bool is_local(const char *url)
{
    return url[strcspn(url, ":/")] != ':';
}

bool git_url_is_harmless(const char *url)
{
    size_t length = strcspn(url, ":");
    const char *rest = after_prefix(url + length, "://");
    char scheme[16];

    if (!*url || *url == '-' || has_control_character(url, strlen(url)))
        return false;
    if (is_local(url))
        return is_harmless_path(url);
    if (!rest) {
        bool is_in_brackets = memchr(url, '[', length);

        if (after_prefix(url + length, "::") && !is_in_brackets)
            return false;
        length = login_length(url, ':');
        return url[length] == ':' && url[length + 1] != '-' && is_harmless_for_ssh(url, length);
    }
    /* git decodes a file:// URL, and git_url_local_path() does not. */
    if (after_prefix(url, "file://"))
        return (*rest == '/' || after_prefix(rest, "localhost/")) && !strchr(rest, '%') && is_harmless_path(rest);
    if (length >= sizeof(scheme))
        return false;
    copy_text(scheme, length + 1, url);
    return word_in_list(scheme, SCHEMES) && is_harmless_network_url(scheme, rest);
}

const char *git_url_local_path(const char *url)
{
    const char *rest = after_prefix(url, "file://");

    if (rest)
        return strchr(rest, '/');
    if (*url && is_local(url))
        return url;
    return NULL;
}
