#include "policy/forecast/git_commands.h"

#include "base/buf.h"
#include "base/path.h"
#include "base/text.h"
#include "policy/risk/match.h"

#define GIT(...)                          \
    {                                     \
        __VA_ARGS__, .style = ABBREVIATES \
    }
#define CHANGES RULES({ ALWAYS })

#define MESSAGE "-m --message -F --file"
#define REF_FILTERS "--contains --no-contains --merged --no-merged --points-at"
#define OTHER_CONFIG "--global --system -f --file --blob"

static const struct tool git = {
    "git",
    { "-C -c --git-dir --work-tree --namespace --config-env --attr-source" },
    "-v",
};

/* A subcommand changes the repository if one of its rules fits, unless it only asks for help or a dry run. */
static const struct tool subcommands[] = {
    { "add stage mv rm prune prune-packed read-tree push", GIT(NULL), "-n", CHANGES },
    { "commit", GIT(MESSAGE " -c -C -t --author --date --trailer", "-u -S"), "--short --porcelain --long", CHANGES },
    { "merge commit-tree update-ref", GIT(MESSAGE), CHANGES },
    { "am rebase", GIT("-x --exec", "-S"), "--show-current-patch", CHANGES },
    { "checkout switch restore reset revert cherry-pick pull fetch gc repack pack-refs update-index write-tree mktree "
      "mktag unpack-objects fast-import filter-branch update-server-info mergetool backfill",
      GIT(NULL), CHANGES },
    { "filter-repo", GIT(NULL), "--analyze", CHANGES },
    { "apply", GIT(NULL), "--check --stat --numstat --summary", RULES({ .when = "--index --cached -3 --3way -N" }) },
    { "bisect", GIT(NULL), RULES({ "*", .except = "log|view|visualize|terms|help" }) },
    { "branch", GIT("-u --set-upstream-to --sort --format " REF_FILTERS),
      RULES({ .when = "-d -D --delete -m -M --move -c -C --copy -u --set-upstream-to --unset-upstream "
                      "--edit-description" },
            { .operands = 1, .unless = "-l --list -a --all -r --remotes --show-current " REF_FILTERS }) },
    { "checkout-index", GIT(NULL), RULES({ .when = "-u --index" }) },
    { "commit-graph multi-pack-index", GIT("--object-dir"), RULES({ "write|expire|repack" }) },
    { "config", GIT("-f --file --blob -t --type --default --comment --value --url", .flags = "--get"),
      OTHER_CONFIG " --get --get-all --get-regexp --get-urlmatch --get-color --get-colorbool -l --list",
      RULES({ .when = "--unset --unset-all --remove-section -e --edit" }, { "edit" },
            { .operands = 2, .except = "get|list" }) },
    { "hash-object", GIT("-t --path"), RULES({ .when = "-w" }) },
    { "lfs", GIT(NULL), RULES({ "pull|fetch|checkout|prune|update, migrate import|export" }) },
    { "maintenance", GIT(NULL), RULES({ "run|register|start" }) },
    { "notes", GIT(MESSAGE " --ref"), "-n", RULES({ "add|append|copy|edit|merge|remove|prune" }) },
    { "reflog", GIT(NULL), "-n", RULES({ "expire|delete|drop|write" }) },
    { "remote", GIT(NULL), "-n", RULES({ "add|rename|remove|rm|set-head|set-branches|set-url|prune|update" }) },
    { "replace", GIT("--format"), "-l --list", RULES({ .operands = 1 }) },
    { "rerere", GIT(NULL), RULES({ "clear|forget|gc" }) },
    { "sparse-checkout", GIT(NULL), RULES({ "init|set|add|reapply|disable" }) },
    { "stash", GIT("-m --message"), RULES({ ALWAYS, .except = "list|show" }) },
    { "submodule", GIT(NULL), RULES({ "add|init|deinit|update|sync|set-branch|set-url|absorbgitdirs" }) },
    { "subtree", GIT("-P --prefix -m --message"), RULES({ "add|merge|pull|push|split" }) },
    { "symbolic-ref", GIT("-m"), RULES({ .when = "-d --delete" }, { .operands = 2 }) },
    { "tag", GIT(MESSAGE " -u --local-user --sort --format " REF_FILTERS, "-n"),
      RULES({ .operands = 1, .unless = "-l --list -n -v --verify " REF_FILTERS }) },
    { "worktree", GIT("-b -B --reason"), "-n", RULES({ "add|remove|move|prune|lock|unlock|repair" }) },
    { 0 },
};

static const struct tool creators[] = {
    { "init", GIT("-b --initial-branch --template --separate-git-dir --object-format --ref-format") },
    { "clone", GIT("-b --branch -o --origin -c --config -j --jobs -u --upload-pack --depth --template --filter "
                   "--reference --reference-if-able --separate-git-dir --shallow-since --shallow-exclude --revision "
                   "--server-option --bundle-uri --ref-format") },
    { 0 },
};

void git_command_free(struct git_command *command)
{
    strv_free(&command->folders);
    free(command->git_dir);
    free(command->new_folder);
}

static const char *operand(const struct args *args, size_t index)
{
    for (size_t i = 0; i < args->count; i++)
        if (args->items[i].type == ARG_OPERAND && index-- == 0)
            return args->items[i].value;
    return NULL;
}

static void cut_suffix(char *text, const char *suffix)
{
    if (ends_with(text, suffix))
        text[strlen(text) - strlen(suffix)] = '\0';
}

/* As git names a clone after its source: "repo" for host:path/repo.git. */
static char *name_of_clone(const char *source, bool is_bare)
{
    auto_free char *copy = strdup(source);
    const char *name;

    if (!copy)
        return NULL;
    cut_suffix(copy, "/");
    cut_suffix(copy, "/.git");
    cut_suffix(copy, ".git");
    name = path_name(copy);
    if (strchr(name, ':'))
        name = strrchr(name, ':') + 1;
    return format_text("%s%s", name, is_bare ? ".git" : "");
}

static int read_creator(struct git_command *command, const struct tool *tool, const struct args *args)
{
    bool is_clone = text_equal(tool->names, "clone");
    const char *folder = operand(args, is_clone);

    if (is_clone && args->operands == 0)
        return 0;
    if (is_clone && !folder)
        command->new_folder = name_of_clone(operand(args, 0), args_find(args, "--bare --mirror"));
    else
        command->new_folder = strdup(text_or(folder, "."));
    if (!command->new_folder)
        return -ENOMEM;
    command->effect = GIT_CREATES;
    return 0;
}

static int read_subcommand(struct git_command *command, char *const *argv)
{
    const struct tool *creator = tool_named(creators, argv[0]);
    const struct tool *tool = creator ? creator : tool_named(subcommands, argv[0]);
    auto_args args = { 0 };
    int r;

    if (!tool)
        return 0;
    r = args_parse(argv, &tool->syntax, ALL_OPERANDS, &args);
    if (r < 0 || tool_does_nothing(tool, &args))
        return r;
    if (creator)
        return read_creator(command, creator, &args);
    if (tool_rule(tool, &args, NULL))
        command->effect = GIT_CHANGES;
    return 0;
}

int git_command_read(struct git_command *command, char *const *argv)
{
    const struct arg *git_dir;
    auto_args args = { 0 };
    int r;

    if (!text_equal(path_name(argv[0]), git.names))
        return 0;
    r = args_parse(argv, &git.syntax, 0, &args);
    if (r < 0 || !*args.rest || tool_does_nothing(&git, &args))
        return r;
    for (const struct arg *arg = args.items; arg && arg < args.items + args.count; arg++)
        if (arg->value && arg_fits(&args, arg, "-C=*") && strv_add(&command->folders, arg->value) < 0)
            return -ENOMEM;
    git_dir = args_find(&args, "--git-dir=*");
    if (git_dir) {
        command->git_dir = strdup(git_dir->value);
        if (!command->git_dir)
            return -ENOMEM;
    }
    return read_subcommand(command, args.rest);
}
