#include "policy/refusal/grants.h"

#include "base/path.h"
#include "base/text.h"
#include "policy/git/dirs.h"
#include "policy/net/host_rules.h"
#include "policy/paths/anchor.h"
#include "policy/paths/git_layout.h"
#include "policy/paths/pattern.h"
#include "policy/refusal/guarded_folders.h"

static const struct grant no_grant = { .kind = GRANT_NONE };

static struct grant write_grant(const char *path)
{
    return (struct grant){ .kind = GRANT_WRITE, .path = path };
}

/* NULL without memory. */
static const char *parent_of(const char *path, struct buf *room)
{
    auto_free char *parent = path_parent(path);

    if (!parent)
        return NULL;
    buf_add_text(room, parent);
    if (room->failed)
        return NULL;
    return buf_text(room);
}

/* The next attempt will use another name, or a link, which only its folder can grant. Never the whole home, though. */
static struct grant grant_for_folder(const struct setup *setup, const struct denial *denial, struct buf *room)
{
    const struct rule *rule = denial->ruling.rule;
    const char *parent = parent_of(denial->path, room);

    if (parent && !path_within(setup->world.home, parent) && (!rule || path_within(parent, rule->path)))
        return write_grant(parent);
    if (denial->need == NEED_MAKE_TREE)
        return no_grant;
    return write_grant(denial->path);
}

/* The narrowest that holds for the next try too: --git, the one file, or the folder of hooks. */
static struct grant grant_in_git_directory(const struct setup *setup, const struct denial *denial, struct buf *room)
{
    const struct rule *rule = denial->ruling.rule;
    const char *inside = text_or(path_below(denial->path, rule->path), "");
    enum git_part part = git_part_of(inside);
    bool is_pointer = setup->world.kind(rule->path) == FILE_PLAIN;

    if (part == GIT_PART_HOOK)
        return grant_for_folder(setup, denial, room);
    if (git_part_runs_code(part) && denial->need != NEED_MAKE_TREE)
        return write_grant(denial->path);
    if (rule->subject != SUBJECT_GIT)
        return no_grant;
    if (is_pointer || !git_layout_allows(inside, denial->need) || settings_open_git(&setup->settings, rule->project))
        return write_grant(rule->path);
    return (struct grant){ .kind = GRANT_GIT, .path = rule->project };
}

struct grant grant_for_denial(const struct setup *setup, const struct denial *denial, struct buf *room)
{
    const struct rule *rule = denial->ruling.rule;

    if (denial->remedy && denial->remedy->kind == REMEDY_GRANT)
        return denial->remedy->grants[0];
    if (denial->grant == GRANT_SOCKET)
        return (struct grant){ .kind = GRANT_SOCKET, .path = denial->path };
    if (denial->reason)
        return (struct grant){ .kind = denial->grant };
    if (rule && rule->effect == EFFECT_HIDDEN) {
        if (denial->need != NEED_READ || rule->origin == ORIGIN_ALWAYS)
            return no_grant;
        return (struct grant){ .kind = GRANT_READ, .path = denial->path };
    }
    if (denial->ruling.cause == CAUSE_ON_THE_WAY || (rule && rule->origin != ORIGIN_DEFAULT))
        return no_grant;
    if (settings_copy_project(&setup->settings))
        return no_grant;
    if (rule && (rule->subject == SUBJECT_GIT || rule->effect == EFFECT_GIT_DIRECTORY))
        return grant_in_git_directory(setup, denial, room);
    if (setup->settings.mode == MODE_CONTAINER && !policy_project_of(&setup->policy, denial->path))
        return no_grant;
    if (denial->need == NEED_MAKE_TREE || (denial->is_temporary_name && !lies_in_guarded_folder(setup, denial)))
        return grant_for_folder(setup, denial, room);
    return write_grant(denial->path);
}

static void grant_add_pattern(struct buf *out, const struct grant *grant)
{
    const char *name = path_name(grant->path);

    for (const char *at = grant->path; *at; at++) {
        if (grant->is_pattern && at >= name && *at == '*')
            buf_add_char(out, '*');
        else
            pattern_quote(out, (char[]){ *at, '\0' });
    }
}

bool grant_covers(const struct grant *grant, const struct grant *other)
{
    auto_buf pattern = { 0 };

    if (grant->kind == GRANT_HOST)
        return grant_equal(grant, other);
    if (!grant->is_pattern)
        return path_within(other->path, grant->path) && !(other->is_pattern && text_equal(other->path, grant->path));
    grant_add_pattern(&pattern, grant);
    return !pattern.failed && pattern_relate(buf_text(&pattern), other->path, false) >= SAME;
}

static int add_granted_rule(struct policy *policy, enum effect effect, const char *address)
{
    const struct rule kind = { .effect = effect, .origin = ORIGIN_USER, .why = "your answer" };
    auto_free char *path = path_join("/", address);

    if (!path)
        return -ENOMEM;
    /* Literally: the command may have put a link there since. */
    return anchor_literally(policy, &kind, path);
}

static int add_granted_pattern(struct policy *policy, const struct grant *grant)
{
    const struct rule kind = { .effect = EFFECT_READ_WRITE, .origin = ORIGIN_USER, .why = "your answer" };
    auto_buf pattern = { 0 };

    grant_add_pattern(&pattern, grant);
    if (pattern.failed)
        return -ENOMEM;
    return policy_add(policy, &kind, buf_text(&pattern));
}

static int widen(struct policy *policy, const struct world *world, const struct grant *grant)
{
    switch (grant->kind) {
    case GRANT_WRITE:
        if (grant->is_pattern)
            return add_granted_pattern(policy, grant);
        return add_granted_rule(policy, EFFECT_READ_WRITE, grant->path);
    case GRANT_READ:
        return add_granted_rule(policy, EFFECT_REVEALED, grant->path);
    case GRANT_SOCKET:
        return add_granted_rule(policy, EFFECT_SOCKET, grant->path);
    case GRANT_GIT:
        return open_git_directories(policy, world, grant->path);
    case GRANT_NET_LOOPBACK:
        if (policy->network == NETWORK_NONE)
            policy->network = NETWORK_LOOPBACK;
        return 0;
    case GRANT_NET_ALL:
        policy->network = NETWORK_ALL;
        return 0;
    case GRANT_HOST:
        return policy_allow_host(policy, grant->path);
    default:
        return -EINVAL;
    }
}

int grant_apply(struct policy *policy, const struct world *world, const struct grant *grant, struct error *error)
{
    auto_buf described = { 0 };
    int r = widen(policy, world, grant);

    if (r == 0)
        return 0;
    grant_describe(&described, grant);
    return fail_with_cause(error, r, "cannot grant %s", buf_text(&described));
}
