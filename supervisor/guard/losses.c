/* Pauses a change that would destroy what undo cannot keep. */
#include <elf.h>
#include <fcntl.h>

#include "base/text.h"
#include "policy/paths/coverage.h"
#include "supervisor/guard/guard.h"
#include "supervisor/setup/describe.h"

#define OR_APPROVE "; the user can also approve it, at a terminal or in `stile watch`"

static bool is_program(const struct place *place)
{
    auto_close int fd = openat(place->folder, place->name, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
    char magic[SELFMAG];

    return pread(fd, magic, sizeof(magic), 0) == sizeof(magic) && memcmp(magic, ELFMAG, sizeof(magic)) == 0;
}

/* A file does not become build output by being moved or linked to where that lies. */
static bool destroys_only_build_output(struct guard *guard, const struct change *change)
{
    const struct setup *setup = guard->run->setup;
    const struct place *place = change_victim(change);
    const char *project = policy_project_of(&setup->policy, place->path);

    if (!project || recorder_has_moved(&guard->recorder, &place->st))
        return false;
    if (change->kind == CHANGE_WRITE && place->st.st_nlink > 1)
        return false;
    return (looks_like_build_output(&setup->world, project, place->path) || is_program(place)) &&
           ignored_by_git(&guard->ignored, place->path);
}

static const char *verb_for(const struct change *change)
{
    if (change->kind == CHANGE_REMOVE)
        return "delete";
    if (change->kind == CHANGE_WRITE)
        return "overwrite";
    return change_victim(change) == change->to ? "replace" : "move away";
}

static struct answer ask_about_loss(struct guard *guard, struct caller *caller, const struct change *change, int cause)
{
    const struct place *victim = change_victim(change);
    auto_free char *reason = format_text("it wants to %s %s, and undo cannot keep it: %s", verb_for(change),
                                         shown_path(guard->run->setup, victim->path), keep_failure_text(cause));
    auto_json *question = question_about(caller, "cannot-undo", "stop once this-run", reason);

    json_object_set_new(question, "op", json_string(change->op));
    json_object_set_new(question, "path", json_bytes(victim->path));
    if (S_ISREG(victim->st.st_mode))
        json_object_set_new(question, "targets",
                            json_pack("[{so si sI}]", "path", json_bytes(victim->path), "files", 1, "bytes",
                                      (json_int_t)victim->st.st_size));
    if (guard->run->setup->settings.risky == RISKY_SKIP)
        return question_safe_answer(question, ENDING_NOBODY);
    return guard_ask(guard, caller, question);
}

static const char *remedy_for(int cause)
{
    if (cause == KEEP_TOO_LARGE)
        return "to allow it, raise history.maxFileMiB or use --no-undo" OR_APPROVE;
    if (cause == KEEP_TOO_MUCH)
        return "to allow it, raise history.maxMiB or use --no-undo" OR_APPROVE;
    return "to allow it, use --no-undo" OR_APPROVE;
}

static void note_refusal(struct guard *guard, struct caller *caller, const struct change *change, int cause)
{
    auto_free char *reason = format_text("undo could not bring it back: %s", keep_failure_text(cause));
    struct denial denial = { .op = change->op,
                             .path = change_victim(change)->path,
                             .reason = reason ? reason : "",
                             .remedy = remedy_for(cause),
                             .is_final = true };

    /* Outside, a retry would do just what was not approved. */
    guard->run->board->declined = true;
    guard_decide(guard, caller, &denial);
}

/* With the turn. A call that has waited for its answer is made anew, and so comes here a second time. */
static bool may_lose(struct guard *guard, struct caller *caller, const struct change *change, int cause)
{
    struct standing_answers *standing = &guard->run->board->standing;
    const struct place *victim = change_victim(change);
    struct answer answer;

    if (standing->losses || number_map_find(&guard->losses.approved, inode_key(&victim->st)) ||
        destroys_only_build_output(guard, change))
        return true;
    if (guard->losses.stopped)
        return false;
    answer = ask_about_loss(guard, caller, change, cause);
    if (caller->interruption)
        return false;
    if (equal(answer.choice, "this-run"))
        standing->losses = true;
    guard->losses.stopped = equal(answer.choice, "stop");
    return standing->losses ||
           (!guard->losses.stopped && number_map_add(&guard->losses.approved, inode_key(&victim->st)));
}

int guard_make_undoable(struct guard *guard, struct caller *caller, const struct change *change,
                        struct change_maker maker)
{
    int result, cause = recorder_apply(&guard->recorder, change, guard->run->board->standing.losses, maker, &result);
    bool approved;

    if (cause == 0)
        return result;
    if (!guard_await_turn(&guard->losses.turn, caller))
        return caller->interruption ? caller->interruption : -EPERM;
    approved = may_lose(guard, caller, change, cause);
    pthread_mutex_unlock(&guard->losses.turn);
    if (approved && recorder_apply(&guard->recorder, change, true, maker, &result) == 0)
        return result;
    if (caller->interruption)
        return caller->interruption;
    note_refusal(guard, caller, change, cause);
    return -EPERM;
}
