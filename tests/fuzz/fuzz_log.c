/* A stored log: read line by line, shown as a tree and as a list, and verified. */
#include <fcntl.h>

#include "app/cli/log_verify.h"
#include "app/cli/log_view.h"
#include "base/io.h"
#include "store/log/chain.h"
#include "store/log/reader.h"
#include "store/runs/runs.h"
#include "tests/fuzz/fuzz.h"

static void store(int folder, const char *bytes, size_t length)
{
    auto_close int fd = openat(folder, LOG_FILE, O_WRONLY | O_CREAT | O_CLOEXEC, 0600);

    require(write_all(fd, bytes, length) == 0 && ftruncate(fd, (off_t)length) == 0);
}

/* Shows the log or, with no view, verifies it. */
static int show(int folder, const struct log_view *view)
{
    auto_free char *shown = NULL;
    FILE *real = stdout;
    struct error error = { "" };
    size_t length = 0;
    int r;

    stdout = open_memstream(&shown, &length);
    r = view ? print_log_view(folder, "run", view, &error) : print_log_check(folder, "run", NULL, &error);
    fclose(stdout);
    stdout = real;
    require(is_fit_for_terminal(shown, length) && (r >= 0 || *error.text));
    return r;
}

/* Appends each line with the hash that the writer would give it. */
static void read_and_chain(int folder, const char *bytes, size_t length, struct buf *chained)
{
    auto_log_reader reader = { .fd = -1 };
    char hash[HASH_SIZE] = "", next[HASH_SIZE];
    struct error error;
    size_t at = 0;

    if (log_reader_open(&reader, folder, "run", &error) < 0)
        return;
    for (; log_reader_next(&reader) > 0; at += reader.length) {
        require(reader.length <= length - at && memcmp(reader.line, bytes + at, reader.length) == 0);
        require(memchr(reader.line, '\n', reader.length) == reader.line + reader.length - 1);
        buf_add(chained, reader.line, reader.length);
        chained->data[chained->length - 1] = ' ';
        sha256_hex(hash, chained->data + chained->length - reader.length, reader.length, next);
        buf_printf(chained, HASH_OPENING "%s" HASH_CLOSING, next);
        memcpy(hash, next, HASH_SIZE);
    }
    require(reader.torn == (at < length) && !memchr(bytes + at, '\n', length - at));
}

void fuzz_one(const char *bytes, size_t length)
{
    auto_close int folder = open(scratch_folder(), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    auto_buf chained = { 0 };

    store(folder, bytes, length);
    show(folder, &(struct log_view){ 0 });
    show(folder, &(struct log_view){ .events = ~0U });
    show(folder, &(struct log_view){ .paths = { (char *[]){ "/p", NULL }, 1 } });
    show(folder, NULL);
    read_and_chain(folder, bytes, length, &chained);
    if (!chained.length)
        return;
    store(folder, chained.data, chained.length);
    if (show(folder, NULL) == -EPROTO)
        return;
    require(show(folder, NULL) == 0);
    /* Any byte but the last newline, without which the record is only unfinished. */
    chained.data[length * 7 % (chained.length - 1)] ^= 1;
    store(folder, chained.data, chained.length);
    require(show(folder, NULL) != 0);
}
