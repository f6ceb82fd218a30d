#include "base/debug.h"

#include "base/output.h"
#include "base/path.h"

int debug_fd = -1;

void debug_write(const char *format, ...)
{
    int saved = errno;
    va_list args;

    va_start(args, format);
    write_line(debug_fd, "stile: debug: ", format, args);
    va_end(args);
    errno = saved;
}

void invariant_failed(const char *file, int line, const char *condition)
{
    log_notice("internal error at %s:%d: %s does not hold; please report this", path_name(file), line, condition);
    abort();
}
