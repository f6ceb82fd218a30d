/* A growing byte string. A failed allocation sticks, so callers check once, at the end. */
#pragma once

#include <stdarg.h>
#include <stdbool.h>

#include "base/cleanup.h"

struct buf {
    char *data;
    size_t length, capacity;
    bool failed;
};

#define auto_buf CLEANUP(buf_free) struct buf

void buf_free(struct buf *buf);

/* Makes room for `more` bytes and a terminator. */
bool buf_reserve(struct buf *buf, size_t more);

void buf_add(struct buf *buf, const void *bytes, size_t length);
void buf_add_char(struct buf *buf, char c);
void buf_add_text(struct buf *buf, const char *text);
void buf_printf(struct buf *buf, const char *format, ...) PRINTF_LIKE(2, 3);
void buf_vprintf(struct buf *buf, const char *format, va_list args) PRINTF_LIKE(2, 0);

/* Shortens the contents to `length` bytes. */
void buf_cut(struct buf *buf, size_t length);

/* Shortens text of more than `limit` bytes, and marks the cut with dots. */
void buf_abbreviate(struct buf *buf, size_t limit);

/* False if either has failed. */
bool buf_equal(const struct buf *a, const struct buf *b);

/* The contents, terminated; never NULL. */
const char *buf_text(const struct buf *buf);

/* Hands the contents to the caller and empties the buffer. NULL if any allocation failed. */
char *buf_take(struct buf *buf);

/* 0, or -ENOMEM if any allocation failed. */
static inline int buf_status(const struct buf *buf)
{
    if (buf->failed)
        return -ENOMEM;
    return 0;
}

/* A newly allocated formatted string, or NULL. */
char *format_text(const char *format, ...) PRINTF_LIKE(1, 2);

/* Makes room for element `count` of the array that `array` points to, which only this function has allocated. */
int array_grow(void *array, size_t count, size_t element_size);
