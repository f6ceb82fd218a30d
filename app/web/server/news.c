#include "app/web/server/news.h"

#include <inttypes.h>
#include <sys/stat.h>

#include "app/web/server/client.h"
#include "base/clock.h"
#include "base/number_map.h"
#include "policy/paths/expand.h"
#include "store/layout.h"
#include "store/queue/queue.h"

#define LOOK_EVERY_MS 150

/* The page takes a much longer silence for a lost connection. */
#define LONGEST_WAIT_SECONDS 4

/* Takes over `path`. The count of links tells a new folder in one whose time has not moved on yet. */
static json_t *stamp_of_file(char *path)
{
    auto_free char *owned = path;
    struct stat st;

    if (!owned || stat(owned, &st) < 0)
        return json_string("none");
    return json_sprintf("%llx-%llx-%llx-%llx-%lx", (unsigned long long)st.st_ino, (unsigned long long)st.st_nlink,
                        (unsigned long long)st.st_size, (unsigned long long)st.st_ctim.tv_sec, st.st_ctim.tv_nsec);
}

static json_t *stamp_of_questions(const struct world *world)
{
    auto_close int queue = queue_open(world, false);
    auto_strv ids = { 0 };
    uint64_t hash = 0;

    queue_list_waiting(queue, &ids);
    for (size_t i = 0; i < ids.count; i++)
        hash += hash_bytes(0, ids.items[i], strlen(ids.items[i]));
    return json_sprintf("%" PRIx64, hash);
}

static json_t *read_stamps(const struct world *world)
{
    return json_pack("{so so so so}", "questions", stamp_of_questions(world), "runs",
                     stamp_of_file(state_file_path(world, RUNS_FOLDER)), "sessions",
                     stamp_of_file(state_file_path(world, SESSIONS_FOLDER)), "settings",
                     stamp_of_file(settings_path(world)));
}

json_t *news_await(const struct world *world, const json_t *seen, int client)
{
    int64_t deadline = deadline_in(LONGEST_WAIT_SECONDS);

    for (;;) {
        auto_json *stamps = read_stamps(world);

        if (!json_equal(stamps, seen) || ms_until(deadline) == 0 || client_leaves_within(client, LOOK_EVERY_MS))
            return json_incref(stamps);
    }
}
