/* Puts the records of a log into words. The text is raw: whoever prints it escapes it. */
#pragma once

#include "base/json.h"

enum event { EVENT_START, EVENT_EXEC, EVENT_READ, EVENT_WRITE, EVENT_DENY, EVENT_QUESTION, EVENT_ANSWER, EVENT_EXIT };

#define EVENT_COUNT (EVENT_EXIT + 1)
#define EVENT_NAMES "start|exec|read|write|deny|question|answer|exit"

/* The record's event, or -1 for one that this version does not know. */
int event_of(const json_t *record);

/* Appends what a record says, as one line. Paths in `folder`, unless that is NULL, are given relative to it. */
void word_record(struct buf *out, const json_t *record, const char *folder);

/* Appends one frame of a stack. */
void word_frame(struct buf *out, const json_t *frame);

/* Appends the record's argv as a shell line. */
void word_command(struct buf *out, const json_t *record);

/* Shortens a line of more than `limit` bytes, and marks the cut. */
void clip_line(struct buf *line, size_t limit);
