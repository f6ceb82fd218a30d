#include "supervisor/ask/risk_targets.h"

#include <fcntl.h>

#include "base/escape.h"
#include "base/io.h"
#include "base/path.h"
#include "base/text.h"
#include "policy/risk/allowlist.h"
#include "policy/paths/anchor.h"
#include "policy/paths/coverage.h"
#include "supervisor/ask/question.h"
#include "supervisor/ask/removal_reach.h"

#define MAX_SHOWN_TARGETS 20
#define MAX_COUNTED 50000

char *stakes_resolve_target(const struct stakes *stakes, const char *target)
{
    const char *name = path_name(target);
    bool whole = !*name || among(name, ". ..");
    auto_free char *parent = path_parent(target), *folder = NULL;

    /* Links in /proc mean something else to the command than to us. */
    if (!parent || (*target != '/' && !stakes->cwd) || path_within(target, "/proc") || path_within(target, "/dev/fd") ||
        resolve_links(&stakes->setup->world, stakes->cwd, whole ? target : parent, NULL, &folder) < 0)
        return NULL;
    return whole ? take_pointer(&folder) : path_join(folder, name);
}

/* A new folder may hold old files that were moved into it, and an old one nothing but ignored files. */
static bool is_expendable(const struct stakes *stakes, const char *path)
{
    auto_strv names = { 0 };
    struct stat st;
    bool made;

    if (lstat(path, &st) < 0)
        return errno == ENOENT || errno == ENOTDIR;
    made = stakes->made && made_files_likely_has(stakes->made, AT_FDCWD, path, &st);
    if (!made && (!stakes->ignored || !policy_project_of(&stakes->setup->policy, path)))
        return false;
    if (!made && ignored_by_git(stakes->ignored, path))
        return true;
    if (!S_ISDIR(st.st_mode))
        return made;
    if (list_folder_at(AT_FDCWD, path, &names) < 0)
        return false;
    for (size_t i = 0; i < names.count; i++) {
        auto_free char *inner = path_join(path, names.items[i]);

        if (!inner || !is_expendable(stakes, inner))
            return false;
    }
    return true;
}

bool stakes_are_nil(const struct stakes *stakes, const struct risk *risk)
{
    const struct setup *setup = stakes->setup;

    if (risk->effect == TARGETS_NONE)
        return false;
    for (size_t i = 0; i < risk->targets.count; i++) {
        auto_free char *path = *risk->targets.items[i] ? stakes_resolve_target(stakes, risk->targets.items[i]) : NULL;

        if (*risk->targets.items[i] &&
            (!path || (!is_temporary(&setup->policy, &setup->world, path) && !is_expendable(stakes, path))))
            return false;
    }
    return true;
}

struct holdings {
    json_int_t files, bytes;
    int visited;
    dev_t device;
};

static void count(const char *path, const struct stat *st, struct holdings *holdings)
{
    auto_strv names = { 0 };

    if (!S_ISDIR(st->st_mode)) {
        holdings->files++;
        holdings->bytes += st->st_size;
    } else if (st->st_dev == holdings->device) {
        list_folder_at(AT_FDCWD, path, &names);
    }
    for (size_t i = 0; i < names.count && ++holdings->visited < MAX_COUNTED; i++) {
        auto_free char *inner = path_join(path, names.items[i]);
        struct stat inner_st;

        if (inner && lstat(inner, &inner_st) == 0)
            count(inner, &inner_st, holdings);
    }
}

static json_t *describe_target(const struct stakes *stakes, const char *target)
{
    auto_free char *path = stakes_resolve_target(stakes, target);
    struct holdings holdings = { 0 };
    struct stat st;
    bool found = path && lstat(path, &st) == 0;
    bool absent = path && !found && errno == ENOENT;

    if (found) {
        holdings.device = st.st_dev;
        count(path, &st, &holdings);
    }
    return json_pack("{so sI sI sb sb}", "path", json_bytes(path ? path : target), "files", holdings.files, "bytes",
                     holdings.bytes, "more", holdings.visited >= MAX_COUNTED || (!found && !absent), "absent", absent);
}

json_t *risk_question(const struct stakes *stakes, const struct risk *risk, char *const *argv)
{
    auto_free char *reason = format_text("it %s", risk->reason);
    auto_buf prefix = { 0 };
    auto_strv words = { 0 };
    enum sweep sweep = sweep_of(stakes, risk);
    bool savable = sweep == SWEEP_NONE && stakes->setup->settings.mode == MODE_LOCAL &&
                   strv_add_all(&words, argv) == 0 && !allowlist_objection(&words);
    json_t *question = question_new("risk", savable ? "skip run allowlist" : "skip run", argv, stakes->cwd, reason);
    json_t *targets = json_array();

    for (size_t i = 0; i < risk->targets.count && i < MAX_SHOWN_TARGETS; i++)
        json_array_append_new(targets, describe_target(stakes, risk->targets.items[i]));
    json_object_set_new(question, "risk", json_string(risk->kind));
    json_object_set_new(question, "targets", targets);
    if (sweep != SWEEP_NONE)
        question_add_caution(question, sweep_caution(sweep));
    /* Only an entry equal to the whole command spares the question. */
    quote_command(&prefix, argv);
    if (savable)
        json_object_set_new(question, "prefix", json_bytes(buf_text(&prefix)));
    return question;
}
