#include "supervisor/setup/describe.h"

#include "base/escape.h"
#include "base/path.h"
#include "base/text.h"
#include "supervisor/setup/grant.h"

const char *shown_path(const struct setup *setup, const char *path)
{
    const char *cwd = setup->world.cwd;
    const char *rest = cwd && !equal(cwd, "/") ? path_below(path, cwd) : NULL;

    return rest && *rest ? rest : path;
}

void describe_refusal(struct buf *out, const struct setup *setup, const struct ruling *ruling)
{
    const struct rule *rule = ruling->rule;
    const char *path = rule ? shown_path(setup, rule->path) : NULL;

    if (!rule && setup->settings.mode != MODE_LOCAL)
        buf_add_text(out, "it is read-only in this session");
    else if (!rule && !setup->policy.projects.count)
        buf_add_text(out,
                     "it is read-only in the sandbox, which has no project when started in or above the home folder");
    else if (!rule)
        buf_add_text(out, "it is read-only in the sandbox, outside the project and the other writable folders");
    else if (rule->effect == EFFECT_HIDDEN)
        buf_printf(out,
                   ruling->cause == CAUSE_RULE ? "%s is hidden in the sandbox (%s)"
                                               : "it leads to %s, which is hidden in the sandbox (%s)",
                   path, rule->why);
    else if (ruling->cause == CAUSE_RULE)
        buf_printf(out, "%s is read-only in the sandbox (%s)", path, rule->why);
    else if (rule->effect == EFFECT_FIXED)
        buf_printf(out, "the link %s must stay as it is in the sandbox (%s)", path, rule->why);
    else if (rule->effect == EFFECT_READ_ONLY)
        buf_printf(out, "it leads to %s, which is read-only in the sandbox (%s)", path, rule->why);
    else if (rule->subject == SUBJECT_SHARED_TEMPORARY)
        buf_printf(out, "only what is in %s is writable in the sandbox", path);
    else
        buf_printf(out, "only mkdir may make the way to the writable folder %s (%s)", path, rule->why);
}

void describe_denial(struct buf *out, const struct setup *setup, const struct denial *denial)
{
    if (denial->reason)
        buf_add_text(out, denial->reason);
    else
        describe_refusal(out, setup, &denial->ruling);
}

/* Advice is wider than a grant, as it should hold for the whole of the next run: a folder, or all of a rule. */
static void add_advised_path(struct buf *out, const struct setup *setup, const struct denial *denial, const char *grant)
{
    bool changes_folder =
        denial->need != NEED_CONTENT && denial->need != NEED_ATTRIBUTES && denial->need != NEED_MAKE_FOLDER;
    auto_free char *parent = path_parent(denial->path);

    if (denial->ruling.rule)
        grant = denial->ruling.rule->path;
    else if (changes_folder && parent && (denial->passing_name || !path_within(setup->world.home, parent)))
        grant = parent;
    quote_for_shell(out, shown_path(setup, grant));
}

void describe_remedy(struct buf *out, const struct setup *setup, const struct denial *denial, const char *grant)
{
    const struct rule *rule = denial->ruling.rule;

    if (grant && equal(grant, GRANT_GIT)) {
        buf_add_text(out, "to let git commit, run again with --git");
    } else if (grant && denial->option) {
        buf_printf(out, "to allow it, run again with %s", denial->option);
        if (equal(denial->option, GRANT_SOCKET))
            quote_for_shell(out, denial->path);
    } else if (rule && rule->effect == EFFECT_HIDDEN && rule->origin == ORIGIN_ALWAYS) {
        buf_add_text(out, "only a run that hides nothing can read it");
    } else if (rule && rule->effect == EFFECT_HIDDEN) {
        buf_printf(out, "to allow it, run again without %s, or with --on-deny ask", rule->why);
    } else if (grant) {
        buf_add_text(out, "to allow it, run again with --write ");
        add_advised_path(out, setup, denial, grant);
    } else if (rule && rule->origin == ORIGIN_USER) {
        buf_printf(out, "to allow it, take out the rule from %s", rule->why);
    } else if (denial->remedy) {
        buf_add_text(out, denial->remedy);
    } else if (setup->settings.mode != MODE_LOCAL) {
        buf_add_text(out, "nothing allows that in this mode");
    } else {
        buf_add_text(out, "that works only outside the sandbox; to ask the user, run again with --outside");
    }
}
