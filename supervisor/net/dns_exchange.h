/* Asks a name server. The query is made anew from a name and a type, so nothing else of a command's gets out. */
#pragma once

#include "base/os/linux/outer_network.h"
#include "supervisor/ask/answer.h"
#include "supervisor/net/dns_message.h"
#include "supervisor/net/dns_reader.h"

struct dns_request {
    struct endpoint server;
    struct outer_network *network; /* the server's; NULL for this process's own */
    const char *name;
    uint16_t type;
    struct wait_limit limit; /* its withdrawal is polled every ASK_POLL_MS */
};

struct dns_answer {
    int rcode;
    struct dns_addresses addresses; /* for A and AAAA: those of the name, or of the end of its chain of CNAMEs */
    struct buf message;             /* the reply as it came; truncated only if TCP failed and it has addresses */
};

#define auto_dns_answer CLEANUP(dns_answer_free) struct dns_answer

void dns_answer_free(struct dns_answer *answer);

/*
 * Over UDP, and again over TCP if the reply is truncated. -ETIMEDOUT, -ECANCELED if it was withdrawn, -EBADMSG for a
 * malformed reply, -EIO if the reader fails, or the network's -errno. The query is sent once. Safe from many threads.
 */
int dns_exchange(struct dns_reader *reader, const struct dns_request *request, struct dns_answer *ret);
