#include "policy/risk/allowlist.h"

#include "base/path.h"
#include "base/text.h"
#include "policy/risk/line_places.h"
#include "policy/risk/risk.h"

/* The shells that read the grammar as the parser does. */
#define KNOWN_SHELLS "sh bash dash zsh"

/* Builtins that need no file, and change nothing for the commands after them. */
#define INERT_BUILTINS ": echo false kill pwd true"

/* Builtins that run text, move the shell or set variables such as PATH. `printf -v` and `test -v` are among them. */
#define POTENT_BUILTINS                                                                                             \
    ". [ - alias autoload bind builtin chdir command compgen declare emulate enable eval exec export fc float "     \
    "getopts hash integer jobs let local mapfile popd print printf pushd read readarray readonly set setopt shopt " \
    "source test trap typeset unset unsetopt wait zmodload"

/* Programs that do whatever their operands say, by their names without a version. */
static const struct open_ended {
    const char *names;
    const char *valued; /* options whose value is the next word */
    bool wraps;
    const char *objection;
} open_ended[] = {
    { "sh bash rbash dash ash zsh ksh mksh csh tcsh fish nu pwsh eval source .", "-o +o -O --rcfile", false,
      "a shell runs any command" },
    { "python pypy node nodejs deno bun perl ruby php lua luajit tclsh expect awk gawk mawk Rscript java",
      "-W -X -I -r", false, "an interpreter runs any code" },
    { "rm", "", false, "rm would be free to remove anything" },
};

/* For all that risk_is_wrapper() knows. */
static const struct open_ended wrapper = { "", "-u -g -C -I --user --signal", true, "a wrapper runs any command" };

struct prefix {
    const char *text;
    struct strv words;
    bool used;
};

struct prefixes {
    struct prefix *items;
    size_t count;
};

struct judging {
    const struct allowlist *list;
    const char *shell;
    struct prefixes prefixes;
    struct places places;
    struct buf *why;
};

static void judging_free(struct judging *judging)
{
    for (size_t i = 0; i < judging->prefixes.count; i++)
        strv_free(&judging->prefixes.items[i].words);
    free(judging->prefixes.items);
    places_free(&judging->places);
}

/* An entry that cannot be read matches nothing, and a project cannot allowlist for itself. */
static bool read_entry(const struct entry *entry, struct strv *words)
{
    const char *why;

    return entry->layer != LAYER_PROJECT && line_words(entry->text, words, &why) == 0;
}

static int read_prefixes(const struct entries *entries, struct prefixes *prefixes)
{
    for (size_t i = 0; i < entries->count; i++) {
        auto_strv words = { 0 };

        if (!read_entry(&entries->items[i], &words))
            continue;
        if (array_grow(&prefixes->items, prefixes->count, sizeof(struct prefix)) < 0)
            return -ENOMEM;
        prefixes->items[prefixes->count++] = (struct prefix){ entries->items[i].text, words };
        words = (struct strv){ 0 };
    }
    return 0;
}

/* The first entry that `words` start with, if their program is spelled `program`. */
static struct prefix *match(const struct judging *judging, const char *program, const struct strv *words)
{
    for (size_t i = 0; i < judging->prefixes.count; i++) {
        const struct strv *prefix = &judging->prefixes.items[i].words;
        bool same = prefix->count <= words->count;

        for (size_t k = 0; same && k < prefix->count; k++)
            same = text_equal(prefix->items[k], k ? words->items[k] : program);
        if (same)
            return &judging->prefixes.items[i];
    }
    return NULL;
}

static bool use(struct prefix *prefix)
{
    if (prefix)
        prefix->used = true;
    return prefix;
}

static bool is_cd(const struct judging *judging, const struct line_command *command)
{
    return judging->shell && text_equal(command->words.items[0], "cd");
}

static int find(const struct judging *judging, const char *name, struct strv *files)
{
    int r = places_find(&judging->places, judging->list->world, name, files, judging->why);

    if (r != 0 || files->count)
        return r;
    return refuse(judging->why, "%s is not found", name);
}

/* For the programs that a line needs and no entry names. */
static int check_helper(const struct judging *judging, const char *name)
{
    auto_strv files = { 0 };
    int r = find(judging, name, &files);

    for (size_t i = 0; r == 0 && i < files.count; i++)
        r = check_out_of_reach(judging->list->world, judging->list->policy, files.items[i], judging->why);
    return r;
}

/* The file that a shell reads before the line, even when it is not interactive. */
static int check_start_up_file(const struct judging *judging)
{
    const struct world *world = judging->list->world;
    bool zsh = text_equal(path_name(judging->shell), "zsh");
    const char *variable = zsh ? "ZDOTDIR" : "BASH_ENV", *value = world->variable(variable);
    auto_free char *file = NULL;

    if (zsh && !value)
        value = world->home;
    if (!value || !*value)
        return 0;
    if (*value != '/' || strpbrk(value, "$`\\"))
        return refuse(judging->why, "there is no telling where %s leads", variable);
    if (zsh)
        file = path_join(value, ".zshenv");
    else
        file = strdup(value);
    if (!file)
        return -ENOMEM;
    return check_out_of_reach(world, judging->list->policy, file, judging->why);
}

static int check_shell(const struct judging *judging)
{
    int r;

    if (!word_in_list(path_name(judging->shell), KNOWN_SHELLS))
        return refuse(judging->why, "the shell %s is not sh, bash, dash or zsh", judging->shell);
    r = check_helper(judging, judging->shell);
    if (r < 0)
        return r;
    return check_start_up_file(judging);
}

static int check_cd(struct judging *judging, const struct line_command *command)
{
    const struct world *world = judging->list->world;
    const char *folder = command->words.count == 2 ? command->words.items[1] : "";
    const char *search = world->variable("CDPATH");
    int r;

    if (!*folder || strchr("-+", *folder))
        return refuse(judging->why, "cd does not name one folder");
    if (command->piped)
        return refuse(judging->why, "cd is part of a pipeline");
    if (search && *search && *folder != '/' && !path_within(folder, ".") && !path_within(folder, ".."))
        return refuse(judging->why, "CDPATH may lead cd out of the project");
    r = places_step(&judging->places, world, command->follows, folder, judging->why);
    if (r < 0 || use(match(judging, "cd", &command->words)))
        return r;
    return places_check_in_project(&judging->places, world, judging->list->policy, judging->why);
}

/* Each file that the name may stand for must be spelled by an entry, or be named by one and out of reach. */
static int check_program(const struct judging *judging, const struct strv *words)
{
    const char *name = words->items[0];
    struct prefix *named = match(judging, name, words);
    auto_strv files = { 0 };
    int r;

    if (strchr(name, '/') || (judging->shell && word_in_list(name, INERT_BUILTINS))) {
        if (use(named))
            return 0;
        return refuse(judging->why, "%s is not allowlisted", name);
    }
    if (judging->shell && word_in_list(name, POTENT_BUILTINS))
        return refuse(judging->why, "the shell builtin %s can change what runs", name);
    r = find(judging, name, &files);
    for (size_t i = 0; r == 0 && i < files.count; i++) {
        if (use(match(judging, files.items[i], words)))
            continue;
        if (!use(named))
            return refuse(judging->why, "this %s command is not allowlisted", name);
        r = check_out_of_reach(judging->list->world, judging->list->policy, files.items[i], judging->why);
        if (r == -EPERM)
            buf_printf(judging->why, ", and the entry does not spell the path of %s", name);
    }
    return r;
}

static int check_line(struct judging *judging, const struct line *line)
{
    int r;

    if (line->obstacle)
        return refuse(judging->why, "the line holds %s", line->obstacle);
    r = places_start(&judging->places, judging->list->world, judging->why);
    if (r < 0)
        return r;
    if (judging->shell)
        r = check_shell(judging);
    for (size_t i = 0; r == 0 && i < line->count; i++) {
        const struct line_command *command = &line->commands[i];

        if (is_cd(judging, command)) {
            r = check_cd(judging, command);
        } else {
            r = places_step(&judging->places, judging->list->world, command->follows, NULL, judging->why);
            if (r < 0)
                return r;
            r = check_program(judging, &command->words);
        }
        if (r < 0)
            return r;
        if (command->runs_cat)
            r = check_helper(judging, "cat");
    }
    return r;
}

/* Whether the words alone say that an entry may be meant for a command other than cd. */
static bool comes_near(const struct judging *judging, const struct line *line)
{
    for (size_t i = 0; i < line->count; i++) {
        const struct strv *words = &line->commands[i].words;

        for (size_t k = 0; !is_cd(judging, &line->commands[i]) && k < judging->prefixes.count; k++) {
            const char *program = judging->prefixes.items[k].words.items[0];
            bool meant = text_equal(program, words->items[0]) ||
                         (*program == '/' && text_equal(path_name(program), words->items[0]));

            if (meant && match(judging, program, words))
                return true;
        }
    }
    return false;
}

enum allowance allowlist_judge(const struct allowlist *list, const struct line *line, const char *shell,
                               struct buf *why)
{
    CLEANUP(judging_free) struct judging judging = { .list = list, .shell = shell, .why = why };
    const char *separator = "";
    int r = read_prefixes(list->entries, &judging.prefixes);

    if (r == 0 && !comes_near(&judging, line))
        return ALLOWANCE_NONE;
    if (r == 0)
        r = check_line(&judging, line);
    if (r == -ENOMEM)
        buf_add_text(why, "memory ran out");
    if (r < 0)
        return ALLOWANCE_BLOCKED;
    for (size_t i = 0; i < judging.prefixes.count; i++) {
        if (judging.prefixes.items[i].used) {
            buf_printf(why, "%s\"%s\"", separator, judging.prefixes.items[i].text);
            separator = ", ";
        }
    }
    return ALLOWANCE_OUTSIDE;
}

bool allowlist_names_exactly(const struct entries *entries, char *const *argv)
{
    for (size_t i = 0; i < entries->count; i++) {
        auto_strv words = { 0 };
        size_t same = 0;

        if (!read_entry(&entries->items[i], &words))
            continue;
        while (same < words.count && argv[same] && text_equal(words.items[same], argv[same]))
            same++;
        if (same == words.count && !argv[same])
            return true;
    }
    return false;
}

static const struct open_ended *find_open_ended(const char *program)
{
    char name[32];
    size_t length;

    if (!copy_text(name, sizeof(name), path_name(program)))
        return NULL;
    for (length = strlen(name); length > 1 && strchr("0123456789.", name[length - 1]); length--)
        name[length - 1] = '\0';
    for (size_t i = 0; i < COUNT(open_ended); i++)
        if (word_in_list(name, open_ended[i].names))
            return &open_ended[i];
    if (risk_is_wrapper(program) || risk_is_wrapper(name))
        return &wrapper;
    return NULL;
}

/* What a wrapper takes before its command: a number, a duration or an assignment. */
static bool is_setting(const char *word)
{
    return (*word >= '0' && *word <= '9' && !word[strspn(word, "0123456789.smhd")]) || strchr(word, '=');
}

const char *allowlist_objection(const struct strv *words)
{
    const struct open_ended *program = NULL;

    if (words->count)
        program = find_open_ended(words->items[0]);
    if (!words->count || !*words->items[0])
        return "it names no command";
    for (size_t i = 1; program && i < words->count; i++) {
        const char *word = words->items[i];

        if (word_in_list(word, program->valued))
            i++;
        else if (*word != '-' && !(program->wraps && is_setting(word))) {
            if (program->wraps)
                program = find_open_ended(word);
            else
                program = NULL;
        }
    }
    return program ? program->objection : NULL;
}
