#include "supervisor/ask/answer.h"

#include "base/clock.h"
#include "base/text.h"

static const struct {
    const char *source, *explanation;
} statuses[] = {
    [ANSWER_NOBODY] = { "nobody", "there was nobody to ask" },
    [ANSWER_GIVEN] = { NULL, "the user said no" },
    [ANSWER_PRESET] = { "setting", "such commands are set to be skipped" },
    [ANSWER_TIMEOUT] = { "timeout", "no answer came in time" },
    [ANSWER_WITHDRAWN] = { "withdrawn", "the question was withdrawn" },
    [ANSWER_CLOSED] = { "closed", "whoever was asked has gone" },
    [ANSWER_MALFORMED] = { "malformed", "the answer was malformed" },
    [ANSWER_UNSHOWN] = { "nobody", "no diff program could be run to show the change" },
    [ANSWER_BUSY] = { "busy", "too many other questions were waiting" },
};

static const char *const channel_names[] = {
    [CHANNEL_NONE] = "nobody", [CHANNEL_TERMINAL] = "terminal", [CHANNEL_CONTROL] = "control",
    [CHANNEL_QUEUE] = "queue", [CHANNEL_AGENT] = "agent",       [CHANNEL_TASK] = "task",
};

struct answer answer_safely(unsigned choices, enum answer_status status)
{
    for (enum choice choice = 0; choice < CHOICES; choice++)
        if (choices & OFFER(choice))
            return (struct answer){ .status = status, .choice = choice };
    return (struct answer){ .status = status, .choice = CHOICE_SKIP };
}

struct answer answer_by_name(unsigned choices, const char *name)
{
    for (enum choice choice = 0; choice < CHOICES; choice++)
        if ((choices & OFFER(choice)) && text_equal(choice_name(choice), name))
            return (struct answer){ .status = ANSWER_GIVEN, .choice = choice };
    return answer_safely(choices, ANSWER_MALFORMED);
}

struct answer answer_by_excuse(unsigned choices, const char *why)
{
    if (text_equal(why, statuses[ANSWER_TIMEOUT].source))
        return answer_safely(choices, ANSWER_TIMEOUT);
    if (text_equal(why, statuses[ANSWER_BUSY].source))
        return answer_safely(choices, ANSWER_BUSY);
    return answer_safely(choices, ANSWER_MALFORMED);
}

const char *answer_source(const struct answer *answer)
{
    return text_or(statuses[answer->status].source, channel_names[answer->channel]);
}

const char *answer_explanation(const struct answer *answer)
{
    return statuses[answer->status].explanation;
}

bool answer_is_unwanted(struct withdrawal withdrawal)
{
    return withdrawal.is_withdrawn && withdrawal.is_withdrawn(withdrawal.context);
}

bool wait_is_over(const struct wait_limit *limit, enum answer_status *ret)
{
    if (answer_is_unwanted(limit->withdrawal))
        *ret = ANSWER_WITHDRAWN;
    else if (ms_until(limit->deadline) == 0)
        *ret = ANSWER_TIMEOUT;
    else
        return false;
    return true;
}

bool await_turn(pthread_mutex_t *lock, struct withdrawal withdrawal)
{
    do {
        struct timespec until = moment_in(CLOCK_REALTIME, ASK_POLL_MS);

        if (pthread_mutex_timedlock(lock, &until) == 0)
            return true;
    } while (!answer_is_unwanted(withdrawal));
    return false;
}
