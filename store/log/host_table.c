#include "store/log/host_table.h"

#include "base/text.h"
#include "store/log/reader.h"
#include "store/log/records.h"

void host_table_free(struct host_table *table)
{
    for (size_t i = 0; i < table->count; i++) {
        free(table->hosts[i].name);
        for (int outcome = 0; outcome < HOST_OUTCOMES; outcome++)
            free(table->hosts[i].visits[outcome].ports);
    }
    free(table->hosts);
    json_decref(table->positions);
}

/* NULL without memory. */
static struct logged_host *find_host(struct host_table *table, const char *name)
{
    const json_t *position = json_object_get(table->positions, name);
    struct logged_host *host;

    if (position)
        return &table->hosts[json_integer_value(position)];
    if (!table->positions)
        table->positions = json_object();
    if (array_grow(&table->hosts, table->count, sizeof(*table->hosts)) < 0)
        return NULL;
    host = &table->hosts[table->count];
    *host = (struct logged_host){ .name = strdup(name) };
    if (!host->name)
        return NULL;
    if (json_object_set_new_nocheck(table->positions, name, json_integer((json_int_t)table->count++)) < 0)
        return NULL;
    return host;
}

static void count_run(struct run_counter *counter, size_t number)
{
    counter->count += counter->latest != number;
    counter->latest = number;
}

static int add_port(struct host_visits *visits, uint16_t port)
{
    size_t at = visits->port_count;

    while (at && visits->ports[at - 1] > port)
        at--;
    if (at && visits->ports[at - 1] == port)
        return 0;
    if (array_grow(&visits->ports, visits->port_count, sizeof(*visits->ports)) < 0)
        return -ENOMEM;
    memmove(visits->ports + at + 1, visits->ports + at, (visits->port_count++ - at) * sizeof(*visits->ports));
    visits->ports[at] = port;
    return 0;
}

static int add_visit(struct host_table *table, enum host_outcome outcome, const char *name, long long port)
{
    struct logged_host *host = find_host(table, name);

    if (!host)
        return -ENOMEM;
    count_run(&host->runs, table->runs);
    count_run(&host->visits[outcome].runs, table->runs);
    if (port <= 0 || port > UINT16_MAX)
        return 0;
    return add_port(&host->visits[outcome], (uint16_t)port);
}

/* Without host rules, a record has only "1.2.3.4:80" or "[::1]:80", or the path or "@name" of a Unix socket. */
static int add_address(struct host_table *table, enum host_outcome outcome, const char *path)
{
    const char *colon = strrchr(path, ':');
    auto_free char *address = NULL;
    long port;

    if (!colon || *path == '/' || *path == '@')
        return 0;
    port = strtol(colon + 1, NULL, 10);
    /* That is how the C library ranks addresses, and nothing is sent. */
    if (!port)
        return 0;
    path += *path == '[';
    address = strndup(path, SMALLER((size_t)(colon - path), strcspn(path, "]")));
    if (!address)
        return -ENOMEM;
    return add_visit(table, outcome, address, port);
}

static int add_record(struct host_table *table, const json_t *record)
{
    enum host_outcome outcome = HOST_WAS_REACHED;
    auto_free char *name = json_to_bytes(json_object_get(record, "host"));

    if (event_of(record) == EVENT_DENY)
        outcome = HOST_WAS_REFUSED;
    if (name)
        return add_visit(table, outcome, name, record_number(record, "port"));
    return add_address(table, outcome, json_text(record, "path"));
}

static bool may_name_host(const struct log_reader *reader)
{
    return log_reader_line_has(reader, CONNECT_MEMBER) || log_reader_line_has(reader, SEND_MEMBER) ||
           log_reader_line_has(reader, LOOKUP_MEMBER);
}

static int add_records(struct host_table *table, struct log_reader *reader)
{
    bool went_outside = false;
    int r;

    while ((r = log_reader_next(reader)) > 0) {
        auto_json *record = NULL;

        went_outside |= log_reader_line_has(reader, OUTSIDE_MEMBER);
        if (may_name_host(reader))
            record = log_reader_record(reader);
        if (record && add_record(table, record) < 0)
            return -ENOMEM;
    }
    table->outside_runs += went_outside;
    return r;
}

int host_table_add_run(struct host_table *table, int folder, const char *id, struct error *error)
{
    auto_log_reader reader = { .fd = -1 };
    auto_json *start = NULL;
    int r = log_reader_open(&reader, folder, id, error);

    if (r < 0)
        return r;
    if (log_reader_next(&reader) > 0)
        start = log_reader_record(&reader);
    if (json_object_get(start, "tool") || json_object_get(start, "undoes"))
        return 0;
    table->runs++;
    if (!json_is_true(json_object_get(start, "hostRules")) && !word_in_list(json_text(start, "audit"), "writes all"))
        table->blind_runs++;
    r = add_records(table, &reader);
    if (r < 0)
        return fail_with_cause(error, r, "cannot read the log of run %s", id);
    return 0;
}

static int compare_hosts(const void *a, const void *b)
{
    return strcmp(((const struct logged_host *)a)->name, ((const struct logged_host *)b)->name);
}

void host_table_sort(struct host_table *table)
{
    if (table->count)
        qsort(table->hosts, table->count, sizeof(*table->hosts), compare_hosts);
}

const char *host_outcome_name(enum host_outcome outcome)
{
    static const char *const names[HOST_OUTCOMES] = { [HOST_WAS_REACHED] = "reached", [HOST_WAS_REFUSED] = "refused" };

    return names[outcome];
}

static json_t *visits_to_json(const struct host_visits *visits)
{
    json_t *ports = json_array();

    for (size_t i = 0; i < visits->port_count; i++)
        json_array_append_new(ports, json_integer(visits->ports[i]));
    return json_pack("{so sI}", "ports", ports, "runs", (json_int_t)visits->runs.count);
}

json_t *logged_host_to_json(const struct logged_host *host)
{
    json_t *object = json_pack("{so sI}", "host", json_bytes(host->name), "runs", (json_int_t)host->runs.count);

    for (int outcome = 0; outcome < HOST_OUTCOMES; outcome++)
        if (host->visits[outcome].runs.count)
            json_object_set_new(object, host_outcome_name(outcome), visits_to_json(&host->visits[outcome]));
    return object;
}
