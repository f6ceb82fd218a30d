#include "app/hook/plain_reading.h"

#include <ctype.h>

#include "base/text.h"
#include "policy/paths/anchor.h"
#include "policy/shell/line.h"

#define READERS "cat cd cut echo grep head ls nl pwd rg stat tail tr true wc which"
#define GIT_READERS "blame diff log ls-files rev-parse show status"

/* The starts of the options with which one of them writes, or runs another program. */
static const char *const other_work[] = { "--output", "--pre", "--hostname-bin", "--ext-diff" };

static bool is_plain_option(const char *word)
{
    for (size_t i = 0; i < COUNT(other_work); i++)
        if (after_prefix(word, other_work[i]))
            return false;
    return !strpbrk(word, "/~");
}

/* `cwd` has no link in it. A word that is no path passes as one in that folder. */
static bool stays_in_projects(const struct setup *setup, const char *cwd, const char *word, char **ret_path)
{
    return resolve_links(&setup->world, cwd, word, NULL, ret_path) == 0 && policy_project_of(&setup->policy, *ret_path);
}

static bool is_plain_command(const struct setup *setup, const struct strv *words, char **cwd)
{
    const char *program = words->items[0];
    bool is_cd = text_equal(program, "cd");

    if (!word_in_list(program, READERS) &&
        !(text_equal(program, "git") && words->count > 1 && word_in_list(words->items[1], GIT_READERS)))
        return false;
    if (is_cd && (words->count != 2 || *words->items[1] == '-'))
        return false;
    for (char *const *word = words->items + 1; *word; word++) {
        auto_free char *path = NULL;

        if (**word == '-' ? !is_plain_option(*word) : !stays_in_projects(setup, *cwd, *word, &path))
            return false;
        if (is_cd) {
            free(*cwd);
            *cwd = take_pointer(&path);
        }
    }
    return true;
}

/* Makes plain text of what changes nothing here. A `*` after a name's first dot stays, as it may match `..`. */
static void simplify(char *text)
{
    static const char *const redirections[] = { " 2>/dev/null", " 2>&1" };

    for (char *star = text; (star = strchr(star, '*')); star++)
        if (star - text < 2 || star[-1] != '.' || isalnum((unsigned char)star[-2]))
            *star = '_';
    for (size_t i = 0; i < COUNT(redirections); i++) {
        size_t length = strlen(redirections[i]);

        for (char *at = text; (at = strstr(at, redirections[i])); at += length)
            if (strchr(" ;", at[length]))
                memset(at, ' ', length);
    }
}

bool is_plain_reading(const struct setup *setup, const char *text)
{
    auto_free char *cwd = setup->world.cwd ? strdup(setup->world.cwd) : NULL, *simple = strdup(text);
    auto_line line = { 0 };

    if (!cwd || !simple || !policy_project_of(&setup->policy, cwd))
        return false;
    simplify(simple);
    if (line_parse(simple, &line) < 0 || line.obstacle)
        return false;
    for (size_t i = 0; i < line.count; i++)
        if (!is_plain_command(setup, &line.commands[i].words, &cwd))
            return false;
    return true;
}
