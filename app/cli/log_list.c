#include "app/cli/log_list.h"

#include "base/output.h"
#include "base/text.h"
#include "store/log/records.h"
#include "store/runs/index.h"

#define MAX_COMMAND 120

struct list_style {
    bool json, with_folder;
};

static int print_object(const char *id, const json_t *start, const json_t *end, bool live)
{
    auto_json *object = json_pack("{so sb sO* sO* sO* sO* sO* sO* sO*}", "run", json_bytes(id), "live", live, "time",
                                  json_object_get(start, "time"), "cwd", json_object_get(start, "cwd"), "argv",
                                  json_object_get(start, "argv"), "undoes", json_object_get(start, "undoes"), "status",
                                  json_object_get(end, "status"), "outcome", json_object_get(end, "outcome"), "where",
                                  json_object_get(end, "where"));

    return json_print(object);
}

static void print_row(const char *id, const json_t *start, const json_t *end, bool live, bool with_folder)
{
    auto_free char *cwd = json_to_bytes(json_object_get(start, "cwd"));
    auto_buf state = { 0 }, command = { 0 };

    if (!end)
        buf_add_text(&state, live ? "live" : "killed");
    else
        buf_printf(&state, "%s %lld", json_text(end, "outcome"), record_number(end, "status"));
    record_command_line(&command, start);
    buf_abbreviate(&command, MAX_COMMAND);
    if (text_equal(json_text(end, "where"), "outside"))
        buf_add_text(&command, " (outside)");
    if (with_folder && cwd)
        buf_printf(&command, " (in %s)", cwd);
    print_line("%s  %-12s  %s", id, buf_text(&state), buf_text(&command));
}

static int print_run(const struct run_summary *run, void *context)
{
    const struct list_style *style = context;

    if (run->failure)
        log_notice("%s", run->failure);
    else if (style->json)
        return print_object(run->id, run->start, run->exit, run->is_live);
    else
        print_row(run->id, run->start, run->exit, run->is_live, style->with_folder);
    return 0;
}

int list_stored_runs(const struct setup *setup, bool all, bool json, struct error *error)
{
    int r = index_list_runs(setup, all, print_run, &(struct list_style){ .json = json, .with_folder = all });

    if (r < 0)
        return fail_with_cause(error, r, "cannot list the runs in stile's state folder");
    return 0;
}
