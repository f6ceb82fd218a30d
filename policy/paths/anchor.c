#include "policy/paths/anchor.h"

#include <limits.h>

#include "base/path.h"
#include "base/text.h"
#include "policy/paths/pattern.h"

#define MAX_LINKS 40

static void step_up(struct buf *path)
{
    const char *slash = strrchr(buf_text(path), '/');

    buf_cut(path, slash ? (size_t)(slash - path->data) : 0);
}

int resolve_links(const struct world *world, const char *folder, const char *path, struct strv *links, char **ret)
{
    auto_free char *spliced = NULL;
    auto_buf done = { 0 }; /* empty for the root */
    bool absent = false;
    int followed = 0;

    if (*path != '/' && !text_equal(folder, "/"))
        buf_add_text(&done, folder);
    while (*(path += strspn(path, "/"))) {
        size_t length = strcspn(path, "/");
        char target[PATH_MAX], *rest;
        const char *name = path;
        int r;

        path += length;
        if (length <= 2 && strncmp(name, "..", length) == 0) {
            if (length == 2)
                step_up(&done);
            absent = false;
            continue;
        }
        buf_add_char(&done, '/');
        buf_add(&done, name, length);
        if (absent)
            r = -ENOENT;
        else
            r = world->read_link(buf_text(&done), target, sizeof(target));
        absent = r == -ENOENT;
        /* A loop leads nowhere, so the link itself stands for the path. */
        if (r < 0 || ++followed > MAX_LINKS)
            continue;
        if (links && strv_add(links, buf_text(&done)) < 0)
            return -ENOMEM;
        rest = format_text("%s%s", target, path);
        if (!rest)
            return -ENOMEM;
        free(spliced);
        path = spliced = rest;
        if (*target == '/')
            buf_cut(&done, 0);
        else
            step_up(&done);
    }
    if (!done.length)
        buf_add_char(&done, '/');
    *ret = buf_take(&done);
    if (!*ret)
        return -ENOMEM;
    return 0;
}

static int add_with_tail(struct policy *policy, const struct rule *kind, const char *path, const char *tail)
{
    auto_buf pattern = { 0 };

    pattern_quote(&pattern, path);
    while (*(tail += strspn(tail, "/"))) {
        size_t length = strcspn(tail, "/");

        if (length != 1 || *tail != '.') {
            if (pattern.length > 1)
                buf_add_char(&pattern, '/');
            buf_add(&pattern, tail, length);
        }
        tail += length;
    }
    if (pattern.failed)
        return -ENOMEM;
    return policy_add(policy, kind, buf_text(&pattern));
}

int anchor_literally(struct policy *policy, const struct rule *kind, const char *path)
{
    return add_with_tail(policy, kind, path, "");
}

struct anchoring {
    struct policy *policy;
    const struct world *world;
    const struct rule *kind;
};

static int anchor(const struct anchoring *anchoring, const char *folder, const char *pattern, bool covered);

/* Visits what the first name of `pattern` matches in `folder`, in search of links that lead out of the pattern. */
static int follow_matches(const struct anchoring *anchoring, const char *folder, const char *pattern)
{
    auto_strv names = { 0 };
    int r = 0;

    if (anchoring->world->list(folder, &names) == -ENOMEM)
        r = -ENOMEM;
    for (size_t i = 0; r == 0 && i < names.count; i++) {
        auto_buf match = { 0 };

        if (!pattern_matches_name(pattern, names.items[i], anchoring->policy->ignore_case))
            continue;
        pattern_quote(&match, names.items[i]);
        buf_add_text(&match, pattern + strcspn(pattern, "/"));
        if (match.failed)
            return -ENOMEM;
        r = anchor(anchoring, folder, buf_text(&match), true);
    }
    return r;
}

/* `covered` says that a wider pattern is in the policy already, so only links call for more rules. */
static int anchor(const struct anchoring *anchoring, const char *folder, const char *pattern, bool covered)
{
    const char *wildcard = pattern_wildcard(pattern);
    const char *tail;
    struct rule fixed = *anchoring->kind;
    auto_free char *resolved = NULL;
    auto_strv links = { 0 };
    auto_buf head = { 0 };
    int r;

    if (wildcard)
        tail = wildcard;
    else
        tail = pattern + strlen(pattern);
    while (wildcard && tail > pattern && tail[-1] != '/')
        tail--;
    pattern_unquote(&head, pattern, (size_t)(tail - pattern));
    if (head.failed)
        r = -ENOMEM;
    else
        r = resolve_links(anchoring->world, folder, buf_text(&head), &links, &resolved);
    if (r == 0 && (!covered || links.count))
        r = add_with_tail(anchoring->policy, anchoring->kind, resolved, tail);
    fixed.effect = EFFECT_FIXED;
    for (size_t i = 0; r == 0 && anchoring->kind->effect < EFFECT_REVEALED && i < links.count; i++)
        r = anchor_literally(anchoring->policy, &fixed, links.items[i]);
    if (r < 0)
        return r;
    if (wildcard && (anchoring->kind->effect == EFFECT_READ_ONLY || anchoring->kind->effect == EFFECT_HIDDEN))
        r = follow_matches(anchoring, resolved, tail);
    return r;
}

int anchor_pattern(struct policy *policy, const struct world *world, const struct rule *kind, const char *folder,
                   const char *pattern)
{
    return anchor(&(struct anchoring){ policy, world, kind }, folder, pattern, false);
}

int anchor_path(struct policy *policy, const struct world *world, const struct rule *kind, const char *folder,
                const char *path)
{
    auto_buf pattern = { 0 };

    pattern_quote(&pattern, path);
    if (pattern.failed)
        return -ENOMEM;
    return anchor_pattern(policy, world, kind, folder, buf_text(&pattern));
}

static int anchor_words(const struct anchoring *anchoring, const char *folder, const char *patterns, bool covered)
{
    auto_free char *copy = strdup(patterns);
    int r = 0;

    if (!copy)
        r = -ENOMEM;
    for (char *rest = copy, *pattern; r == 0 && (pattern = strsep(&rest, " "));)
        r = anchor(anchoring, folder, pattern, covered);
    return r;
}

int anchor_each(struct policy *policy, const struct world *world, const struct rule *kind, const char *folder,
                const char *patterns)
{
    return anchor_words(&(struct anchoring){ policy, world, kind }, folder, patterns, false);
}

int anchor_link_targets(struct policy *policy, const struct world *world, const struct rule *kind, const char *folder,
                        const char *patterns)
{
    return anchor_words(&(struct anchoring){ policy, world, kind }, folder, patterns, true);
}
