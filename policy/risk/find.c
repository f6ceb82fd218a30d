#include "policy/risk/find.h"

#include "base/buf.h"
#include "base/path.h"
#include "base/text.h"
#include "policy/risk/args.h"

#define REMOVERS "rm grm unlink shred srm rimraf"

#define TESTS_WITH_A_VALUE                                                                                           \
    "-name -iname -path -ipath -wholename -iwholename -regex -iregex -lname -ilname -type -xtype -user -group -uid " \
    "-gid -perm -size -links -inum -samefile -newer* -anewer -cnewer -?time -?min -used -fstype -context -printf "   \
    "-fprint -fprint0 -fls -maxdepth -mindepth -regextype -files0-from"

static const struct syntax fd_syntax = {
    "-e --extension -t --type -E --exclude -d --max-depth --min-depth --exact-depth -S --size -o --owner -c --color "
    "-j --threads --changed-within --changed-before --ignore-file --max-results --search-path --base-directory --and",
};

bool is_search_program(const char *path)
{
    return word_in_list(path_name(path), "find gfind bfs fd fdfind");
}

/* Takes the command that starts at `*at`, and leaves `*at` at its last word or its terminator. */
static int take_command(char *const **at, struct search *search)
{
    char *const *word = *at;
    struct strv *command;
    int r = array_grow(&search->commands, search->count, sizeof(*command));

    if (r < 0)
        return r;
    command = &search->commands[search->count++];
    *command = (struct strv){ 0 };
    for (; r >= 0 && *word && !text_equal(*word, ";") && !(text_equal(*word, "+") && text_equal(word[-1], "{}"));
         word++)
        r = strv_add(command, *word);
    if (*word)
        *at = word;
    else
        *at = word - 1;
    return r;
}

/* A plain `rm {}` touches only what was found. Any other operand is left for the rules to judge. */
static bool removes_only_finds(const struct strv *command)
{
    if (command->count == 0 || !word_in_list(path_name(command->items[0]), REMOVERS))
        return false;
    for (size_t i = 1; i < command->count; i++)
        if (command->items[i][0] != '-' && !text_equal(command->items[i], "{}"))
            return false;
    return true;
}

static int take_action(char *const **at, struct search *search)
{
    struct strv *command;
    size_t program;
    int r = take_command(at, search);

    if (r < 0)
        return r;
    command = &search->commands[search->count - 1];
    program = command->count > 1 && word_in_list(path_name(command->items[0]), "sudo doas busybox");
    if (command->count > 0 && word_in_list(path_name(command->items[program]), REMOVERS))
        search->removes = true;
    if (command->count == 0 || removes_only_finds(command)) {
        strv_free(command);
        search->count--;
    }
    return 0;
}

static int parse_find(char *const *at, struct search *search)
{
    bool hidden = false;
    int r = 0;

    for (; *at && word_listed(*at, "-H -L -P -E -X -d -s -x -O* -D -S -regextype --"); at++) {
        hidden |= text_equal(*at, "-L");
        at += word_in_list(*at, "-D -S -regextype") && at[1];
    }
    for (; r >= 0 && *at && !word_listed(*at, "-?* ( !"); at++)
        r = strv_add(&search->starts, *at);
    if (r >= 0 && search->starts.count == 0)
        r = strv_add(&search->starts, ".");
    for (; r >= 0 && *at; at++) {
        hidden |= word_in_list(*at, "-files0-from -follow");
        if (word_in_list(*at, "--help -help --version -version")) {
            search_free(search);
            return 0;
        }
        if (word_in_list(*at, "-delete -rm")) {
            search->removes = true;
        } else if (word_in_list(*at, "-exec -execdir -ok -okdir")) {
            at++;
            r = take_action(&at, search);
        } else if (text_equal(*at, "-fprintf") && at[1] && at[2]) {
            at += 2;
        } else if (at[1] && word_listed(*at, TESTS_WITH_A_VALUE)) {
            at++;
        }
    }
    if (hidden)
        strv_free(&search->starts);
    return r;
}

static int fd_starts(char *const *argv, struct search *search)
{
    auto_args args = { 0 };
    size_t seen = 0;
    int r = args_parse(argv, &fd_syntax, ALL_OPERANDS, &args);

    if (r < 0 || args_find(&args, "--search-path --base-directory -L --follow"))
        return r;
    for (size_t i = 0; r >= 0 && i < args.count; i++)
        if (args.items[i].type == ARG_OPERAND && seen++ > 0)
            r = strv_add(&search->starts, args.items[i].value);
    if (r < 0 || search->starts.count != 0)
        return r;
    return strv_add(&search->starts, ".");
}

static bool is_fd_action(const char *word)
{
    if (word_in_list(word, "--exec --exec-batch"))
        return true;
    return word[0] == '-' && word_in_list(word + 1 + strspn(word + 1, "HIusigFaLp"), "x X");
}

static int parse_fd(char *const *argv, struct search *search)
{
    auto_strv own = { 0 };
    int r = strv_add(&own, argv[0]);

    for (char *const *at = argv + 1; r >= 0 && *at; at++) {
        if (is_fd_action(*at)) {
            at++;
            r = take_action(&at, search);
        } else {
            r = strv_add(&own, *at);
        }
    }
    if (r < 0)
        return r;
    return fd_starts(own.items, search);
}

int search_parse(char *const *argv, struct search *search)
{
    if (word_in_list(path_name(argv[0]), "fd fdfind"))
        return parse_fd(argv, search);
    return parse_find(argv + 1, search);
}

void search_free(struct search *search)
{
    strv_free(&search->starts);
    for (size_t i = 0; i < search->count; i++)
        strv_free(&search->commands[i]);
    free(search->commands);
    *search = (struct search){ 0 };
}
