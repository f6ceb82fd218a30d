/*
 * A relay in a thread, on loopback, for a test that plays both the client and the proxy. The judge allows names that
 * start with "good", takes STAND_IN for good.test, and waits at ask.test until the client has left.
 */
#pragma once

#include <pthread.h>

#include "base/buf.h"
#include "base/ip.h"

#define STAND_IN "198.19.0.1"

struct scene {
    int client, proxy; /* the test's ends */
    int listener;      /* the proxy's */
    int accepted;      /* the relay's end of `client` */
    struct endpoint proxy_address;
    pthread_t thread;
    struct buf judged; /* each target, or "unreadable", followed by `|` */
};

void scene_start(struct scene *scene);

/* As if the client had chosen this address of the proxy's, which listens only on 127.0.0.1. */
void scene_start_at(struct scene *scene, struct ip_address chosen);

/* Takes the relay's next connection as `scene->proxy`. */
void scene_accept(struct scene *scene);

/* Closes the client, and waits for the relay's end. It must have judged this, and made no further connection. */
void scene_end(struct scene *scene, const char *judged);

/* These take literals, which may hold NULs. */
#define say(fd, literal) say_bytes(fd, literal, sizeof(literal) - 1)
#define hear(fd, literal) hear_bytes(fd, literal, sizeof(literal) - 1)
#define pass(from, to, literal) (say(from, literal), hear(to, literal))

void say_bytes(int fd, const char *bytes, size_t length);
void hear_bytes(int fd, const char *bytes, size_t length);

/* Nothing more must come but an orderly end. */
void hear_end(int fd);

/* A whole reply of stile's must come, with this status and a body that holds `words`, and then the end. */
void hear_refusal(int fd, const char *status, const char *words);

/* Closes it with a reset. */
void reset(int *fd);
