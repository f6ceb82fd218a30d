#include "policy/paths/rules.h"

#include "base/path.h"
#include "base/text.h"
#include "policy/paths/git_layout.h"
#include "policy/paths/pattern.h"

int policy_init(struct policy *policy)
{
    /* Room for all at once, so that a rule never moves. Pages that are not used cost nothing. */
    *policy = (struct policy){ .adding = PTHREAD_MUTEX_INITIALIZER, .rules = malloc(MAX_RULES * sizeof(struct rule)) };
    if (!policy->rules)
        return -ENOMEM;
    return 0;
}

void policy_shrink(struct policy *policy)
{
    struct rule *rules = realloc(policy->rules, (policy->count + 1) * sizeof(struct rule));

    if (rules)
        policy->rules = rules;
}

void policy_forget_nested(struct policy *policy)
{
    if (policy->nested.free)
        policy->nested.free(policy->nested.context);
    policy->nested = (struct nested_rules){ 0 };
}

int policy_copy_rules(struct policy *copy, const struct policy *policy)
{
    int r = policy_init(copy);

    copy->ignore_case = policy->ignore_case;
    for (size_t i = 0, count = policy->count; r == 0 && i < count; i++)
        r = policy_add(copy, &policy->rules[i], policy->rules[i].pattern);
    return r;
}

void policy_free(struct policy *policy)
{
    policy_forget_nested(policy);
    if (policy->free_hosts)
        policy->free_hosts(policy);
    for (size_t i = 0; i < policy->count; i++) {
        free(policy->rules[i].pattern);
        free(policy->rules[i].path);
    }
    free(policy->rules);
    strv_free(&policy->projects);
    *policy = (struct policy){ 0 };
}

static bool protects(const struct rule *rule)
{
    return rule->effect == EFFECT_READ_ONLY || rule->effect == EFFECT_FIXED || rule->effect == EFFECT_HIDDEN ||
           rule->effect == EFFECT_GIT_DIRECTORY;
}

/* Whether a rule like `kind`, for the same pattern as `old`, would add nothing to it. */
static bool repeats(const struct rule *kind, const struct rule *old)
{
    if (old->group && (old->group != kind->group || old->position != kind->position))
        return false;
    return old->effect == kind->effect && old->origin == kind->origin && old->is_removable <= kind->is_removable;
}

static int append_rule(struct policy *policy, const struct rule *kind, const char *pattern)
{
    auto_buf path = { 0 };
    struct rule rule = *kind;

    rule.fixed = strcspn(pattern, "*\\");
    for (size_t i = 0; i < policy->count; i++) {
        const struct rule *old = &policy->rules[i];

        if (old->fixed == rule.fixed && repeats(kind, old) && text_equal(old->pattern, pattern))
            return 0;
    }
    if (policy->count == MAX_RULES)
        return -E2BIG;
    pattern_unquote(&path, pattern, strlen(pattern));
    rule.is_deep = pattern[rule.fixed] && pattern_deep_part(pattern);
    rule.pattern = strdup(pattern);
    rule.path = buf_take(&path);
    if (!rule.pattern || !rule.path) {
        free(rule.pattern);
        free(rule.path);
        return -ENOMEM;
    }
    policy->rules[policy->count] = rule;
    policy->count++;
    if (rule.effect == EFFECT_HIDDEN)
        policy->hides = true;
    if (rule.is_deep && protects(&rule))
        policy->protects_deep = true;
    return 0;
}

int policy_add(struct policy *policy, const struct rule *kind, const char *pattern)
{
    int r;

    pthread_mutex_lock(&policy->adding);
    r = append_rule(policy, kind, pattern);
    pthread_mutex_unlock(&policy->adding);
    return r;
}

void policy_sift(struct policy *policy, bool (*keeps)(const struct rule *rule, const void *context),
                 const void *context)
{
    size_t kept = 0;

    for (size_t i = 0; i < policy->count; i++) {
        struct rule rule = policy->rules[i];

        if (keeps(&rule, context)) {
            policy->rules[kept++] = rule;
        } else {
            free(rule.pattern);
            free(rule.path);
        }
    }
    policy->count = kept;
}

/* Tells most rules apart from a path of `length` bytes by one of those. */
static bool is_surely_unrelated(const struct policy *policy, const struct rule *rule, const char *path, size_t length)
{
    if (length > rule->fixed)
        length = rule->fixed;
    return !policy->ignore_case && length && rule->path[length - 1] != path[length - 1];
}

static enum relation relate(const struct policy *policy, const struct rule *rule, const char *path)
{
    bool ignore_case = policy->ignore_case && protects(rule);

    if (!ignore_case && memcmp(rule->path, path, strnlen(path, rule->fixed)) != 0)
        return UNRELATED;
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
    for (size_t i = 0, count = policy->count; rule->group && i < count; i++)
        if (rule_has_exception(rule, &policy->rules[i]) && relate(policy, &policy->rules[i], path) >= SAME)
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
    if (protection->origin != ORIGIN_DEFAULT || protection->effect == EFFECT_HIDDEN)
        return false;
    for (size_t i = 0, count = policy->count; i < count; i++) {
        const struct rule *grant = &policy->rules[i];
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
    if (protects(rule))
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
    if (protects(rule) != protects(other))
        return protects(rule);
    if (rule->origin != other->origin)
        return rule->origin < other->origin;
    return rule->is_removable < other->is_removable;
}

/* Goes through the rules of `from`, which is the policy itself or a nested repository's. */
static void consult(const struct policy *policy, const struct policy *from, const char *path, enum need need,
                    struct findings *found)
{
    size_t length = strlen(path);

    for (size_t i = 0, count = from->count; i < count; i++) {
        const struct rule *rule = &from->rules[i];
        enum relation relation;

        if (is_surely_unrelated(policy, rule, path, length))
            continue;
        relation = relate(policy, rule, path);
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
    const struct rule *found = NULL;

    for (size_t i = 0, count = policy->count; i < count; i++) {
        const struct rule *rule = &policy->rules[i];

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
    if (found.protection && found.disturbed && protects(found.disturbed) &&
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
    const char *inside = NULL;

    for (const char *at = path; (at = strstr(at, "/.git/")); at++)
        inside = at + strlen("/.git/");
    for (size_t i = 0, count = policy->count; i < count; i++) {
        const struct rule *rule = &policy->rules[i];

        if ((rule->effect != EFFECT_GIT_DIRECTORY && rule->subject != SUBJECT_GIT) ||
            relate(policy, rule, path) != BELOW)
            continue;
        if (!inside || inside_of(rule, path) > inside)
            inside = inside_of(rule, path);
    }
    return inside;
}
