#include "supervisor/edit/judge.h"

#include "base/path.h"
#include "base/text.h"
#include "policy/paths/pattern.h"
#include "policy/refusal/grants.h"
#include "policy/refusal/remedies.h"
#include "supervisor/wording/advice.h"
#include "supervisor/wording/logged_remedy.h"
#include "supervisor/wording/refusals.h"

#define MAX_SHOWN_PATH 250

static bool may(const struct setup *setup, enum op op, const char *path, enum need need, struct denial *ret)
{
    struct ruling ruling = policy_judge(&setup->policy, path, need);

    if (ruling.verdict == VERDICT_ALLOW)
        return true;
    *ret = (struct denial){ .op = op, .path = path, .ruling = ruling, .need = need };
    return false;
}

/* The rule that closes the agent's folder as a whole gives way to its notes. A narrower one of the user's does not. */
static bool may_take_notes(const struct setup *setup, const struct edit_target *target, struct denial *ret)
{
    const struct policy *policy = &setup->policy;

    if (!may(setup, OP_WRITE, target->path, NEED_READ, ret))
        return false;
    for (size_t i = 0; i < policy->count; i++) {
        const struct rule *rule = &policy->rules[i];
        bool is_agent_folder =
            strlen(rule->path) == target->notes_folder_length && path_within(target->path, rule->path);

        if (rule->effect != EFFECT_READ_ONLY || rule->origin == ORIGIN_DEFAULT || is_agent_folder ||
            !policy_rule_covers(policy, rule, target->path))
            continue;
        *ret = (struct denial){ .op = OP_WRITE,
                                .path = target->path,
                                .ruling = { .verdict = VERDICT_DENY, .cause = CAUSE_RULE, .rule = rule },
                                .need = NEED_CONTENT };
        return false;
    }
    return true;
}

static bool exists(const char *path)
{
    struct stat st;

    return lstat(path, &st) == 0;
}

static bool may_make_folders(const struct setup *setup, const char *path, struct buf *room, struct denial *ret)
{
    buf_cut(room, 0);
    buf_add_text(room, path);
    if (room->failed) {
        *ret = (struct denial){ .op = OP_MKDIR, .path = path, .reason = strerror(ENOMEM) };
        return false;
    }
    for (path_cut_name(room->data); room->data[1] && !exists(room->data); path_cut_name(room->data))
        if (!may(setup, OP_MKDIR, room->data, NEED_MAKE_FOLDER, ret))
            return false;
    return true;
}

static bool policy_allows_target(const struct setup *setup, const struct edit_target *target, struct buf *room,
                                 struct denial *ret)
{
    if (target->use == TARGET_PASSED_LINK)
        return true;
    if (target->owner == OWNER_AGENT_NOTES)
        return may_take_notes(setup, target, ret);
    if (target->use == TARGET_REMOVED)
        return may(setup, OP_DELETE, target->path, NEED_REMOVE, ret);
    if (exists(target->path))
        return may(setup, OP_WRITE, target->path, NEED_CONTENT, ret);
    return may(setup, OP_CREATE, target->path, NEED_MAKE_FILE, ret) && may_make_folders(setup, target->path, room, ret);
}

bool edit_target_is_allowed(const struct setup *setup, const struct edit_target *target, struct buf *room,
                            struct denial *ret)
{
    if (policy_allows_target(setup, target, room, ret))
        return true;
    if (target->owner != OWNER_AGENT_SETTINGS || !policy_allows(&setup->policy, target->path, NEED_READ))
        return false;
    /* A skill or a command can be opened in stile's settings. The files that name hooks stay closed even so. */
    if (ends_with(target->path, ".json") || ends_with(target->path, ".toml"))
        ret->advice = "only the user can change it";
    return false;
}

bool edit_denial_can_be_asked(const struct setup *setup, const struct edit_target *target, const struct denial *denial)
{
    struct denial unused;

    if (target->owner == OWNER_AGENT_GUIDE)
        return may_take_notes(setup, target, &unused);
    return target->owner == OWNER_POLICY && !denial->reason && !denial->ruling.rule;
}

/* An edit tool writes to the host whatever the mode of the agent's commands. */
void describe_edit_denial(struct buf *out, const struct setup *setup, const struct denial *denial)
{
    if (denial->reason)
        buf_add_text(out, denial->reason);
    else
        describe_ruling(out, setup, &denial->ruling);
}

/* The file alone, unless the folders that it lacks are protected too. NULL without memory. */
static char *narrowest_grant(const struct denial *denial)
{
    const struct rule *rule = denial->ruling.rule;
    char *path = strdup(denial->path);

    while (path && rule) {
        auto_free char *parent = path_parent(path);

        if (!parent || exists(parent) || pattern_relate(rule->pattern, parent, false) != BELOW)
            break;
        path_cut_name(path);
    }
    return path;
}

/* An edit tool cannot be run outside, and writes just the one file. False if the advice is of no use to it. */
static bool advise_on_edit(struct advice *advice, const struct setup *setup, const struct denial *denial,
                           enum audience audience)
{
    auto_free char *narrowest = narrowest_grant(denial);
    auto_strv remedy_room = { 0 };
    auto_buf grant_room = { 0 };
    const struct requester requester = { .program = "", .given = (char *[]){ (char *)denial->path, NULL } };
    struct setup on_host = *setup;
    struct remedy remedy;
    struct grant grant;

    on_host.settings.mode = MODE_LOCAL;
    grant = grant_for_denial(&on_host, denial, &grant_room);
    remedy = remedy_for_denial(&on_host, denial, &grant, &requester, &remedy_room);
    if (remedy.grant_count && narrowest) {
        remedy.grants[0] = (struct grant){ .kind = GRANT_WRITE, .path = narrowest };
        remedy.grant_count = 1;
    }
    if (denial->advice)
        remedy = (struct remedy){ .kind = REMEDY_ADVICE, .detail = denial->advice };
    advise(advice, &(struct reader){ .setup = &on_host, .audience = audience }, &remedy);
    return advice->command.length || remedy.kind == REMEDY_ADVICE;
}

json_t *edit_remedy_for_log(const struct setup *setup, const struct denial *denial)
{
    auto_advice advice = { 0 };

    if (!advise_on_edit(&advice, setup, denial, AUDIENCE_LOG))
        return NULL;
    return advice_to_json(&advice);
}

void describe_edit_refusal(struct buf *out, const struct edit_request *request, const struct denial *denial)
{
    auto_buf path = { 0 }, remedy = { 0 };
    auto_advice advice = { 0 };

    buf_add_text(&path, shown_path(request->setup, denial->path));
    buf_abbreviate(&path, MAX_SHOWN_PATH);
    buf_printf(out, "%s could not %s %s: ", request->tool, op_phrase(denial->op), buf_text(&path));
    describe_edit_denial(out, request->setup, denial);
    buf_add_text(out, ". Do not retry it or work around it; tell the user what you need");
    if (advise_on_edit(&advice, request->setup, denial, AUDIENCE_HOOK))
        buf_add_text(&remedy, advice_main_line(&advice));
    /* Last, so that nothing follows a command, and only if it is shown whole. */
    if (remedy.length && out->length + remedy.length + strlen("; ") < sizeof((struct error){ 0 }.text))
        buf_printf(out, "; %s", buf_text(&remedy));
}
