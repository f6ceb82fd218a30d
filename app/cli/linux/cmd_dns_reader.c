/* `stile dns-reader`, which only a supervisor starts. */
#include "app/cli/linux/commands.h"
#include "supervisor/net/dns_reader_main.h"

int cmd_dns_reader(const struct arguments *arguments, struct error *error)
{
    (void)arguments;
    (void)error;
    dns_reader_main();
}
