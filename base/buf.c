#include "base/buf.h"

#include "base/text.h"

void buf_free(struct buf *buf)
{
    free(buf->data);
    *buf = (struct buf){ 0 };
}

static bool has_room(const struct buf *buf, size_t more)
{
    return !buf->failed && buf->data && buf->length + more < buf->capacity;
}

bool buf_reserve(struct buf *buf, size_t more)
{
    size_t needed = buf->length + more + 1;
    char *grown;

    if (buf->failed)
        return false;
    if (has_room(buf, more))
        return true;
    if (needed < 128)
        needed = 128;
    else
        needed += needed / 2;
    grown = realloc(buf->data, needed);
    if (!grown) {
        buf->failed = true;
        return false;
    }
    grown[buf->length] = '\0';
    buf->data = grown;
    buf->capacity = needed;
    return true;
}

void buf_add(struct buf *buf, const void *bytes, size_t length)
{
    if (!has_room(buf, length) && !buf_reserve(buf, length))
        return;
    memcpy(buf->data + buf->length, bytes, length);
    buf->length += length;
    buf->data[buf->length] = '\0';
}

void buf_add_char(struct buf *buf, char c)
{
    if (!has_room(buf, 1) && !buf_reserve(buf, 1))
        return;
    buf->data[buf->length++] = c;
    buf->data[buf->length] = '\0';
}

void buf_add_text(struct buf *buf, const char *text)
{
    buf_add(buf, text, strlen(text));
}

void buf_vprintf(struct buf *buf, const char *format, va_list args)
{
    auto_free char *text = NULL;
    int length = vasprintf(&text, format, args);

    if (length < 0) {
        text = NULL;
        buf->failed = true;
        return;
    }
    buf_add(buf, text, (size_t)length);
}

void buf_printf(struct buf *buf, const char *format, ...)
{
    va_list args;

    va_start(args, format);
    buf_vprintf(buf, format, args);
    va_end(args);
}

void buf_cut(struct buf *buf, size_t length)
{
    if (length >= buf->length)
        return;
    buf->length = length;
    buf->data[length] = '\0';
}

const char *buf_text(const struct buf *buf)
{
    return text_or(buf->data, "");
}

char *buf_take(struct buf *buf)
{
    char *text = NULL;

    if (buf_reserve(buf, 0))
        text = take_pointer(&buf->data);
    buf_free(buf);
    return text;
}

char *format_text(const char *format, ...)
{
    va_list args;
    char *text;

    va_start(args, format);
    if (vasprintf(&text, format, args) < 0)
        text = NULL;
    va_end(args);
    return text;
}

int array_grow(void *array, size_t count, size_t element_size)
{
    void *grown;

    /* The capacity is the next power of two, so it needs no field of its own. */
    if (count & (count - 1))
        return 0;
    grown = realloc(*(void **)array, LARGER(count * 2, 1) * element_size);
    if (!grown)
        return -ENOMEM;
    *(void **)array = grown;
    return 0;
}

void buf_abbreviate(struct buf *buf, size_t limit)
{
    if (buf->length <= limit)
        return;
    /* Not in the middle of a character. */
    while (limit && (buf->data[limit] & 0xc0) == 0x80)
        limit--;
    buf_cut(buf, limit);
    buf_add_text(buf, "...");
}

bool buf_equal(const struct buf *a, const struct buf *b)
{
    return !a->failed && !b->failed && a->length == b->length && memcmp(buf_text(a), buf_text(b), a->length) == 0;
}
