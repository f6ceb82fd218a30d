#include "store/agents/task_answers.h"

#include <fcntl.h>

#include "base/os/sha256.h"
#include "base/path.h"
#include "store/agents/agent_record.h"

static const struct {
    enum agent_folder folder;
    const char *member; /* of the record, for the grant's path */
} kinds[GRANT_KINDS] = {
    [GRANT_GIT] = { AGENT_FOLDER_GIT, "project" },
    [GRANT_HOST] = { AGENT_FOLDER_HOSTS, "host" },
};

static void name_record(const char *task, const struct grant *grant, char name[HASH_SIZE])
{
    char task_hash[HASH_SIZE];

    sha256_hex("", task, strlen(task), task_hash);
    sha256_hex(task_hash, grant->path, strlen(grant->path), name);
}

int task_answer_store(const struct world *world, const char *task, const struct grant *grant)
{
    auto_json *record =
        json_pack("{so so}", "task", json_bytes(task), kinds[grant->kind].member, json_bytes(grant->path));
    auto_close int folder = agent_folder_open(world, kinds[grant->kind].folder);
    char name[HASH_SIZE];

    if (folder < 0)
        return folder;
    name_record(task, grant, name);
    return agent_record_save(folder, name, record);
}

bool task_answer_is_stored(const struct world *world, const char *task, const struct grant *grant)
{
    auto_free char *folder = NULL, *path = NULL;
    auto_json *record = NULL;
    char name[HASH_SIZE];

    if (task)
        folder = agent_folder_path(world, kinds[grant->kind].folder);
    if (!folder)
        return false;
    name_record(task, grant, name);
    path = path_join(folder, name);
    return path && agent_record_load(AT_FDCWD, path, &record) == 0;
}
