#include "supervisor/live/linux/secrets.h"

#include <fcntl.h>

#include "base/os/linux/proc.h"
#include "policy/secrets/env_files.h"

#define MASK "***"

/* What comes before the process id in an `exec` record. No string can hold it, since its quotes would be escaped. */
#define EXEC_OPENING "\"event\":\"exec\",\"pid\":"

static int learn_from_env_files(struct masking *masking, struct world world, const json_t *folder)
{
    auto_free char *path = json_to_bytes(folder);
    int r;

    if (!path)
        return 0;
    world.untrusted = world.env_file_secrets = (struct strv){ 0 };
    r = distrust_env_files(&world, path);
    if (r >= 0)
        r = masking_learn(masking, world.env_file_secrets.items);
    strv_free(&world.untrusted);
    strv_free(&world.env_file_secrets);
    return r;
}

json_t *live_masked_words(struct masking *masking, pid_t pid)
{
    auto_strv argv = { 0 };
    auto_json *record = NULL;

    process_arguments(pid, &argv);
    record = json_pack("{so}", "argv", json_strv(&argv));
    if (!record || masking_apply_to_record(masking, record) < 0)
        return NULL;
    return json_incref(json_object_get(record, "argv"));
}

static int learn_from_processes(struct masking *masking, const struct live_processes *processes)
{
    for (size_t i = 0; i < SMALLER(processes->count, MAX_SHOWN_PROCESSES); i++) {
        pid_t thread = process_living_thread(processes->items[i].id.pid);
        auto_json *words = live_masked_words(masking, thread);
        auto_strv entries = { 0 };

        if (!words || process_environment(thread, &entries) == -ENOMEM)
            return -ENOMEM;
        if (masking_learn(masking, entries.items) < 0)
            return -ENOMEM;
    }
    return 0;
}

/* The two lists are matched from their ends, as the kernel puts a script's interpreter in front. */
static int learn_from_exec(struct masking *masking, const json_t *record, pid_t pid)
{
    auto_json *words = live_masked_words(masking, pid);
    auto_strv logged = { 0 }, present = { 0 };

    if (!words || json_to_words(words, &present) < 0 || json_to_words(json_object_get(record, "argv"), &logged) < 0)
        return -ENOMEM;
    for (size_t back = 1; back <= SMALLER(logged.count, present.count); back++) {
        const char *word = present.items[present.count - back];

        if (!*word || strstr(word, MASK) || !strstr(logged.items[logged.count - back], MASK))
            continue;
        if (strv_add(&masking->known, word) < 0)
            return -ENOMEM;
    }
    return 0;
}

/* The log also knew the values of programs that have ended since. Only a process's last exec is of use. */
static int learn_from_log(struct masking *masking, const struct live_scope *scope, const struct live_run *run)
{
    auto_close int folder = live_run_open_folder(scope, run->id);
    auto_log_reader reader = { .fd = openat(folder, LOG_FILE, O_RDONLY | O_CLOEXEC) };
    auto_json *last_execs = json_object();

    while (log_reader_next(&reader) > 0) {
        const char *opening = memmem(reader.line, reader.length, EXEC_OPENING, strlen(EXEC_OPENING));
        json_t *record = NULL;
        char key[16];
        pid_t pid;

        if (!opening)
            continue;
        pid = (pid_t)strtol(opening + strlen(EXEC_OPENING), NULL, 10);
        if (live_processes_have(&run->processes, pid))
            record = log_reader_record(&reader);
        snprintf(key, sizeof(key), "%d", pid);
        if (record && json_object_set_new(last_execs, key, record) < 0)
            return -ENOMEM;
    }
    for (void *at = json_object_iter(last_execs); at; at = json_object_iter_next(last_execs, at)) {
        const json_t *record = json_object_iter_value(at);

        if (learn_from_exec(masking, record, (pid_t)record_number(record, "pid")) < 0)
            return -ENOMEM;
    }
    return 0;
}

int live_learn_secrets(struct masking *masking, const struct live_scope *scope, const struct live_run *run)
{
    const json_t *projects = json_object_get(run->start, "projects");
    const struct world *world = &scope->setup->world;

    if (masking_init(masking) < 0 || learn_from_env_files(masking, *world, json_object_get(run->start, "cwd")) < 0)
        return -ENOMEM;
    for (size_t i = 0; i < json_array_size(projects); i++)
        if (learn_from_env_files(masking, *world, json_array_get(projects, i)) < 0)
            return -ENOMEM;
    /* A supervisor has the words and the environment of `stile run`. */
    if (learn_from_processes(masking, &run->supervisors) < 0 || learn_from_processes(masking, &run->processes) < 0)
        return -ENOMEM;
    return learn_from_log(masking, scope, run);
}
