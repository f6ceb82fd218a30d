#include "supervisor/net/http_body.h"

#include <ctype.h>

#define MAX_SIZE_DIGITS 15
/* Some proxies hold a chunk's size in an int. */
#define MAX_CHUNK_SIZE INT32_MAX

struct http_body http_body_start(const struct http_head *head)
{
    if (head->is_chunked)
        return (struct http_body){ .next = BODY_CHUNK_SIZE };
    if (head->body_length > 0)
        return (struct http_body){ .next = BODY_PLAIN_DATA, .data_left = head->body_length };
    return (struct http_body){ .next = BODY_ENDED };
}

/* Each of these returns how many bytes it has moved over, 0 if it needs more, or -EBADMSG. */

static ssize_t pass_data(struct http_body *body, size_t available, enum http_body_part then)
{
    size_t length = (size_t)SMALLER(body->data_left, available);

    body->data_left -= length;
    if (body->data_left == 0)
        body->next = then;
    return (ssize_t)length;
}

static ssize_t pass_line_end(struct http_body *body, const char *bytes, size_t available, enum http_body_part then)
{
    if (memcmp(bytes, "\r\n", SMALLER(available, 2)) != 0)
        return -EBADMSG;
    if (available < 2)
        return 0;
    body->next = then;
    return 2;
}

static ssize_t pass_size(struct http_body *body, const char *bytes, size_t available)
{
    char digits[MAX_SIZE_DIGITS + 1] = "";
    size_t count = 0;
    ssize_t end;

    for (; count < SMALLER(available, MAX_SIZE_DIGITS) && isxdigit((unsigned char)bytes[count]); count++)
        digits[count] = bytes[count];
    body->data_left = strtoull(digits, NULL, 16);
    if (count == 0 || body->data_left > MAX_CHUNK_SIZE)
        return -EBADMSG;
    end = pass_line_end(body, bytes + count, available - count, BODY_CHUNK_DATA);
    if (end <= 0)
        return end;
    if (body->data_left == 0)
        body->next = BODY_LAST_LINE;
    return (ssize_t)count + end;
}

static ssize_t pass_part(struct http_body *body, const char *bytes, size_t available)
{
    switch (body->next) {
    case BODY_PLAIN_DATA:
        return pass_data(body, available, BODY_ENDED);
    case BODY_CHUNK_SIZE:
        return pass_size(body, bytes, available);
    case BODY_CHUNK_DATA:
        return pass_data(body, available, BODY_CHUNK_END);
    case BODY_CHUNK_END:
        return pass_line_end(body, bytes, available, BODY_CHUNK_SIZE);
    case BODY_LAST_LINE:
        return pass_line_end(body, bytes, available, BODY_ENDED);
    case BODY_ENDED:
        break;
    }
    return 0;
}

int http_body_advance(struct http_body *body, const char *bytes, size_t available, size_t *ret_length)
{
    size_t length = 0;

    while (length < available) {
        ssize_t count = pass_part(body, bytes + length, available - length);

        if (count < 0)
            return (int)count;
        if (count == 0)
            break;
        length += (size_t)count;
    }
    *ret_length = length;
    return 0;
}
