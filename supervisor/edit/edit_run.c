#include "supervisor/edit/edit_run.h"

#include "store/log/records.h"
#include "store/runs/run_record.h"
#include "supervisor/edit/judge.h"
#include "supervisor/run/runner.h"

struct edit_run {
    struct run_record record;
    struct log_shared log;
    struct strv argv; /* the tool and its files */
};

static void edit_run_free(struct edit_run *run)
{
    run_record_free(&run->record);
    strv_free(&run->argv);
}

static int begin(struct edit_run *run, const struct edit_request *request)
{
    const struct run_start start = { .setup = request->setup,
                                     .argv = run->argv.items,
                                     .projects = &request->setup->policy.projects,
                                     .task = request->task,
                                     .tool = request->tool };
    struct error unused;
    int r = run_record_init(&run->record, &unused);

    if (r < 0)
        return r;
    return run_record_begin(&run->record, &run->log, &start);
}

static int end(struct edit_run *run, const struct edit_request *request, int status, uint64_t bytes)
{
    const struct run_result result = { .outcome = OUTCOME_EXITED, .status = status };
    struct log_end log_end = run_record_end(&run->record, &result, false, 0);

    prune_if_due(request->setup, runner.undo.shed_kept_files, bytes + (uint64_t)log_end.size, run->record.is_first);
    return run->log.failure;
}

int store_refused_edit(const struct edit_request *request, const struct denial *denial, const char *cause, int status)
{
    auto_json *remedy = edit_remedy_for_log(request->setup, denial);
    const struct deny_record refusal = {
        .pid = getppid(), .denial = denial, .rule = cause, .program = request->tool, .remedy = remedy
    };
    CLEANUP(edit_run_free) struct edit_run run = { .record = NO_RUN_RECORD };
    int r;

    if (strv_add(&run.argv, request->tool) < 0 || strv_add(&run.argv, denial->path) < 0)
        return -ENOMEM;
    r = begin(&run, request);
    if (r < 0)
        return r;
    audit_denial(&run.record.log, &refusal);
    return end(&run, request, status, 0);
}

static enum op op_of(const struct edited_file *file)
{
    if (!file->after.mode)
        return OP_DELETE;
    if (S_ISDIR(file->after.mode))
        return OP_MKDIR;
    if (!file->before.mode)
        return OP_CREATE;
    return OP_WRITE;
}

static int list_words(struct strv *argv, const char *tool, const struct pending_edit *edit)
{
    int r = strv_add(argv, tool);

    for (size_t i = 0; r == 0 && i < edit->count; i++)
        if (edit->files[i].has_changed && !edit->files[i].is_new_folder)
            r = strv_add(argv, edit->files[i].path);
    return r;
}

int store_made_edit(const struct edit_request *request, const struct pending_edit *edit, bool is_kept)
{
    CLEANUP(edit_run_free) struct edit_run run = { .record = NO_RUN_RECORD };
    bool is_covered = false;
    uint64_t bytes = 0;
    int r = list_words(&run.argv, request->tool, edit), kept = 0;

    if (r < 0)
        return r;
    r = begin(&run, request);
    if (r < 0)
        return r;
    for (size_t i = 0; i < edit->count; i++) {
        const struct edited_file *file = &edit->files[i];

        if (!file->has_changed)
            continue;
        if (S_ISDIR(file->after.mode) && file->before.mode && !S_ISDIR(file->before.mode))
            audit_write(&run.record.log, getppid(), OP_DELETE, file->path, NULL);
        audit_write(&run.record.log, getppid(), op_of(file), file->path, NULL);
        is_covered |= file->is_covered;
    }
    if (is_covered && is_kept)
        kept = runner.edit_undo->write_journal(edit, run.record.folder, &request->setup->policy.projects, &bytes);
    else if (is_covered && runner.edit_undo)
        kept = store_mark(run.record.folder, UNRECORDED_MARK);
    r = end(&run, request, EXIT_SUCCESS, bytes);
    if (kept < 0)
        return kept;
    return r;
}
