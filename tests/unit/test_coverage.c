/* Which places undo covers, and what looks like build output. */
#include "tests/unit/unit.h"

#include "policy/paths/coverage.h"
#include "tests/unit/fake_world.h"

struct place_row {
    const char *path;
    bool expected;
};

TEST(undo_covers_all_but_temporary_folders_caches_and_stores)
{
    static const struct place_row rows[] = {
        { PROJECT "/node_modules/a", true },
        { HOME "/.local/share/app/data", true },
        { HOME "/.local/share/app/cache/data", true },
        { HOME "/.local/share/pnpm-notes/data", true },
        { HOME "/.local/bin/tool", true },
        { HOME "/.cargo/bin/tool", true },
        { HOME "/go/bin/tool", true },
        { HOME "/granted/file", true },
        { "/tmp/granted/file", true },
        { "/elsewhere/allowed-once", true },
        { "/tmp/file", false },
        { "/dev/shm/file", false },
        { "/dev/pts/1", false },
        { "/proc/1/comm", false },
        { HOME "/.cache/file", false },
        { HOME "/.cargo/registry/file", false },
        { HOME "/.cargo/binary", false },
        { HOME "/go", false },
        { HOME "/go/pkg/mod/file", false },
        { HOME "/.local/share/pnpm/store/file", false },
        { HOME "/.local/lib/python3/site-packages/file", false },
        { HOME "/granted/node_modules", false },
        { "/moved-cache/file", false },
    };
    const char *const *facts = LIST("XDG_CACHE_HOME=/moved-cache");
    struct world world;
    auto_sandbox box;

    sandbox_init(&box, facts, "{\"filesystem\": {\"readWrite\": [\"~/granted\", \"/tmp/granted\"]}}");
    world = fake_world(facts);
    for_rows(row, rows)
        check(undo_covers(&box.policy, &world, row->path) == row->expected, "%s", row->path);
}

TEST(build_output_is_known_by_a_name_or_a_tag_within_the_project)
{
    static const struct place_row rows[] = {
        { "/build/p/target/debug/app", true }, { "/build/p/web/node_modules/a/b", true },
        { "/build/p/main.o", true },           { "/build/p/tagged/in/file", true },
        { "/build/p/data/file", false },       { "/build/p/targets/file", false },
        { "/build/p/target", false },          { "/build/p/.env", false },
    };
    struct world world = fake_world(LIST("/build/p/tagged/CACHEDIR.TAG = x", "/build/CACHEDIR.TAG = x"));

    for_rows(row, rows)
        check(looks_like_build_output(&world, "/build/p", row->path) == row->expected, "%s", row->path);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(undo_covers_all_but_temporary_folders_caches_and_stores),
        cmocka_unit_test(build_output_is_known_by_a_name_or_a_tag_within_the_project),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
