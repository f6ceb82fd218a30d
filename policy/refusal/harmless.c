#include "policy/refusal/harmless.h"

#include "base/cleanup.h"
#include "base/path.h"
#include "base/text.h"

/* These take the index's lock only to save refreshed file times, and go on without it. */
static const char git_readers[] =
    "status diff describe diff-files diff-index diff-tree ls-files log show blame annotate "
    "grep cat-file shortlog rev-parse archive range-diff difftool";

/* Whichever of these git-lfs is run for, it first tries to install its hooks. */
static const char lfs_filters[] = "filter-process clean smudge";

const char *git_subcommand(char *const *argv)
{
    for (argv += argv && *argv; argv && *argv; argv++) {
        if (**argv != '-')
            return *argv;
        if (word_in_list(*argv, "-C -c --git-dir --work-tree --namespace --config-env") && argv[1])
            argv++;
    }
    return "";
}

bool git_only_reads(const char *program, char *const *argv)
{
    if (text_equal(program, "git-lfs"))
        return word_in_list(git_subcommand(argv), "status ls-files env version pointer");
    return text_equal(program, "git") && word_in_list(git_subcommand(argv), git_readers);
}

/* What programs note about their own use, and do without. */
static bool is_history(const char *path, const char *program)
{
    static const char *const rows[][2] = {
        { "bash", "/.bash_history" }, { "zsh", "/.zsh_history" },        { "python", "/.python_history" },
        { "less", "/.lesshs" },       { "less", "/state/lesshs" },       { "vim", "/.viminf" },
        { "wget", "/.wget-hsts" },    { "node", "/.node_repl_history" }, { "", "/.config/go/telemetry/" },
    };

    for (size_t i = 0; i < COUNT(rows); i++)
        if (after_prefix(program, rows[i][0]) && strstr(path, rows[i][1]))
            return true;
    return false;
}

/* gpg tries to open its table of trust for writing, and then reads it. A lock that it cannot take is a real failure. */
static bool is_optional_for_gpg(const char *name, const char *program, char *const *argv)
{
    if (!word_in_list(program, "gpg gpg2 gpgsm"))
        return false;
    for (; argv && *argv; argv++)
        if (word_in_list(*argv, "--verify -bsau"))
            return word_in_list(name, "trustdb.gpg random_seed");
    return false;
}

bool denial_is_harmless(enum op op, const char *path, const char *program, char *const *argv)
{
    const char *name = path_name(path), *cache = strstr(path, "/__pycache__/");

    program = path_name(program);
    if (text_equal(name, "__pycache__") || (cache && strstr(name, ".pyc")))
        return true;
    /* gdb goes on with ptrace(), and ssh-agent is set-gid only so that it cannot be traced. */
    if ((text_equal(program, "gdb") && text_equal(name, "mem")) || (op == OP_SETUID && text_equal(name, "ssh-agent")))
        return true;
    if (is_optional_for_gpg(name, program, argv))
        return true;
    if (text_equal(program, "git-lfs") &&
        (strstr(path, "/hooks/") || text_equal(name, "hooks") || strstr(path, "/.husky/")))
        return word_in_list(git_subcommand(argv), lfs_filters) || git_only_reads(program, argv);
    if (text_equal(name, "index.lock") || (op == OP_TIMES && after_prefix(name, "sharedindex.")))
        return git_only_reads(program, argv);
    return is_history(path, program);
}
