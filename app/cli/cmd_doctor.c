/* stile doctor: has the back end try the sandbox, and says what this machine enforces. */
#include "app/commands.h"
#include "supervisor/platform/doctor.h"
#include "supervisor/platform/platform.h"
#include "base/status.h"
#include "base/output.h"

static void print_findings(const json_t *findings)
{
    const json_t *item;
    size_t i;

    doctor_print_system(findings);
    json_array_foreach(json_object_get(findings, "checks"), i, item)
        print_line("%-9s %s", json_is_true(json_object_get(item, "ok")) ? "ok" : "FAILED", json_text(item, "claim"));
    json_array_foreach(json_object_get(findings, "notes"), i, item) print_line("note      %s", json_string_value(item));
    if (*json_text(findings, "error"))
        print_line("error     %s", json_text(findings, "error"));
    print_line("the file policy is %s on this machine",
               json_is_true(json_object_get(findings, "enforced")) ? "enforced" : "NOT enforced");
}

int cmd_doctor(const struct arguments *arguments, struct error *error)
{
    auto_json *findings = NULL;
    auto_setup setup = { 0 };
    auto_run run = { 0 };
    int r = require_outside("try the sandbox", error);

    if (r == 0 && arguments->operands[0])
        r = fail(error, -EINVAL, "stile doctor takes no operand");
    if (r == 0)
        r = setup_closed(&setup, arguments, error);
    if (r == 0)
        r = platform_admit(&setup.settings, error);
    if (r == 0)
        r = run_init(&run, &setup, error);
    if (r == 0)
        r = doctor_examine(&run, &setup, &findings, error);
    if (r < 0)
        return r;
    if (argument(arguments, "json"))
        json_print(findings);
    else
        print_findings(findings);
    return json_is_true(json_object_get(findings, "enforced")) ? 0 : STATUS_FAILURE;
}
