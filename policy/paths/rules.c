#include "policy/paths/rules.h"

#include "base/path.h"
#include "base/text.h"
#include "policy/paths/git_layout.h"
#include "policy/paths/pattern.h"
#include "policy/paths/sketch.h"

/* Steps through the rules that may bear on a path, in their order. */
struct candidates {
    const struct policy *policy;
    uint64_t sketch;
    size_t next, count;
};

static struct candidates candidates_for(const struct policy *policy, const char *path)
{
    return (struct candidates){ .policy = policy, .sketch = sketch_of_path(path), .count = policy->count };
}

static const struct rule *next_candidate(struct candidates *candidates)
{
    const uint64_t *sketches = candidates->policy->sketches;

    for (size_t i = candidates->next; i < candidates->count; i++) {
        if (sketches_conflict(sketches[i], candidates->sketch))
            continue;
        candidates->next = i + 1;
        return &candidates->policy->rules[i];
    }
    return NULL;
}

static enum relation relate(const struct policy *policy, const struct rule *rule, const char *path)
{
    bool ignore_case = policy->ignore_case && rule_protects(rule);
    size_t length = strnlen(path, rule->fixed);
    bool starts_alike = memcmp(rule->path, path, length) == 0;

    if (!starts_alike && !ignore_case)
        return UNRELATED;
    /* The usual case, such as a file in the project, takes no matching. */
    if (starts_alike && !rule->pattern[rule->fixed] && path[length] == '/' && path[length + 1])
        return BELOW;
    return pattern_relate(rule->pattern, path, ignore_case);
}

bool rule_has_exception(const struct rule *rule, const struct rule *other)
{
    if (!rule->group || other->group != rule->group || other->position <= rule->position)
        return false;
    if (other->is_inner && pattern_relate(rule->pattern, other->path, false) < SAME)
        return false;
    if (rule->effect == EFFECT_HIDDEN)
        return other->effect == EFFECT_NOT_HIDDEN;
    return rule->effect == EFFECT_READ_ONLY && other->effect == EFFECT_NOT_READ_ONLY;
}

bool policy_excepts(const struct policy *policy, const struct rule *rule, const char *path)
{
    struct candidates candidates;

    if (!rule->group)
        return false;
    candidates = candidates_for(policy, path);
    for (const struct rule *other; (other = next_candidate(&candidates));)
        if (rule_has_exception(rule, other) && relate(policy, other, path) >= SAME)
            return true;
    return false;
}

bool policy_rule_covers(const struct policy *policy, const struct rule *rule, const char *path)
{
    return relate(policy, rule, path) >= SAME && !policy_excepts(policy, rule, path);
}

/* What follows the rule's path, which has no wildcard, in a path that it covers. */
static const char *inside_of(const struct rule *rule, const char *path)
{
    path += strlen(rule->path);
    return path + (*path == '/');
}

/* Whether the path is, or lies in, what the rule keeps from being written. */
static bool names_protected(const struct policy *policy, const struct rule *protection, const char *path)
{
    if (relate(policy, protection, path) < SAME)
        return false;
    return protection->effect != EFFECT_GIT_DIRECTORY || git_part_runs_code(git_part_of(inside_of(protection, path)));
}

/* Whether a grant that names the default rule `protection`, or something in it, covers `path` or needs it made. */
static bool lifted(const struct policy *policy, const struct rule *protection, const char *path, enum need need)
{
    struct candidates candidates = candidates_for(policy, path);

    if (protection->origin != ORIGIN_DEFAULT || protection->effect == EFFECT_HIDDEN)
        return false;
    for (const struct rule *grant; (grant = next_candidate(&candidates));) {
        bool lifts = grant->effect == EFFECT_READ_WRITE && grant->origin == ORIGIN_USER;

        if (lifts && need == NEED_MAKE_FOLDER && relate(policy, grant, path) == ABOVE &&
            names_protected(policy, protection, grant->path))
            return true;
        lifts |= grant->effect == EFFECT_OPENING && protection->effect != EFFECT_GIT_DIRECTORY;
        if (lifts && relate(policy, grant, path) >= SAME && names_protected(policy, protection, grant->path))
            return true;
    }
    return false;
}

/* Whether `need` would move, replace or fake a step on the way to what `rule` names. */
static bool disturbs(const struct rule *rule, enum relation relation, enum need need)
{
    if (relation == UNRELATED || relation == BELOW || need == NEED_CONTENT || need == NEED_MAKE_FOLDER)
        return false;
    /* Past the first wildcard of a deep pattern, a move is judged by what the folder holds. */
    if (rule->is_deep && relation != ABOVE)
        return false;
    if (rule->subject == SUBJECT_SHARED_TEMPORARY && relation == SAME)
        return true;
    if (need == NEED_ATTRIBUTES)
        return false;
    if (rule_protects(rule))
        return relation != ABOVE_SOME || need == NEED_MAKE_TREE || need == NEED_MOVE_TREE;
    /* A link planted at a writable root would hand its target to the next run. Only users grant single files. */
    if (need == NEED_MAKE_FILE)
        return relation == ABOVE || (relation == SAME && rule->origin != ORIGIN_USER);
    return need == NEED_MAKE_TREE;
}

/* The rules that bear on one path. */
struct findings {
    const struct rule *protection, *grant, *disturbed, *root_below;
};

/* Whether a rule that covers the path refuses this of it. */
static bool refuses(const struct rule *rule, const char *path, enum need need)
{
    if (rule->effect == EFFECT_GIT_DIRECTORY)
        return !git_layout_allows(inside_of(rule, path), need);
    return rule->effect == EFFECT_READ_ONLY || rule->effect == EFFECT_HIDDEN;
}

/* The rule that is reported must be the hardest to get past, as whoever gets past it gets past all. */
static bool is_firmer(const struct rule *rule, const struct rule *other)
{
    if (rule_protects(rule) != rule_protects(other))
        return rule_protects(rule);
    if (rule->origin != other->origin)
        return rule->origin < other->origin;
    return rule->is_removable < other->is_removable;
}

/* Goes through the rules of `from`, which is the policy itself or a nested repository's. */
static void consult(const struct policy *policy, const struct policy *from, const char *path, enum need need,
                    struct findings *found)
{
    struct candidates candidates = candidates_for(from, path);

    for (const struct rule *rule; (rule = next_candidate(&candidates));) {
        enum relation relation = relate(policy, rule, path);

        if (relation == UNRELATED || rule->effect >= EFFECT_REVEALED || (need == NEED_DISMANTLE && rule->is_removable))
            continue;
        if (relation == ABOVE_DEEP || (rule->group && policy_excepts(policy, rule, path)))
            continue;
        if (relation >= SAME && refuses(rule, path, need)) {
            if ((!found->protection || is_firmer(rule, found->protection)) && !lifted(policy, rule, path, need))
                found->protection = rule;
            continue;
        }
        if (rule->effect == EFFECT_GIT_DIRECTORY && relation >= SAME)
            continue;
        if (rule->effect == EFFECT_READ_WRITE && relation >= SAME &&
            (!found->grant || rule->fixed > found->grant->fixed))
            found->grant = rule;
        if (rule->effect == EFFECT_READ_WRITE && relation == ABOVE)
            found->root_below = rule;
        if (disturbs(rule, relation, need) && (!found->disturbed || is_firmer(rule, found->disturbed)))
            found->disturbed = rule;
    }
}

static void consult_nested(const struct policy *policy, const char *path, enum need need, struct findings *found)
{
    const char *project = policy_project_of(policy, path);
    const struct policy *nested = NULL;

    if (project)
        nested = policy->nested.find(policy->nested.context, project, path);
    if (nested)
        consult(policy, nested, path, need, found);
}

/* The rule of that effect which covers `path`; a user's, if there is one. */
static const struct rule *covering(const struct policy *policy, enum effect effect, const char *path)
{
    struct candidates candidates = candidates_for(policy, path);
    const struct rule *found = NULL;

    for (const struct rule *rule; (rule = next_candidate(&candidates));) {
        if (rule->effect == effect && (!found || rule->origin < found->origin) &&
            policy_rule_covers(policy, rule, path))
            found = rule;
    }
    return found;
}

static struct ruling judge_reading(const struct policy *policy, const char *path)
{
    const struct rule *hidden = NULL;
    const struct rule *revealed = NULL;

    if (policy->hides)
        hidden = covering(policy, EFFECT_HIDDEN, path);
    if (hidden)
        revealed = covering(policy, EFFECT_REVEALED, path);
    if (hidden && !(revealed && revealed->origin <= hidden->origin))
        return (struct ruling){ VERDICT_DENY, CAUSE_RULE, hidden };
    return (struct ruling){ VERDICT_ALLOW, CAUSE_NO_RULE };
}

bool policy_has_grant(const struct policy *policy, const char *path)
{
    return covering(policy, EFFECT_READ_WRITE, path);
}

bool policy_opens_socket(const struct policy *policy, const char *address)
{
    char abstract[128];

    snprintf(abstract, sizeof(abstract), "/%.120s", address);
    return covering(policy, EFFECT_SOCKET, *address == '@' ? abstract : address);
}

struct ruling policy_judge(const struct policy *policy, const char *path, enum need need)
{
    struct ruling reading = judge_reading(policy, path);
    struct findings found = { 0 };

    if (need == NEED_READ || reading.verdict != VERDICT_ALLOW)
        return reading;
    consult(policy, policy, path, need, &found);
    if (policy->nested.find && found.grant && !found.protection)
        consult_nested(policy, path, need, &found);

    /* An answer can get a call past a default rule, and must not take it past the user's along with that. */
    if (found.protection && found.disturbed && rule_protects(found.disturbed) &&
        found.disturbed->origin < found.protection->origin)
        return (struct ruling){ VERDICT_DENY, CAUSE_ON_THE_WAY, found.disturbed };
    if (found.protection && found.protection->effect == EFFECT_GIT_DIRECTORY &&
        !names_protected(policy, found.protection, path))
        return (struct ruling){ VERDICT_DENY, CAUSE_ON_THE_WAY, found.protection };
    if (found.protection)
        return (struct ruling){ VERDICT_DENY, CAUSE_RULE, found.protection };
    if (!found.grant && found.root_below && need == NEED_MAKE_FOLDER)
        return (struct ruling){ VERDICT_ALLOW, CAUSE_ON_THE_WAY, found.root_below };
    if (!found.grant)
        return (struct ruling){ VERDICT_DENY, CAUSE_NO_RULE, NULL };
    if (found.disturbed)
        return (struct ruling){ VERDICT_DENY, CAUSE_ON_THE_WAY, found.disturbed };
    return (struct ruling){ VERDICT_ALLOW, CAUSE_RULE, found.grant };
}

const char *policy_project_of(const struct policy *policy, const char *path)
{
    const char *best = NULL;

    for (size_t i = 0; i < policy->projects.count; i++) {
        const char *project = policy->projects.items[i];

        if (path_within(path, project) && (!best || path_within(project, best)))
            best = project;
    }
    return best;
}

const char *policy_within_git_directory(const struct policy *policy, const char *path)
{
    struct candidates candidates = candidates_for(policy, path);
    const char *inside = NULL;

    for (const char *at = path; (at = strstr(at, "/.git/")); at++)
        inside = at + strlen("/.git/");
    for (const struct rule *rule; (rule = next_candidate(&candidates));) {
        if ((rule->effect != EFFECT_GIT_DIRECTORY && rule->subject != SUBJECT_GIT) ||
            relate(policy, rule, path) != BELOW)
            continue;
        if (!inside || inside_of(rule, path) > inside)
            inside = inside_of(rule, path);
    }
    return inside;
}
