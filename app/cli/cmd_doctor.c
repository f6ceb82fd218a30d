/* stile doctor: has the back end try the sandbox, and says what this machine enforces. */
#include "app/cli/commands.h"
#include "app/options/requests.h"
#include "base/output.h"
#include "base/status.h"
#include "supervisor/platform.h"
#include "supervisor/run/self_check.h"

static void print_findings(const json_t *findings)
{
    const json_t *item;
    auto_strv lines = { 0 };
    size_t i;

    self_check_describe_system(findings, &lines);
    for (i = 0; i < lines.count; i++)
        print_line("%s", lines.items[i]);
    json_array_foreach(json_object_get(findings, "checks"), i, item)
        print_line("%-9s %s", json_is_true(json_object_get(item, "ok")) ? "ok" : "FAILED", json_text(item, "claim"));
    json_array_foreach(json_object_get(findings, "notes"), i, item)
        print_line("note      %s", json_string_value(item));
    if (*json_text(findings, "error"))
        print_line("error     %s", json_text(findings, "error"));
    print_line("the file policy is %s on this machine",
               json_is_true(json_object_get(findings, "enforced")) ? "enforced" : "NOT enforced");
}

int cmd_doctor(const struct arguments *arguments, struct error *error)
{
    auto_json *findings = NULL;
    auto_setup_options options = { 0 };
    int r = require_outside("try the sandbox", error);

    if (r < 0)
        return r;
    if (arguments->operands[0])
        return fail(error, -EINVAL, "stile doctor takes no operand");
    r = setup_options_read(&options, arguments, error);
    if (r < 0)
        return r;
    r = self_check_examine(&options.request, &findings, error);
    if (r < 0)
        return r;
    if (option_value(arguments, "json"))
        json_print(findings);
    else
        print_findings(findings);
    if (json_is_true(json_object_get(findings, "enforced")))
        return 0;
    return STATUS_FAILURE;
}
