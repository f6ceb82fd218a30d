/* What has to be settled when git is about to rename a lock. */
#include "supervisor/guard/guard.h"

/* The call is made anew afterwards, as after any wait, and then finds the corrected index. */
static int correct_index(struct guard *guard, struct caller *caller, const struct git_member *member,
                         const struct place *lock)
{
    struct draft index = { .kind = DRAFT_FILE,
                           .path = strdup(lock->path),
                           .mode = lock->st.st_mode & ACCESSPERMS,
                           .uid = lock->st.st_uid,
                           .gid = lock->st.st_gid,
                           .file = -1 };
    int r = 0;

    if (index.path && !lock->abridged && made_files_has(&guard->made, &lock->st) &&
        git_correct_index(member, lock, &index.contents)) {
        backend.callers->announce_wait(caller);
        r = draft_install(guard, member, &index);
    }
    draft_free(&index);
    return r;
}

int guard_prepare_commit(struct guard *guard, struct caller *caller, const struct git_member *member,
                         const struct place *lock)
{
    int r = 0;

    if (guard->drafts.has_any)
        r = drafts_settle_own(guard, caller, false);
    if (r < 0)
        return r;
    return correct_index(guard, caller, member, lock);
}
