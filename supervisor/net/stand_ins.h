/*
 * The made-up addresses that a command gets for names, so that its connection shows which name it has meant. Each pair
 * of a name and a real address has one, which is nearly always the same from run to run. Safe from many threads.
 */
#pragma once

#include <pthread.h>

#include "policy/net/host_rules.h"

#define STAND_IN_SLOTS 65536
#define SEEN_SLOTS 4096

struct resolved_name {
    char name[HOST_NAME_SIZE];
    bool is_ipv6;
    bool is_looked_up; /* else `address` is not known: the name waits for a question */
    struct ip_address address;
    int64_t found_at; /* for one that was looked up late, after the question; else 0 */
};

struct stand_ins {
    pthread_mutex_t lock;
    struct resolved_name *slots[STAND_IN_SLOTS];
    struct resolved_name *seen[SEEN_SLOTS]; /* the latest names of real addresses that the command was given */
};

/* -ENOMEM, or 0. When the table is full, an old one is given a new meaning. */
int stand_in_make(struct stand_ins *all, const struct resolved_name *meaning, struct ip_address *ret);

bool stand_in_find(struct stand_ins *all, const struct ip_address *stand_in, struct resolved_name *ret);

/* Notes what a late look-up has found for it. */
void stand_in_settle(struct stand_ins *all, const struct ip_address *stand_in, const struct resolved_name *meaning);

/* These name a real address for the log. They prove nothing, as another name may have the same address. */
void seen_name_note(struct stand_ins *all, const struct resolved_name *meaning);
bool seen_name_find(struct stand_ins *all, const struct ip_address *address, struct resolved_name *ret);
