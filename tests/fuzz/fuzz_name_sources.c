/* One text, read both as resolv.conf and as /etc/hosts. */
#include "tests/unit/unit.h"

#include "policy/net/name_sources.h"
#include "tests/fuzz/fuzz.h"
#include "tests/unit/fake_world.h"

/* Each query of a search must be read back as the name that was typed, or a rule for that name would miss it. */
static void check_search(const struct resolver *resolver, const char *typed)
{
    auto_strv queries = { 0 };

    require(resolver_list_queries(resolver, typed, &queries) == 0);
    for (size_t i = 0; i < queries.count; i++) {
        struct name_readings readings;

        if (!host_name_is_valid(queries.items[i]))
            continue;
        resolver_read_name(resolver, queries.items[i], &readings);
        require(words_contain((char *const *)readings.names, typed));
        require(host_name_is_valid(resolver_typed_name(resolver, &readings)));
    }
}

void fuzz_one(const char *bytes, size_t length)
{
    auto_free char *resolver = format_text("/etc/resolv.conf = %s", bytes),
                   *hosts = format_text("/etc/hosts = %s", bytes);
    struct world world = fake_world(LIST(resolver, hosts));
    struct name_sources *sources;
    struct error error;

    (void)length;
    require(name_sources_read(&world, "box.corp.test", &sources, &error) == 0);
    require(sources->resolver.server_count >= 1 && sources->resolver.server_count <= MAX_NAME_SERVERS);
    check_search(&sources->resolver, "db.example");
    for (size_t i = 0; i < sources->hosts.count; i++) {
        const char *names[MAX_LISTED_NAMES + 1];

        require(hosts_file_find(&sources->hosts, &sources->hosts.items[i].address, names) > 0);
        require(host_name_is_valid(sources->hosts.items[i].name));
    }
    name_sources_free(sources);
}
