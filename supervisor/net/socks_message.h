/* Reads and writes what a SOCKS5 client sends (RFC 1928 and RFC 1929). */
#pragma once

#include "base/buf.h"
#include "policy/net/authority.h"

#define SOCKS_VERSION 5
#define SOCKS_LOGIN_VERSION 1

enum socks_method { SOCKS_NO_LOGIN = 0, SOCKS_PASSWORD = 2, SOCKS_NO_METHOD = 0xFF };

/* Whichever message was read. */
struct socks_message {
    size_t length;
    bool offers_no_login, offers_password; /* a greeting */
    bool is_connect;                       /* a request; `target` is set only then */
    struct authority target;
};

/* Each returns 0, -EAGAIN if more is to come, or -EBADMSG. */
int socks_parse_greeting(const uint8_t *bytes, size_t available, struct socks_message *ret);
int socks_parse_login(const uint8_t *bytes, size_t available, struct socks_message *ret);
int socks_parse_request(const uint8_t *bytes, size_t available, struct socks_message *ret);

/* Appends the greeting without its other methods, which may wrap the request so that it cannot be read. */
void socks_write_greeting(struct buf *out, const struct socks_message *greeting);

/* Appends a CONNECT request for `name`, or for `address` if that is NULL. */
void socks_write_request(struct buf *out, const char *name, const struct ip_address *address, uint16_t port);
