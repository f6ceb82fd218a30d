#include "store/sessions/apply.h"

#include <fcntl.h>
#include <limits.h>

#include "base/io.h"
#include "base/os/linux/copy.h"
#include "base/os/linux/pin.h"
#include "base/path.h"
#include "base/text.h"

/* A set-id bit from a session would lend the user's rights to whoever runs the file. */
#define APPLIED_BITS 01777

static bool is_named(const struct session_change *change, const char *name)
{
    bool leads_there = !change->before && S_ISDIR(change->after) && path_within(name, change->path);

    return leads_there || path_within(change->path, name);
}

static enum need need_of(const struct session_change *change)
{
    if (!change->after)
        return NEED_DISMANTLE;
    if (S_ISLNK(change->after))
        return NEED_MAKE_TREE;
    return NEED_CONTENT;
}

/* Writable folders need no protection against a link here. */
const struct rule *protection_of_change(const struct policy *policy, const struct session_change *change)
{
    enum need need = need_of(change);
    struct ruling ruling = policy_judge(policy, change->path, need);

    if (ruling.verdict != VERDICT_DENY || !ruling.rule || ruling.rule->effect == EFFECT_READ_WRITE)
        return NULL;
    return ruling.rule;
}

/* A linked work tree's git directory lies in the shared one, and each has a rule. */
static bool names_protected_path(const struct policy *policy, const char *name, const struct rule *protection)
{
    const struct rule *rule = policy_judge(policy, name, NEED_CONTENT).rule;

    return rule == protection || (rule && rule->subject == SUBJECT_GIT && protection->subject == SUBJECT_GIT);
}

static void add_note(struct apply_result *result, struct apply_note note)
{
    if (array_grow(&result->notes, result->note_count, sizeof(note)) == 0)
        result->notes[result->note_count++] = note;
}

static void note_left_out(struct apply_result *result, const struct rule *rule)
{
    for (size_t i = 0; i < result->note_count; i++)
        if (result->notes[i].kind == APPLY_LEFT_OUT && text_equal(result->notes[i].path, rule->path))
            return;
    add_note(result, (struct apply_note){ .kind = APPLY_LEFT_OUT, .path = rule->path, .rule = rule });
}

/* Naming a folder above a protected path does not name that path. */
static bool is_chosen(const struct apply_request *request, const struct session_change *change,
                      struct apply_result *result)
{
    const struct rule *protection = protection_of_change(request->policy, change);
    bool wanted = !request->named->count;

    for (size_t i = 0; i < request->named->count; i++) {
        const char *name = request->named->items[i];

        if (!is_named(change, name))
            continue;
        wanted = true;
        if (protection && protection->origin != ORIGIN_ALWAYS &&
            (text_equal(name, change->path) || names_protected_path(request->policy, name, protection)))
            return true;
    }
    if (wanted && protection)
        note_left_out(result, protection);
    return wanted && !protection;
}

bool apply_would_make(const struct apply_request *request, const struct session_change *change)
{
    auto_apply_result unused = { 0 };

    return is_chosen(request, change, &unused);
}

/* Root would otherwise take over each file that it replaces. */
static int give_owner(const struct session_change *change, int folder, const char *name)
{
    if (geteuid() != 0)
        return 0;
    return or_errno(fchownat(folder, name, change->owner, change->group, AT_SYMLINK_NOFOLLOW));
}

static int draft_file(int session, const struct session_change *change, int folder, const char *draft)
{
    auto_close int from = open_file_below(session, change->upper), to = -1;
    int r = from;

    if (r >= 0)
        r = to = or_errno(openat(folder, draft, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600));
    if (r >= 0)
        r = copy_contents(from, to);
    if (r < 0)
        return r;
    return or_errno(fchmod(to, change->after & APPLIED_BITS));
}

static int draft_link(int session, const struct session_change *change, int folder, const char *draft)
{
    char target[PATH_MAX];
    int r = read_link_at(session, change->upper, target, sizeof(target));

    if (r < 0)
        return r;
    return or_errno(symlinkat(target, folder, draft));
}

/* It goes on handing down its group. */
static int put_folder(const struct session_change *change, int folder, const char *name)
{
    auto_close int pin = -1;
    struct stat st;

    if (!change->before && mkdirat(folder, name, 0700) < 0)
        return last_error();
    pin = pin_below(folder, name);
    if (pin < 0)
        return pin;
    if (fstat(pin, &st) < 0)
        return last_error();
    if (!change->before || change->reowned) {
        int r = give_owner(change, folder, name);

        if (r < 0)
            return r;
    }
    return or_errno(chmod(PIN_PATH(pin), (change->after & APPLIED_BITS) | (st.st_mode & S_ISGID)));
}

static int change_entry(int session, const struct session_change *change, int folder)
{
    const char *name = path_name(change->path);
    char draft[32];
    int r;

    if (!change->after)
        return or_errno(unlinkat(folder, name, S_ISDIR(change->before) ? AT_REMOVEDIR : 0));
    if (S_ISDIR(change->after))
        return put_folder(change, folder, name);
    snprintf(draft, sizeof(draft), ".stile-apply-%d", getpid());
    if (S_ISLNK(change->after))
        r = draft_link(session, change, folder, draft);
    else
        r = draft_file(session, change, folder, draft);
    if (r == 0)
        r = give_owner(change, folder, draft);
    if (r == 0)
        r = or_errno(renameat(folder, draft, folder, name));
    if (r < 0)
        unlinkat(folder, draft, 0);
    return r;
}

/* A read-only folder of the user's, as Go's module cache has them, is opened for the one change. */
static int apply_one(struct session *session, int root, const struct session_change *change)
{
    auto_free char *parent = path_parent(change->path);
    auto_close int folder = -1;
    struct stat st;
    int r;

    if (!parent)
        return -ENOMEM;
    folder = pin_below(root, parent);
    if (folder < 0)
        return folder;
    r = change_entry(session->folder, change, folder);
    if (r != -EACCES || fstat(folder, &st) < 0 || chmod(PIN_PATH(folder), st.st_mode | S_IRWXU) < 0)
        return r;
    r = change_entry(session->folder, change, folder);
    if (chmod(PIN_PATH(folder), st.st_mode) < 0)
        return last_error();
    session_note_applied(session, parent, false);
    return r;
}

static int check_names(const struct apply_request *request, const struct session_changes *changes, struct error *error)
{
    for (size_t i = 0; i < request->named->count; i++) {
        const char *name = request->named->items[i];
        bool found = false;

        for (size_t j = 0; !found && j < changes->count; j++)
            found = path_within(changes->items[j].path, name);
        if (!found)
            return fail(error, -ENOENT, "the session has no change at %s; see stile session diff", name);
    }
    return 0;
}

/* All is judged first, as a repository that is half applied would pass for one of the user's. */
static void choose_changes(const struct apply_request *request, const struct session_changes *changes, bool *chosen,
                           struct apply_result *result)
{
    for (size_t i = 0; i < changes->count; i++) {
        const struct session_change *change = &changes->items[i];

        chosen[i] = is_chosen(request, change, result);
        if (!chosen[i] || !change->conflicts || request->force)
            continue;
        add_note(result, (struct apply_note){ .kind = APPLY_CONFLICT, .path = change->path });
        result->has_conflicts = true;
    }
}

int session_apply(const struct apply_request *request, const struct session_changes *changes,
                  struct apply_result *result, struct error *error)
{
    auto_close int root = open_folder(AT_FDCWD, "/");
    auto_free bool *chosen = calloc(changes->count + 1, sizeof(bool));
    int r = check_names(request, changes, error);

    if (r < 0)
        return r;
    if (!chosen)
        return fail_with_cause(error, -ENOMEM, "cannot apply the session");
    choose_changes(request, changes, chosen, result);
    if (result->has_conflicts)
        return 0;
    for (size_t i = 0; i < changes->count; i++) {
        const struct session_change *change = &changes->items[i];

        if (!chosen[i])
            continue;
        result->has_begun = true;
        r = apply_one(request->session, root, change);
        if (r == 0) {
            session_note_applied(request->session, change->path, !change->after);
        } else {
            add_note(result, (struct apply_note){ .kind = APPLY_FAILED, .path = change->path, .failure = r });
            result->has_failures = true;
        }
    }
    r = session_save(request->session);
    if (r < 0)
        return fail_with_cause(error, r, "cannot note what was applied");
    r = session_changes_drop_settled(request->session, error);
    session_outwait_baselines(request->session);
    return r;
}

void apply_result_free(struct apply_result *result)
{
    free(result->notes);
}
