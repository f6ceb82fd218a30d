/* What a run leaves in the state folder: its log and its undo journal. */
#include "base/os/shared_lock.h"
#include "store/runs/prune.h"
#include "supervisor/run/run.h"
#include "base/output.h"

int run_start_log(struct run *run, const struct strv *projects, json_t *more)
{
    static const char *const levels[] = { "decisions", "writes", "all" };
    const struct setup *setup = run->setup;
    int r = run->folder = store_create_run(&setup->world, run->id, &run->is_first);
    json_t *start;

    shared_lock_init(&run->board->journal.lock);
    if (r >= 0)
        r = masking_learn(&run->masking, setup->world.env_file_secrets.items);
    if (r >= 0)
        r = log_open(&run->log, run->folder, &run->board->log, &run->masking);
    if (r < 0)
        return r;
    start = json_pack("{si ss so so* so ss si}", "version", LOG_VERSION, "run", run->id, "argv", json_words(run->argv),
                      "cwd", json_bytes(setup->world.cwd), "projects",
                      projects->count ? json_words(projects->items) : json_array(), "audit",
                      levels[setup->settings.audit], "pid", getpid());
    store_identify_projects(start, projects);
    json_object_update(start, more);
    return log_add(&run->log, "start", start);
}

int run_record(struct run *run, struct error *error)
{
    int r = run_start_log(run, &run->setup->policy.projects, NULL);

    if (r == 0)
        return 0;
    run->store_failure = r;
    close_fd(&run->log.fd);
    close_fd(&run->folder);
    if (run->setup->settings.audit != AUDIT_DECISIONS)
        return fail_with_cause(error, r, "nothing was run, as the audit log in stile's state folder cannot be written");
    log_notice("this run has no log and cannot be undone, as stile's state folder cannot be written: %s", strerror(-r));
    return 0;
}

bool run_is_audited(const struct run *run)
{
    return run->setup->settings.audit == AUDIT_DECISIONS || !run->board->log.failure;
}

void run_end_log(struct run *run)
{
    const struct board *board = run->board;
    json_t *record = json_pack("{si ss ss}", "status", run->status, "outcome", outcome_name(run->outcome), "where",
                               run->outside ? "outside" : "inside");

    if (board->unlogged_denials)
        json_object_set_new(record, "denialsOmitted", json_integer((json_int_t)board->unlogged_denials));
    log_add(&run->log, "exit", record);
    run->log_end = log_seal(&run->log);
    if (run->log.fd >= 0 && board->log.failure)
        log_notice("the log broke off%s: %s", run_is_audited(run) ? "" : ", so further changes and programs were refused",
            strerror(-board->log.failure));
    else if (board->log.seal_failure)
        log_notice("the log is whole, but could not be sealed: %s", strerror(-board->log.seal_failure));
    if (board->journal.failure)
        log_notice("the undo journal broke off, so this run cannot be undone whole: %s",
            keep_failure_text(board->journal.failure));
}

static void tell_of_kept_files(const struct run *run)
{
    const struct journal_shared *journal = &run->board->journal;
    auto_free char *folder = NULL;

    if (journal->unasked_losses)
        log_notice("undo could not keep %llu of the files that this run changed in place (%s); stile diff names them",
            (unsigned long long)journal->unasked_losses, keep_failure_text(journal->unasked_failure));
    if (run->board->shredded && journal->totals.bytes && (folder = store_run_path(&run->setup->world, run->id)))
        log_notice("undo has kept the old contents of the files that this run shredded or changed; to be rid of them, remove "
            "%s/" KEPT_FOLDER,
            folder);
}

void run_finish(struct run *run)
{
    if (run->folder < 0)
        return;
    run_end_log(run);
    tell_of_kept_files(run);
    prune_if_due(run->setup, run->board->journal.totals.bytes + (uint64_t)run->log_end.size, run->is_first);
}
