#include "supervisor/net/socks_message.h"

#define COMMAND_CONNECT 1
#define PORT_LENGTH 2
/* Version, command, a zero, and the type of the address. */
#define REQUEST_HEADER_LENGTH 4

enum address_type { ADDRESS_V4 = 1, ADDRESS_NAME = 3, ADDRESS_V6 = 4 };

/* Moves `*at` over a length of one byte and that many more. False if they are not all there. */
static bool skip_counted(const uint8_t *bytes, size_t available, size_t *at)
{
    if (*at >= available)
        return false;
    *at += 1 + (size_t)bytes[*at];
    return *at <= available;
}

int socks_parse_greeting(const uint8_t *bytes, size_t available, struct socks_message *ret)
{
    size_t length = 1;

    if (available > 0 && bytes[0] != SOCKS_VERSION)
        return -EBADMSG;
    if (!skip_counted(bytes, available, &length))
        return -EAGAIN;
    *ret = (struct socks_message){
        .length = length,
        .offers_no_login = memchr(bytes + 2, SOCKS_NO_LOGIN, bytes[1]) != NULL,
        .offers_password = memchr(bytes + 2, SOCKS_PASSWORD, bytes[1]) != NULL,
    };
    return 0;
}

int socks_parse_login(const uint8_t *bytes, size_t available, struct socks_message *ret)
{
    size_t length = 1;

    if (available > 0 && bytes[0] != SOCKS_LOGIN_VERSION)
        return -EBADMSG;
    /* The user, then the password. */
    for (int field = 0; field < 2; field++)
        if (!skip_counted(bytes, available, &length))
            return -EAGAIN;
    *ret = (struct socks_message){ .length = length };
    return 0;
}

static int address_length(uint8_t type, uint8_t first_byte)
{
    if (type == ADDRESS_V4)
        return sizeof(struct in_addr);
    if (type == ADDRESS_V6)
        return sizeof(struct in6_addr);
    if (type == ADDRESS_NAME)
        return 1 + first_byte;
    return -EBADMSG;
}

static bool parse_address(uint8_t type, const uint8_t *bytes, size_t length, struct authority *ret)
{
    if (type == ADDRESS_NAME)
        return authority_parse_host((const char *)bytes + 1, length - 1, ret);
    *ret = (struct authority){ .address = ip_from_v4(0) };
    memcpy(ret->address.bytes + sizeof(ret->address.bytes) - length, bytes, length);
    return true;
}

int socks_parse_request(const uint8_t *bytes, size_t available, struct socks_message *ret)
{
    struct socks_message request = { 0 };
    int length;

    if (available > 0 && bytes[0] != SOCKS_VERSION)
        return -EBADMSG;
    if (available <= REQUEST_HEADER_LENGTH)
        return -EAGAIN;
    length = address_length(bytes[3], bytes[REQUEST_HEADER_LENGTH]);
    if (length < 0)
        return length;
    request.length = REQUEST_HEADER_LENGTH + (size_t)length + PORT_LENGTH;
    if (available < request.length)
        return -EAGAIN;
    request.is_connect = bytes[1] == COMMAND_CONNECT;
    if (request.is_connect) {
        if (!parse_address(bytes[3], bytes + REQUEST_HEADER_LENGTH, (size_t)length, &request.target))
            return -EBADMSG;
        request.target.port = (uint16_t)(bytes[request.length - 2] << 8 | bytes[request.length - 1]);
        if (request.target.port == 0)
            return -EBADMSG;
    }
    *ret = request;
    return 0;
}

void socks_write_greeting(struct buf *out, const struct socks_message *greeting)
{
    buf_add_char(out, SOCKS_VERSION);
    buf_add_char(out, (char)(greeting->offers_no_login + greeting->offers_password));
    if (greeting->offers_no_login)
        buf_add_char(out, SOCKS_NO_LOGIN);
    if (greeting->offers_password)
        buf_add_char(out, SOCKS_PASSWORD);
}

void socks_write_request(struct buf *out, const char *name, const struct ip_address *address, uint16_t port)
{
    static const uint8_t start[] = { SOCKS_VERSION, COMMAND_CONNECT, 0 };

    buf_add(out, start, sizeof(start));
    if (name) {
        buf_add_char(out, ADDRESS_NAME);
        buf_add_char(out, (char)strlen(name));
        buf_add_text(out, name);
    } else if (ip_is_v4(address)) {
        buf_add_char(out, ADDRESS_V4);
        buf_add(out, &(uint32_t){ htonl(ip_to_v4(address)) }, sizeof(uint32_t));
    } else {
        buf_add_char(out, ADDRESS_V6);
        buf_add(out, address->bytes, sizeof(address->bytes));
    }
    buf_add(out, &(uint16_t){ htons(port) }, PORT_LENGTH);
}
