#include "supervisor/guard/own_edits.h"

#include <fcntl.h>

#include "base/text.h"
#include "store/log/records.h"
#include "supervisor/guard/guard.h"

static bool is_unfinished(const struct place *place)
{
    /* A file that was reached by a descriptor has no `name`. */
    const char *slash = place ? strrchr(place->path, '/') : NULL;

    return slash && strncasecmp(slash + 1, EDIT_NEW_PREFIX, strlen(EDIT_NEW_PREFIX)) == 0;
}

bool touches_unfinished_file(const struct change *change)
{
    if (change->kind == CHANGE_REMOVE)
        return false;
    return is_unfinished(change->at) || is_unfinished(change->to) || is_unfinished(change->linked);
}

static void log_edit(const struct own_editor *own, const struct change *change)
{
    static const enum op by_kind[] = {
        [CHANGE_MAKE] = OP_CREATE,   [CHANGE_WRITE] = OP_WRITE, [CHANGE_META] = OP_CHMOD,
        [CHANGE_REMOVE] = OP_DELETE, [CHANGE_MOVE] = OP_RENAME, [CHANGE_SWAP] = OP_RENAME
    };
    const struct audit_log *log = &own->guard->run->record->log;
    pid_t pid = own->author.process.pid;

    if (!is_unfinished(change->at))
        audit_write(log, pid, by_kind[change->kind], change->at->path, change->to ? change->to->path : NULL);
    else if (change->to)
        audit_write(log, pid, OP_WRITE, change->to->path, NULL);
}

/* What stands in for a file of the user's is no more the run's own than that was. */
static void disown(struct guard *guard, const struct change *change)
{
    struct stat st;

    if (change->to && is_unfinished(change->at))
        inode_set_remove(&guard->made.inodes, &change->at->st);
    if (change->kind == CHANGE_MAKE && !change->opens &&
        fstatat(change->at->folder, change->at->name, &st, AT_SYMLINK_NOFOLLOW) == 0)
        inode_set_remove(&guard->made.inodes, &st);
}

static int record_and_log(void *context, const struct change *change, struct change_maker maker)
{
    const struct own_editor *own = context;
    struct guard *guard = own->guard;
    int result;

    if (!run_is_audited(guard->run))
        return guard->run->shared->log.failure;
    if (git_record_change(guard, &own->author, change, guard_may_lose_files(guard), maker, &result) != 0)
        return EDIT_UNKEPT;
    if (result < 0)
        return result;
    disown(guard, change);
    if (guard->run->setup->settings.audit >= AUDIT_WRITES)
        log_edit(own, change);
    return result;
}

void own_editor_init(struct own_editor *own, struct guard *guard, struct git_member author)
{
    *own = (struct own_editor){ .guard = guard, .author = author, .opener.folder = -1 };
    own->editor =
        (struct editor){ .opener = &own->opener, .writers = &own->writers, .within_run = { record_and_log, own } };
}

void own_editor_free(struct own_editor *own)
{
    path_opener_free(&own->opener);
}
