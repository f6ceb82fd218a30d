#include "base/error.h"

#include "base/buf.h"

void error_set(struct error *error, const char *format, ...)
{
    va_list args;

    va_start(args, format);
    vsnprintf(error->text, sizeof(error->text), format, args);
    va_end(args);
}

void error_set_cause(struct error *error, int code, const char *format, ...)
{
    auto_buf doing = { 0 };
    va_list args;

    va_start(args, format);
    buf_vprintf(&doing, format, args);
    va_end(args);
    error_set(error, "%.900s: %s", buf_text(&doing), strerror(-code));
}
