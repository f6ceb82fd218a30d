#include "app/mcp/capture.h"

#include <inttypes.h>

#include "base/escape.h"

#define MAX_CONTINUATION 3

static size_t place_of(uint64_t offset)
{
    if (offset < CAPTURE_HEAD)
        return offset;
    return CAPTURE_HEAD + (offset - CAPTURE_HEAD) % CAPTURE_TAIL;
}

void capture_add(struct capture *capture, const char *bytes, size_t length)
{
    while (length) {
        size_t at = place_of(capture->total), room = sizeof(capture->bytes) - at;
        size_t count = SMALLER(length, room);

        memcpy(capture->bytes + at, bytes, count);
        capture->total += count;
        bytes += count;
        length -= count;
    }
}

static bool continues(char byte)
{
    return (byte & 0xC0) == 0x80;
}

/* Half a character at either side of the cut would look like stray bytes of the command's. */
uint64_t capture_text(const struct capture *capture, struct buf *out)
{
    size_t head = CAPTURE_HEAD - 1, skipped = 0;
    char tail[CAPTURE_TAIL];
    uint64_t omitted;

    if (capture->total <= sizeof(capture->bytes)) {
        escape_to_unicode(out, capture->bytes, capture->total);
        return 0;
    }
    for (size_t i = 0; i < CAPTURE_TAIL; i++)
        tail[i] = capture->bytes[place_of(capture->total - CAPTURE_TAIL + i)];
    for (int i = 0; i < MAX_CONTINUATION; i++) {
        head -= continues(capture->bytes[head]);
        skipped += continues(tail[skipped]);
    }
    omitted = capture->total - head - (CAPTURE_TAIL - skipped);
    escape_to_unicode(out, capture->bytes, head);
    buf_printf(out, "\n[stile: %" PRIu64 " bytes left out]\n", omitted);
    escape_to_unicode(out, tail + skipped, CAPTURE_TAIL - skipped);
    return omitted;
}
