/* The denial of a look-up or a connection under host rules, with its reason and the grant that would lift it. */
#pragma once

#include "policy/net/host_rules.h"
#include "policy/refusal/denial.h"
#include "policy/settings/setup.h"

/* `denial` points into the rest, so it must not be copied. */
struct host_denial {
    struct denial denial;
    struct remedy remedy;
    char host[HOST_NAME_SIZE];
    struct buf path, reason, rule;
};

/* Why the question about a host has got no yes. */
struct host_answer {
    const char *why; /* a constant clause; NULL if that is not known */
    bool is_given;   /* by the user */
};

/* What was refused. */
struct refused_host {
    enum op op;                       /* OP_LOOKUP, OP_CONNECT or OP_SEND */
    const char *name;                 /* a valid one; NULL for a bare address */
    const struct ip_address *address; /* or NULL */
    int port;                         /* or PORT_UNKNOWN */
    struct host_ruling ruling;        /* HOST_ASK if the question has got no yes */
    struct host_answer answer;        /* then from host_question_explain() */
};

#define auto_host_denial CLEANUP(host_denial_free) struct host_denial

void host_denial_init(struct host_denial *ret, const struct setup *setup, const struct refused_host *refused);
void host_denial_free(struct host_denial *denial);
