#include "supervisor/ask/asker.h"

#include <fcntl.h>

#include "base/clock.h"
#include "base/text.h"
#include "supervisor/ask/control.h"
#include "store/queue/queue.h"
#include "base/os/tree.h"
#include "base/os/linux/proc.h"

struct inquiry {
    struct asker *asker;
    json_t *question;
    bool (*withdrawn)(void *);
    void *context;
};

int asker_open(struct asker *asker, const struct setup *setup, const char *run, const struct log *log,
               struct asker_shared *shared, const char *control, struct error *error)
{
    int mode = setup->settings.ask;

    *asker = (struct asker){
        setup, run, log, shared, getpid(), -1, { -1, -1, &shared->terminal }, PTHREAD_MUTEX_INITIALIZER
    };
    asker->queue = asker->front_stat = -1;
    if (control) {
        asker->control = control_open(control, error);
        return asker->control < 0 ? asker->control : 0;
    }
    if (mode == ASK_TTY) {
        asker->terminal.in = open("/dev/tty", O_RDWR | O_CLOEXEC);
        asker->terminal.out = fcntl(asker->terminal.in, F_DUPFD_CLOEXEC, 0);
    }
    if ((mode == ASK_TTY || mode == ASK_AUTO) && asker->terminal.in < 0 && isatty(STDIN_FILENO) &&
        isatty(STDERR_FILENO)) {
        asker->terminal.in = fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0);
        asker->terminal.out = fcntl(STDERR_FILENO, F_DUPFD_CLOEXEC, 0);
    }
    return 0;
}

void asker_serve_agent(struct asker *asker, int64_t last_call)
{
    asker->for_agent = true;
    asker->last_call = last_call;
    close_fd(&asker->terminal.in);
    close_fd(&asker->terminal.out);
}

void asker_detach(struct asker *asker)
{
    if (!asker->setup)
        return;
    asker->detached = true;
    pthread_mutex_lock(&asker->turn);
    terminal_restore(&asker->terminal);
    close_fd(&asker->control);
    close_fd(&asker->terminal.in);
    close_fd(&asker->terminal.out);
    pthread_mutex_unlock(&asker->turn);
}

void asker_close(struct asker *asker)
{
    asker_detach(asker);
    if (asker->setup)
        close_fd(&asker->queue);
    json_decref(take_pointer(&asker->consent.risks));
}

bool await_turn(pthread_mutex_t *lock, bool (*withdrawn)(void *), void *context)
{
    do {
        struct timespec until = moment_in(CLOCK_REALTIME, ASK_POLL_MS);

        if (pthread_mutex_timedlock(lock, &until) == 0)
            return true;
    } while (!withdrawn(context));
    return false;
}

static bool abandoned(void *context)
{
    const struct inquiry *inquiry = context;

    return inquiry->asker->detached || inquiry->withdrawn(inquiry->context);
}

static bool container_has_foreground(void)
{
    struct process_stat first;
    struct pids tree = { 0 };
    bool has;

    tree_list_descendants(&tree);
    has = tree.count && process_stat(tree.items[0], &first) == 0 && first.foreground > 0;
    free(tree.items);
    return has;
}

/* A run in the background must not take keys from the shell. The foreground may be a job of the command's own. */
static bool in_foreground(const struct asker *asker)
{
    struct process_stat front;

    /* In a PID namespace, a job of the command's own is the only foreground that has a number. */
    if (asker->front_stat >= 0)
        return process_stat_from(asker->front_stat, &front) == 0 &&
               (!front.terminal || front.foreground == front.group || container_has_foreground());
    return process_stat(asker->front, &front) == 0 &&
           (!front.terminal || front.foreground == front.group || process_descends(front.foreground, asker->front));
}

static unsigned announce(const struct inquiry *inquiry, const char *prefix)
{
    static const char *const logged[] = { "id", "kind", "pid", "argv", "path", "reason", "stack" };
    json_t *record = json_object();
    unsigned serial = ++inquiry->asker->shared->serial;
    char id[32];

    snprintf(id, sizeof(id), "%s%u", prefix, serial);
    json_object_set_new(inquiry->question, "id", json_string(id));
    for (size_t i = 0; i < COUNT(logged); i++)
        json_object_set_new(record, logged[i], json_deep_copy(json_object_get(inquiry->question, logged[i])));
    log_add(inquiry->asker->log, "question", record);
    return serial;
}

static int64_t deadline_of(const struct asker *asker)
{
    int64_t deadline = deadline_in(asker->setup->settings.ask_timeout);

    return asker->for_agent && !asker->detached && asker->last_call < deadline ? asker->last_call : deadline;
}

static struct answer answer_by_consent(const struct inquiry *inquiry, const char *choice)
{
    struct answer answer = question_answer(inquiry->question, choice);

    announce(inquiry, "q");
    answer.channel = "agent";
    return answer;
}

static struct answer ask_directly(struct inquiry *inquiry)
{
    struct asker *asker = inquiry->asker;
    struct answer answer = question_safe_answer(inquiry->question, ENDING_NOBODY);
    struct patience patience = { abandoned, inquiry };
    unsigned serial;

    if (!await_turn(&asker->turn, inquiry->withdrawn, inquiry->context))
        return question_safe_answer(inquiry->question, ENDING_WITHDRAWN);
    serial = announce(inquiry, "q");
    patience.deadline = deadline_of(asker);
    if (asker->control >= 0) {
        answer = control_ask(asker->control, inquiry->question, serial, &patience);
        answer.channel = "control";
    } else if (asker->terminal.in >= 0 && in_foreground(asker)) {
        asker->terminal.has_rivals = getpid() != asker->front;
        answer = keypress_ask(&asker->terminal, inquiry->question, &patience);
        answer.channel = "terminal";
    }
    pthread_mutex_unlock(&asker->turn);
    return answer;
}

static struct answer ask_in_queue(const struct inquiry *inquiry, int queue)
{
    const struct settings *settings = &inquiry->asker->setup->settings;
    struct patience patience = { inquiry->withdrawn, inquiry->context, deadline_of(inquiry->asker) };
    auto_json *stored = NULL;
    struct answer answer;
    char prefix[16];

    /* The end of the run's name keeps the ids of all runs apart. */
    snprintf(prefix, sizeof(prefix), "%s-", strrchr(inquiry->asker->run, '-') + 1);
    announce(inquiry, prefix);
    stored = json_deep_copy(inquiry->question);
    if (!stored || masking_apply_to_question(inquiry->asker->log->masking, stored) < 0)
        return question_safe_answer(inquiry->question, ENDING_NOBODY);
    answer = queue_ask(queue, stored, settings->ask != ASK_QUEUE, &patience);
    answer.channel = "queue";
    return answer;
}

struct answer asker_ask(struct asker *asker, json_t *question, bool (*withdrawn)(void *), void *context)
{
    struct inquiry inquiry = { asker, question, withdrawn, context };
    int mode = asker->setup->settings.ask;
    const char *choice = consent_choice(&asker->consent, question);
    auto_close int queue = -1;

    if (!question)
        return (struct answer){ ENDING_NOBODY };
    json_object_set_new(question, "run", json_string(asker->run));
    json_object_set_new(question, "time", json_string(timestamp().text));
    if (choice)
        return answer_by_consent(&inquiry, choice);
    if (asker->for_agent && mode == ASK_TTY)
        mode = ASK_AUTO;
    if ((asker->detached || asker->control < 0) && (mode == ASK_AUTO || mode == ASK_QUEUE))
        queue = asker->queue >= 0 ? fcntl(asker->queue, F_DUPFD_CLOEXEC, 0)
                                  : queue_open(&asker->setup->world, mode == ASK_QUEUE);
    if (queue >= 0 && (mode == ASK_QUEUE || queue_is_watched(queue)))
        return ask_in_queue(&inquiry, queue);
    return ask_directly(&inquiry);
}
