#include "supervisor/run/plan.h"

#include "base/text.h"
#include "policy/paths/anchor.h"
#include "supervisor/platform/platform.h"
#include "base/os/host.h"

static int plan_line(struct plan *plan, const char *text)
{
    const char *shell = plan->setup->settings.shell;
    /* A shell would take a leading - or + for an option. Not all of them know `-c --`, but all skip a space. */
    auto_free char *spaced = format_text("%s%s", *text == '-' || *text == '+' ? " " : "", text);
    int r;

    if (!spaced)
        return -ENOMEM;
    plan->program = find_program(shell ? shell : "bash");
    if (!plan->program && !shell)
        plan->program = strdup(shell = "/bin/sh");
    r = strv_add_all(&plan->argv, (char *[]){ (char *)(shell ? shell : "bash"), "-c", spaced, NULL });
    return r < 0 ? r : line_parse(text, &plan->line);
}

static int plan_words(struct plan *plan, char *const *words)
{
    plan->program = find_program(words[0]);
    plan->line.commands = calloc(1, sizeof(*plan->line.commands));
    if (!plan->line.commands)
        return -ENOMEM;
    plan->line.count = 1;
    return strv_add_all(&plan->argv, words) < 0 ? -ENOMEM : strv_add_all(&plan->line.commands[0].words, words);
}

int plan_make(struct plan *plan, const struct setup *setup, const struct arguments *arguments, struct error *error)
{
    const char *text = argument(arguments, "command");
    int r;

    *plan = (struct plan){ setup, .is_line = text };
    if (!text && !arguments->operands[0])
        return fail(error, -EINVAL, "there is no command; give -- PROGRAM [ARG...] or -c LINE");
    if (text && arguments->operands[0])
        return fail(error, -EINVAL, "-c takes the whole line as one argument, so quote it");
    r = text ? plan_line(plan, text) : plan_words(plan, arguments->operands);
    if (r < 0)
        return fail_with_cause(error, r, "cannot read the command");
    plan_review(plan);
    return 0;
}

void plan_review(struct plan *plan)
{
    const struct setup *setup = plan->setup;
    struct allowlist list = { &setup->settings.allow, &setup->policy, &setup->world };
    const char *shell = plan->program ? plan->program : plan->argv.items[0];

    buf_cut(&plan->why, 0);
    plan->allowance = list.entries->count && setup->settings.mode == MODE_LOCAL
                          ? allowlist_judge(&list, &plan->line, plan->is_line ? shell : NULL, &plan->why)
                          : ALLOWANCE_NONE;
}

void plan_free(struct plan *plan)
{
    strv_free(&plan->argv);
    free(plan->program);
    line_free(&plan->line);
    buf_free(&plan->why);
}

/* Only after `cd DIR &&` is it certain where the next command runs. */
static void follow_cd(const struct plan *plan, size_t index, struct hazard *hazard)
{
    const struct line_command *command = &plan->line.commands[index];
    auto_free char *from = take_pointer(&hazard->cwd);
    bool certain = index + 1 < plan->line.count && command[1].follows == '&' && !command->piped && !command->expands &&
                   command->words.count == 2 && *command->words.items[1] != '-';

    for (size_t i = index + 2; i < plan->line.count; i++)
        certain &= plan->line.commands[i].follows == '&' || plan->line.commands[i].follows == '|';
    if (from && certain && !plan->line.obstacle)
        resolve_links(&plan->setup->world, from, command->words.items[1], NULL, &hazard->cwd);
}

static bool follows_a_program(const struct plan *plan, const struct line_command *command)
{
    while (command-- > plan->line.commands)
        if (!equal(command->words.items[0], "cd"))
            return true;
    return false;
}

int plan_next_hazard(const struct plan *plan, enum risk_depth depth, struct hazard *hazard)
{
    const struct settings *settings = &plan->setup->settings;
    bool last_look = plan->allowance == ALLOWANCE_OUTSIDE || !platform_is(ABLE_TO_SEE_EXECS);

    if (!hazard->next && !hazard->cwd && plan->setup->world.cwd)
        hazard->cwd = strdup(plan->setup->world.cwd);
    while (hazard->next < plan->line.count) {
        const struct line_command *command = &plan->line.commands[hazard->next++];
        struct stakes stakes = { .setup = plan->setup };
        int r;

        hazard->argv = command->words.items;
        if (plan->is_line && among(hazard->argv[0], "cd pushd popd"))
            follow_cd(plan, hazard->next - 1, hazard);
        risk_free(&hazard->risk);
        r = risk_judge(hazard->argv, depth, &settings->risk_ask, &settings->risk_run, &hazard->risk);
        if (r < 0)
            return r;
        stakes.cwd = hazard->cwd;
        stakes.is_unexpanded = hazard->is_unexpanded = command->expands;
        hazard->sweep = sweep_of(&stakes, &hazard->risk);
        /* An earlier command of the line may put the targets in place. */
        if (command->expands || (last_look && follows_a_program(plan, command)))
            hazard->risk.effect = TARGETS_NONE;
        if (!hazard->risk.kind ||
            (hazard->sweep != SWEEP_HOME && allowlist_names_exactly(&settings->allow, hazard->argv)))
            continue;
        if (!stakes_are_nil(&stakes, &hazard->risk))
            return 1;
    }
    return 0;
}

void hazard_free(struct hazard *hazard)
{
    free(hazard->cwd);
    risk_free(&hazard->risk);
}
