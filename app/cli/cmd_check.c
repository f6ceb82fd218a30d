/* stile check: where a command would run, without running anything. */
#include "app/actions/verdicts.h"
#include "app/cli/commands.h"
#include "app/options/requests.h"
#include "base/output.h"
#include "base/text.h"

int cmd_check(const struct arguments *arguments, struct error *error)
{
    struct tried_command command = { .line = option_value(arguments, "command"),
                                     .words = arguments->operands,
                                     .task = text_or(option_value(arguments, "task"), getenv("STILE_TASK")) };
    auto_setup setup = { 0 };
    auto_json *verdict = NULL;
    auto_free char *reason = NULL;
    int r = load_from_options(setup_load, &setup, arguments, error);

    if (r < 0)
        return r;
    r = verdict_on_command(&setup, &command, &verdict, error);
    if (r < 0)
        return r;
    reason = json_to_bytes(json_object_get(verdict, "reason"));
    if (option_value(arguments, "json"))
        r = json_print(verdict);
    else
        print_line("%s %s", json_text(verdict, "verdict"), text_or(reason, ""));
    if (r < 0)
        return fail_with_cause(error, r, "cannot print the verdict");
    return 0;
}
