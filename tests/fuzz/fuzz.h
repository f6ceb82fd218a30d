/* What a fuzz target shares with its two drivers: libFuzzer, and the seeded one of the default run. */
#pragma once

#include <stdint.h>

#include "base/buf.h"
#include "base/text.h"

/* Each target defines this. A NUL follows the bytes, and may also be among them. */
void fuzz_one(const char *bytes, size_t length);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* Ends the program, unless `condition` holds. */
#define require(condition) ((condition) ? (void)0 : broken_promise(__FILE__, __LINE__, #condition))
_Noreturn void broken_promise(const char *file, int line, const char *condition);

/* An empty folder, the same at each call. It is removed at exit, with all that is in it. */
const char *scratch_folder(void);

/* Makes the scratch folder an empty home, and enters a project in it. No other variable stays in the environment. */
void enter_scratch_project(void);

/* Empties a folder without following any link. */
void empty_folder(const char *path);

/* Whether the bytes hold no control character but newlines. */
bool is_fit_for_terminal(const char *bytes, size_t length);

/* A number below `limit`, from a sequence that is the same on every machine. */
static inline size_t draw(uint64_t *state, size_t limit)
{
    *state = *state * 6364136223846793005ULL + 1442695040888963407ULL;
    return limit ? (size_t)(*state >> 33) % limit : 0;
}
