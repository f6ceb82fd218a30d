/* What a command does to a file, an address or a program. */
#pragma once

enum op {
    OP_NONE,
    OP_READ,
    OP_WRITE,
    OP_CREATE,
    OP_TRUNCATE,
    OP_MKDIR,
    OP_MKNOD,
    OP_SYMLINK,
    OP_LINK,
    OP_BIND,
    OP_DELETE,
    OP_RMDIR,
    OP_RENAME,
    OP_CHMOD,
    OP_CHOWN,
    OP_TIMES,
    OP_XATTR,
    OP_FLAGS,
    OP_ACCESS,
    OP_CONNECT,
    OP_SEND,
    OP_LOOKUP,
    OP_EXEC,
    OP_SETUID,
    OP_CALL, /* a system call that is refused as a whole; it is known by its own name */
    OPS,
};

/* As the log, the report and questions spell it. */
const char *op_name(enum op op);

/* The words for it in "git could not create ...". */
const char *op_phrase(enum op op);
