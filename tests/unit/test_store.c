/* The store: runs and their logs, the queue of questions, and what hooks keep. */
#include "tests/unit/scratch.h"

#include "base/io.h"
#include "base/text.h"
#include "store/agents/hook_state.h"
#include "store/log/records.h"
#include "store/log/verify.h"
#include "store/queue/queue.h"
#include "store/runs/index.h"
#include "store/runs/prune.h"
#include "store/runs/run_record.h"
#include "store/state_files.h"

struct stored {
    struct run_record record;
    struct log_shared log;
};

static void stored_free(struct stored *run)
{
    run_record_free(&run->record);
}

#define auto_stored CLEANUP(stored_free) struct stored

static void begin(struct stored *run, const struct setup *setup, const struct strv *projects, char *program)
{
    struct run_start start = { .setup = setup, .argv = (char *[]){ program, NULL }, .projects = projects };
    struct error error;

    *run = (struct stored){ 0 };
    assert_int_equal(run_record_init(&run->record, &error), 0);
    assert_int_equal(run_record_begin(&run->record, &run->log, &start), 0);
}

static struct log_end end(struct stored *run, int status)
{
    struct run_result result = { .outcome = OUTCOME_EXITED, .status = status };
    struct log_end last = run_record_end(&run->record, &result, false, 0);

    close_fd(&run->record.log.fd);
    return last;
}

static const struct setup *setup_of(void **state)
{
    return &((struct scratch *)*state)->setup;
}

/* Newest first. */
static void list_runs(const struct setup *setup, bool all, struct buf *lines)
{
    auto_run_index(index);
    struct error error;

    assert_int_equal(index_open(&index, setup, &error), 0);
    assert_int_equal(index_load_all(&index, &error), 0);
    for (size_t i = index.count; i-- > 0;) {
        const struct run_facts *facts = index.entries[i].facts;

        if (index.entries[i].is_gone || (!all && index_kinship(&index, facts) != KIN_SAME))
            continue;
        buf_add_text(lines, run_text(facts, RUN_COMMAND));
        if (*run_text(facts, RUN_OUTCOME))
            buf_printf(lines, "=%d", facts->status);
        buf_add_text(lines, facts->flags & RUN_IS_LIVE ? " live;" : ";");
    }
}

TEST(the_index_has_this_project_s_runs_newest_first)
{
    const struct setup *setup = setup_of(state);
    struct strv elsewhere = { .items = (char *[]){ "/elsewhere", NULL }, .count = 1 };
    auto_buf ours = { 0 }, all = { 0 };
    auto_stored first, other, live;

    list_runs(setup, true, &all);
    assert_int_equal(all.length, 0);
    begin(&first, setup, &setup->policy.projects, "first");
    end(&first, 3);
    begin(&other, setup, &elsewhere, "other");
    end(&other, 0);
    begin(&live, setup, &setup->policy.projects, "last");
    assert_true(first.record.is_first && !live.record.is_first);
    list_runs(setup, false, &ours);
    assert_string_equal(buf_text(&ours), "last live;first=3;");
    list_runs(setup, true, &all);
    assert_string_equal(buf_text(&all), "last live;other=0;first=3;");
}

TEST(a_run_is_found_by_its_name_or_its_ending)
{
    const struct setup *setup = setup_of(state);
    const char *names[3] = { NULL };
    char id[RUN_ID_SIZE];
    struct error error;
    auto_stored run;

    begin(&run, setup, &setup->policy.projects, "make");
    names[1] = run.record.id;
    names[2] = strrchr(run.record.id, '-') + 1;
    for_rows(name, names) {
        auto_close int folder = store_find_run(setup, *name, id, &error);

        assert_true(folder >= 0);
        assert_string_equal(id, run.record.id);
    }
    assert_int_equal(store_find_run(setup, "../runs", id, &error), -ENOENT);
}

static struct log_check verify(const struct stored *run, const char *given)
{
    struct log_check found;
    struct error error;

    assert_int_equal(log_verify(run->record.folder, run->record.id, given, &found, &error), 0);
    return found;
}

TEST(verification_names_the_fault_and_its_record)
{
    static const char other_hash[] = "0123456789abcdef0123456789abcdef0123456789abcdef0123456789abcdef";
    const struct setup *setup = setup_of(state);
    auto_close int fd = -1;
    struct log_end last;
    auto_stored run;
    off_t second_ends;

    begin(&run, setup, &setup->policy.projects, "make");
    audit_read(&run.record.log, 7, "/etc/passwd");
    second_ends = lseek(run.record.log.fd, 0, SEEK_END);
    assert_true(verify(&run, NULL).is_live && !verify(&run, NULL).is_sealed);
    last = end(&run, 0);
    assert_int_equal(verify(&run, last.hash).fault, LOG_SOUND);
    assert_int_equal(verify(&run, last.hash).given_record, 3);
    assert_int_equal(verify(&run, other_hash).fault, LOG_LACKS_GIVEN_HASH);

    fd = openat(run.record.folder, LOG_FILE, O_WRONLY);
    assert_int_equal(ftruncate(fd, second_ends), 0);
    assert_int_equal(verify(&run, NULL).fault, LOG_SHORTER_THAN_SEAL);
    assert_int_equal(pwrite(fd, "X", 1, second_ends - 80), 1);
    assert_int_equal(verify(&run, NULL).fault, LOG_RECORD_EDITED);
    assert_int_equal(verify(&run, NULL).records, 1);
    assert_int_equal(unlinkat(run.record.folder, LOG_FILE, 0), 0);
    assert_int_equal(verify(&run, NULL).fault, LOG_GONE);
}

TEST(pruning_takes_old_runs_but_not_a_live_or_the_newest_one)
{
    const struct timespec long_ago[] = { { .tv_sec = 1 }, { .tv_sec = 1 } };
    const struct setup *setup = setup_of(state);
    struct pruned pruned = { 0 };
    auto_buf left = { 0 };
    auto_stored old, live, recent, newest;

    begin(&old, setup, &setup->policy.projects, "old");
    end(&old, 0);
    begin(&live, setup, &setup->policy.projects, "slow");
    begin(&recent, setup, &setup->policy.projects, "recent");
    end(&recent, 0);
    begin(&newest, setup, &setup->policy.projects, "newest");
    end(&newest, 0);
    assert_int_equal(utimensat(old.record.folder, LOG_FILE, long_ago, 0), 0);
    assert_int_equal(utimensat(live.record.folder, LOG_FILE, long_ago, 0), 0);
    assert_int_equal(utimensat(newest.record.folder, LOG_FILE, long_ago, 0), 0);
    assert_int_equal(prune_runs(setup, NULL, &pruned), 0);
    assert_true(pruned.removed == 1 && pruned.left == 3);
    list_runs(setup, true, &left);
    assert_string_equal(buf_text(&left), "newest=0;recent=0;slow live;");
}

TEST(a_question_waits_while_its_asker_lives_and_takes_one_answer)
{
    auto_close int queue = queue_open(&setup_of(state)->world, true), posted = -1;
    auto_json *question = json_pack("{ss}", "id", "abc-1"), *pending = NULL, *answered = NULL, *abandoned = NULL;
    char choice[16];

    posted = queue_post(queue, question);
    pending = queue_pending(queue);
    assert_true(json_equal(json_array_get(pending, 0), question));
    assert_false(queue_read_answer(queue, "abc-1", choice, sizeof(choice)));
    assert_int_equal(queue_answer(queue, "abc-1", "skip"), 0);
    assert_int_equal(queue_answer(queue, "abc-1", "run"), -EEXIST);
    assert_true(queue_read_answer(queue, "abc-1", choice, sizeof(choice)));
    assert_string_equal(choice, "skip");
    answered = queue_find(queue, "abc-1");
    assert_null(answered);

    queue_remove(queue, "abc-1");
    close_fd(&posted);
    posted = queue_post(queue, question);
    close_fd(&posted);
    abandoned = queue_pending(queue);
    assert_int_equal(json_array_size(abandoned), 0);
}

TEST(the_queue_is_watched_while_a_watcher_lives)
{
    const struct world *world = &setup_of(state)->world;
    auto_close int queue = queue_open(world, false), watcher = -1;

    assert_int_equal(queue, -ENOENT);
    queue = queue_open(world, true);
    watcher = queue_watch(queue);
    assert_true(queue_is_watched(queue));
    close_fd(&watcher);
    assert_false(queue_is_watched(queue));
}

TEST(a_ticket_is_good_once)
{
    const struct world *world = &setup_of(state)->world;
    auto_json *ticket = json_pack("{ss}", "subject", "x"), *redeemed = NULL;
    char token[RANDOM_TOKEN_SIZE];

    assert_int_equal(ticket_issue(world, ticket, token), 0);
    assert_int_equal(ticket_redeem(world, "../approvals", &redeemed), -ENOENT);
    assert_int_equal(ticket_redeem(world, token, &redeemed), 0);
    assert_string_equal(json_text(redeemed, "subject"), "x");
    assert_int_equal(ticket_redeem(world, token, &redeemed), -ENOENT);
}

TEST(a_self_check_counts_only_under_its_own_circumstances)
{
    const struct world *world = &setup_of(state)->world;

    assert_false(self_check_has_passed(world, "build 1"));
    self_check_remember(world, "build 1");
    assert_true(self_check_has_passed(world, "build 1"));
    assert_false(self_check_has_passed(world, "build 2"));
    self_check_remember(world, NULL);
    assert_false(self_check_has_passed(world, "build 1"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(the_index_has_this_project_s_runs_newest_first),
        SCRATCH_TEST(a_run_is_found_by_its_name_or_its_ending),
        SCRATCH_TEST(verification_names_the_fault_and_its_record),
        SCRATCH_TEST(pruning_takes_old_runs_but_not_a_live_or_the_newest_one),
        SCRATCH_TEST(a_question_waits_while_its_asker_lives_and_takes_one_answer),
        SCRATCH_TEST(the_queue_is_watched_while_a_watcher_lives),
        SCRATCH_TEST(a_ticket_is_good_once),
        SCRATCH_TEST(a_self_check_counts_only_under_its_own_circumstances),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
