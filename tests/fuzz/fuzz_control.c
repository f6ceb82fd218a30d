/* What comes back over the control descriptor. Nothing but a clear answer to the open question may allow anything. */
#include <sys/socket.h>

#include "base/clock.h"
#include "base/io.h"
#include "supervisor/ask/control.h"
#include "tests/fuzz/fuzz.h"

#define SERIAL 3
#define QUESTION_ID "q3"
/* Less than a socket holds, so that writing it never waits. */
#define MAX_REPLIES 16384

static bool has_answer(const char *bytes, size_t length, const char *choice)
{
    const char *end = bytes + length;

    for (const char *stop; (stop = memchr(bytes, '\n', (size_t)(end - bytes))); bytes = stop + 1) {
        auto_json *reply = json_loadb(bytes, (size_t)(stop - bytes), JSON_REJECT_DUPLICATES, NULL);

        if (text_equal(json_text(reply, "id"), QUESTION_ID))
            return text_equal(json_text(reply, "choice"), choice);
    }
    return false;
}

void fuzz_one(const char *bytes, size_t length)
{
    auto_json *question = json_pack("{ss ss s[ss]}", "type", "question", "id", QUESTION_ID, "choices", "skip", "run");
    auto_close int ours = -1, theirs = -1;
    struct answer answer;
    int pair[2];

    length = SMALLER(length, (size_t)MAX_REPLIES);
    require(socketpair(AF_UNIX, SOCK_STREAM, 0, pair) == 0);
    ours = pair[0];
    theirs = pair[1];
    require(write_all(theirs, bytes, length) == 0 && shutdown(theirs, SHUT_WR) == 0);

    answer = control_ask(ours, question, SERIAL, &(struct wait_limit){ .deadline = NO_DEADLINE });
    if (answer.status == ANSWER_GIVEN) {
        require(answer.choice == CHOICE_SKIP || answer.choice == CHOICE_RUN);
        require(has_answer(bytes, length, choice_name(answer.choice)));
    } else {
        require(answer.status == ANSWER_CLOSED || answer.status == ANSWER_MALFORMED);
        require(answer.choice == CHOICE_SKIP);
    }
}
