#include "supervisor/guard/hosts.h"

#include "base/os/linux/proc.h"
#include "base/text.h"
#include "store/log/records.h"
#include "supervisor/state/host_question.h"

/* At the default audit level, so that a scan of ports cannot fill the log. */
#define MAX_LOGGED_HOSTS 10000

struct host_guard *host_guard_new(struct guard *guard)
{
    const struct setup *setup = guard->run->setup;
    const struct interceptor_handlers handlers = { .context = guard,
                                                   .answer_query = hosts_answer_query,
                                                   .serve_proxy_client = hosts_serve_proxy_client };
    struct host_guard *hosts = calloc(1, sizeof(*hosts));

    if (!hosts)
        return NULL;
    pthread_mutex_init(&hosts->turn, NULL);
    pthread_mutex_init(&hosts->lock, NULL);
    pthread_mutex_init(&hosts->stand_ins.lock, NULL);
    hosts->rereads_resolver = setup->settings.mode == MODE_LOCAL && !sandbox_can_write(setup, RESOLVER_FILE);
    interceptor_init(&hosts->interceptor, &handlers);
    dns_reader_init(&hosts->reader);
    hosts->reader.trusts_loader = !setup->helpers_off;
    return hosts;
}

const struct resolver *hosts_resolver(const struct guard *guard, struct resolver *room)
{
    const struct name_sources *sources = guard->run->name_sources;

    if (!guard->hosts->rereads_resolver)
        return &sources->resolver;
    resolver_read(&guard->run->setup->world, sources->own_name, room);
    return room;
}

static pid_t pid_of(const struct host_client *client)
{
    if (client->caller)
        return caller_process(client->caller);
    return client->intercepted->pid;
}

/* What a question is about. */
static const char *subject_of(const struct wanted_host *wanted, struct ip_text *room)
{
    if (wanted->name)
        return wanted->name;
    *room = ip_format(wanted->host.address);
    return room->text;
}

static enum host_standing standing_of_names(const struct run *run, const char *const *names)
{
    enum host_standing standing = HOST_UNANSWERED;

    for (; names && *names && standing != HOST_APPROVED; names++) {
        enum host_standing recalled = host_question_recall(run, *names);

        standing = LARGER(standing, recalled);
    }
    return standing;
}

/* An answer counts as a rule does. So a yes for a name does not cover a nearby address. */
struct host_ruling hosts_judge(const struct guard *guard, const struct wanted_host *wanted)
{
    const struct ip_address *address = wanted->host.address;
    struct host_ruling ruling = policy_judge_host(&guard->run->setup->policy, &wanted->host);
    enum host_standing by_name, by_address = HOST_UNANSWERED;
    bool is_nearby = address && ip_is_nearby(address);

    if (ruling.verdict != HOST_ASK)
        return ruling;
    by_name = standing_of_names(guard->run, wanted->host.names);
    if (address && (by_name != HOST_APPROVED || is_nearby))
        by_address = host_question_recall(guard->run, ip_format(address).text);
    if (by_address == HOST_APPROVED || (by_name == HOST_APPROVED && !is_nearby))
        return (struct host_ruling){ .verdict = HOST_ALLOW, .cause = HOST_ALLOWED_BY_RULE };
    if (by_name == HOST_APPROVED)
        return (struct host_ruling){ .verdict = HOST_DENY, .cause = HOST_IS_NEARBY };
    if (by_name == HOST_DECLINED || (!wanted->name && by_address == HOST_DECLINED))
        ruling.verdict = HOST_DENY;
    return ruling;
}

static struct answer ask_for_process(const struct run *run, const struct host_client *client, const char *host,
                                     int port)
{
    pid_t pid = client->intercepted->pid;
    struct ancestry ancestry;
    auto_strv argv = { 0 };
    auto_question question;
    char cwd[PATH_MAX];

    process_arguments(pid, &argv);
    question_init(&question, QUESTION_HOST, argv.items, process_cwd(pid, cwd, sizeof(cwd)));
    host_question_init(&question, run, host, port);
    question.pid = pid;
    ancestry_of(pid, &ancestry);
    ancestry_list_programs(&ancestry, &question.chain);
    return ask(run->asker, &question, client->withdrawal);
}

static struct answer ask_for_caller(struct guard *guard, struct caller *caller, const char *host, int port)
{
    auto_question question;

    guard_begin_question(&question, QUESTION_HOST, caller);
    host_question_init(&question, guard->run, host, port);
    return guard_ask(guard, caller, &question);
}

/* Whoever has had the turn before may have asked about the same host. False if the question is withdrawn. */
static bool ask_if_due(struct guard *guard, const struct host_client *client, const struct wanted_host *wanted)
{
    struct ip_text room;
    const char *host = subject_of(wanted, &room);
    struct answer answer;

    if (hosts_judge(guard, wanted).verdict != HOST_ASK)
        return true;
    if (client->caller)
        answer = ask_for_caller(guard, client->caller, host, wanted->host.port);
    else
        answer = ask_for_process(guard->run, client, host, wanted->host.port);
    host_question_settle(guard->run, host, &answer);
    return answer.status != ANSWER_WITHDRAWN;
}

static bool ask_in_turn(struct guard *guard, const struct host_client *client, const struct wanted_host *wanted)
{
    pthread_mutex_t *turn = &guard->hosts->turn;
    bool is_settled;

    if (client->caller && !guard_await_turn(turn, client->caller))
        return false;
    if (!client->caller && !await_turn(turn, client->withdrawal))
        return false;
    is_settled = ask_if_due(guard, client, wanted);
    pthread_mutex_unlock(turn);
    return is_settled;
}

bool hosts_admit(struct guard *guard, const struct host_client *client, const struct wanted_host *wanted)
{
    struct host_ruling ruling = hosts_judge(guard, wanted);

    if (ruling.verdict == HOST_ASK) {
        if (!ask_in_turn(guard, client, wanted))
            return false;
        ruling = hosts_judge(guard, wanted);
    }
    if (ruling.verdict == HOST_ALLOW)
        return true;
    if (!client->caller || !caller_is_interrupted(client->caller))
        hosts_note_refusal(guard, client, wanted, ruling);
    return false;
}

void hosts_note_denial(struct guard *guard, const struct host_client *client, const struct denial *denial)
{
    if (client->caller)
        guard_on_denial(guard, client->caller, denial);
    else
        guard_note_late_denial(guard, client->intercepted->pid, client->intercepted->program, denial);
}

void hosts_note_refusal(struct guard *guard, const struct host_client *client, const struct wanted_host *wanted,
                        struct host_ruling ruling)
{
    struct refused_host refused = { .op = wanted->op,
                                    .name = wanted->name,
                                    .address = wanted->host.address,
                                    .port = wanted->host.port,
                                    .ruling = ruling };
    auto_host_denial denial;
    struct ip_text room;

    if (ruling.cause == HOST_NOT_ALLOWED || ruling.cause == HOST_ON_OTHER_PORT)
        refused.answer = host_question_explain(guard->run, subject_of(wanted, &room));
    if (refused.answer.why)
        refused.ruling.verdict = HOST_ASK;
    host_denial_init(&denial, guard->run->setup, &refused);
    denial.denial.falls_back = wanted->may_be_harmless;
    hosts_note_denial(guard, client, &denial.denial);
}

static bool is_new_host(struct host_guard *hosts, const char *host, int port)
{
    uint64_t hash = hash_bytes((uint64_t)port, host, strlen(host));
    bool is_new;

    pthread_mutex_lock(&hosts->lock);
    is_new = hosts->logged.count < MAX_LOGGED_HOSTS && !number_map_find(&hosts->logged, hash);
    if (is_new)
        number_map_add(&hosts->logged, hash);
    pthread_mutex_unlock(&hosts->lock);
    return is_new;
}

void hosts_log(struct guard *guard, const struct host_client *client, const struct wanted_host *wanted,
               const struct endpoint *proxy)
{
    const struct host *host = &wanted->host;
    struct connection_record record = { .op = wanted->op, .host = wanted->name, .port = host->port };
    struct ip_text bare, address, proxy_address;

    if (!wanted->name) {
        bare = ip_format(host->address);
        record.host = bare.text;
    }
    if (guard->run->setup->settings.audit == AUDIT_DECISIONS) {
        bool is_own_machine = !wanted->name && ip_is_loopback(host->address);

        if (is_own_machine || !is_new_host(guard->hosts, record.host, host->port))
            return;
    }
    if (proxy) {
        proxy_address = endpoint_format(proxy);
        record.address = record.proxy = proxy_address.text;
    } else {
        address = endpoint_format(&(struct endpoint){ .ip = *host->address, .port = (uint16_t)host->port });
        record.address = address.text;
    }
    record.pid = pid_of(client);
    audit_connection(&guard->run->record->log, &record);
}
