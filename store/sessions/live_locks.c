#include "store/sessions/live_locks.h"

#include <fcntl.h>

#include "base/os/sha256.h"
#include "base/path.h"

#define LOCK_FILE "live"

/* The byte of each lock. Only the keeper's belongs to a process, as that kind tells who holds it. */
enum { TURN, MEMBERS, KEEPER, USERS, FIRST_LOAN };

/* So many digits of its path's hash choose the byte of a loan. */
#define LOAN_DIGITS 14

static int change_lock(int locks, int command, short type, off_t byte)
{
    struct flock lock = { .l_type = type, .l_whence = SEEK_SET, .l_start = byte, .l_len = 1 };

    return or_errno(TEMP_FAILURE_RETRY(fcntl(locks, command, &lock)));
}

static bool is_held_by_another(int locks, off_t byte)
{
    struct flock lock = { .l_type = F_WRLCK, .l_whence = SEEK_SET, .l_start = byte, .l_len = 1 };

    return fcntl(locks, F_OFD_GETLK, &lock) < 0 || lock.l_type != F_UNLCK;
}

int live_locks_open(const struct session *session)
{
    auto_free char *path = path_join(session->path, LOCK_FILE);

    if (!path)
        return -ENOMEM;
    return or_errno(open(path, O_RDWR | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0600));
}

int live_locks_join(int locks)
{
    return change_lock(locks, F_OFD_SETLKW, F_RDLCK, MEMBERS);
}

int live_locks_take_turn(int locks)
{
    return change_lock(locks, F_OFD_SETLKW, F_WRLCK, TURN);
}

void live_locks_end_turn(int locks)
{
    change_lock(locks, F_OFD_SETLK, F_UNLCK, TURN);
}

int live_locks_use_keeper(int locks)
{
    return change_lock(locks, F_OFD_SETLK, F_RDLCK, USERS);
}

bool live_locks_have_users(int locks)
{
    return is_held_by_another(locks, USERS);
}

static off_t byte_of_loan(const char *path)
{
    char hash[HASH_SIZE];

    sha256_hex("", path, strlen(path), hash);
    hash[LOAN_DIGITS] = '\0';
    return FIRST_LOAN + strtoll(hash, NULL, 16);
}

int live_locks_begin_loan(int locks, const char *path)
{
    return change_lock(locks, F_OFD_SETLK, F_RDLCK, byte_of_loan(path));
}

void live_locks_end_loans(int locks)
{
    fcntl(locks, F_OFD_SETLK, &(struct flock){ .l_type = F_UNLCK, .l_whence = SEEK_SET, .l_start = FIRST_LOAN });
}

bool live_locks_have_loan(int locks, const char *path)
{
    return is_held_by_another(locks, byte_of_loan(path));
}

int live_locks_keep(int locks)
{
    return change_lock(locks, F_SETLK, F_WRLCK, KEEPER);
}

int live_locks_await_no_members(int locks)
{
    return change_lock(locks, F_OFD_SETLKW, F_WRLCK, MEMBERS);
}

pid_t live_locks_find_keeper(int locks)
{
    struct flock lock = { .l_type = F_WRLCK, .l_whence = SEEK_SET, .l_start = KEEPER, .l_len = 1 };

    if (fcntl(locks, F_OFD_GETLK, &lock) < 0)
        return last_error();
    if (lock.l_type == F_UNLCK)
        return -ESRCH;
    if (lock.l_pid <= 0)
        return -EREMOTE;
    return lock.l_pid;
}

int live_locks_await_no_keeper(const struct session *session)
{
    auto_close int locks = openat(session->folder, LOCK_FILE, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);

    if (locks < 0)
        return errno == ENOENT ? 0 : last_error();
    return change_lock(locks, F_OFD_SETLKW, F_RDLCK, KEEPER);
}
