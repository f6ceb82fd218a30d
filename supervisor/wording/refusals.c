#include "supervisor/wording/refusals.h"

#include "base/escape.h"
#include "base/path.h"
#include "base/text.h"
#include "policy/paths/project.h"

const char *shown_path(const struct setup *setup, const char *path)
{
    const char *cwd = setup->world.cwd;
    const char *rest = NULL;

    if (cwd && !text_equal(cwd, "/"))
        rest = path_below(path, cwd);
    if (rest && *rest)
        return rest;
    return path;
}

void describe_ruling(struct buf *out, const struct setup *setup, const struct ruling *ruling)
{
    const struct rule *rule = ruling->rule;
    const char *path = NULL;

    if (rule)
        path = shown_path(setup, rule->path);
    if (!rule && !setup->policy.projects.count)
        buf_add_text(out,
                     "it is read-only in the sandbox, which has no project when started in or above the home folder");
    else if (!rule)
        buf_add_text(out, "it is read-only in the sandbox, outside the project and the other writable folders");
    else if (rule->effect == EFFECT_HIDDEN && ruling->cause == CAUSE_RULE)
        buf_printf(out, "%s is hidden in the sandbox (%s)", path, rule->why);
    else if (rule->effect == EFFECT_HIDDEN)
        buf_printf(out, "it leads to %s, which is hidden in the sandbox (%s)", path, rule->why);
    else if (rule->effect == EFFECT_GIT_DIRECTORY && ruling->cause == CAUSE_RULE)
        buf_printf(out,
                   "the hooks and the configuration of %s are read-only in the sandbox (they decide what git runs)",
                   path);
    else if (rule->effect == EFFECT_GIT_DIRECTORY)
        buf_printf(out, "no link or moved folder may change the layout of the git directory %s in the sandbox", path);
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
    if (denial->reason || denial->detail)
        buf_add_text(out, text_or(denial->reason, denial->detail));
    else if (!denial->ruling.rule && setup->settings.mode != MODE_LOCAL)
        buf_add_text(out, "it is read-only in this session");
    else
        describe_ruling(out, setup, &denial->ruling);
}

static const char *purpose_of(const struct grant *grant)
{
    return grant->kind == GRANT_GIT ? "to let git change the repository" : "to allow it";
}

/* It names the project where the command would not find that by itself. */
static void add_command_for_git(struct buf *out, const char *project, bool names_project)
{
    buf_add_text(out, "stile config set --here ");
    if (names_project) {
        buf_add_text(out, "--project ");
        quote_for_shell(out, project);
        buf_add_char(out, ' ');
    }
    buf_add_text(out, "git true");
}

static bool is_found_from_cwd(const struct setup *setup, const char *project)
{
    auto_strv named = { 0 }, found = { 0 };
    struct error unused;

    return find_projects(&setup->world, &named, &found, &unused) == 0 && strv_contains(&found, project);
}

/* Appends a space and the value of the grant's option. False for a switch. */
static bool add_option_value(struct buf *out, const struct setup *setup, const struct grant *grant)
{
    const char *value = grant_value(grant);

    if (!value)
        return false;
    if (grant->kind == GRANT_WRITE)
        value = shown_path(setup, value);
    buf_add_char(out, ' ');
    quote_for_shell(out, value);
    return true;
}

void describe_remedy(struct buf *out, const struct setup *setup, const struct remedy *remedy)
{
    switch (remedy->kind) {
    case REMEDY_NONE:
        break;
    case REMEDY_GRANT:
        buf_printf(out, "%s, run again with --%s", purpose_of(&remedy->grant),
                   grant_spelling(remedy->grant.kind)->option);
        add_option_value(out, setup, &remedy->grant);
        if (remedy->grant.kind == GRANT_GIT) {
            buf_add_text(out, "; for good: ");
            add_command_for_git(out, remedy->grant.path, !is_found_from_cwd(setup, remedy->grant.path));
        }
        break;
    case REMEDY_HIDE_NOTHING:
        buf_add_text(out, "only a run that hides nothing can read it");
        break;
    case REMEDY_UNHIDE:
        buf_printf(out, "to allow it, run again without %s, or with --on-deny ask", remedy->detail);
        break;
    case REMEDY_DROP_RULE:
        buf_printf(out, "to allow it, take out the rule from %s", remedy->detail);
        break;
    case REMEDY_ADVICE:
        buf_add_text(out, remedy->detail);
        break;
    case REMEDY_NOT_IN_MODE:
        buf_add_text(out, "nothing allows that in this mode");
        break;
    case REMEDY_GO_OUTSIDE:
        buf_add_text(out, "that works only outside the sandbox; to ask the user, run again with --outside");
        break;
    case REMEDY_ANSWER_RISK:
        buf_add_text(out,
                     "to allow it, have the user answer in `stile watch`, add it to risk.run in the settings, or run "
                     "again with --risky run");
        break;
    case REMEDY_ANSWER_OUTSIDE:
        buf_add_text(out, "to allow it, have the user answer in `stile watch`, or allowlist it with `stile allow add`");
        break;
    }
}

void describe_remedy_for_agent(struct buf *out, const struct setup *setup, const struct remedy *remedy)
{
    /* The summary's last line tells the model how to ask for that. */
    if (remedy->kind == REMEDY_GO_OUTSIDE)
        return;
    if (remedy->kind != REMEDY_GRANT) {
        describe_remedy(out, setup, remedy);
        return;
    }
    if (remedy->grant.kind == GRANT_GIT) {
        buf_printf(out, "%s, the user can run: ", purpose_of(&remedy->grant));
        add_command_for_git(out, remedy->grant.path, true);
        return;
    }
    buf_printf(out, "%s, the user can put", purpose_of(&remedy->grant));
    if (!add_option_value(out, setup, &remedy->grant))
        buf_add_text(out, " true");
    buf_printf(out, " under \"%s\" in stile's settings", grant_spelling(remedy->grant.kind)->key);
}
