#include "tracer/linux/decode.h"

#include <linux/limits.h>
#include <linux/openat2.h>
#include <mqueue.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/time.h>
#include <sys/un.h>
#include <sys/xattr.h>

#include "tracer/linux/abi/kernel.h"

#define MAX_STRUCT 4096
#define LOOKUP_FLAGS (AT_SYMLINK_NOFOLLOW | AT_EMPTY_PATH)

static int read_data(const struct caller *caller, uint64_t address, size_t size, struct call_arguments *arguments)
{
    /* Padded, for an ioctl that a driver reads more of, and to end a socket's path. */
    arguments->data = calloc(1, size + 32);
    arguments->size = size;
    if (!arguments->data)
        return -ENOMEM;
    return caller_read(caller, address, arguments->data, size);
}

/* A structure that may grow: bytes beyond those that we know must be zero. */
static int read_struct(const struct caller *caller, const uint64_t where[2], void *to, size_t known)
{
    char bytes[MAX_STRUCT];
    int r;

    if (where[1] < known)
        return -EINVAL;
    if (where[1] > MAX_STRUCT)
        return -E2BIG;
    r = caller_read(caller, where[0], bytes, where[1]);
    if (r < 0)
        return r;
    for (size_t i = known; i < where[1]; i++)
        if (bytes[i])
            return -E2BIG;
    memcpy(to, bytes, known);
    return 0;
}

static int decode_mode(const struct caller *caller, struct call_arguments *arguments)
{
    (void)caller;
    arguments->mode = (uint16_t)arguments->values[0];
    return 0;
}

/* The kernel checks flags before it looks at the path, so an empty path tells whether it likes them. */
static int decode_open(const struct caller *caller, struct call_arguments *arguments)
{
    arguments->flags &= O_KNOWN;
    if ((arguments->flags & (O_DIRECTORY | O_UNNAMED)) && syscall(SYS_openat, -1, "", arguments->flags, 0) < 0 &&
        errno == EINVAL)
        return -EINVAL;
    return decode_mode(caller, arguments);
}

static int decode_open_how(const struct caller *caller, struct call_arguments *arguments)
{
    struct open_how how;
    int r = read_struct(caller, arguments->values, &how, sizeof(how));

    if (r < 0)
        return r;
    if (how.flags & ~(O_KNOWN | OPEN_ONLY_REGULAR))
        return -EINVAL;
    if (syscall(SYS_openat2, -1, "", &how, sizeof(how)) < 0 && errno != ENOENT && errno != EBADF)
        return last_error();
    arguments->flags = (unsigned)how.flags;
    arguments->only_regular = how.flags & OPEN_ONLY_REGULAR;
    arguments->mode = (mode_t)how.mode;
    arguments->resolve = how.resolve;
    return 0;
}

static int decode_queue(const struct caller *caller, struct call_arguments *arguments)
{
    decode_mode(caller, arguments);
    if (!(arguments->flags & O_CREAT) || !arguments->values[1])
        return 0;
    return read_data(caller, arguments->values[1], sizeof(struct mq_attr), arguments);
}

static int decode_mknod(const struct caller *caller, struct call_arguments *arguments)
{
    mode_t type = arguments->values[0] & S_IFMT;

    if (type == S_IFDIR)
        return -EPERM;
    if (type && !S_ISREG(type) && !S_ISFIFO(type) && !S_ISSOCK(type) && !S_ISCHR(type) && !S_ISBLK(type))
        return -EINVAL;
    return decode_mode(caller, arguments);
}

static int decode_symlink(const struct caller *caller, struct call_arguments *arguments)
{
    int r = caller_read_string(caller, arguments->values[0], arguments->text, sizeof(arguments->text));

    if (r == 0 && !*arguments->text)
        return -ENOENT;
    return r;
}

static int decode_rename(const struct caller *caller, struct call_arguments *arguments)
{
    (void)caller;
    if ((arguments->flags & RENAME_EXCHANGE) && arguments->flags != RENAME_EXCHANGE)
        return -EINVAL;
    return 0;
}

static int decode_truncate(const struct caller *caller, struct call_arguments *arguments)
{
    (void)caller;
    if ((int64_t)arguments->values[0] < 0)
        return -EINVAL;
    return 0;
}

static int decode_access(const struct caller *caller, struct call_arguments *arguments)
{
    (void)caller;
    arguments->mode = (unsigned)arguments->values[0];
    if (arguments->mode & ~(unsigned)(R_OK | W_OK | X_OK))
        return -EINVAL;
    return 0;
}

static int decode_bind(const struct caller *caller, struct call_arguments *arguments)
{
    const size_t path_at = offsetof(struct sockaddr_un, sun_path);
    size_t size = (uint32_t)arguments->values[2];
    int r;

    if (size > sizeof(struct sockaddr_storage))
        return -EINVAL;
    r = read_data(caller, arguments->values[1], size, arguments);
    if (r == 0 && size > path_at && size <= sizeof(struct sockaddr_un) && *(sa_family_t *)arguments->data == AF_UNIX)
        memcpy(arguments->at.path, (char *)arguments->data + path_at, size - path_at + 1);
    return r;
}

static int decode_times(const struct caller *caller, struct call_arguments *arguments)
{
    enum call_kind kind = arguments->row->kind;
    size_t stride = kind == CALL_UTIME ? 1 : 2;
    int64_t fields[4] = { 0 };
    int r;

    arguments->has_times = arguments->values[0];
    if (!arguments->has_times)
        return 0;
    r = caller_read(caller, arguments->values[0], fields, 2 * stride * sizeof(*fields));
    for (size_t i = 0; r == 0 && i < 2; i++) {
        int64_t fraction = 0;

        if (kind != CALL_UTIME)
            fraction = fields[2 * i + 1];
        if (kind == CALL_UTIMES && (fraction < 0 || fraction >= 1000000))
            return -EINVAL;
        arguments->times[i] = (struct timespec){ fields[stride * i], kind == CALL_UTIMES ? fraction * 1000 : fraction };
    }
    if (r < 0)
        return r;
    if (arguments->times[0].tv_nsec == UTIME_OMIT && arguments->times[1].tv_nsec == UTIME_OMIT)
        return DECODED_NOTHING;
    return 0;
}

static int decode_xattr_name(const struct caller *caller, struct call_arguments *arguments)
{
    int r = caller_read_string(caller, arguments->values[0], arguments->text, XATTR_NAME_MAX + 1);

    if (r == -ENAMETOOLONG || (r == 0 && !*arguments->text))
        return -ERANGE;
    return r;
}

static int decode_xattr_value(const struct caller *caller, uint64_t address, uint64_t size, uint32_t flags,
                              struct call_arguments *arguments)
{
    int r;

    if (flags & ~(uint32_t)(XATTR_CREATE | XATTR_REPLACE))
        return -EINVAL;
    r = decode_xattr_name(caller, arguments);
    if (r < 0)
        return r;
    arguments->data_flags = (int)flags;
    if (size > XATTR_SIZE_MAX)
        return -E2BIG;
    return read_data(caller, address, size, arguments);
}

static int decode_setxattr(const struct caller *caller, struct call_arguments *arguments)
{
    return decode_xattr_value(caller, arguments->values[1], arguments->values[2], (uint32_t)arguments->values[3],
                              arguments);
}

static int decode_setxattr_at(const struct caller *caller, struct call_arguments *arguments)
{
    struct xattr_arguments given;
    int r = read_struct(caller, arguments->values + 1, &given, sizeof(given));

    if (r < 0)
        return r;
    return decode_xattr_value(caller, given.value, given.size, given.flags, arguments);
}

static int decode_ioctl(const struct caller *caller, struct call_arguments *arguments)
{
    bool borrowed;
    auto_close int fd = caller_pin_open(caller, (int)caller->call->args[0], &borrowed);

    if (fd < 0)
        return fd;
    return read_data(caller, arguments->values[1], arguments->row->count, arguments);
}

static int decode_file_attributes(const struct caller *caller, struct call_arguments *arguments)
{
    if (arguments->values[1] > MAX_STRUCT)
        return -E2BIG;
    return read_data(caller, arguments->values[0], arguments->values[1], arguments);
}

static const struct {
    int (*decode)(const struct caller *caller, struct call_arguments *arguments);
    unsigned flags; /* those that the kind accepts */
} kinds[CALL_KINDS] = {
    [CALL_OPEN] = { decode_open, ~0U },
    [CALL_OPEN_HOW] = { decode_open_how },
    [CALL_OPEN_QUEUE] = { decode_queue, ~0U },
    [CALL_MKDIR] = { decode_mode },
    [CALL_MKNOD] = { decode_mknod },
    [CALL_SYMLINK] = { decode_symlink },
    [CALL_LINK] = { NULL, AT_SYMLINK_FOLLOW | AT_EMPTY_PATH },
    [CALL_UNLINK] = { NULL, AT_REMOVEDIR },
    [CALL_RENAME] = { decode_rename, RENAME_NOREPLACE | RENAME_EXCHANGE | RENAME_WHITEOUT },
    [CALL_BIND] = { decode_bind },
    [CALL_TRUNCATE] = { decode_truncate },
    [CALL_CHMOD] = { decode_mode, LOOKUP_FLAGS },
    [CALL_CHOWN] = { NULL, LOOKUP_FLAGS },
    [CALL_UTIME] = { decode_times },
    [CALL_UTIMES] = { decode_times },
    [CALL_UTIMENS] = { decode_times, LOOKUP_FLAGS },
    [CALL_SETXATTR] = { decode_setxattr, LOOKUP_FLAGS },
    [CALL_SETXATTR_AT] = { decode_setxattr_at, LOOKUP_FLAGS },
    [CALL_REMOVEXATTR] = { decode_xattr_name, LOOKUP_FLAGS },
    [CALL_SET_FLAGS] = { decode_ioctl },
    [CALL_FILE_SETATTR] = { decode_file_attributes, LOOKUP_FLAGS },
    [CALL_ACCESS] = { decode_access, LOOKUP_FLAGS | AT_EACCESS },
    [CALL_EXEC] = { NULL, ~0U },
};

static int decode_operand(const struct caller *caller, uint8_t fd, uint8_t path, struct operand *operand)
{
    const uint64_t *args = caller->call->args;

    if (fd)
        operand->fd = (int)args[fd - 1];
    else
        operand->fd = AT_FDCWD;
    if (!path)
        return 0;
    return caller_read_string(caller, args[path - 1], operand->path, sizeof(operand->path));
}

static int decode_target(const struct caller *caller, struct call_arguments *arguments)
{
    const struct syscall_row *row = arguments->row;
    const uint64_t *args = caller->call->args;
    bool no_path = !row->path || !args[row->path - 1];
    struct operand *at = &arguments->at;
    int r;

    at->empty_ok = (kinds[row->kind].flags & arguments->flags & AT_EMPTY_PATH) && row->kind != CALL_OPEN;
    /* futimens() is utimensat() with a null path. */
    if (no_path && (row->kind == CALL_UTIMES || row->kind == CALL_UTIMENS) && row->fd &&
        (int)args[row->fd - 1] != AT_FDCWD) {
        at->open_file = true;
        if (arguments->flags)
            return -EINVAL;
        return decode_operand(caller, row->fd, 0, at);
    }
    /* The calls that came after Linux 6.12 take a null path for an empty one, and then want an open file. */
    if (no_path && at->empty_ok && row->nr >= NR_setxattrat)
        r = decode_operand(caller, row->fd, 0, at);
    else
        r = decode_operand(caller, row->fd, row->path, at);
    at->open_file = (row->fd && !row->path) || (at->empty_ok && !*at->path && row->nr >= NR_setxattrat && at->fd >= 0);
    return r;
}

int decode_call(const struct caller *caller, const struct syscall_row *row, struct call_arguments *arguments)
{
    const uint64_t *args = caller->call->args;
    int r = 0;

    memset(arguments, 0, offsetof(struct call_arguments, at));
    arguments->row = row;
    arguments->values = args + (row->value ? row->value - 1 : 0);
    arguments->flags = (unsigned)row->implied;
    if (row->flags)
        arguments->flags |= (unsigned)args[row->flags - 1];
    arguments->at.path[0] = arguments->text[0] = '\0';
    arguments->to.empty_ok = arguments->to.open_file = false;
    if (arguments->flags & ~kinds[row->kind].flags)
        return -EINVAL;
    if (kinds[row->kind].decode)
        r = kinds[row->kind].decode(caller, arguments);
    if (r == 0)
        r = decode_target(caller, arguments);
    if (r != 0 || !row->path2)
        return r;
    return decode_operand(caller, row->fd2, row->path2, &arguments->to);
}

void call_arguments_free(struct call_arguments *arguments)
{
    free(take_pointer(&arguments->data));
}
