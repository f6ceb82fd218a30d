/* Finds the subcommand, parses its options and runs it. */
#include <fcntl.h>

#include "base/text.h"
#include "app/commands.h"
#include "app/help.h"
#include "supervisor/platform/platform.h"
#include "base/status.h"
#include "base/output.h"

/* A closed standard stream stays closed for the command, but none of stile's own files may take its number. */
static void reserve_streams(void)
{
    int fd;

    while ((fd = open("/dev/null", O_RDONLY | O_CLOEXEC)) >= 0 && fd <= STDERR_FILENO)
        ;
    close_fd(&fd);
}

static int finish(int status)
{
    if (fflush(stdout) == 0 && !ferror(stdout))
        return status;
    log_notice("cannot write the output: %s", strerror(errno));
    return STATUS_FAILURE;
}

int main(int argc, char **argv)
{
    CLEANUP(arguments_free) struct arguments arguments = { 0 };
    const struct command *command;
    struct error error;
    int r;

    reserve_streams();
    if (argc < 2) {
        print_overview(stderr);
        return STATUS_FAILURE;
    }
    if (platform.intercept && (r = platform.intercept(argv)) >= 0)
        return r;
    if (among(argv[1], "--version -V")) {
        puts("stile " STILE_VERSION);
        return finish(0);
    }
    if (among(argv[1], "--help -h help") && argc == 2) {
        print_overview(stdout);
        return finish(0);
    }
    r = find_command(argv[1 + equal(argv[1], "help")], &command, &error);
    if (r == 0 && !equal(argv[1], "help"))
        r = parse_arguments(command, argc - 1, argv + 1, &arguments, &error);
    if (r == 0 && (equal(argv[1], "help") || argument(&arguments, "help"))) {
        print_help(command);
        return finish(0);
    }
    if (r == 0)
        r = command->main(&arguments, &error);
    if (r < 0)
        log_notice("%s", error.text);
    return finish(r < 0 ? STATUS_FAILURE : r);
}
