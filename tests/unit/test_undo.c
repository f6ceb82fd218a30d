/* Recording changes, and taking them back, with no sandbox and no front end. */
#include "tests/unit/scratch.h"

#include "base/io.h"
#include "base/os/shared_lock.h"
#include "base/path.h"
#include "base/text.h"
#include "store/undo/diff.h"
#include "store/undo/seal.h"
#include "store/undo/undo.h"

#define LARGE (256 * 1024)

/* The linker sends the recorder's calls here. */
int __real_keep_by_copy(const struct kept_store *store, int pinned, const struct file_state *state);
int __real_keep_by_link(const struct kept_store *store, int folder, const char *name, const struct file_state *state);
int __wrap_keep_by_copy(const struct kept_store *store, int pinned, const struct file_state *state);
int __wrap_keep_by_link(const struct kept_store *store, int folder, const char *name, const struct file_state *state);

static struct {
    struct run_record record;
    struct log_shared log;
    struct journal_shared journal;
    struct made_files made;
    struct recorder recorder;
    bool links_fail; /* as with the state folder on another file system */
    bool is_disk_full;
    uint64_t copied_locked, copied_unlocked;
    unsigned failed_copies;
} run;

int __wrap_keep_by_copy(const struct kept_store *store, int pinned, const struct file_state *state)
{
    uint64_t before = store->totals->copied;
    int r;

    if (run.is_disk_full) {
        run.failed_copies++;
        return -ENOSPC;
    }
    r = __real_keep_by_copy(store, pinned, state);
    if (run.recorder.journal.is_locked)
        run.copied_locked += store->totals->copied - before;
    else
        run.copied_unlocked += store->totals->copied - before;
    return r;
}

int __wrap_keep_by_link(const struct kept_store *store, int folder, const char *name, const struct file_state *state)
{
    if (run.links_fail)
        return -EXDEV;
    return __real_keep_by_link(store, folder, name, state);
}

static struct setup *begin_run(void **state)
{
    struct setup *setup = &((struct scratch *)*state)->setup;
    struct run_start start = { .setup = setup,
                               .argv = (char *[]){ "work", NULL },
                               .projects = &setup->policy.projects };
    struct error error;

    memset(&run, 0, sizeof(run));
    shared_lock_init(&run.journal.lock);
    run.journal.supervisors = 1;
    made_files_init(&run.made);
    assert_int_equal(run_record_init(&run.record, &error), 0);
    assert_int_equal(run_record_begin(&run.record, &run.log, &start), 0);
    recorder_init(&run.recorder, setup, &run.made, run.record.folder, &setup->policy.projects, &run.journal);
    return setup;
}

static void end_run(void)
{
    notes_take(&run.recorder.notes, NOTE_AT_END);
    recorder_free(&run.recorder);
    inode_set_free(&run.made.inodes);
    run.journal.supervisors--;
    journal_seal(run.record.folder, &run.journal);
    run_record_end(&run.record, &(struct run_result){ .outcome = OUTCOME_EXITED }, false, 0);
    run_record_free(&run.record);
}

static void find_place(struct place *place, const char *path)
{
    auto_free char *parent = path_parent(path);

    copy_text(place->path, sizeof(place->path), path);
    copy_text(place->name, sizeof(place->name), path_name(path));
    place->placement = PLACE_KNOWN;
    place->folder = open(parent, O_PATH);
    place->fd = open(path, O_PATH | O_NOFOLLOW);
    place->exists = fstat(place->fd, &place->st) == 0;
}

static int make_change(void *context)
{
    const struct change *change = context;

    /* The journal has changes in their true order only if it is held while they are made. */
    assert_true(run.recorder.journal.is_locked);
    if (change->kind == CHANGE_REMOVE)
        return or_errno(unlink(change->at->path));
    if (change->kind == CHANGE_MOVE)
        return or_errno(rename(change->at->path, change->to->path));
    write_text(change->at->path, "new");
    return 0;
}

/* Returns the change's result, or why it was refused. `to` is absolute. */
static int change_file(enum change_kind kind, const char *name, const char *to, bool may_lose)
{
    auto_place(at);
    auto_place(destination);
    struct change change = { .kind = kind, .at = &at, .writing = WRITING_OVER };
    int result = 0, r;

    if (to) {
        find_place(&destination, to);
        change.to = &destination;
    }
    find_place(&at, in_project(name));
    r = recorder_apply(&run.recorder, &change, may_lose, (struct change_maker){ make_change, &change }, &result);
    assert_false(run.recorder.journal.is_locked);
    return r < 0 ? r : result;
}

static const char *large_text(void)
{
    static char text[LARGE + 1];

    return memset(text, 'x', LARGE);
}

static void take_back(const struct setup *setup, enum step_kind kind)
{
    auto_undo(undo);
    struct error error;

    assert_int_equal(undo_prepare(&undo, &(struct step_request){ .setup = setup, .kind = kind }, false, &error), 0);
    assert_int_equal(undo.obstacle, UNDO_IS_FREE);
    assert_int_equal(undo_carry_out(&undo, &error), 0);
    undo_finish(&undo);
    assert_true(undo.is_whole);
}

TEST(a_run_is_undone_and_redone)
{
    const struct setup *setup = begin_run(state);

    write_text("gone", "1");
    write_text("edited", "2");
    assert_int_equal(change_file(CHANGE_REMOVE, "gone", NULL, false), 0);
    assert_int_equal(change_file(CHANGE_WRITE, "edited", NULL, false), 0);
    assert_int_equal(change_file(CHANGE_MAKE, "made", NULL, false), 0);
    end_run();
    take_back(setup, STEP_UNDO);
    assert_true(has_text("gone", "1") && has_text("edited", "2") && access("made", F_OK) < 0);
    take_back(setup, STEP_REDO);
    assert_true(access("gone", F_OK) < 0 && has_text("edited", "new") && has_text("made", "new"));
}

TEST(no_large_copy_is_made_while_the_journal_is_locked)
{
    const char *const names[] = { "removed", "replaced", "written", "folder/inner/moved-out", "folder/in-use" };
    const struct setup *setup = begin_run(state);
    auto_free char *outside = path_join(((struct scratch *)*state)->top, "outside");
    auto_free char *replaced = strdup(in_project("replaced"));
    auto_close int writer = -1;

    for_rows(name, names)
        write_text(*name, large_text());
    write_text("small", "small");
    writer = open("folder/in-use", O_WRONLY | O_APPEND);
    run.links_fail = true;
    assert_int_equal(change_file(CHANGE_REMOVE, "removed", NULL, false), 0);
    assert_int_equal(change_file(CHANGE_MOVE, "small", replaced, false), 0);
    assert_int_equal(change_file(CHANGE_WRITE, "written", NULL, false), 0);
    assert_int_equal(change_file(CHANGE_MOVE, "folder", outside, false), 0);
    assert_int_equal(run.copied_locked, 0);
    assert_int_equal(run.copied_unlocked, COUNT(names) * LARGE);
    close_fd(&writer);
    run.links_fail = false;
    end_run();
    take_back(setup, STEP_UNDO);
    for_rows(name, names)
        check(has_text(*name, large_text()), "%s", *name);
    assert_true(has_text("small", "small"));
}

TEST(what_cannot_be_kept_is_not_changed_unless_it_may_be_lost)
{
    struct setup *setup = begin_run(state);

    setup->settings.keep_file_megabytes = 0.1;
    run.links_fail = true;
    write_text("large", large_text());
    assert_int_equal(change_file(CHANGE_WRITE, "large", NULL, false), KEEP_TOO_LARGE);
    assert_int_equal(change_file(CHANGE_REMOVE, "large", NULL, false), KEEP_TOO_LARGE);
    assert_true(has_text("large", large_text()));
    assert_int_equal(change_file(CHANGE_REMOVE, "large", NULL, true), 0);
    assert_int_equal(access("large", F_OK), -1);
    end_run();
}

TEST(a_failed_copy_is_not_tried_again_and_the_file_stays)
{
    begin_run(state);
    write_text("large", large_text());
    run.links_fail = run.is_disk_full = true;
    assert_int_equal(change_file(CHANGE_REMOVE, "large", NULL, false), -ENOSPC);
    assert_int_equal(run.failed_copies, 1);
    assert_true(has_text("large", large_text()));
    end_run();
}

TEST(a_change_that_fails_leaves_no_step)
{
    const struct setup *setup = begin_run(state);
    auto_undo(undo);
    struct error error;

    assert_int_equal(mkdir("folder", 0700), 0);
    assert_int_equal(change_file(CHANGE_REMOVE, "folder", NULL, false), -EISDIR);
    end_run();
    assert_int_equal(undo_prepare(&undo, &(struct step_request){ .setup = setup }, false, &error), STEP_REFUSED);
}

TEST(a_later_edit_is_an_obstacle_that_names_its_file)
{
    const struct setup *setup = begin_run(state);
    auto_undo(undo);
    struct error error;

    write_text("file", "old");
    assert_int_equal(change_file(CHANGE_WRITE, "file", NULL, false), 0);
    end_run();
    write_text("file", "the user's own");
    assert_int_equal(undo_prepare(&undo, &(struct step_request){ .setup = setup }, false, &error), 0);
    assert_int_equal(undo.obstacle, UNDO_HAS_CONFLICTS);
    assert_string_equal(undo.conflicts.changed.items[0].path, in_project("file"));
}

static void check_both_sides(const struct difference *difference, void *past)
{
    auto_buf old = { 0 }, new = { 0 };
    struct difference_details details;
    auto_difference_contents contents;

    difference_inspect(past, difference, &details);
    difference_open_contents(past, difference, &details, &contents);
    assert_true(difference->kind == MODIFIED && !details.has_changed_again && contents.state == CONTENTS_COMPARABLE);
    assert_true(read_all(contents.old, LARGE, &old) == 0 && read_all(contents.new, LARGE, &new) == 0);
    assert_string_equal(buf_text(&old), "older");
    assert_string_equal(buf_text(&new), "new");
    function_called();
}

TEST(a_difference_has_both_sides)
{
    auto_run_index(index);
    struct step_request request = { .setup = begin_run(state), .index = &index, .kind = STEP_SHOW };
    auto_changed_paths changed = { 0 };
    auto_past_run(past);
    struct error error;

    write_text("file", "older");
    assert_int_equal(change_file(CHANGE_WRITE, "file", NULL, false), 0);
    end_run();
    assert_int_equal(index_open(&index, request.setup, &error), 0);
    assert_int_equal(step_find(&request, &past, &error), 0);
    expect_function_call(check_both_sides);
    assert_int_equal(change_tree_list_differences(&past.tree, check_both_sides, &past), 0);
    assert_int_equal(find_changed_paths(&request, &changed, &error), 0);
    assert_int_equal(changed.paths.count, 1);
    assert_string_equal(changed.paths.items[0], in_project("file"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(a_run_is_undone_and_redone),
        SCRATCH_TEST(no_large_copy_is_made_while_the_journal_is_locked),
        SCRATCH_TEST(what_cannot_be_kept_is_not_changed_unless_it_may_be_lost),
        SCRATCH_TEST(a_failed_copy_is_not_tried_again_and_the_file_stays),
        SCRATCH_TEST(a_change_that_fails_leaves_no_step),
        SCRATCH_TEST(a_later_edit_is_an_obstacle_that_names_its_file),
        SCRATCH_TEST(a_difference_has_both_sides),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
