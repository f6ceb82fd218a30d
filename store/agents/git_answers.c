#include "store/agents/git_answers.h"

#include <fcntl.h>

#include "base/os/sha256.h"
#include "base/path.h"
#include "store/agents/agent_record.h"

static void name_record(const char *task, const char *project, char name[HASH_SIZE])
{
    char task_hash[HASH_SIZE];

    sha256_hex("", task, strlen(task), task_hash);
    sha256_hex(task_hash, project, strlen(project), name);
}

int git_answer_store(const struct world *world, const char *task, const char *project)
{
    auto_json *record = json_pack("{so so}", "task", json_bytes(task), "project", json_bytes(project));
    auto_close int folder = agent_folder_open(world, AGENT_FOLDER_GIT);
    char name[HASH_SIZE];

    if (folder < 0)
        return folder;
    name_record(task, project, name);
    return agent_record_save(folder, name, record);
}

bool git_answer_is_stored(const struct world *world, const char *task, const char *project)
{
    auto_free char *folder = NULL, *path = NULL;
    auto_json *record = NULL;
    char name[HASH_SIZE];

    if (task)
        folder = agent_folder_path(world, AGENT_FOLDER_GIT);
    if (!folder)
        return false;
    name_record(task, project, name);
    path = path_join(folder, name);
    return path && agent_record_load(AT_FDCWD, path, &record) == 0;
}
