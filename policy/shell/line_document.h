/* Here-documents: the one quoted form that a line may hold, and the way past all others. */
#pragma once

#include "base/buf.h"

/*
 * Reads `$(cat <<'NAME'`, a body, `NAME` on a line of its own, and `)`. Appends what that yields and returns what
 * follows it. NULL, with nothing appended, for any other text, and for a body that some shell might end elsewhere.
 */
const char *document_read_quoted(const char *text, struct buf *out);

/* What follows the line that holds `delimiter` alone, tabs aside; the end of `body` if there is none. */
const char *document_skip(const char *body, const char *delimiter);
