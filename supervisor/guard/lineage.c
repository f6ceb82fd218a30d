#include "supervisor/guard/lineage.h"

#include <limits.h>

#include "base/path.h"
#include "base/text.h"
#include "policy/risk/risk.h"
#include "base/os/linux/proc.h"
#include "base/os/host.h"

void lineage_of(struct caller *caller, struct lineage *lineage)
{
    pid_t pid = caller_pid(caller), supervisor = getpid();
    struct process_stat stat;

    lineage->count = 0;
    for (; lineage->count < MAX_LINEAGE && pid != supervisor && process_stat(pid, &stat) == 0; pid = stat.parent)
        lineage->members[lineage->count++] = (struct member){ pid, stat.started };
}

bool lineage_has(const struct lineage *lineage, struct member member)
{
    for (size_t i = 0; i < lineage->count; i++)
        if (lineage->members[i].pid == member.pid && lineage->members[i].started == member.started)
            return true;
    return false;
}

/* False for the command's process before its first exec. */
static bool program_of(const struct lineage *lineage, size_t index, char program[PATH_MAX])
{
    auto_free char *stile = index + 1 == lineage->count ? own_program() : NULL;

    process_program(lineage->members[index].pid, program, PATH_MAX);
    return !stile || !equal(program, stile);
}

bool lineage_has_git(const struct lineage *lineage)
{
    char program[PATH_MAX];

    for (size_t i = 0; i < lineage->count; i++)
        if (program_of(lineage, i, program) && equal(path_name(program), "git"))
            return true;
    return false;
}

bool lineage_has_script(const struct lineage *lineage)
{
    char program[PATH_MAX];

    for (size_t i = 0; i < lineage->count; i++) {
        auto_strv argv = { 0 };

        if (program_of(lineage, i, program) && process_arguments(lineage->members[i].pid, &argv) == 0 && argv.count &&
            !risk_is_go_between(argv.items))
            return true;
    }
    return false;
}

/* An interpreter's name says little without its script's. */
static void add_script(struct buf *link, pid_t pid)
{
    static const char *const interpreters[] = { "sh", "bash", "dash", "zsh", "python", "node", "perl", "ruby" };
    const char *name = path_name(buf_text(link));
    auto_strv argv = { 0 };
    bool interprets = false;

    for (size_t i = 0; i < COUNT(interpreters); i++)
        interprets |= after_prefix(name, interpreters[i]) &&
                      !strpbrk(name + strlen(interpreters[i]), "abcdefghijklmnopqrstuvwxyz");
    if (interprets && process_arguments(pid, &argv) == 0 && argv.count > 1 && *argv.items[1] != '-')
        buf_printf(link, " %s", argv.items[1]);
}

json_t *lineage_chain(const struct lineage *lineage)
{
    json_t *chain = json_array();
    char program[PATH_MAX];

    for (size_t i = lineage->count; i-- > 0;) {
        auto_json *entry = NULL;
        auto_buf link = { 0 };

        if (!program_of(lineage, i, program))
            continue;
        buf_add_text(&link, program);
        add_script(&link, lineage->members[i].pid);
        entry = json_bytes(buf_text(&link));
        if (!json_equal(entry, json_array_get(chain, json_array_size(chain) - 1)))
            json_array_append(chain, entry);
    }
    return chain;
}
