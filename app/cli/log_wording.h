/* Puts the records of a log into words. The text is raw: whoever prints it escapes it. */
#pragma once

#include "store/log/records.h"

/* Appends what a record says, as one line. Paths in `folder`, unless that is NULL, are given relative to it. */
void describe_record(struct buf *out, const json_t *record, const char *folder);

/* Appends one frame of a stack. */
void describe_frame(struct buf *out, const json_t *frame);
