#include "policy/settings/settings.h"

#include <stddef.h>

#include "base/buf.h"
#include "base/debug.h"
#include "base/text.h"
#include "policy/net/host_rule.h"
#include "policy/settings/hosts.h"
#include "policy/settings/numbers.h"
#include "policy/shell/line.h"

#define FIELD(name) offsetof(struct settings, name)

const struct key settings_keys[] = {
    { "filesystem.readWrite", KEY_LIST, FIELD(read_write), .holds_paths = true, .help = "Paths to make writable." },
    { "filesystem.readOnly", KEY_LIST, FIELD(read_only), TIGHTENS_BY_MORE, .holds_paths = true,
      .help = "Paths to keep read-only. They outrank every grant. !PATH is an exception to earlier ones." },
    { "filesystem.hide", KEY_LIST, FIELD(hide), TIGHTENS_BY_MORE, .holds_paths = true,
      .help = "Paths to keep from being read. !PATH is an exception to earlier ones." },
    { "hideSecrets", KEY_SWITCH, FIELD(hide_secrets), TIGHTENS_BY_MORE,
      .help = "Hide keys and credentials, and drop the variables whose names suggest a secret." },
    { "keepEnv", KEY_LIST, FIELD(keep_env), .help = "Variables to pass on although their names suggest a secret." },
    { "sockets", KEY_LIST, FIELD(sockets),
      .help = "Control sockets that the command may reach, such as Docker's; @name for an abstract one." },
    { "daemons", KEY_CHOICE, FIELD(daemons), TIGHTENS_BY_LESS, "run|project|shared",
      .help = "Whom a build daemon serves: one run, a project's runs that have the same rules, or everybody." },
    { "net", KEY_CHOICE, FIELD(net), TIGHTENS_BY_MORE, NET_CHOICES,
      .help = "How much of the network the command reaches, besides the allowed hosts. ask makes others a question." },
    { "network.default", KEY_GATE, FIELD(net), TIGHTENS_BY_MORE, "allow|deny",
      .help = "From Trae's sandbox.json: deny sets net to none, and allow leaves it as it is." },
    { "network.allow", KEY_LIST, FIELD(allowed_hosts), .holds_hosts = true,
      .help = "Hosts to reach where net is not all: NAME, *.NAME, ADDRESS or ADDRESS/MASK, with an optional :PORT." },
    { "network.deny", KEY_LIST, FIELD(denied_hosts), TIGHTENS_BY_MORE, .holds_hosts = true,
      .help = "Hosts never to reach, in the same forms. They outrank every allowed one." },
    { "allow", KEY_LIST, FIELD(allow), .holds_commands = true,
      .help = "Commands that run outside the sandbox, each given by its first words." },
    { "risk.ask", KEY_LIST, FIELD(risk_ask), TIGHTENS_BY_MORE, .holds_commands = true,
      .help = "More commands to treat as high-risk." },
    { "risk.run", KEY_LIST, FIELD(risk_run), .holds_commands = true,
      .help = "High-risk commands that run inside without a question." },
    { "risk.always", KEY_LIST, FIELD(risk_always),
      .help = "Whole high-risk commands, each in one folder, that run inside without a question. "
              "The answer always saves them." },
    { "ask", KEY_CHOICE, FIELD(ask), .choices = "auto|tty|queue|never",
      .help = "Who answers questions. auto takes stile watch or an open page, else the terminal, else nobody." },
    { "askTimeout", KEY_SECONDS, FIELD(ask_timeout),
      .help = "Seconds until a question gets its safe answer; 0 for no limit." },
    { "risky", KEY_CHOICE, FIELD(risky), TIGHTENS_BY_LESS, "skip|ask|run",
      .help = "What becomes of high-risk commands." },
    { "onDeny", KEY_CHOICE, FIELD(on_deny), TIGHTENS_BY_LESS, "fail|ask",
      .help = "Whether a refused write fails, or pauses for a question." },
    { "retry", KEY_CHOICE, FIELD(retry), TIGHTENS_BY_LESS, "never|denied|always",
      .help = "When a failed command is offered a retry. denied means after a denial." },
    { "audit", KEY_CHOICE, FIELD(audit), TIGHTENS_BY_MORE, "decisions|writes|all",
      .help = "What the log holds. writes adds every change, and all adds reads." },
    { "stacks", KEY_SWITCH, FIELD(stacks), TIGHTENS_BY_MORE,
      .help = "Add the caller's stack to denials and questions." },
    { "undo", KEY_SWITCH, FIELD(undo), TIGHTENS_BY_MORE,
      .help = "Keep what a run changes, for stile diff and stile undo." },
    { "history.maxDays", KEY_NUMBER, FIELD(keep_days), .spans_projects = true,
      .help = "Days to keep a run's log and undo copies." },
    { "history.maxMiB", KEY_NUMBER, FIELD(keep_megabytes), .spans_projects = true,
      .help = "Room for all stored runs together. Build output goes first, then large files, and logs last." },
    { "history.maxFileMiB", KEY_NUMBER, FIELD(keep_file_megabytes),
      .help = "The size of the largest file that is copied for undo. Overwriting a larger one is a question." },
    { "backend", KEY_CHOICE, FIELD(backend), .choices = "auto|notify|ptrace",
      .help = "How calls are trapped. auto takes ptrace where seccomp notifications cannot be had." },
    { "git", KEY_SWITCH, FIELD(git), TIGHTENS_BY_LESS,
      .help = "Let git change the repository without a question. What makes git run code stays closed." },
    { "hooks.noPrompts", KEY_LIST, FIELD(no_prompts),
      .help = "Agents that rely on the sandbox in place of their prompts, and ask only stile's questions." },
    { "hooks.harmless", KEY_LIST, FIELD(harmless_hooks),
      .help = "An agent's other hooks that never rewrite a command, each given by its command or its file." },
    { "shell", KEY_TEXT, FIELD(shell), .help = "The shell for -c. Without it: bash, else sh." },
    { "mode", KEY_CHOICE, FIELD(mode), .choices = "local|quarantine|container",
      .help = "quarantine keeps writes outside the project in a session; container hides the host." },
    { "session", KEY_TEXT, FIELD(session), .help = "The session of an isolated mode, which lasts across runs." },
    { "image", KEY_TEXT, FIELD(image), .help = "The root file system that a container takes its tools from." },
    { "shareProject", KEY_SWITCH, FIELD(shares_project),
      .help = "Give a container the real project, with its protected names read-only, in place of a copy." },
    { "lend", KEY_LIST, FIELD(lent), .holds_paths = true,
      .help = "Folders of the host that a container shows read-only, such as a toolchain." },
    { "timeout", KEY_SECONDS, FIELD(timeout),
      .help = "Seconds until the command and all that it started are ended; 0 for no limit." },
    { "maxMemory", KEY_SIZE, FIELD(max_memory), TIGHTENS_BY_LESS,
      .help = "The memory that the command and all that it starts may use together, as in 2G; 0 for no limit." },
    { "maxProcesses", KEY_COUNT, FIELD(max_processes), TIGHTENS_BY_LESS,
      .help = "How many processes the command may have at once, itself included; 0 for no limit." },
    { 0 },
};

_Static_assert(COUNT(settings_keys) <= MAX_SETTINGS_KEYS, "each key needs a place in `sources`");

bool entries_contain(const struct entries *entries, const char *text)
{
    for (size_t i = 0; i < entries->count; i++)
        if (text_equal(entries->items[i].text, text))
            return true;
    return false;
}

void settings_init(struct settings *settings)
{
    *settings = (struct settings){ .risky = RISKY_ASK,
                                   .retry = RETRY_DENIED,
                                   .ask_timeout = 300,
                                   .undo = true,
                                   .keep_days = 14,
                                   .keep_megabytes = 2048,
                                   .keep_file_megabytes = 256 };
}

void entries_clear(struct entries *entries)
{
    for (size_t i = 0; i < entries->count; i++) {
        free(entries->items[i].text);
        free(entries->items[i].source);
        free(entries->items[i].project);
    }
    free(entries->items);
    *entries = (struct entries){ 0 };
}

static void project_switches_clear(struct project_switches *switches)
{
    for (size_t i = 0; i < switches->count; i++)
        free(switches->items[i].project);
    free(switches->items);
    *switches = (struct project_switches){ 0 };
}

void settings_free(struct settings *settings)
{
    project_switches_clear(&settings->project_git);
    entries_clear(&settings->network_limits);
    strv_free(&settings->included_files);
    strv_free(&settings->dropped_variables);
    for (const struct key *key = settings_keys; key->name; key++) {
        void *field = (char *)settings + key->offset;

        if (key->type == KEY_LIST)
            entries_clear(field);
        else if (key->type == KEY_TEXT)
            free_pointer(field);
        free(settings->sources[key - settings_keys].name);
    }
    settings_init(settings);
}

const struct key *settings_key(const char *name)
{
    for (const struct key *key = settings_keys; key->name; key++)
        if (text_equal(key->name, name))
            return key;
    return NULL;
}

int choice_index(const char *choices, const char *word)
{
    for (int index = 0;; index++) {
        size_t length = strcspn(choices, "|");

        if (length == strlen(word) && strncmp(choices, word, length) == 0)
            return index;
        if (!choices[length])
            return -1;
        choices += length + 1;
    }
}

int entries_append(struct entries *entries, const struct value *value, struct error *error)
{
    struct entry *entry;

    if (entries->count == MAX_LIST_ENTRIES)
        return fail(error, -E2BIG, "takes at most %d entries", MAX_LIST_ENTRIES);
    if (array_grow(&entries->items, entries->count, sizeof(*entry)) < 0)
        return fail_with_cause(error, -ENOMEM, "cannot be stored");
    entry = &entries->items[entries->count++];
    *entry = (struct entry){ .text = strdup(value->text),
                             .source = strdup(value->source),
                             .layer = value->layer,
                             .project = value->project ? strdup(value->project) : NULL,
                             .group = value->group,
                             .exception = value->exception,
                             .is_denied = value->is_denied,
                             .is_wildcard = value->is_wildcard };
    if (!entry->text || !entry->source || (value->project && !entry->project))
        return fail_with_cause(error, -ENOMEM, "cannot be stored");
    return 0;
}

static int append_command(struct entries *entries, const struct value *value, struct error *error)
{
    const char *why = "out of memory";
    auto_strv words = { 0 };

    if (!value->is_wildcard && line_words(value->text, &words, &why) < 0)
        return fail(error, -EINVAL, "takes the plain or quoted words of one command, not \"%.80s\": %s", value->text,
                    why);
    return entries_append(entries, value, error);
}

static int append_host(struct entries *entries, const struct value *value, struct error *error)
{
    struct host_rule rule;
    int r = host_rule_parse(value->text, &rule, error);

    if (r < 0)
        return r;
    return entries_append(entries, value, error);
}

static bool loosens(const struct key *key, const struct value *value, double from, double to)
{
    return value->layer == LAYER_PROJECT && to != from &&
           key->tightening != (to > from ? TIGHTENS_BY_MORE : TIGHTENS_BY_LESS);
}

static int set_switch(bool *field, const struct key *key, const struct value *value)
{
    bool is_on = value->number > 0;

    if (loosens(key, value, *field, is_on))
        return -EPERM;
    *field = is_on;
    return 0;
}

bool settings_open_git(const struct settings *settings, const char *project)
{
    const struct project_switches *switches = &settings->project_git;

    for (size_t i = switches->count; i-- > 0;)
        if (text_equal(switches->items[i].project, project))
            return switches->items[i].is_on;
    return settings->git;
}

bool settings_project_closes_git(const struct settings *settings)
{
    return !settings->git && settings_source(settings, settings_key("git"))->layer == LAYER_PROJECT;
}

static int set_git_for_project(struct settings *settings, const struct key *key, const struct value *value,
                               struct error *error)
{
    struct project_switches *switches = &settings->project_git;
    auto_free char *project = strdup(value->project);
    bool is_on = value->number > 0;

    if (loosens(key, value, settings_open_git(settings, value->project), is_on))
        return -EPERM;
    if (!project || array_grow(&switches->items, switches->count, sizeof(*switches->items)) < 0)
        return fail_with_cause(error, -ENOMEM, "cannot be stored");
    switches->items[switches->count++] = (struct project_switch){ .project = take_pointer(&project), .is_on = is_on };
    return 0;
}

/* Each project has a repository of its own, so a section sets this key for its project, not for the whole run. */
static int set_git(struct settings *settings, const struct key *key, const struct value *value, struct error *error)
{
    int r;

    if (value->is_in_section)
        return set_git_for_project(settings, key, value, error);
    r = set_switch(&settings->git, key, value);
    if (r < 0)
        return r;
    /* A file that can only tighten must not lift a section's `false`. */
    if (value->layer != LAYER_PROJECT || !settings->git)
        project_switches_clear(&settings->project_git);
    return 0;
}

static int set_choice(int *field, const struct key *key, const struct value *value)
{
    int index = choice_index(key->choices, value->text);

    if (loosens(key, value, *field, index))
        return -EPERM;
    *field = index;
    return 0;
}

static int set_number(double *field, const struct key *key, const struct value *value, struct error *error)
{
    double number;
    int r = number_read(key, value, &number, error);

    if (r < 0)
        return r;
    if (loosens(key, value, number_rank(key, *field), number_rank(key, number)))
        return -EPERM;
    *field = number;
    return 0;
}

static int set_text(char **field, const char *text, struct error *error)
{
    char *copy = strdup(text);

    if (!copy)
        return fail_with_cause(error, -ENOMEM, "cannot be stored");
    free(*field);
    *field = copy;
    return 0;
}

static int set_field(void *field, const struct key *key, const struct value *value, struct error *error)
{
    switch (key->type) {
    case KEY_LIST:
        if (key->holds_commands)
            return append_command(field, value, error);
        if (key->holds_hosts)
            return append_host(field, value, error);
        return entries_append(field, value, error);
    case KEY_SWITCH:
        return set_switch(field, key, value);
    case KEY_CHOICE:
    case KEY_GATE:
        return set_choice(field, key, value);
    case KEY_SECONDS:
    case KEY_NUMBER:
    case KEY_COUNT:
    case KEY_SIZE:
        return set_number(field, key, value, error);
    case KEY_TEXT:
        return set_text(field, value->text, error);
    }
    return -EINVAL;
}

int settings_note_source(struct settings *settings, const struct key *key, const struct value *value,
                         struct error *error)
{
    struct setting_source *source = &settings->sources[key - settings_keys];

    source->layer = value->layer;
    return set_text(&source->name, value->source, error);
}

static bool is_open_to_projects(const struct key *key)
{
    /* A project's allowed hosts count only against its own `net`. */
    if (key->holds_hosts)
        return true;
    if (key->type == KEY_TEXT)
        return false;
    if (key->type == KEY_LIST)
        return key->tightening == TIGHTENS_BY_MORE;
    return key->tightening != TIGHTENS_NEVER;
}

int settings_set(struct settings *settings, const struct key *key, const struct value *value, struct error *error)
{
    int r;

    if (value->layer == LAYER_PROJECT && !is_open_to_projects(key))
        return -EPERM;
    if ((key->type == KEY_LIST || key->type == KEY_TEXT) && !value->text[strspn(value->text, " \t")])
        return fail(error, -EINVAL, "cannot take an empty text");
    if ((key->type == KEY_CHOICE || key->type == KEY_GATE) && choice_index(key->choices, value->text) < 0)
        return fail(error, -EINVAL, "takes %s, not \"%.80s\"", key->choices, value->text);
    if (key->offset == FIELD(net))
        return settings_set_network(settings, key, value, error);
    if (key->offset == FIELD(git))
        r = set_git(settings, key, value, error);
    else
        r = set_field((char *)settings + key->offset, key, value, error);
    if (r < 0)
        return r;
    return settings_note_source(settings, key, value, error);
}

void settings_unset(struct settings *settings, const struct key *key)
{
    invariant(key->type == KEY_TEXT);
    free(take_pointer((char *)settings + key->offset));
    free(take_pointer(&settings->sources[key - settings_keys].name));
}

bool settings_agree_on(const struct settings *a, const struct settings *b, const struct key *key)
{
    const void *one = (const char *)a + key->offset, *other = (const char *)b + key->offset;

    invariant(key_holds_one_value(key));
    if (key->type == KEY_TEXT)
        return text_equal(text_or(*(char *const *)one, ""), text_or(*(char *const *)other, ""));
    if (key->type == KEY_SWITCH)
        return *(const bool *)one == *(const bool *)other;
    if (key->choices)
        return *(const int *)one == *(const int *)other;
    return *(const double *)one == *(const double *)other;
}

const struct setting_source *settings_source(const struct settings *settings, const struct key *key)
{
    return &settings->sources[key - settings_keys];
}
