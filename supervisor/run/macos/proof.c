#include "supervisor/run/macos/proof.h"

#include <fcntl.h>
#include <sys/stat.h>

#include "base/io.h"
#include "base/path.h"
#include "base/text.h"
#include "policy/paths/expand.h"
#include "tracer/trials.h"
#include "tracer/macos/entry.h"
#include "supervisor/run/macos/launch.h"
#include "tracer/macos/system.h"
#include "base/os/host.h"

/* In the state folder, which no run can write. */
#define PROOF_FILE "seatbelt-proof"
#define PROOF_VERSION 2
#define MAX_PROOF 4096

/* Package managers set the time of modification, often to a constant. Nobody can set the time of change. */
static bool add_identity(struct buf *out, const char *name, const char *path)
{
    struct stat st;

    if (!path || stat(path, &st) < 0)
        return false;
    buf_printf(out, "%s %llu %lld %lld\n", name, (unsigned long long)st.st_ino, (long long)st.st_size,
               (long long)st.st_ctime);
    return true;
}

/* What a proof holds for, newly allocated. NULL if that cannot be told, and then each run makes its own. */
static char *circumstances(void)
{
    auto_free char *program = own_program();
    auto_buf text = { 0 };
    char build[256];

    if (system_build(build, sizeof(build)) < 0)
        return NULL;
    buf_printf(&text, "version %d\nsystem %s\n", PROOF_VERSION, build);
    if (!add_identity(&text, "sandbox-exec", sandbox_exec_path()) ||
        !add_identity(&text, "stile " STILE_VERSION, program))
        return NULL;
    return buf_take(&text);
}

/* A proof that cannot be stored is only made again. */
static void remember(const struct world *world, bool held)
{
    auto_free char *state = state_path(world), *text = held ? circumstances() : NULL;
    auto_close int folder = -1;

    if (!state || make_folders(state, 0700) < 0)
        return;
    folder = open(state, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (text)
        replace_file_at(folder, PROOF_FILE, text, strlen(text), 0600);
    else
        unlinkat(folder, PROOF_FILE, 0);
}

static int try_out(const struct run *run, json_t *checks, struct error *error)
{
    auto_setup setup = { 0 };
    auto_trials trials = { 0 };
    struct run trial = { .setup = &setup, .board = run->board, .signal_mask = run->signal_mask };
    const char *failed;
    int r = setup_closed(&setup, &(struct arguments){ 0 }, error);

    if (r == 0)
        r = trials_prepare(&trials, TRIALS_THOROUGH, &setup, error);
    if (r == 0)
        r = launch_confined(&trial, ENTRY_TRIALS, (char *[]){ trials.folder, NULL }, error);
    if (r < 0)
        return r;
    /* A trial that was never attempted would pass for one that was refused. */
    if (trial.status != 0)
        return fail(error, -EIO, "the sandbox's self-check ended with status %d, so nothing was run", trial.status);
    failed = trials_judge(&trials, checks);
    return failed ? fail(error, -EPERM, "the sandbox failed its self-check, so nothing was run: it is not true that %s",
                         failed)
                  : 0;
}

int proof_make(const struct run *run, json_t *checks, struct error *error)
{
    int r = try_out(run, checks, error);

    remember(&run->setup->world, r == 0);
    return r;
}

int proof_require(const struct run *run, struct error *error)
{
    auto_free char *state = state_path(&run->setup->world), *wanted = circumstances();
    auto_free char *path = state ? path_join(state, PROOF_FILE) : NULL;
    auto_json *checks = json_array();
    auto_buf stored = { 0 };

    if (wanted && path && read_file_at(AT_FDCWD, path, MAX_PROOF, &stored) == 0 && equal(buf_text(&stored), wanted))
        return 0;
    return proof_make(run, checks, error);
}
