#include "tracer/macos/entry.h"

#include <fcntl.h>

#include "base/io.h"
#include "base/text.h"
#include "tracer/trials.h"
#include "tracer/inside.h"
#include "base/status.h"
#include "base/output.h"

static bool tell(int news, int code)
{
    return fcntl(news, F_SETFD, FD_CLOEXEC) == 0 && write_all(news, &code, sizeof(code)) == 0;
}

static int become_command(int news, char **words)
{
    int code;

    for (; *words && !equal(*words, "--"); words++)
        if (putenv(*words) != 0)
            return STATUS_FAILURE;
    if (!inside_sandbox()) {
        log_notice("no sandbox holds this process, so the command is not started");
        return STATUS_FAILURE;
    }
    if (!words[0] || !words[1] || !words[2] || !tell(news, 0))
        return STATUS_FAILURE;
    execvp(words[1], words + 2);
    code = errno;
    tell(news, code);
    return code == ENOENT ? STATUS_NOT_FOUND : STATUS_NOT_RUN;
}

int entry_main(char **argv)
{
    int news;

    if (!among(argv[1], ENTRY_EXEC " " ENTRY_TRIALS) || !argv[2] || !argv[3])
        return -1;
    news = (int)strtol(argv[2], NULL, 10);
    if (equal(argv[1], ENTRY_EXEC))
        return become_command(news, argv + 3);
    if (chdir(argv[3]) < 0 || !tell(news, 0))
        return STATUS_FAILURE;
    trials_attempt(TRIALS_THOROUGH);
    return 0;
}
