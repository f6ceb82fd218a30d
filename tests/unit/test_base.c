/* Buffers, lists, text, paths and errors. */
#include "tests/unit/unit.h"

#include "base/error.h"
#include "base/number_map.h"
#include "base/path.h"
#include "base/text.h"
#include "tests/unit/fake_world.h"

TEST(a_buffer_grows_and_stays_terminated)
{
    auto_free char *taken = NULL;
    auto_buf buf = { 0 };

    assert_string_equal(buf_text(&buf), "");
    for (int i = 0; i < 1000; i++)
        buf_printf(&buf, "%03d,", i);
    assert_string_equal(buf_text(&buf) + 3992, "998,999,");
    buf_cut(&buf, 7);
    buf_cut(&buf, 100);
    taken = buf_take(&buf);
    assert_string_equal(taken, "000,001");
    assert_int_equal(buf.length, 0);
}

TEST(a_failed_buffer_gives_nothing)
{
    auto_buf buf = { .failed = true };

    buf_add_text(&buf, "lost");
    assert_int_equal(buf_status(&buf), -ENOMEM);
    assert_null(buf_take(&buf));
}

TEST(a_list_is_terminated_like_argv)
{
    auto_strv list = { 0 };

    for (const char *const *word = LIST("e", "b", "d", "a", "c"); *word; word++) {
        assert_int_equal(strv_add(&list, *word), 0);
        assert_null(list.items[list.count]);
    }
    assert_int_equal(strv_adopt(&list, NULL), -ENOMEM);
    strv_sort(&list);
    check_list(&list, "a|b|c|d|e|");
}

TEST(among_matches_whole_words)
{
    assert_true(word_in_list("diff", "status diff"));
    assert_false(word_in_list("stat", "status diff"));
    assert_false(word_in_list("", "status diff"));
    assert_false(word_in_list("iff", "status diff"));
    assert_false(word_in_list("diffs", "status diff"));
    assert_false(word_in_list("status diff", "status diff"));
    assert_true(word_in_list("stat", "status stat diff"));
}

TEST(a_copy_that_does_not_fit_says_so)
{
    char small[4];

    assert_true(copy_text(small, sizeof(small), "abc"));
    assert_false(copy_text(small, sizeof(small), "wxyz"));
    assert_string_equal(small, "wxy");
}

TEST(a_folder_holds_only_whole_names)
{
    assert_string_equal(path_below("/a/b/c", "/a"), "b/c");
    assert_string_equal(path_below("/a", "/a"), "");
    assert_string_equal(path_below("/a", "/"), "a");
    assert_null(path_below("/ab", "/a"));
    assert_null(path_below("/a", "/a/b"));
}

TEST(paths_are_joined_and_split)
{
    static const struct {
        const char *folder, *name, *joined, *parent;
    } rows[] = {
        { "/a", "b/c", "/a/b/c", "/a/b" },
        { "/", "b", "/b", "/" },
        { "/a", "/b/c", "/b/c", "/b" },
        { "/", "", "/", "/" },
        { "a", "", "a", "." },
    };

    for_rows(row, rows) {
        auto_free char *joined = path_join(row->folder, row->name), *parent = path_parent(row->joined);

        assert_string_equal(joined, row->joined);
        assert_string_equal(parent, row->parent);
    }
}

TEST(a_long_message_keeps_its_cause)
{
    struct error error;

    assert_int_equal(fail_with_cause(&error, -ENOENT, "%5000s", "name"), -ENOENT);
    assert_true(ends_with(error.text, ": No such file or directory"));
}

TEST(a_map_finds_what_is_left_after_growing_and_removing)
{
    auto_number_map map = { 0 };

    for (uint64_t key = 0; key < 5000; key++)
        *number_map_add(&map, key << 20) = key + 1;
    for (uint64_t key = 0; key < 5000; key += 3)
        number_map_remove(&map, key << 20);
    assert_int_equal(map.count, 3333);
    for (uint64_t key = 0; key < 5000; key++) {
        const uint64_t *value = number_map_find(&map, key << 20);

        assert_int_equal(value ? *value : 0, key % 3 ? key + 1 : 0);
    }
    assert_int_equal(*number_map_add(&map, 0), 0);
}

/* Names in the store are made with it. */
TEST(the_hash_stays_as_it_is)
{
    assert_int_equal(hash_bytes(0, "stile", 5), 0xf176794d674b513fULL);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_buffer_grows_and_stays_terminated),
        cmocka_unit_test(a_failed_buffer_gives_nothing),
        cmocka_unit_test(a_list_is_terminated_like_argv),
        cmocka_unit_test(among_matches_whole_words),
        cmocka_unit_test(a_copy_that_does_not_fit_says_so),
        cmocka_unit_test(a_folder_holds_only_whole_names),
        cmocka_unit_test(paths_are_joined_and_split),
        cmocka_unit_test(a_long_message_keeps_its_cause),
        cmocka_unit_test(a_map_finds_what_is_left_after_growing_and_removing),
        cmocka_unit_test(the_hash_stays_as_it_is),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
