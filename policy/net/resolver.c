#include "policy/net/resolver.h"

#include <ctype.h>
#include <net/if.h>

#include "base/text.h"

#define MAX_FILE 65536
#define MAX_LEAST_DOTS 15
#define NAME_SERVER_PORT 53
#define BLANKS " \t\r"

bool host_name_normalize(const char *text, char ret[HOST_NAME_SIZE])
{
    if (!copy_text(ret, HOST_NAME_SIZE, text))
        return false;
    for (char *at = ret; *at; at++)
        *at = (char)tolower((unsigned char)*at);
    if (ends_with(ret, "."))
        ret[strlen(ret) - 1] = '\0';
    return host_name_is_valid(ret);
}

bool host_name_is_loopback(const char *name)
{
    return text_equal(name, "localhost") || ends_with(name, ".localhost");
}

static void add_server(struct resolver *resolver, char *text)
{
    struct endpoint server = { .port = NAME_SERVER_PORT };
    char *device = strchr(text, '%');

    if (device) {
        *device++ = '\0';
        server.scope = if_nametoindex(device);
    }
    if (device && !server.scope)
        server.scope = (uint32_t)strtoul(device, NULL, 10);
    if (resolver->server_count < MAX_NAME_SERVERS && ip_parse(text, &server.ip))
        resolver->servers[resolver->server_count++] = server;
}

static void add_domain(struct resolver *resolver, const char *text)
{
    if (resolver->domain_count < MAX_SEARCH_DOMAINS &&
        host_name_normalize(text, resolver->domains[resolver->domain_count]))
        resolver->domain_count++;
}

static void read_line(struct resolver *resolver, char *line)
{
    char *rest = NULL, *keyword = strtok_r(line, BLANKS, &rest);
    bool names_domains = keyword && word_in_list(keyword, "search domain");

    if (names_domains)
        resolver->domain_count = 0;
    for (char *word; keyword && (word = strtok_r(NULL, BLANKS, &rest)) && !strchr("#;", *word);) {
        const char *dots = after_prefix(word, "ndots:");

        if (names_domains)
            add_domain(resolver, word);
        else if (text_equal(keyword, "nameserver"))
            add_server(resolver, word);
        else if (text_equal(keyword, "options") && dots)
            resolver->least_dots = (unsigned)SMALLER(strtoul(dots, NULL, 10), MAX_LEAST_DOTS);
    }
}

void resolver_read(const struct world *world, const char *own_name, struct resolver *ret)
{
    const char *own_domain = strchr(own_name, '.');
    auto_buf text = { 0 };
    char *rest = NULL;

    ret->server_count = ret->domain_count = 0;
    ret->least_dots = 1;
    if (own_domain)
        add_domain(ret, own_domain + 1);
    if (world->read_file(RESOLVER_FILE, MAX_FILE, &text) >= 0 && text.data)
        for (char *line = strtok_r(text.data, "\n", &rest); line; line = strtok_r(NULL, "\n", &rest))
            read_line(ret, line);
    if (!ret->server_count)
        add_server(ret, (char[]){ "127.0.0.1" });
}

bool resolver_has_server(const struct resolver *resolver, const struct ip_address *ip)
{
    for (size_t i = 0; i < resolver->server_count; i++)
        if (ip_equal(&resolver->servers[i].ip, ip))
            return true;
    return false;
}

void resolver_read_name(const struct resolver *resolver, const char *name, struct name_readings *ret)
{
    size_t length = strlen(name), count = 1;

    copy_text(ret->room[0], HOST_NAME_SIZE, name);
    ret->shortest = ret->names[0] = ret->room[0];
    for (size_t i = 0; i < resolver->domain_count; i++) {
        size_t tail = strlen(resolver->domains[i]) + 1;
        char *reading = ret->room[count];

        if (length <= tail || name[length - tail] != '.' || !ends_with(name, resolver->domains[i]))
            continue;
        copy_text(reading, length - tail + 1, name);
        if (!host_name_is_valid(reading))
            continue;
        ret->names[count++] = reading;
        if (strlen(reading) < strlen(ret->shortest))
            ret->shortest = reading;
    }
    ret->names[count] = NULL;
}

static unsigned count_dots(const char *name)
{
    unsigned count = 0;

    for (; *name; name++)
        count += *name == '.';
    return count;
}

/* In Kubernetes, the first query for example.com is for example.com.default.svc.cluster.local. */
const char *resolver_typed_name(const struct resolver *resolver, const struct name_readings *readings)
{
    unsigned dots = count_dots(readings->shortest);

    if (dots > 0 && dots < resolver->least_dots)
        return readings->shortest;
    return readings->names[0];
}

int resolver_list_queries(const struct resolver *resolver, const char *typed, struct strv *ret)
{
    bool comes_first = count_dots(typed) >= resolver->least_dots;

    if (comes_first && strv_add(ret, typed) < 0)
        return -ENOMEM;
    for (size_t i = 0; i < resolver->domain_count; i++)
        if (strv_adopt(ret, format_text("%s.%s", typed, resolver->domains[i])) < 0)
            return -ENOMEM;
    if (comes_first)
        return 0;
    return strv_add(ret, typed);
}
