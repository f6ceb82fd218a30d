/* The syntax of git's configuration files, read one setting at a time. */
#pragma once

#include "base/buf.h"

#define GIT_CONFIG_MAX_SIZE (4 << 20)

/* What git_config_next() has read stays valid until its next call. */
struct git_config_reader {
    const char *key;   /* "section.name" or "section.subsection.name"; only the subsection keeps its case */
    const char *name;  /* the last part of `key` */
    const char *value; /* NULL for a key without one */
    /* Older releases turn each unquoted blank within a value into a space. NULL if that makes no difference. */
    const char *older_value;
    /* The value as it is spelled, if it goes on over several lines or has an `older_value`. Else NULL. */
    const char *spelling;
    /* The text so far has something that git rejects, or that not all of its releases read alike. */
    bool is_odd;

    const char *at, *end;
    size_t section_length;
    struct {
        struct buf key, value, older_value, spelling;
    } room;
};

#define auto_git_config_reader CLEANUP(git_config_reader_free) struct git_config_reader

/* `text` is borrowed. */
struct git_config_reader git_config_reader(const struct buf *text);
void git_config_reader_free(struct git_config_reader *reader);

/* 1 for a setting, 0 at the end, or -ENOMEM. It reads on past whatever is odd. */
int git_config_next(struct git_config_reader *reader);
