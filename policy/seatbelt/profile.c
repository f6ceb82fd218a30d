/*
 * The rules on files only ever deny, with their exceptions inside them. So the outcome does not depend on how Seatbelt
 * ranks rules that overlap, which Apple does not document.
 */
#include "policy/seatbelt/profile.h"

#include "base/escape.h"
#include "base/text.h"
#include "policy/paths/anchor.h"
#include "policy/paths/pattern.h"
#include "policy/seatbelt/regex.h"

static const char preamble[] = "(version 1)\n"
                               "(allow default)\n"
                               "\n; Ways to have the system run or change something outside the sandbox.\n"
                               "(deny appleevent-send lsopen job-creation user-preference-write)\n"
                               "(deny file-mount file-unmount mach-priv-task-port)\n"
                               "; TIOCSTI types into the terminal. macOS 14 knows it only by number.\n"
                               "(deny file-ioctl (ioctl-command 2147578994))\n"
                               "; F_MAKECOMPRESSED and F_TRANSFEREXTENTS change a file that is open for reading.\n"
                               "(deny system-fcntl (fcntl-command 80 110))\n";

static const char devices[] = "\n; The usual devices may be opened, but not changed.\n"
                              "(allow file-write-data\n"
                              "  (regex #\"^/dev/(null|zero|random|urandom|dtracehelper|tty|ptmx)$\")\n"
                              "  (regex #\"^/dev/(ttys|fd/)[0-9]+$\"))\n";

static const char no_network[] = "\n; The network. Local sockets stay open.\n"
                                 "(deny network-outbound (remote ip \"*:*\"))\n"
                                 "(deny network-bind network-inbound (local ip \"*:*\"))\n";

static const char loopback[] = "(allow network-outbound (remote ip \"localhost:*\"))\n"
                               "(allow network-bind network-inbound (local ip \"localhost:*\"))\n";

/* Container engines and terminal multiplexers. */
static const char *const control_sockets[] = {
    "/(docker|podman|containerd|buildkitd)[^/]*\\.sock$",
    "/(\\.docker|\\.colima|\\.lima|\\.orbstack|\\.rd|com\\.docker\\.docker|podman)/.*\\.sock$",
    "/(tmux-[0-9]+|\\.screen|S-[^/]+|zellij[^/]*)/",
};

/* The folders by which those are known, where a command could otherwise rename them. */
static const char control_folders[] =
    "^/private/(tmp|var/folders/[^/]+(/[^/]+(/T)?)?)(/(tmux-[0-9]+|\\.screen|u?screens|zellij[^/]*|podman))?$";

/* The socket, or its folder, is the first path in the value. */
static const char *const socket_variables[] = {
    "DOCKER_HOST", "CONTAINER_HOST", "CONTAINERD_ADDRESS", "DBUS_SESSION_BUS_ADDRESS", "TMUX", "SCREENDIR"
};

enum extent { ITSELF, AND_BELOW };

struct writer {
    const struct policy *policy;
    struct profile *profile;
    struct buf *text;
};

static void add_filter(const struct writer *writer, const char *filter, const char *role, const char *value)
{
    struct strv *parameters = &writer->profile->parameters;

    buf_printf(writer->text, "    (%s (param \"%s_%zu\"))\n", filter, role, parameters->count);
    if (strv_adopt(parameters, format_text("%s_%zu=%s", role, parameters->count, value)) < 0)
        writer->text->failed = true;
}

static bool is_granted(const struct policy *policy, const char *pattern, size_t length)
{
    const char *wildcard = pattern_wildcard(pattern);
    auto_buf path = { 0 };

    pattern_unquote(&path, pattern, length);
    if (path.failed || (wildcard && wildcard < pattern + length))
        return true;
    for (size_t i = 0; i < policy->count; i++)
        if (policy->rules[i].effect == EFFECT_READ_WRITE &&
            pattern_relate(policy->rules[i].pattern, buf_text(&path), true) >= SAME)
            return true;
    return false;
}

/* The length of the first leading part of `pattern` that a grant may cover; the whole if there is none. */
static size_t granted_from(const struct policy *policy, const char *pattern)
{
    size_t length = 0;

    while (pattern[length] && !is_granted(policy, pattern, length))
        length += 1 + strcspn(pattern + length + 1, "/");
    return length;
}

/*
 * What is protected is so in any case of its letters. Seatbelt sees a name that exists as the disk spells it, but a
 * new one as the command does. New names appear only within a grant, so only there are the rarer spellings needed.
 */
static void add_regex(const struct writer *writer, const char *role, const char *pattern, enum extent extent, bool fold)
{
    size_t length = strlen(pattern), head;
    auto_buf regex = { 0 };

    if (fold)
        head = granted_from(writer->policy, pattern);
    else
        head = length;
    buf_add_char(&regex, '^');
    regex_add_pattern(&regex, pattern, head, fold ? FOLD_ASCII : FOLD_NONE);
    regex_add_pattern(&regex, pattern + head, length - head, FOLD_WIDE);
    buf_add_text(&regex, extent == ITSELF ? "$" : "(/|$)");
    writer->text->failed |= regex.failed;
    add_filter(writer, "regex", role, buf_text(&regex));
}

/* Appends the filters for a pattern, of which any one may match. */
static void add_match(const struct writer *writer, const char *role, const char *pattern, enum extent extent, bool fold)
{
    auto_buf path = { 0 };

    if (!pattern_wildcard(pattern)) {
        pattern_unquote(&path, pattern, strlen(pattern));
        writer->text->failed |= path.failed;
        add_filter(writer, extent == ITSELF ? "literal" : "subpath", role, buf_text(&path));
    }
    if (fold || pattern_wildcard(pattern))
        add_regex(writer, role, pattern, extent, fold);
}

/* Whether `other` is an exception to `rule`, which is NULL for the rule that everything is read-only. */
typedef bool exception_test(const struct rule *rule, const struct rule *other);

static bool grants(const struct rule *rule, const struct rule *other)
{
    (void)rule;
    return other->effect == EFFECT_READ_WRITE;
}

static bool lifts(const struct rule *rule, const struct rule *other)
{
    return rule->effect == EFFECT_READ_ONLY && rule->origin == ORIGIN_DEFAULT &&
           (other->effect == EFFECT_OPENING || (other->effect == EFFECT_READ_WRITE && other->origin == ORIGIN_USER)) &&
           pattern_relate(rule->pattern, other->path, false) >= SAME;
}

static bool reveals(const struct rule *rule, const struct rule *other)
{
    return other->effect == EFFECT_REVEALED && other->origin <= rule->origin &&
           (pattern_relate(rule->pattern, other->path, true) != UNRELATED ||
            pattern_relate(other->pattern, rule->path, true) != UNRELATED);
}

static void add_exceptions(const struct writer *writer, const char *role, const struct rule *rule, exception_test *test)
{
    bool any = false;

    for (size_t i = 0; i < writer->policy->count; i++) {
        const struct rule *other = &writer->policy->rules[i];

        if (!test(rule, other))
            continue;
        if (!any)
            buf_add_text(writer->text, "  (require-not (require-any\n");
        any = true;
        add_match(writer, role, other->pattern, AND_BELOW, false);
    }
    if (any)
        buf_add_text(writer->text, "  ))\n");
}

static void deny_rule(const struct writer *writer, const char *operations, const char *role, const struct rule *rule,
                      exception_test *test)
{
    buf_printf(writer->text, "(deny %s (require-all\n  (require-any\n", operations);
    add_match(writer, role, rule->pattern, AND_BELOW, true);
    buf_add_text(writer->text, "  )\n");
    add_exceptions(writer, "BUT", rule, test);
    buf_add_text(writer->text, "))\n");
}

static void add_rules(const struct writer *writer)
{
    const struct policy *policy = writer->policy;

    buf_add_text(writer->text, "\n; Everything is read-only but the writable places.\n"
                               "(deny file-write* file-link\n");
    add_exceptions(writer, "WRITE", NULL, grants);
    buf_add_text(writer->text, ")\n\n; Read-only and hidden paths, which win over those.\n");
    for (size_t i = 0; i < policy->count; i++) {
        const struct rule *rule = &policy->rules[i];

        if (rule->effect == EFFECT_READ_ONLY || rule->effect == EFFECT_HIDDEN)
            deny_rule(writer, "file-write* file-link", "KEEP", rule, lifts);
        if (rule->effect == EFFECT_HIDDEN)
            deny_rule(writer, "file-read-data file-read-xattr file-clone file-map-executable process-exec", "HIDE",
                      rule, reveals);
    }
}

/* The names that lead to what the rules name, by what may not happen to them. */
enum step { STEP_SYSTEM, STEP_FIXED, STEP_WILDCARD, STEP_TO_GRANT, STEP_GRANT, STEP_TO_HIDDEN, STEPS };

static const struct {
    const char *why, *operations, *condition;
} steps[STEPS] = {
    [STEP_SYSTEM] = { "Only what is in a shared temporary folder is writable.", "file-write*", "" },
    [STEP_FIXED] = { "The way to a protected path stays as it is. Seatbelt cannot tell a mkdir from a rename.",
                     "file-write-create file-write-unlink", "" },
    [STEP_WILDCARD] = { "So does a folder or a link that a wildcard on that way matches.",
                        "file-write-create file-write-unlink", "  (require-not (vnode-type REGULAR-FILE))\n" },
    [STEP_TO_GRANT] = { "A link put on the way to a writable place would hand its target to the next run.",
                        "file-write-create", "" },
    [STEP_GRANT] = { "So would a link in that place itself.", "file-write-create",
                     "  (require-not (vnode-type REGULAR-FILE))\n  (require-not (vnode-type DIRECTORY))\n" },
    [STEP_TO_HIDDEN] = { "A folder is cloned with all that is in it, and Seatbelt is asked about the folder alone.",
                         "file-clone", "" },
};

static int note_step(struct strv *list, const char *pattern, size_t length)
{
    auto_free char *step = strndup(pattern, length);

    if (!step)
        return -ENOMEM;
    if (strv_contains(list, step))
        return 0;
    return strv_adopt(list, take_pointer(&step));
}

static int note_steps(const struct policy *policy, const struct rule *rule, struct strv lists[STEPS])
{
    bool protects = rule->effect != EFFECT_READ_WRITE && rule->effect != EFFECT_OPENING;
    const char *pattern = rule->pattern, *wildcard = pattern_wildcard(pattern);
    size_t length = granted_from(policy, pattern);
    int r = 0;

    for (const char *slash = pattern; r == 0 && rule->effect == EFFECT_HIDDEN && (slash = strchr(slash + 1, '/'));)
        r = note_step(&lists[STEP_TO_HIDDEN], pattern, (size_t)(slash - pattern));
    for (; r == 0 && pattern[length]; length += 1 + strcspn(pattern + length + 1, "/")) {
        enum step step = protects ? STEP_FIXED : STEP_TO_GRANT;

        if (wildcard && wildcard < pattern + length)
            step = STEP_WILDCARD;
        if (length > 1)
            r = note_step(&lists[step], pattern, length);
    }
    if (r < 0 || !is_granted(policy, pattern, length))
        return r;
    if (rule->effect == EFFECT_FIXED)
        return note_step(&lists[STEP_FIXED], pattern, length);
    if (protects)
        return 0;
    return note_step(&lists[rule->subject == SUBJECT_SHARED_TEMPORARY ? STEP_SYSTEM : STEP_GRANT], pattern, length);
}

static void add_steps(const struct writer *writer)
{
    struct strv lists[STEPS] = { 0 };

    for (size_t i = 0; i < writer->policy->count; i++)
        if (writer->policy->rules[i].effect < EFFECT_REVEALED &&
            note_steps(writer->policy, &writer->policy->rules[i], lists) < 0)
            writer->text->failed = true;
    for (size_t step = 0; step < STEPS; step++) {
        if (!lists[step].count)
            continue;
        buf_printf(writer->text, "\n; %s\n(deny %s (require-all\n%s  (require-any\n", steps[step].why,
                   steps[step].operations, steps[step].condition);
        for (size_t i = 0; i < lists[step].count; i++) {
            const char *pattern = lists[step].items[i];
            size_t length = strlen(pattern);

            /* The outermost writable folder is writable only as its grant spells it. */
            add_match(writer, "WAY", pattern, ITSELF,
                      step == STEP_TO_HIDDEN || granted_from(writer->policy, pattern) < length);
        }
        buf_add_text(writer->text, ")))\n");
        strv_free(&lists[step]);
    }
}

/* Each filter goes between `before` and `after`. */
static void add_control_sockets(const struct writer *writer, const struct world *world, const char *before,
                                const char *after)
{
    for (size_t i = 0; i < COUNT(control_sockets); i++)
        buf_printf(writer->text, "%s    (regex #\"%s\")\n%s", before, control_sockets[i], after);
    for (size_t i = 0; i < COUNT(socket_variables); i++) {
        const char *value = world->variable(socket_variables[i]), *path = NULL;
        auto_free char *spelled = NULL, *resolved = NULL;

        if (value)
            path = strchr(value, '/');
        if (path)
            spelled = strndup(path, strcspn(path, ",;"));
        if (spelled && resolve_links(world, "/", spelled, NULL, &resolved) == 0) {
            buf_add_text(writer->text, before);
            add_filter(writer, "subpath", "SOCKET", resolved);
            buf_add_text(writer->text, after);
        } else if (path) {
            writer->text->failed = true;
        }
    }
}

static void add_sockets(const struct writer *writer, const struct world *world)
{
    buf_add_text(writer->text, "\n; Control sockets cannot be reached, nor given another name.\n"
                               "(deny network-outbound\n");
    /* Apple's own profiles never give `remote` more than one path, and it may pass over the others. */
    add_control_sockets(writer, world, "  (remote unix-socket\n", "  )\n");
    buf_add_text(writer->text, ")\n(deny file-write-unlink file-link (require-all\n"
                               "  (vnode-type SOCKET)\n  (require-any\n");
    add_control_sockets(writer, world, "", "");
    buf_printf(writer->text, ")))\n(deny file-write-unlink (require-all (vnode-type DIRECTORY) (regex #\"%s\")))\n",
               control_folders);
    for (size_t i = 0; i < writer->policy->count; i++) {
        if (writer->policy->rules[i].effect != EFFECT_SOCKET)
            continue;
        buf_add_text(writer->text, "(allow network-outbound (remote unix-socket\n");
        add_match(writer, "OPEN", writer->policy->rules[i].pattern, AND_BELOW, false);
        buf_add_text(writer->text, "))\n");
    }
}

int seatbelt_profile(const struct policy *policy, const struct world *world, struct profile *profile,
                     struct error *error)
{
    struct writer writer = { policy, profile, &profile->text };

    if (policy->count > SEATBELT_MAX_RULES)
        return fail(error, -E2BIG, "the policy has %zu rules, and a Seatbelt profile takes at most %d",
                    (size_t)policy->count, SEATBELT_MAX_RULES);
    buf_add_text(writer.text, preamble);
    add_rules(&writer);
    add_steps(&writer);
    buf_add_text(writer.text, devices);
    if (policy->network != NETWORK_ALL)
        buf_add_text(writer.text, no_network);
    if (policy->network == NETWORK_LOOPBACK)
        buf_add_text(writer.text, loopback);
    add_sockets(&writer, world);
    if (writer.text->failed)
        return fail_with_cause(error, -ENOMEM, "cannot make the Seatbelt profile");
    return 0;
}

void profile_free(struct profile *profile)
{
    buf_free(&profile->text);
    strv_free(&profile->parameters);
}

void profile_annotate(const struct profile *profile, struct buf *out)
{
    const char *line = buf_text(&profile->text);

    for (size_t i = 0; i < profile->parameters.count; i++) {
        const char *end = strchr(strstr(line, "(param \""), '\n');
        const char *value = strchr(profile->parameters.items[i], '=') + 1;

        buf_add(out, line, (size_t)(end - line));
        buf_add_text(out, " ; ");
        escape_for_terminal(out, value, strlen(value));
        line = end;
    }
    buf_add_text(out, line);
}
