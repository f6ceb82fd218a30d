/* Finds the end of a request's body. Chunks may have no extensions and no trailer, as proxies differ on those. */
#pragma once

#include "supervisor/net/http_head.h"

enum http_body_part { BODY_ENDED, BODY_PLAIN_DATA, BODY_CHUNK_SIZE, BODY_CHUNK_DATA, BODY_CHUNK_END, BODY_LAST_LINE };

struct http_body {
    enum http_body_part next;
    uint64_t data_left;
};

struct http_body http_body_start(const struct http_head *head);

/*
 * Moves over the bytes that are sure to belong to the body, and sets `ret_length` to their number. A part of a line is
 * left for the next call. 0 or -EBADMSG.
 */
int http_body_advance(struct http_body *body, const char *bytes, size_t available, size_t *ret_length);
