#include "base/output.h"

#include "base/escape.h"
#include "base/io.h"

static void PRINTF_LIKE(2, 0) add_line(struct buf *line, const char *format, va_list args)
{
    auto_buf raw = { 0 };

    buf_vprintf(&raw, format, args);
    escape_for_terminal(line, buf_text(&raw), raw.length);
    buf_add_char(line, '\n');
}

void write_line(int fd, const char *prefix, const char *format, va_list args)
{
    auto_buf line = { 0 };

    buf_add_text(&line, prefix);
    add_line(&line, format, args);
    write_all(fd, buf_text(&line), line.length);
}

void log_notice(const char *format, ...)
{
    va_list args;

    va_start(args, format);
    write_line(STDERR_FILENO, "stile: ", format, args);
    va_end(args);
}

void log_notice_to(int fd, const char *format, ...)
{
    va_list args;

    va_start(args, format);
    write_line(fd, "stile: ", format, args);
    va_end(args);
}

void print_line(const char *format, ...)
{
    auto_buf line = { 0 };
    va_list args;

    va_start(args, format);
    add_line(&line, format, args);
    va_end(args);
    fputs(buf_text(&line), stdout);
}
