/* Reads the head of a request to an HTTP proxy. It takes only what no proxy could read in another way. */
#pragma once

#include "base/buf.h"
#include "policy/net/authority.h"

#define HTTP_MAX_HEAD ((size_t)64 << 10)

struct http_span {
    const char *start;
    size_t length;
};

struct http_head {
    struct http_span text;      /* all of it, borrowed */
    struct http_span authority; /* in its first line */
    struct authority target;    /* with the scheme's port if it names none */
    bool is_connect;
    bool is_chunked;
    uint64_t body_length;    /* unless it is chunked */
    bool body_may_be_unread; /* a proxy might answer without it, and then take it for the next request */
};

/*
 * Looks for the end of a head, from `*length` on, and moves that. Returns 0 once it is the head's length, -EAGAIN if
 * more is to come, or -EBADMSG and a clause in `why`.
 */
int http_head_measure(const char *bytes, size_t available, size_t *length, const char **why);

/* For a head that has been measured. 0, or -EBADMSG and a clause in `why`. */
int http_head_parse(const char *bytes, size_t length, struct http_head *ret, const char **why);

/*
 * Appends the head as the proxy is to get it, with `name` for the target's host unless it is NULL. The Host field is
 * made from the target, as some proxies go by that.
 */
void http_head_write(struct buf *out, const struct http_head *head, const char *name);
