#include "policy/net/hosts_file.h"

#include "policy/net/resolver.h"

#define MAX_FILE ((size_t)64 << 20)
#define BLANKS " \t\r"

static bool is_plain_loopback(const struct ip_address *address)
{
    if (!ip_is_v4(address))
        return ip_is_loopback(address);
    return ip_to_v4(address) == INADDR_LOOPBACK || ip_to_v4(address) == INADDR_ANY;
}

static int read_line(struct hosts_file *hosts, char *line)
{
    char name[HOST_NAME_SIZE], *rest = NULL, *word;
    struct ip_address address;

    line[strcspn(line, "#")] = '\0';
    word = strtok_r(line, BLANKS, &rest);
    if (!word || !ip_parse(word, &address))
        return 0;
    while ((word = strtok_r(NULL, BLANKS, &rest))) {
        auto_free char *copy = NULL;

        if (!host_name_normalize(word, name))
            continue;
        if (is_plain_loopback(&address)) {
            if (strv_add(&hosts->loopback_names, name) < 0)
                return -ENOMEM;
            continue;
        }
        copy = strdup(name);
        if (!copy || array_grow(&hosts->items, hosts->count, sizeof(*hosts->items)) < 0)
            return -ENOMEM;
        hosts->items[hosts->count++] = (struct hosts_file_entry){ .address = address, .name = take_pointer(&copy) };
    }
    return 0;
}

int hosts_file_read(const struct world *world, struct hosts_file *ret)
{
    auto_buf text = { 0 };
    char *rest = NULL;
    int r = world->read_file("/etc/hosts", MAX_FILE, &text);

    /* What stile cannot read, the command cannot either. */
    if (r == -ENOMEM || r == -EFBIG)
        return r;
    if (r < 0 || !text.data)
        return 0;
    for (char *line = strtok_r(text.data, "\n", &rest); line; line = strtok_r(NULL, "\n", &rest)) {
        r = read_line(ret, line);
        if (r < 0)
            return r;
    }
    return 0;
}

void hosts_file_free(struct hosts_file *hosts)
{
    for (size_t i = 0; i < hosts->count; i++)
        free(hosts->items[i].name);
    free(hosts->items);
    strv_free(&hosts->loopback_names);
    *hosts = (struct hosts_file){ 0 };
}

size_t hosts_file_find(const struct hosts_file *hosts, const struct ip_address *address,
                       const char *ret[MAX_LISTED_NAMES + 1])
{
    size_t count = 0;

    for (size_t i = 0; i < hosts->count && count < MAX_LISTED_NAMES; i++)
        if (ip_equal(&hosts->items[i].address, address))
            ret[count++] = hosts->items[i].name;
    ret[count] = NULL;
    return count;
}
