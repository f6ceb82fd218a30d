/* Which paths are advised for a refused write, how advice is spelled, and which refusals are harmless. */
#include "tests/unit/scratch.h"

#include "base/path.h"
#include "base/text.h"
#include "policy/refusal/grants.h"
#include "policy/refusal/harmless.h"
#include "policy/refusal/host_denial.h"
#include "policy/refusal/names.h"
#include "policy/refusal/remedies.h"
#include "supervisor/wording/advice.h"

#define ARGV(...) ((char *[]){ __VA_ARGS__, NULL })

#define NEW_FILE                                \
    {                                           \
        .op = OP_CREATE, .need = NEED_MAKE_FILE \
    }
#define EXCLUSIVE                                                          \
    {                                                                      \
        .op = OP_CREATE, .need = NEED_MAKE_FILE, .is_temporary_name = true \
    }
#define NEW_FOLDER                               \
    {                                            \
        .op = OP_MKDIR, .need = NEED_MAKE_FOLDER \
    }
#define NEW_LINK                                 \
    {                                            \
        .op = OP_SYMLINK, .need = NEED_MAKE_TREE \
    }
#define CONTENT                              \
    {                                        \
        .op = OP_WRITE, .need = NEED_CONTENT \
    }
#define MODE                                    \
    {                                           \
        .op = OP_CHMOD, .need = NEED_ATTRIBUTES \
    }
#define REMOVAL                              \
    {                                        \
        .op = OP_DELETE, .need = NEED_REMOVE \
    }
#define RENAME                               \
    {                                        \
        .op = OP_RENAME, .need = NEED_REMOVE \
    }

static const struct setup *setup_of(void **state)
{
    return &((struct scratch *)*state)->setup;
}

/* The scratch home lies in a temporary folder, so the ruling is made up for what lies outside the project. */
static struct remedy remedy_at(const struct setup *setup, struct denial *denial, struct requester *requester,
                               struct buf *grant_room, struct strv *room)
{
    struct grant grant;

    if (!denial->reason && policy_project_of(&setup->policy, denial->path))
        denial->ruling = policy_judge(&setup->policy, denial->path, denial->need);
    grant = grant_for_denial(setup, denial, grant_room);
    return remedy_for_denial(setup, denial, &grant, requester, room);
}

TEST(a_name_keeps_what_comes_again)
{
    const struct {
        const char *name;
        bool is_made_up;
        const char *stable;
    } rows[] = {
        { "notes.txt", false, "notes.txt" },
        { "README.md", false, "README.md" },
        { "Makefile", false, "Makefile" },
        { "id_ed25519.pub", false, "id_ed" },
        { "sha256.sum", false, "sha" },
        { "file.1", false, "file.1" },
        { "state.4711", false, "state." },
        { "state.47", false, "state." },
        { "out4711.log", false, "out" },
        { ".claude.json.tmp.4711.1767225600", false, ".claude.json.tmp." },
        { "tmp_objdir-incoming-BlO0D0", false, "tmp_objdir-incoming-" },
        { "sedlPY5Bk", true, "sed" },
        { "sedabcdef", true, "sed" },
        { "XXabnVrN", true, "XX" },
        { "tmpab_cdefg", true, "tmp" },
        { ".tmpABCDEF", true, ".tmp" },
        { "tmp.1a2B3c4D5e", true, "tmp." },
        { ".notes.abcdef", true, ".notes." },
        { ".notes.abc123", true, ".notes." },
        { "config1234567890", true, "config" },
        { "template_a.Ab1Cd2", true, "template_a." },
        { "aB3dEf", true, "" },
        { "LOCK", true, "LOCK" },
    };

    for_rows(row, rows) {
        size_t length = stable_length(row->name, row->is_made_up);

        check(length == strlen(row->stable), "%s: %.*s", row->name, (int)length, row->name);
    }
}

TEST(the_advised_paths_are_narrow_and_hold_for_the_next_run)
{
    const struct {
        struct denial denial;
        const char *path; /* from the home folder, as are the advised ones */
        char *const *argv;
        const char *line, *advised;
    } rows[] = {
        { CONTENT, "docs/old", ARGV("tee"), "", "docs/old " },
        { NEW_FILE, "docs/new", ARGV("bash"), "echo > ~/docs/new", "docs/new " },
        { NEW_FILE, "docs/new", ARGV("bash"), "echo > \"$D/new\" && echo > $D/next", "docs " },
        { NEW_FILE, "docs/new", ARGV("python"), "python train.py", "docs " },
        { NEW_FILE, "new", ARGV("python"), "python train.py", "new " },
        { EXCLUSIVE, "copy", ARGV("cp", "a", "../copy"), "make", "copy " },
        { EXCLUSIVE, ".gitconfig.lock", ARGV("git"), "git config --global a.b c", ".gitconfig.lock .gitconfig " },
        { NEW_FILE, ".bashrc.lock", ARGV("touch"), "touch ~/.bashrc.lock", ".bashrc.lock " },
        { EXCLUSIVE, ".bashrc.1767225600", ARGV("cp", "../.bashrc", "../.bashrc.1767225600"), "make", ".bashrc.* " },
        { EXCLUSIVE, "tmpabcdefgh", ARGV("python", "/tmp/a.py"), "make", "tmp* " },
        { EXCLUSIVE, ".bashrc.swp", ARGV("vim", "../.bashrc"), "make", ".bashrc.sw* .bashrc .bashrc~ 4913 " },
        { NEW_FOLDER, ".aws", ARGV("mkdir", "-p", "../.aws", "cli/cache"), "make", ".aws/cli " },
        { EXCLUSIVE, "tmpabcdefgh", ARGV("python"), "python -c 'save(\"~/state\")' ~/docs/old", "tmp* state " },
        { EXCLUSIVE, "tmpabcdefgh", ARGV("python"), "cat ~/.bashrc | python - ~/state", "tmp* " },
        { EXCLUSIVE, "a.gz", ARGV("gzip", "../a"), "make", "a.gz a " },
        { EXCLUSIVE, "a.gz", ARGV("gzip", "-k", "../a"), "make", "a.gz " },
        { EXCLUSIVE, ".ssh.lock", ARGV("tool"), "tool", ".ssh.lock " },
        { NEW_FILE, "f.tmp", ARGV("bash"), "echo > ~/f.tmp; mv ~/f.tmp ~/f", "f.tmp f " },
        { NEW_FILE, "f.4711", ARGV("bash"), "echo > ~/f.$$; mv ~/f.$$ ~/f", "f.* f " },
        { NEW_FILE, "f.4711", ARGV("bash"), "echo > ~/f.4711", "f.4711 " },
        { EXCLUSIVE, "sedAb1Cd2", ARGV("sed", "-i", "s/a/b/", "../.bashrc"), "make", "sed* .bashrc " },
        { EXCLUSIVE, "sedAb1Cd2", ARGV("sed", "-if", "../.gitconfig", "../.bashrc"), "make", "sed* " },
        { EXCLUSIVE, "docs/.old.Ab1Cd2", ARGV("rsync"), "make", "docs/.old.* docs/old " },
        { EXCLUSIVE, "docs/tmpabcdefgh", ARGV("python"), "make", "docs " },
        { EXCLUSIVE, "Ab1Cd2", ARGV("tool"), "tool", "" },
        { EXCLUSIVE, ".Ab1Cd2", ARGV("tool"), "tool", "" },
        { NEW_FOLDER, "docs/build-Ab1Cd2", ARGV("tool"), "tool", "docs " },
        { NEW_FOLDER, "r.git/objects/tmp_objdir-incoming-abcdef", ARGV("git"), "git push", "r.git " },
        { NEW_FOLDER, "a", ARGV("mkdir"), "mkdir -p ~/a/b/c", "a " },
        { NEW_FOLDER, ".aws", ARGV("mkdir"), "mkdir -p ~/.aws/cli/cache", ".aws/cli " },
        { NEW_FOLDER, ".aws", ARGV("mkdir"), "mkdir -p ~/.aws/$NAME", ".aws " },
        { NEW_FILE, "a.db-wal", ARGV("python"), "make", "a.db a.db-journal a.db-wal a.db-shm " },
        { EXCLUSIVE, ".gnupg/.#lk0x00005614dec76990.vm.3875", ARGV("gpg"), "gpg -b a",
          ".gnupg/.#lk* .gnupg/*.lock .gnupg/S.* .gnupg/pubring.* .gnupg/trustdb.gpg " },
        { NEW_FILE, ".ssh/key", ARGV("ssh-keygen"), "make", ".ssh/key .ssh/key.pub " },
        { MODE, ".ssh", ARGV("chmod"), "chmod 700 ~/.ssh", "" },
        { NEW_LINK, "link", ARGV("ln"), "ln -s a ~/link", "" },
        { NEW_LINK, "docs/link", ARGV("ln"), "ln -s a ~/docs/link", "docs " },
        { REMOVAL, "docs/old", ARGV("rm", "../docs/old"), "rm ../docs/old", "docs/old " },
        { REMOVAL, "docs/a/b/c", ARGV("rm", "-r", "../docs/a/"), "make", "docs/a " },
        { RENAME, "a", ARGV("mv", "../a", "../b"), "make", "a b " },
    };
    const struct setup *setup = setup_of(state);
    const char *home = setup->world.home;

    for (const char *const *file = LIST("../.bashrc", "../.gitconfig", "../docs/old", "../.ssh/config", "../r.git/HEAD",
                                        "../r.git/objects/a");
         *file; file++)
        write_text(*file, "");
    for_rows(row, rows) {
        struct requester requester = { row->argv[0], row->argv, setup->world.cwd, ARGV((char *)row->line) };
        auto_free char *path = path_join(home, row->path);
        auto_buf grant_room = { 0 }, advised = { 0 };
        struct denial denial = row->denial;
        auto_strv room = { 0 };
        struct remedy remedy;

        denial.path = path;
        remedy = remedy_at(setup, &denial, &requester, &grant_room, &room);
        for (size_t i = 0; i < remedy.grant_count; i++)
            buf_printf(&advised, "%s ", text_or(path_below(remedy.grants[i].path, home), "?"));
        check(text_equal(buf_text(&advised), row->advised), "%s: %s", row->path, buf_text(&advised));
        check(remedy.kind == (*row->advised ? REMEDY_GRANT : REMEDY_GO_OUTSIDE), "%s", row->path);
    }
}

TEST(a_denial_has_its_grant_and_its_words)
{
    const struct {
        struct denial denial;
        const char *words; /* the start of: the grant, the user's lines, and a model's */
    } rows[] = {
        { { .path = "/opt/a/file", .need = NEED_CONTENT },
          "/opt/a/file | to allow it, run again with --write /opt/a/file | "
          "for good: stile config add --here filesystem.readWrite /opt/a/file | "
          "to allow it, the user can run: stile config add --here --project /" },
        { { .path = "/opt/a/new", .need = NEED_MAKE_FILE },
          "/opt/a/new | to allow it, run again with --write /opt/a |" },
        { { .path = "/opt/a/x.tmp", .need = NEED_MAKE_FILE, .is_temporary_name = true }, "/opt/a | to allow it" },
        { { .path = "/etc/x.tmp", .need = NEED_MAKE_FILE, .is_temporary_name = true }, "/etc/x.tmp | to allow it" },
        { { .path = "/opt/a $b*", .need = NEED_CONTENT },
          "/opt/a $b* | to allow it, run again with --write '/opt/a ${$}b${*}' |" },
        { { .path = "/opt/a\n'", .need = NEED_CONTENT },
          "/opt/a\n' | to allow it, run again with --write $'/opt/a\\012\\047' |" },
        { { .path = in_project(".git/index"), .need = NEED_CONTENT },
          "--git | to let git change the repository, run again with --git | for good: stile config set --here git true "
          "| to let git change the repository, the user can run: stile config set --here --project /" },
        { { .path = "@bus", .reason = "why", .grant = GRANT_SOCKET },
          "--socket @bus | to allow it, run again with --socket @bus | for good: stile config add --here sockets "
          "@bus" },
        { { .path = "192.0.2.1:80", .reason = "why", .grant = GRANT_NET_ALL },
          "--net all | to allow it, run again with --net all | for good: stile config set --here net all" },
        { { .path = "", .reason = "why", .advice = "try this" }, " | try this | try this" },
        { { .path = "", .reason = "why" }, " | that works only outside the sandbox" },
    };
    const struct setup *setup = setup_of(state);

    for_rows(row, rows) {
        auto_buf grant_room = { 0 }, words = { 0 };
        struct denial denial = row->denial;
        auto_strv room = { 0 };
        struct remedy remedy = remedy_at(setup, &denial, &(struct requester){ .program = "" }, &grant_room, &room);
        auto_buf other_room = { 0 };
        struct grant grant = grant_for_denial(setup, &denial, &other_room);

        grant_describe(&words, &grant);
        for (enum audience audience = AUDIENCE_USER; audience <= AUDIENCE_HOOK; audience++) {
            auto_advice advice = { 0 };

            advise(&advice, &(struct reader){ .setup = setup, .audience = audience }, &remedy);
            for (size_t i = 0; i < advice.lines.count; i++)
                buf_printf(&words, " | %s", advice.lines.items[i]);
        }
        check(after_prefix(buf_text(&words), row->words), "%s", buf_text(&words));
    }
}

TEST(a_refused_host_has_its_path_and_its_narrowest_rule)
{
    const struct {
        const char *name, *address;
        int port;
        enum host_cause cause;
        const char *path, *rule;
    } rows[] = {
        { "a.test", NULL, PORT_UNKNOWN, HOST_NOT_ALLOWED, "a.test", "a.test" },
        { "a.test", "192.0.2.1", 443, HOST_NOT_ALLOWED, "a.test:443", "a.test" },
        { "a.test", "192.0.2.1", 22, HOST_ON_OTHER_PORT, "a.test:22", "a.test:22" },
        { "a.test", "169.254.7.7", 80, HOST_IS_NEARBY, "a.test:80", "169.254.7.7:80" },
        { "a.test", "::1", PORT_UNKNOWN, HOST_IS_NEARBY, "a.test", "::1" },
        { "a.test", "127.0.0.1", 80, HOST_NOT_ALLOWED, "a.test:80", "a.test" },
        { NULL, "2001:db8::1", 443, HOST_NOT_ALLOWED, "[2001:db8::1]:443", "2001:db8::1" },
        { NULL, "2001:db8::1", 22, HOST_ON_OTHER_PORT, "[2001:db8::1]:22", "[2001:db8::1]:22" },
        { NULL, "127.0.0.1", 5432, HOST_NOT_ALLOWED, "127.0.0.1:5432", "127.0.0.1:5432" },
    };

    for_rows(row, rows) {
        struct refused_host refused = { .name = row->name, .port = row->port, .ruling.cause = row->cause };
        struct ip_address address;
        auto_host_denial made;
        auto_buf room = { 0 };
        struct grant grant;

        if (row->address && ip_parse(row->address, &address))
            refused.address = &address;
        host_denial_init(&made, setup_of(state), &refused);
        grant = grant_for_denial(setup_of(state), &made.denial, &room);
        check(text_equal(made.denial.path, row->path), "%s", made.denial.path);
        check(grant.kind == GRANT_HOST && text_equal(grant.path, row->rule), "%s", row->rule);
    }
}

TEST(only_what_a_tool_does_for_itself_is_harmless)
{
    const struct {
        bool is_harmless;
        enum op op;
        const char *path;
        char *const *argv;
    } rows[] = {
        { true, OP_WRITE, "/h/.config/go/telemetry/local/go@go1.26.v1.count", ARGV("go", "version") },
        { false, OP_CREATE, "/h/.config/go/telemetry/mode", ARGV("go", "telemetry", "off") },
        { false, OP_CREATE, "/h/.config/go/env", ARGV("go", "env", "-w", "A=b") },
        { false, OP_DELETE, "/h/.config/go/telemetry/local/a", ARGV("rm", "-r", "/h/.config/go") },
        { true, OP_WRITE, "/proc/47/clear_refs", ARGV("chromium") },
        { false, OP_WRITE, "/proc/47/clear_refs", ARGV("tee", "/proc/47/clear_refs") },
        { false, OP_WRITE, "/h/proc/47/clear_refs", ARGV("chromium") },
        { true, OP_WRITE, "/proc/47/oom_score_adj", ARGV("chromium") },
        { false, OP_WRITE, "/proc/47/oom_score_adj", ARGV("choom") },
        { true, OP_CREATE, "/run/user/1/dconf/user", ARGV("chromium") },
        { false, OP_CREATE, "/h/.config/dconf/user", ARGV("chromium") },
        { true, OP_MKDIR, "/usr/lib/chromium/extensions", ARGV("chromium") },
        { true, OP_MKDIR, "/h/.config/chromium", ARGV("chromium") },
        { true, OP_READ, "/h/.config/google-chrome/Crash Reports/settings.dat", ARGV("chrome_crashpad_handler") },
        { true, OP_READ, "/h/.pki/nssdb/pkcs11.txt", ARGV("chromium") },
        { true, OP_MKDIR, "/h/.local/share/pki", ARGV("headless_shell") },
        { false, OP_READ, "/h/.config/chromium/Default/Cookies", ARGV("chromium") },
        { false, OP_READ, "/h/.pki/nssdb/key4.db", ARGV("certutil") },
        { true, OP_READ, "/h/.config/chromium/Crash Reports/pending", ARGV("find", "-mtime", "+30", "-name", "*.dmp") },
        { false, OP_READ, "/h/.config/chromium/Crash Reports/pending", ARGV("find", "-name", "*.dmp") },
        { true, OP_WRITE, "/var/cache/fontconfig/4c59-le64.cache-8", ARGV("chromium") },
        { true, OP_CREATE, "/var/cache/fontconfig/4c59-le64.cache-8.TMP-Ab1Cd2", ARGV("convert", "a.svg", "a.png") },
        { true, OP_CHMOD, "/var/cache/fontconfig", ARGV("python3") },
        { false, OP_WRITE, "/var/cache/fontconfig/4c59-le64.cache-8", ARGV("fc-cache", "-s") },
        { false, OP_CREATE, "/var/cache/fontconfig/notes", ARGV("chromium") },
        { true, OP_MKDIR, "/h/.config/procps", ARGV("top") },
        { false, OP_CREATE, "/h/.config/procps/toprc", ARGV("top") },
        { true, OP_CREATE, "/h/.bash_history", ARGV("bash", "-i") },
        { false, OP_CREATE, "/h/.bash_history", ARGV("bash", "-c", "echo a >> ~/.bash_history") },
        { false, OP_CREATE, "/h/.bash_history.saved", ARGV("bash") },
        { false, OP_CREATE, "/h/.bash_history", ARGV("perl") },
        { true, OP_CREATE, "/h/.python_history-04711.tmp", ARGV("python3.11") },
        { true, OP_CREATE, "/h/.viminfo.tmp", ARGV("vim.basic", "a") },
        { false, OP_WRITE, "/h/.viminfo", ARGV("vim.basic", "/h/.viminfo") },
        { true, OP_CREATE, "/h/.config/configstore/update-notifier-ava.json.1234567", ARGV("node") },
        { false, OP_CREATE, "/h/.config/configstore/firebase-tools.json", ARGV("node") },
        { true, OP_WRITE, "/h/.gnupg/trustdb.gpg", ARGV("gpg", "-k") },
        { false, OP_WRITE, "/h/.gnupg/trustdb.gpg", ARGV("gpg", "--import-ownertrust") },
        { true, OP_MKDIR, "/lib/__pycache__", ARGV("python3") },
        { false, OP_DELETE, "/lib/__pycache__/os.pyc", ARGV("python3", "clean.py") },
    };

    for_rows(row, rows)
        check(denial_is_harmless(row->op, row->path, row->argv[0], row->argv) == row->is_harmless, "%s by %s",
              row->path, row->argv[0]);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_name_keeps_what_comes_again),
        SCRATCH_TEST(the_advised_paths_are_narrow_and_hold_for_the_next_run),
        SCRATCH_TEST(a_denial_has_its_grant_and_its_words),
        SCRATCH_TEST(a_refused_host_has_its_path_and_its_narrowest_rule),
        cmocka_unit_test(only_what_a_tool_does_for_itself_is_harmless),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
