#include "policy/op.h"

static const struct {
    const char *name, *phrase;
} rows[OPS] = {
    [OP_NONE] = { "", "" },
    [OP_READ] = { "read", "read" },
    [OP_WRITE] = { "write", "write to" },
    [OP_CREATE] = { "create", "create" },
    [OP_TRUNCATE] = { "truncate", "truncate" },
    [OP_MKDIR] = { "mkdir", "make the folder" },
    [OP_MKNOD] = { "mknod", "create" },
    [OP_SYMLINK] = { "symlink", "make the link" },
    [OP_LINK] = { "link", "make the link" },
    [OP_BIND] = { "bind", "make the socket" },
    [OP_DELETE] = { "delete", "delete" },
    [OP_RMDIR] = { "rmdir", "remove the folder" },
    [OP_RENAME] = { "rename", "rename" },
    [OP_CHMOD] = { "chmod", "change the mode of" },
    [OP_CHOWN] = { "chown", "change the owner of" },
    [OP_TIMES] = { "times", "set the times of" },
    [OP_XATTR] = { "xattr", "change the attributes of" },
    [OP_FLAGS] = { "flags", "change the flags of" },
    [OP_ACCESS] = { "access", "access" },
    [OP_CONNECT] = { "connect", "connect to" },
    [OP_SEND] = { "send", "send to" },
    [OP_LOOKUP] = { "lookup", "look up" },
    [OP_EXEC] = { "exec", "run" },
    [OP_SETUID] = { "setuid", "gain its owner's rights" },
    [OP_CALL] = { "call", "use" },
};

const char *op_name(enum op op)
{
    return rows[op].name;
}

const char *op_phrase(enum op op)
{
    return rows[op].phrase;
}
