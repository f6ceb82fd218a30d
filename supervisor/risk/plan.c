#include "supervisor/risk/plan.h"

#include "base/os/host.h"
#include "base/text.h"
#include "policy/paths/anchor.h"
#include "supervisor/platform.h"

static int plan_line(struct plan *plan, const char *text)
{
    const char *chosen = plan->setup->settings.shell, *shell = text_or(chosen, "bash");
    /* A shell would take a leading - or + for an option. Not all of them know `-c --`, but all skip a space. */
    auto_free char *spaced = format_text("%s%s", *text == '-' || *text == '+' ? " " : "", text);

    if (!spaced)
        return -ENOMEM;
    plan->program = find_program(shell);
    if (!plan->program && !chosen) {
        shell = "/bin/sh";
        plan->program = strdup(shell);
    }
    if (strv_add_all(&plan->argv, (char *[]){ (char *)shell, "-c", spaced, NULL }) < 0)
        return -ENOMEM;
    return line_parse(text, &plan->line);
}

static int plan_words(struct plan *plan, char *const *words)
{
    plan->program = find_program(words[0]);
    plan->line.commands = calloc(1, sizeof(*plan->line.commands));
    if (!plan->line.commands)
        return -ENOMEM;
    plan->line.count = 1;
    if (strv_add_all(&plan->argv, words) < 0)
        return -ENOMEM;
    return strv_add_all(&plan->line.commands[0].words, words);
}

static int add_allowlist_entry(struct plan *plan, struct entry entry)
{
    if (array_grow(&plan->allow.items, plan->allow.count, sizeof(entry)) < 0)
        return -ENOMEM;
    plan->allow.items[plan->allow.count++] = entry;
    return 0;
}

int plan_add_to_allowlist(struct plan *plan, char *prefix)
{
    if (strv_adopt(&plan->added, prefix) < 0)
        return -ENOMEM;
    return add_allowlist_entry(plan, (struct entry){ .text = prefix, .layer = LAYER_USER });
}

int plan_make(struct plan *plan, const struct setup *setup, const char *line, char *const *words, struct error *error)
{
    const struct entries *allow = &setup->settings.allow;
    bool has_words = words && *words;
    int r;

    *plan = (struct plan){ .setup = setup, .is_line = line };
    if (!line && !has_words)
        return fail(error, -EINVAL, "there is no command; give -- PROGRAM [ARG...] or -c LINE");
    if (line && has_words)
        return fail(error, -EINVAL, "-c takes the whole line as one argument, so quote it");
    if (line)
        r = plan_line(plan, line);
    else
        r = plan_words(plan, words);
    for (size_t i = 0; r == 0 && i < allow->count; i++)
        r = add_allowlist_entry(plan, allow->items[i]);
    if (r < 0)
        return fail_with_cause(error, r, "cannot read the command");
    plan_review(plan);
    return 0;
}

void plan_review(struct plan *plan)
{
    const struct setup *setup = plan->setup;
    struct allowlist list = { .entries = &plan->allow, .policy = &setup->policy, .world = &setup->world };
    const char *shell = NULL;

    buf_cut(&plan->why, 0);
    plan->allowance = ALLOWANCE_NONE;
    if (!plan->allow.count || setup->settings.mode != MODE_LOCAL)
        return;
    if (plan->is_line)
        shell = text_or(plan->program, plan->argv.items[0]);
    plan->allowance = allowlist_judge(&list, &plan->line, shell, &plan->why);
}

void plan_free(struct plan *plan)
{
    strv_free(&plan->argv);
    free(plan->program);
    line_free(&plan->line);
    free(plan->allow.items);
    strv_free(&plan->added);
    buf_free(&plan->why);
}

/* Only after `cd DIR &&` is it certain where the next command runs. */
static void follow_cd(const struct plan *plan, size_t index, struct risky_command *risky)
{
    const struct line_command *command = &plan->line.commands[index];
    auto_free char *from = take_pointer(&risky->cwd);
    bool certain = index + 1 < plan->line.count && command[1].follows == '&' && !command->piped && !command->expands &&
                   command->words.count == 2 && *command->words.items[1] != '-';

    for (size_t i = index + 2; i < plan->line.count; i++)
        certain &= plan->line.commands[i].follows == '&' || plan->line.commands[i].follows == '|';
    if (from && certain && !plan->line.obstacle)
        resolve_links(&plan->setup->world, from, command->words.items[1], NULL, &risky->cwd);
}

static bool follows_a_program(const struct plan *plan, const struct line_command *command)
{
    while (command-- > plan->line.commands)
        if (!text_equal(command->words.items[0], "cd"))
            return true;
    return false;
}

int plan_next_risky_command(const struct plan *plan, enum risk_moment depth, struct risky_command *risky)
{
    const struct settings *settings = &plan->setup->settings;
    bool last_look = plan->allowance == ALLOWANCE_OUTSIDE || !platform_is(ABLE_TO_SEE_EXECS);

    if (!risky->next && !risky->cwd && plan->setup->world.cwd)
        risky->cwd = strdup(plan->setup->world.cwd);
    while (risky->next < plan->line.count) {
        const struct line_command *command = &plan->line.commands[risky->next++];
        struct risk_context context = { .setup = plan->setup };
        int r;

        risky->argv = command->words.items;
        if (plan->is_line && word_in_list(risky->argv[0], "cd pushd popd"))
            follow_cd(plan, risky->next - 1, risky);
        risk_free(&risky->risk);
        r = risk_judge(risky->argv, depth, &settings->risk_ask, &settings->risk_run, &risky->risk);
        if (r < 0)
            return r;
        context.cwd = risky->cwd;
        context.is_unexpanded = risky->is_unexpanded = command->expands;
        risky->reach = removal_reach_of(&context, &risky->risk);
        /* An earlier command of the line may put the targets in place. */
        if (command->expands || (last_look && follows_a_program(plan, command)))
            risky->risk.effect = TARGETS_NONE;
        if (!risky->risk.kind || (risky->reach != REACHES_HOME && allowlist_names_exactly(&plan->allow, risky->argv)))
            continue;
        if (!risk_targets_are_expendable(&context, &risky->risk))
            return 1;
    }
    return 0;
}

void risky_command_free(struct risky_command *risky)
{
    free(risky->cwd);
    risk_free(&risky->risk);
}

bool plan_is_allowlisted_and_safe(const struct plan *plan)
{
    auto_risky_command risky = { 0 };

    return plan->allowance == ALLOWANCE_OUTSIDE && plan_next_risky_command(plan, JUDGE_AHEAD, &risky) == 0;
}
