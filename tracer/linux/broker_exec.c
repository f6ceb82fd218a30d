/* Shows each exec of a program that exists to the supervisor. An exec cannot be brokered, so it then goes on. */
#include "base/number_map.h"
#include "base/path.h"
#include "base/text.h"
#include "policy/git/config.h"
#include "policy/secrets/secrets.h"
#include "tracer/linux/abi/kernel.h"
#include "tracer/linux/resolve.h"

/* The kernel's own limits: on one argument, and on all of them together. */
#define MAX_ARGUMENT (32 * 4096)
#define MAX_ARGUMENTS (6 << 20)
#define MAX_INTERPRETERS 5
#define PAGE 4096
#define KEPT_PAGES 16

/* The pages of the caller's memory that were read last. A shell has its environment strewn over a few. */
struct pages {
    size_t read; /* how many so far; each takes the place of the oldest */
    uint64_t starts[KEPT_PAGES];
    char bytes[KEPT_PAGES][PAGE];
};

/* Returns how many bytes can be read at `*ret`. */
static int look(const struct caller *caller, struct pages *pages, uint64_t address, const char **ret)
{
    uint64_t offset = address % PAGE, start = address - offset;
    size_t kept = SMALLER(pages->read, KEPT_PAGES), index = 0;

    while (index < kept && pages->starts[index] != start)
        index++;
    if (index == kept) {
        int r;

        index = pages->read % KEPT_PAGES;
        r = caller_read(caller, start, pages->bytes[index], PAGE);
        if (r < 0)
            return r;
        pages->starts[index] = start;
        pages->read++;
    }
    *ret = pages->bytes[index] + offset;
    return (int)(PAGE - offset);
}

static int read_argument(const struct caller *caller, struct pages *pages, uint64_t address, struct buf *word)
{
    while (word->length < MAX_ARGUMENT) {
        const char *bytes;
        int count = look(caller, pages, address + word->length, &bytes);
        size_t length;

        if (count < 0)
            return count;
        length = strnlen(bytes, (size_t)count);
        buf_add(word, bytes, length);
        if (length < (size_t)count || word->failed)
            return buf_status(word);
    }
    return -E2BIG;
}

static int read_pointer(const struct caller *caller, struct pages *pages, uint64_t address, uint64_t *ret)
{
    const char *bytes;
    int count = look(caller, pages, address, &bytes);

    if (count < (int)sizeof(*ret))
        return caller_read(caller, address, ret, sizeof(*ret));
    memcpy(ret, bytes, sizeof(*ret));
    return 0;
}

static bool is_any(const char *word)
{
    (void)word;
    return true;
}

/* Each exec brings much the same names, and judging them all would cost as much as the rest of its serving. */
static bool is_secret_entry(const char *entry)
{
    static _Atomic uint64_t plain_names[512];
    size_t length = strcspn(entry, "=");
    uint64_t hash = hash_bytes(1, entry, length);
    _Atomic uint64_t *known = &plain_names[hash % COUNT(plain_names)];

    if (*known == hash)
        return false;
    if (is_secret_name(entry, length))
        return true;
    *known = hash;
    return false;
}

/* Appends the strings of the list at `address` that are `wanted`. */
static int read_list(const struct caller *caller, struct pages *pages, uint64_t address,
                     bool (*wanted)(const char *word), struct strv *words)
{
    auto_buf word = { 0 };
    size_t total = 0;

    for (; address; address += sizeof(address)) {
        uint64_t pointer;
        int r = read_pointer(caller, pages, address, &pointer);

        if (r < 0 || !pointer)
            return r;
        buf_cut(&word, 0);
        r = read_argument(caller, pages, pointer, &word);
        if (r < 0)
            return r;
        total += word.length + 1 + sizeof(pointer);
        if (total > MAX_ARGUMENTS)
            return -E2BIG;
        if (wanted(buf_text(&word)) && strv_add(words, buf_text(&word)) < 0)
            return -ENOMEM;
    }
    return 0;
}

static int read_lists(const struct trap *trap, struct strv *argv, struct strv *secrets, struct strv *git_variables)
{
    struct pages pages;
    int r;

    pages.read = 0;
    r = read_list(&trap->caller, &pages, trap->arguments.values[0], is_any, argv);
    if (r < 0)
        return r;
    if (!argv->count)
        r = strv_add(argv, "");
    if (r < 0)
        return r;
    if (git_variables)
        r = read_list(&trap->caller, &pages, trap->arguments.values[1], is_git_variable, git_variables);
    if (r < 0)
        return r;
    return read_list(&trap->caller, &pages, trap->arguments.values[1], is_secret_entry, secrets);
}

/* The kernel opens a script's interpreter without a call that we could see. */
static int check_visible(struct trap *trap, const struct place *program, int depth)
{
    struct operand named = { AT_FDCWD };
    auto_close int fd = -1;
    auto_place(interpreter);
    char head[256] = "", *path = head + 2;

    if (!trap_may(trap, OP_EXEC, program, NEED_READ))
        return TRAP_REFUSED;
    if (depth == MAX_INTERPRETERS || !S_ISREG(program->st.st_mode))
        return 0;
    /* The kernel needs no read permission to find the interpreter. */
    fd = open(PIN_PATH(program->fd), O_RDONLY | O_CLOEXEC);
    if (fd < 0 || read(fd, head, sizeof(head) - 1) < 0)
        return trap_refuse(trap, OP_EXEC, program->path, "stile cannot read it to see if it starts a hidden file",
                           -EACCES);
    if (!after_prefix(head, "#!"))
        return 0;
    path += strspn(path, " \t");
    copy_text(named.path, strcspn(path, " \t\n") + 1, path);
    if (path_resolve_file(trap, &named, true, &interpreter) < 0)
        return 0;
    return check_visible(trap, &interpreter, depth + 1);
}

int serve_exec(struct trap *trap)
{
    const struct call_arguments *arguments = &trap->arguments;
    const struct event_handlers *handlers = &trap->broker->handlers;
    auto_strv argv = { 0 }, secrets = { 0 }, git_variables = { 0 };
    bool is_git;
    struct execution execution;
    auto_place(program);
    int r = path_resolve_file(trap, &arguments->at, !(arguments->flags & AT_SYMLINK_NOFOLLOW), &program);

    if (r == 0 && !S_ISREG(program.st.st_mode))
        r = S_ISLNK(program.st.st_mode) ? -ELOOP : -EACCES;
    if (r == 0)
        r = trap_permits(trap, program.fd, X_OK);
    if (r == 0 && trap->broker->policy->hides)
        r = check_visible(trap, &program, 0);
    trap_act_as_supervisor(trap);
    if (r < 0)
        return r;
    is_git = text_equal(path_name(program.path), "git") || text_equal(path_name(arguments->at.path), "git");
    r = read_lists(trap, &argv, &secrets, is_git ? &git_variables : NULL);
    if (r < 0)
        return r;
    execution = (struct execution){
        .program = &program, .path = arguments->at.path, .argv = argv.items, .secrets = secrets.items
    };
    if (is_git)
        execution.git_variables = strv_items(&git_variables);
    if (handlers->on_exec(handlers->context, &trap->caller, &execution) != VERDICT_ALLOW) {
        trap_debug(trap, "exec %s: deny", program.path);
        return trap->caller.interruption ? trap->caller.interruption : -EPERM;
    }
    trap_debug(trap, "exec %s: allow", program.path);
    trap->reply.kind = REPLY_SETTLED;
    return 0;
}
