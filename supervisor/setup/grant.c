#include "supervisor/setup/grant.h"

#include "base/path.h"
#include "base/text.h"
#include "policy/paths/anchor.h"
#include "policy/git/dirs.h"
#include "supervisor/setup/save.h"

char *grant_for(const struct setup *setup, const struct denial *denial)
{
    const struct rule *rule = denial->ruling.rule;
    auto_free char *parent = NULL;

    if (denial->option)
        return format_text("%s%s", denial->option, equal(denial->option, GRANT_SOCKET) ? denial->path : "");
    if (rule && rule->effect == EFFECT_HIDDEN)
        return denial->need == NEED_READ && rule->origin != ORIGIN_ALWAYS ? format_text(GRANT_READ "%s", denial->path)
                                                                          : NULL;
    if (denial->reason || denial->ruling.cause == CAUSE_ON_THE_WAY || (rule && rule->origin != ORIGIN_DEFAULT))
        return NULL;
    if (setup->settings.mode == MODE_CONTAINER)
        return NULL;
    if (rule && rule->subject == SUBJECT_GIT && !setup->settings.git &&
        git_would_open(&setup->world, rule->path, denial->path))
        return strdup(GRANT_GIT);
    if (rule && rule->subject == SUBJECT_GIT)
        return strdup(rule->path);
    if (!denial->passing_name && denial->need != NEED_MAKE_TREE)
        return strdup(denial->path);
    /* The next try will use another name, or a link, which only its folder can grant. Never the whole home, though. */
    parent = path_parent(denial->path);
    if (!parent || path_within(setup->world.home, parent) || (rule && !path_within(parent, rule->path)))
        return denial->need == NEED_MAKE_TREE ? NULL : strdup(denial->path);
    return take_pointer(&parent);
}

static int add_granted(struct policy *policy, enum effect effect, const char *address)
{
    auto_free char *path = path_join("/", address);

    /* Literally: the command may have put a link there since. */
    return path ? anchor_literally(policy, &(struct rule){ effect, ORIGIN_USER, SUBJECT_OTHER, "your answer" }, path)
                : -ENOMEM;
}

int grant_apply(struct setup *setup, const char *grant, struct error *error)
{
    struct policy *policy = &setup->policy;
    int r = 0;

    if (*grant == '/')
        r = add_granted(policy, EFFECT_READ_WRITE, grant);
    else if (after_prefix(grant, GRANT_SOCKET))
        r = add_granted(policy, EFFECT_SOCKET, after_prefix(grant, GRANT_SOCKET));
    else if (after_prefix(grant, GRANT_READ))
        r = add_granted(policy, EFFECT_REVEALED, after_prefix(grant, GRANT_READ));
    else if (equal(grant, GRANT_NET_ALL) || (equal(grant, GRANT_NET_LOOPBACK) && policy->network == NETWORK_NONE))
        policy->network = equal(grant, GRANT_NET_ALL) ? NETWORK_ALL : NETWORK_LOOPBACK;
    for (size_t i = 0; r == 0 && equal(grant, GRANT_GIT) && i < policy->projects.count; i++)
        r = add_git_rules(policy, &setup->world, policy->projects.items[i], true);
    return r < 0 ? fail_with_cause(error, r, "cannot grant %s", grant) : 0;
}

int grant_save(const struct setup *setup, const char *grant, struct error *error)
{
    if (equal(grant, GRANT_GIT))
        return save_switch(&setup->world, "git", error);
    if (strpbrk(grant, "*$"))
        return fail(error, -EINVAL, "%s is granted for this run only: in the settings, * and $ would be expanded",
                    grant);
    if (after_prefix(grant, GRANT_SOCKET))
        return save_entry(&setup->world, "sockets", after_prefix(grant, GRANT_SOCKET), error);
    return save_entry(&setup->world, "filesystem.readWrite", grant, error);
}
