/* What a name server's reply says. Only the reader's process calls this; the structs are what crosses its link. */
#pragma once

#include "supervisor/net/dns_message.h"

/* What was asked. On the link, the reply follows it in the same packet. */
struct dns_question {
    uint16_t type;
    char name[HOST_NAME_SIZE];
};

/* The rcode of a reply that is malformed, or is for another question. */
#define DNS_MALFORMED (-1)

struct dns_reading {
    int rcode;
    struct dns_addresses addresses;
};

/* Of a truncated reply, it reads the whole records. It may change the header in `reply`. It makes no system call. */
void dns_interpret(const struct dns_question *question, uint8_t *reply, size_t length, struct dns_reading *ret);
