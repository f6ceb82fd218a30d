/* The part of rules.h that makes, fills and frees a policy. */
#include "base/text.h"
#include "policy/paths/pattern.h"
#include "policy/paths/rules.h"
#include "policy/paths/sketch.h"

/* One block holds the rules and then their sketches. */
static size_t block_size(size_t capacity)
{
    return capacity * (sizeof(struct rule) + sizeof(uint64_t));
}

static void use_block(struct policy *policy, struct rule *block, size_t capacity)
{
    policy->rules = block;
    policy->sketches = (uint64_t *)(block + capacity);
    policy->capacity = capacity;
}

int policy_init_small(struct policy *policy, size_t capacity)
{
    struct rule *block = malloc(block_size(capacity));

    *policy = (struct policy){ .adding = PTHREAD_MUTEX_INITIALIZER };
    if (!block)
        return -ENOMEM;
    use_block(policy, block, capacity);
    return 0;
}

int policy_init(struct policy *policy)
{
    /* Room for all at once, so that a rule never moves. Pages that are not used cost nothing. */
    return policy_init_small(policy, MAX_RULES);
}

void policy_shrink(struct policy *policy)
{
    size_t count = policy->count;
    struct rule *block;

    memmove(policy->rules + count, policy->sketches, count * sizeof(uint64_t));
    block = realloc(policy->rules, block_size(LARGER(count, 1)));
    if (!block)
        block = policy->rules;
    use_block(policy, block, count);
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

static void rule_free(const struct rule *rule)
{
    if (rule->path != rule->pattern)
        free(rule->path);
    free(rule->pattern);
}

void policy_free(struct policy *policy)
{
    policy_forget_nested(policy);
    if (policy->free_hosts)
        policy->free_hosts(policy);
    for (size_t i = 0; i < policy->count; i++)
        rule_free(&policy->rules[i]);
    free(policy->rules);
    strv_free(&policy->projects);
    strv_free(&policy->real_git_folders);
    *policy = (struct policy){ 0 };
}

/* Whether a rule like `kind`, for the same pattern as `old`, would add nothing to it. */
static bool repeats(const struct rule *kind, const struct rule *old)
{
    if (old->group && (old->group != kind->group || old->position != kind->position))
        return false;
    return old->effect == kind->effect && old->origin == kind->origin && old->is_removable <= kind->is_removable;
}

/* Marks the pattern as seen. False if no earlier rule can have it, which spares the search for most new ones. */
static bool note_pattern(struct policy *policy, const char *pattern, uint64_t sketch)
{
    uint64_t hash = ((sketch ^ sketch >> 32) + strlen(pattern)) * 0x9e3779b97f4a7c15U;
    uint8_t *byte = &policy->seen_patterns[(hash >> 40) % sizeof(policy->seen_patterns)];
    uint8_t bit = (uint8_t)(1U << (hash >> 61));
    bool was_seen = *byte & bit;

    *byte |= bit;
    return was_seen;
}

static bool has_rule(const struct policy *policy, const struct rule *kind, const char *pattern, uint64_t sketch)
{
    for (size_t i = 0, count = policy->count; i < count; i++) {
        const struct rule *old = &policy->rules[i];

        if (policy->sketches[i] == sketch && repeats(kind, old) && text_equal(old->pattern, pattern))
            return true;
    }
    return false;
}

static int set_pattern(struct rule *rule, const char *pattern)
{
    rule->fixed = pattern_plain_length(pattern);
    rule->is_deep = pattern[rule->fixed] && pattern_deep_part(pattern);
    rule->path = rule->pattern = strdup(pattern);
    if (strchr(pattern + rule->fixed, '\\')) {
        auto_buf path = { 0 };

        pattern_unquote(&path, pattern, strlen(pattern));
        rule->path = buf_take(&path);
    }
    if (!rule->pattern || !rule->path) {
        rule_free(rule);
        return -ENOMEM;
    }
    return 0;
}

static int append_rule(struct policy *policy, const struct rule *kind, const char *pattern)
{
    uint64_t sketch = sketch_of_pattern(pattern);
    struct rule rule = *kind;
    int r;

    if (note_pattern(policy, pattern, sketch) && has_rule(policy, kind, pattern, sketch))
        return 0;
    if (policy->count == policy->capacity)
        return -E2BIG;
    r = set_pattern(&rule, pattern);
    if (r < 0)
        return r;
    policy->rules[policy->count] = rule;
    policy->sketches[policy->count] = sketch;
    policy->count++;
    if (rule.effect == EFFECT_HIDDEN)
        policy->hides = true;
    if (rule.is_deep && rule_protects(&rule))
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
            policy->sketches[kept] = policy->sketches[i];
            policy->rules[kept++] = rule;
        } else {
            rule_free(&rule);
        }
    }
    policy->count = kept;
}
