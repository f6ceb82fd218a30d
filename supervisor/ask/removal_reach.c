#include "supervisor/ask/removal_reach.h"

#include <fcntl.h>

#include "base/io.h"
#include "base/path.h"
#include "base/text.h"
#include "policy/paths/pattern.h"
#include "supervisor/ask/question.h"

static enum sweep sweep_of_folder(const struct setup *setup, const char *path)
{
    if (path_within(setup->world.home, path))
        return SWEEP_HOME;
    if (setup->world.kind(path) < FILE_FOLDER)
        return SWEEP_NONE;
    for (size_t i = 0; i < setup->policy.count; i++) {
        const struct rule *rule = &setup->policy.rules[i];
        enum relation relation = pattern_relate(rule->pattern, path, false);

        if (rule->effect == EFFECT_READ_WRITE && (relation == SAME || relation == ABOVE))
            return SWEEP_WRITABLE_ROOT;
    }
    return SWEEP_NONE;
}

/* A line that is judged ahead of its shell still has these unexpanded. */
static char *resolve(const struct stakes *stakes, const char *target)
{
    const char *home = stakes->setup->world.home, *cwd = stakes->cwd;
    const struct {
        const char *spelling, *value;
    } words[] = { { "~", home },   { "$HOME", home }, { "${HOME}", home }, { "${HOME:?}", home },
                  { "$PWD", cwd }, { "${PWD}", cwd }, { "$(pwd)", cwd } };

    for (size_t i = 0; i < COUNT(words); i++) {
        const char *rest = after_prefix(target, words[i].spelling);
        auto_free char *expanded = NULL;

        if (!stakes->is_unexpanded || !words[i].value || !rest || (*rest && *rest != '/'))
            continue;
        expanded = format_text("%s%s", words[i].value, rest);
        return expanded ? stakes_resolve_target(stakes, expanded) : NULL;
    }
    return stakes_resolve_target(stakes, target);
}

/* Whether the paths are what a `*` in the folder gives. */
static bool name_all_in(const struct stakes *stakes, const struct strv *paths, const char *folder)
{
    auto_free char *wildcard = path_join(folder, "*");
    auto_strv names = { 0 };
    size_t visible = 0;

    if (stakes->is_unexpanded && wildcard && strv_contains(paths, wildcard))
        return true;
    list_folder_at(AT_FDCWD, folder, &names);
    for (size_t i = 0; i < names.count; i++) {
        auto_free char *path = path_join(folder, names.items[i]);

        if (*names.items[i] == '.')
            continue;
        if (!path || !strv_contains(paths, path))
            return false;
        visible++;
    }
    return visible > 1;
}

static enum sweep widest(enum sweep a, enum sweep b)
{
    return a > b ? a : b;
}

/* Whether a search may remove less than all that it is given. */
static bool is_selective(const struct risk *risk)
{
    static const char no_tests[] = "-delete -mindepth -maxdepth -depth -xdev -mount -print -H -L -P";

    if (risk->effect != TARGETS_SEARCHED)
        return false;
    for (size_t i = 1; i < risk->command.count; i++)
        if (*risk->command.items[i] == '-' && !among(risk->command.items[i], no_tests))
            return true;
    return false;
}

/* `find . -name '*.o' -delete` is everyday work in a project. In the home folder it is not. */
enum sweep sweep_of(const struct stakes *stakes, const struct risk *risk)
{
    auto_strv paths = { 0 }, parents = { 0 };
    enum sweep sweep = SWEEP_NONE;

    if (!risk->kind || !equal(risk->kind, "removal"))
        return SWEEP_NONE;
    for (size_t i = 0; i < risk->targets.count; i++)
        if (*risk->targets.items[i])
            strv_adopt(&paths, resolve(stakes, risk->targets.items[i]));
    for (size_t i = 0; i < paths.count && sweep != SWEEP_HOME; i++) {
        auto_free char *parent = path_parent(paths.items[i]);
        enum sweep of_parent;

        sweep = widest(sweep, sweep_of_folder(stakes->setup, paths.items[i]));
        if (!parent || strv_contains(&parents, parent) || strv_add(&parents, parent) < 0)
            continue;
        of_parent = sweep_of_folder(stakes->setup, parent);
        if (of_parent > sweep && name_all_in(stakes, &paths, parent))
            sweep = of_parent;
    }
    return is_selective(risk) && sweep != SWEEP_HOME ? SWEEP_NONE : sweep;
}

const char *sweep_caution(enum sweep sweep)
{
    static const char *const keys[] = { [SWEEP_WRITABLE_ROOT] = "writable-root", [SWEEP_HOME] = CAUTION_HOME };

    return keys[sweep];
}
