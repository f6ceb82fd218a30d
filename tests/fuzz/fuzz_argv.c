/* A command's words, as the risk rules and the masking of secrets read them. Nothing is run. */
#include "policy/risk/risk.h"
#include "policy/secrets/secrets.h"
#include "policy/shell/line.h"
#include "tests/fuzz/fuzz.h"

static bool is_risky(char *const *argv, enum risk_moment depth)
{
    static struct entry ask_items[] = { { "make deploy" } }, run_items[] = { { "rm -rf build" } };
    static const struct entries ask = { ask_items, COUNT(ask_items) }, run = { run_items, COUNT(run_items) };
    auto_risk risk = { 0 };

    require(risk_judge(argv, depth, &ask, &run, &risk) == 0);
    require(!risk.kind == !risk.reason && !risk.kind == !risk.command.count);
    require((risk.effect == TARGETS_NONE) == !risk.targets.count);
    return risk.kind;
}

static void check_words(char *const *argv, size_t count)
{
    auto_strv masked = { 0 }, values = { 0 };
    bool at_exec = is_risky(argv, JUDGE_AT_EXEC), ahead = is_risky(argv, JUDGE_AHEAD);

    /* `stile check` never calls harmless what a run would ask about. */
    require(ahead || !at_exec);
    risk_is_go_between(argv);
    require(mask_secrets(argv, &values, &masked) == 0 && masked.count == count);
    for (size_t i = 0; i < count; i++)
        require(text_equal(masked.items[i], argv[i]) || strstr(masked.items[i], "***"));
}

void fuzz_one(const char *bytes, size_t length)
{
    auto_line line = { 0 };

    (void)length;
    check_words((char *[]){ "sh", "-c", (char *)bytes, NULL }, 3);
    require(line_parse(bytes, &line) == 0);
    for (size_t i = 0; i < line.count; i++)
        check_words(line.commands[i].words.items, line.commands[i].words.count);
}
