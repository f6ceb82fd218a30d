/* A new version of git's configuration is accepted only if all that it changes is harmless. */
#include "tests/unit/unit.h"

#include "base/text.h"
#include "policy/git/config_change.h"
#include "tests/unit/fake_world.h"

#define ASKS GIT_CONFIG_NEEDS_ANSWER
#define HARMLESS GIT_CONFIG_HARMLESS
#define SAME GIT_CONFIG_SAME
#define ORIGIN "[remote \"origin\"]\nurl = https://host/r\n"

struct row {
    const char *before, *after;
    enum git_config_verdict verdict;
    const char *paths; /* those that the callbacks must get, as for check_list() */
};

static bool has_no_hooks(void *context, const char *path)
{
    assert_int_equal(strv_add(context, path), 0);
    return !strstr(path, "hooked");
}

static enum git_config_verdict judge(const char *before, const char *after, struct strv *paths, struct buf *why)
{
    auto_buf old = { 0 }, new = { 0 };
    struct git_config_change change = { .before = &old,
                                        .after = &new,
                                        .context = paths,
                                        .is_harmless_repository = has_no_hooks,
                                        .is_harmless_work_tree = has_no_hooks,
                                        .git_dir = "/p/.git" };

    buf_add_text(&old, before);
    buf_add_text(&new, after);
    return git_config_judge(&change, why);
}

static void check_row(const struct row *row)
{
    auto_strv paths = { 0 };
    auto_buf why = { 0 };
    enum git_config_verdict verdict = judge(row->before, row->after, &paths, &why);

    check(verdict == row->verdict, "%.200s: %s", row->after, buf_text(&why));
    assert_int_equal(why.length > 0, verdict == ASKS);
    if (row->paths)
        check_list(&paths, row->paths);
}

/* Each of the texts is added to a file that has only ORIGIN, after `start`. */
static void check_added(const char *start, const char *const *texts, enum git_config_verdict verdict)
{
    for (; *texts; texts++) {
        auto_free char *after = format_text(ORIGIN "%s%s\n", start, *texts);

        check_row(&(struct row){ ORIGIN, after, verdict });
    }
}

TEST(layout_and_comments_change_nothing)
{
    static const struct row rows[] = {
        { "", "# note\n[empty]\n", SAME },
        { "[core]\n\thooksPath = .husky/_\n", "\xEF\xBB\xBF[CORE] hookspath=\".husky\"/_ ; note\r\n", SAME },
        { "[a \"b\"]\nc\nd = 1", "[a.B]\nc\n[a \"\\b\"]\nd = 1\n", SAME },
        { "[broken", "[broken", SAME },
        { "[a]\nb", "[a]\nb =", ASKS },
        { "[a \"b\"]\nc = 1", "[a \"B\"]\nc = 1", ASKS },
        { "[a]\nb = \"c\td\"", "[a]\nb = c\td", ASKS },
        { "[user]\nname = a\nemail = b", "[user]\nemail = b\nname = a", HARMLESS },
    };

    for_rows(row, rows)
        check_row(row);
}

TEST(what_everyday_commands_write_is_harmless)
{
    check_added("",
                LIST("[core]\nrepositoryformatversion = 1\nfilemode = true\nbare = false\nlogallrefupdates = true",
                     "[core]\nsharedrepository = 1\n[receive]\ndenyNonFastforwards = true",
                     "[core]\nsparseCheckout = true\nsparseCheckoutCone = true\n[index]\nsparse = false",
                     "[extensions]\nworktreeConfig = true\nrelativeWorktrees = true\nrefstorage = reftable",
                     "[extensions]\nobjectformat = sha256\npartialClone = origin",
                     "fetch = +refs/*:refs/*\nmirror = true\ntagOpt = --no-tags\ngh-resolved = base",
                     "promisor = true\npartialclonefilter = blob:limit=1m",
                     "[remote \"https://host/other\"]\npromisor = true",
                     "[branch \"a/b.c\"]\nremote = origin\nmerge = refs/heads/a\nrebase = true\npushRemote = .",
                     "[branch \"a\"]\ndescription = \"One; [two]\\n\\tthree\\n\"\nvscode-merge-base = origin/main",
                     "[submodule]\nactive = .\n[submodule \"a/b\"]\nurl = ../b\nactive = true\nupdate = rebase",
                     "[lfs]\nrepositoryformatversion = 0\n[lfs \"https://host/r.git/info/lfs\"]\naccess = basic",
                     "[lfs \"https://[::1]/r\"]\nlocksverify = false",
                     "[user]\nname = \xC3\x89 O'Neil (work)\nemail = a+b@host", "[pull]\nrebase", "[gc]\nauto = 0",
                     "[color \"diff\"]\nold = \"#ff0000 bold\"\n[advice]\ndetachedHead = false"),
                HARMLESS);
}

TEST(other_keys_and_values_need_an_answer)
{
    check_added("",
                LIST("uploadpack = x", "vcs = x", "tagOpt = --upload-pack=x", "fetch = --upload-pack=x", "url",
                     "[core]\npager = less", "[core]\nfsmonitor = false", "[core \"\"]\nfilemode = true",
                     "[include]\npath = x", "[alias]\nst = status", "[unknown]\nname = x", "[cor]\nbare = false",
                     "[branch \"a\"]\nmergeOptions = -s x", "[branch]\nremote = origin", "[http]\nsslVerify = false",
                     "[transfer]\nfsckObjects = false", "[rebase]\ninstructionFormat = %s", "[user]\nname = a\\nb",
                     "[branch \"a\"]\ndescription = \x1b[2J", "[color]\nui = ./x", "[core]\nsharedRepository = 0666",
                     "[submodule \"a\"]\nupdate = !x", "[submodule \"a\"]\nupdate = rebase merge",
                     "[submodule \"a\"]\nupdate =", "[extensions]\nunknown = true",
                     "[extensions]\nrefStorage = reftable:///tmp/x", "[extensions]\npartialClone = x::y",
                     "[remote \"--upload-pack=x\"]\npromisor = true", "[remote \"x::y\"]\npromisor = true"),
                ASKS);
}

TEST(a_url_may_start_only_the_transports_of_git)
{
    static const char *const starts[] = { "url = ", "pushurl = ", "[submodule \"a\"] url = ",
                                          "[branch \"a\"] remote = ", "[remote] pushDefault = " };

    for_rows(start, starts) {
        check_added(*start,
                    LIST("https://u:p%40-@host:8/a%20b/-c", "http://[::1]/r", "ssh://git@a-b:22/~u/r", "git://host/r",
                         "git+ssh://host/r", "ftps://host/r", "ssh://u%40x@[::1]:22/r", "git@host:a/b.git", "host:~u/r",
                         "[::1]:r", "u@[::1]:r", "/srv/r", "../a b", "./a::b", "~/r", "file:///srv/r"),
                    HARMLESS);
        check_added(*start,
                    LIST("", "ext::sh -c x", "fd::3", "x::https://host/r", "::x", "x://host/r", "HTTPS://host/r",
                         "a-very-long-scheme-indeed://r", "-u./x", "-oProxyCommand=x:r", "u@-host:r", "[-host]:r",
                         "host:-r", "ssh://-host/r", "ssh://%2dhost/r", "ssh://u@%2Dhost/r", "ssh://[-host]/r",
                         "ssh://host:-1/r", "ssh://a/b@[-c]/r", "ssh://`x`/r", "$(x)@host:r", "ssh:///r",
                         "git://-host/r", "https://-host/r", "https://u@-host/r", "https:///r", "https://host/%0ar",
                         "https://host%00/r", "https://u%0d@host/r", "https://host/\\n", "/srv/\\tr", "[a]/r",
                         "file:///srv/%68", "file://host/r", "file://"),
                    ASKS);
    }
}

TEST(a_submodule_keeps_its_directory_among_the_modules)
{
    const char *start = "[submodule \"a\"] gitdir = ";

    check_added(start, LIST(".git/modules/a%2fb", "/p/.git/modules/a", "/p/.git/worktrees/w/modules/a"), HARMLESS);
    check_added(start,
                LIST("", "modules/a", ".git/modules/", ".git/modules/..", ".git/modules/../../a", ".git/objects/a",
                     ".git/modules/b/objects", "/q/.git/modules/a", "/p/.gitx/modules/a", "/p/.git",
                     "/p/.git/worktrees/../modules/a", "/p/.git/worktrees/w"),
                ASKS);
}

TEST(only_the_caller_lets_a_repository_be_bare)
{
    auto_buf before = { 0 }, after = { 0 }, why = { 0 };
    struct git_config_change change = { .before = &before, .after = &after, .may_be_bare = true };

    check_added("[core] bare", LIST("", "= true", "= 2", "= Yes"), ASKS);
    check_added("[core] bare", LIST("=", "= False", "= 0"), HARMLESS);
    buf_add_text(&after, "[core] bare = true\n");
    assert_int_equal(git_config_judge(&change, &why), HARMLESS);
}

TEST(the_caller_judges_each_new_local_path)
{
    static const struct row rows[] = {
        { "", "[remote \"a\"]\nurl = ../r\npushurl = file:///s\nurl = host:r", HARMLESS, "../r|/s|" },
        { "", "[remote \"a\"]\nurl = /hooked", ASKS, "/hooked|" },
        { "[remote \"a\"]\nurl = /hooked", "[remote \"b\"]\nurl = /hooked", HARMLESS, "" },
        { ORIGIN, ORIGIN "[branch \"a\"]\nremote = origin\npushRemote = .", HARMLESS, "" },
        { ORIGIN, ORIGIN "[branch \"a\"]\npushRemote = hooked", ASKS, "hooked|" },
        { "", "[remote \"hooked\"]\npromisor = true", ASKS, "hooked|" },
        { "", "[remote \"/hooked\"]\nurl = host:r", ASKS, "/hooked|" },
        { "[remote \"hooked\"]\nurl = host:r\n[remote]\npushDefault = hooked", "[remote]\npushDefault = hooked", ASKS,
          "hooked|" },
        { "", "[core]\nworktree = ../../a", HARMLESS, "../../a|" },
        { "", "[core]\nworktree = /hooked", ASKS, "/hooked|" },
        { "[core]\nworktree = /hooked", "[core]\nworktree = /hooked\nfilemode", HARMLESS, "" },
    };

    for_rows(row, rows)
        check_row(row);
}

TEST(a_setting_tells_its_local_repository)
{
    static const struct {
        struct git_setting setting;
        const char *path;
    } rows[] = {
        { { "remote.a.url", "../r" }, "../r" },      { { "remote.a.pushurl", "file:///r" }, "/r" },
        { { "remote.a.url", "origin" }, "origin" },  { { "remote.a.url", "host:r" }, "none" },
        { { "remote.a.url", NULL }, "none" },        { { "remote.a.fetch", "/r" }, "none" },
        { { "branch.a.remote", "origin" }, "none" }, { { "branch.a.remote", "." }, "none" },
        { { "branch.a.remote", "orig" }, "orig" },   { { "branch.a.pushremote", "no-url" }, "no-url" },
        { { "remote.pushdefault", "/r" }, "/r" },
    };
    struct git_setting remotes[] = { { "remote.no-url.fetch", "a" }, { "remote.origin.url", "host:r" } };
    const struct git_settings all = { remotes, COUNT(remotes) };

    for_rows(row, rows)
        assert_string_equal(text_or(git_setting_local_repository(&all, &row->setting), "none"), row->path);
}

TEST(unlisted_settings_stay_but_for_those_of_branches_remotes_and_submodules)
{
    static const struct row rows[] = {
        { "[user] name = a\n[core] pager = b", "[core] pager = b", HARMLESS },
        { "[core] pager = b", "", ASKS },
        { "[core] pager = b", "[core] pager = c", ASKS },
        { "[core] pager = b", "[core] pager = b\npager = b", ASKS },
        { "[branch \"a\"] x = 1\n[remote \"a\"] vcs = 1\n[submodule \"a\"] x = 1", "", HARMLESS },
        { "[branch] x = 1", "", ASKS },
        { "[branch \"a\"] x = 1\n[a] b", "[branch \"b\"] x = 1\n[a] b", HARMLESS },
        { "[branch \"a\"] x = 1\n[a] b", "[branch \"a\"] x = 1\n[branch \"b\"] x = 1\n[a] b", HARMLESS },
        { "[branch \"a\"] x = 1", "[branch \"b\"] x = 2", ASKS },
        { "[branch \"a\"] x = 1", "[branch \"b\"] y = 1", ASKS },
        { "[branch \"a\"] vcs = 1", "[remote \"a\"] vcs = 1", ASKS },
        { "[remote \"a\"] vcs = 1", "[branch \"a\"] vcs = 1", ASKS },
        { "[remote \"a\"] vcs = 1", "[remote \"b\"] vcs = 1", ASKS },
        { "[alias] a = !b \\\n\tc", "[alias] a = !b \\\n\tc\n[user] name = a", HARMLESS },
    };

    for_rows(row, rows)
        check_row(row);
}

TEST(no_value_comes_to_count_by_a_change_of_order)
{
    static const struct row rows[] = {
        { "[core] pager = a\npager = b", "[core] pager = b\npager = a", ASKS },
        { "[include] path = a\n[core] pager = b", "[core] pager = b\n[include] path = a", ASKS },
        { "[core] pager = a\nfilemode\neditor = b", "[core] filemode\npager = a\neditor = b", HARMLESS },
        { "[submodule \"a\"] update = !x\nupdate = none", "[submodule \"a\"] update = !x", ASKS },
        { "[core] bare = true\nbare = false", "[core] bare = false\nbare = true", ASKS },
        { "[submodule \"a\"] update = !x", "[submodule \"a\"] update = !x\nactive", HARMLESS },
    };

    for_rows(row, rows)
        check_row(row);
}

TEST(odd_syntax_needs_an_answer)
{
    auto_buf before = { 0 }, after = { 0 }, why = { 0 };

    check_added("",
                LIST("[user", "[]", "[ \"a\"]", "[a b]", "[a \"b\" ]", "[a \"b]", "[a\"b\"]", "[a_b]", "?", "1a = b",
                     "[user] name.x = a", "[user] name a", "[pull] rebase # note", "[user] name = \"a",
                     "[user] name = \\q", "[user] name = a\rb", "# a\r[core] pager = b", "\xEF\xBB\xBF"),
                ASKS);
    check_row(&(struct row){ "", "name = a", ASKS });
    check_row(&(struct row){ "[user] name = a", "[user] name = a\\", ASKS });
    check_row(&(struct row){ "[core] pager = \"a", "[core] pager = a", ASKS });
    buf_add(&after, "# \0", 3);
    assert_int_equal(git_config_judge(&(struct git_config_change){ .before = &before, .after = &after }, &why), ASKS);
}

/* `git branch -m` and `-d` do not parse the file. Run outside the sandbox, they would make a setting of each of these.
 */
TEST(no_setting_hides_in_what_git_edits_by_lines)
{
    auto_free char *long_line = format_text("#%1022s[core] pager = x", "");
    auto_free char *harmless_line = format_text("#%1000s[core] pager = %1000s", "", "x");

    check_added("[branch \"a\"]\n", LIST("description = a\\\n[core] pager = x", long_line), ASKS);
    check_added("", LIST("[branch \"a] [core] pager = x #\"]", "[branch \"a] mergeOptions = -s x ;\"]"), ASKS);
    check_row(&(struct row){ "[user] name = a[core] pager = x", "[user] name = a\\\n[core] pager = x", ASKS });
    check_added("", LIST(harmless_line, "[branch \"a]b\"]"), SAME);
}

TEST(the_reason_names_the_first_key_and_no_value)
{
    auto_strv paths = { 0 };
    auto_buf why = { 0 };

    assert_int_equal(judge("", "[user] name = a\n[core] pager = secret\neditor = b", &paths, &why), ASKS);
    assert_string_equal(buf_text(&why), "core.pager is not among the settings that are known to be harmless");
    buf_cut(&why, 0);
    assert_int_equal(judge("", "[remote \"a\"] url = ext::secret", &paths, &why), ASKS);
    assert_string_equal(buf_text(&why), "remote.a.url has a value that is not known to be harmless");
}

TEST(a_text_that_ran_out_of_memory_needs_an_answer)
{
    const struct buf before = { 0 }, after = { .failed = true };
    auto_buf why = { 0 };

    assert_int_equal(git_config_judge(&(struct git_config_change){ .before = &before, .after = &after }, &why), ASKS);
}

TEST(the_largest_files_are_judged_and_larger_ones_refused)
{
    auto_buf before = { 0 }, after = { 0 }, long_keys = { 0 };

    for (int i = 0; i < 45000; i++) {
        buf_printf(&before, "[remote \"r%d\"]\nurl=/%d\n[branch \"a%d\"]\nremote=r%d\nx=%d\n[a]b\n", i, i, i, i, i);
        buf_printf(&after, "[remote \"s%d\"]\nurl=/%d\n[branch \"b%d\"]\nremote=s%d\nx=%d\n[a]b\n", i, i, i, i, i);
    }
    check_row(&(struct row){ buf_text(&before), buf_text(&after), HARMLESS, "" });
    buf_printf(&after, "#%1000000s", "");
    check_row(&(struct row){ buf_text(&before), buf_text(&after), ASKS });

    buf_printf(&long_keys, "[branch \"%1000000d\"]\n", 0);
    for (int i = 0; i < 100000; i++)
        buf_add_text(&long_keys, "rebase\n");
    check_row(&(struct row){ "", buf_text(&long_keys), ASKS });
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(layout_and_comments_change_nothing),
        cmocka_unit_test(what_everyday_commands_write_is_harmless),
        cmocka_unit_test(other_keys_and_values_need_an_answer),
        cmocka_unit_test(a_url_may_start_only_the_transports_of_git),
        cmocka_unit_test(a_submodule_keeps_its_directory_among_the_modules),
        cmocka_unit_test(only_the_caller_lets_a_repository_be_bare),
        cmocka_unit_test(the_caller_judges_each_new_local_path),
        cmocka_unit_test(a_setting_tells_its_local_repository),
        cmocka_unit_test(unlisted_settings_stay_but_for_those_of_branches_remotes_and_submodules),
        cmocka_unit_test(no_value_comes_to_count_by_a_change_of_order),
        cmocka_unit_test(odd_syntax_needs_an_answer),
        cmocka_unit_test(no_setting_hides_in_what_git_edits_by_lines),
        cmocka_unit_test(the_reason_names_the_first_key_and_no_value),
        cmocka_unit_test(a_text_that_ran_out_of_memory_needs_an_answer),
        cmocka_unit_test(the_largest_files_are_judged_and_larger_ones_refused),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
