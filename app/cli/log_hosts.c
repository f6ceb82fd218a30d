#include "app/cli/log_hosts.h"

#include "base/output.h"
#include "store/log/host_table.h"

#define MAX_NAME_COLUMN 40
#define MAX_SHOWN_PORTS 10

static const char *plural(size_t count)
{
    if (count == 1)
        return "";
    return "s";
}

static int print_object(const struct logged_host *host)
{
    auto_json *object = logged_host_to_json(host);

    return json_print(object);
}

static void describe_ports(struct buf *out, const struct host_visits *visits)
{
    if (!visits->port_count)
        return;
    buf_printf(out, " on port%s %u", plural(visits->port_count), visits->ports[0]);
    for (size_t i = 1; i < visits->port_count && i < MAX_SHOWN_PORTS; i++)
        buf_printf(out, ", %u", visits->ports[i]);
    if (visits->port_count > MAX_SHOWN_PORTS)
        buf_printf(out, " and %zu more", visits->port_count - MAX_SHOWN_PORTS);
}

static int print_row(const struct logged_host *host, size_t width)
{
    auto_buf line = { 0 };

    for (int outcome = 0; outcome < HOST_OUTCOMES; outcome++) {
        const struct host_visits *visits = &host->visits[outcome];

        if (!visits->runs.count)
            continue;
        if (line.length)
            buf_add_text(&line, "; ");
        buf_add_text(&line, host_outcome_name(outcome));
        describe_ports(&line, visits);
        buf_printf(&line, " in %zu run%s", visits->runs.count, plural(visits->runs.count));
    }
    print_line("%-*s  %s", (int)width, host->name, buf_text(&line));
    return buf_status(&line);
}

static size_t name_column(const struct host_table *table)
{
    size_t width = 0;

    for (size_t i = 0; i < table->count; i++) {
        size_t length = strlen(table->hosts[i].name);

        if (length > width && length <= MAX_NAME_COLUMN)
            width = length;
    }
    return width;
}

static void describe_share(struct buf *out, size_t part, size_t runs)
{
    if (runs == 1)
        buf_add_text(out, "the run");
    else if (part == runs)
        buf_printf(out, "all %zu runs", runs);
    else
        buf_printf(out, "%zu of the %zu runs", part, runs);
}

/* So that a short list is not taken for all that the runs have reached. */
static void print_gaps(const struct host_table *table)
{
    auto_buf blind = { 0 }, outside = { 0 };

    describe_share(&blind, table->blind_runs, table->runs);
    describe_share(&outside, table->outside_runs, table->runs);
    if (table->blind_runs) {
        log_notice("%s had neither host rules nor --audit writes, and so kept no record of connections",
                   buf_text(&blind));
        log_notice("to record hosts by name, run with --net ask, --allow-host or --deny-host; by address, with "
                   "--audit writes");
    }
    if (table->outside_runs)
        log_notice("%s ran something outside the sandbox, where stile sees no connections", buf_text(&outside));
    if (!table->count && !table->blind_runs && !table->outside_runs)
        log_notice("no host was reached or refused");
}

static int print_table(struct host_table *table, bool json, struct error *error)
{
    size_t width = name_column(table);
    int r = 0;

    host_table_sort(table);
    for (size_t i = 0; r == 0 && i < table->count && !ferror(stdout); i++) {
        if (json)
            r = print_object(&table->hosts[i]);
        else
            r = print_row(&table->hosts[i], width);
    }
    if (r < 0)
        return fail_with_cause(error, r, "cannot list the hosts");
    fflush(stdout);
    print_gaps(table);
    return 0;
}

int print_run_hosts(int folder, const char *id, bool json, struct error *error)
{
    auto_host_table table = { 0 };
    int r = host_table_add_run(&table, folder, id, error);

    if (r < 0)
        return r;
    return print_table(&table, json, error);
}

static int add_stored_run(struct host_table *table, const struct world *world, const struct run_facts *facts,
                          struct error *error)
{
    auto_close int folder = store_open_run(world, facts->id);

    if (folder < 0 || (facts->flags & RUN_HAS_EMPTY_LOG))
        return 0;
    return host_table_add_run(table, folder, facts->id, error);
}

int print_range_hosts(struct run_index *index, const struct range *range, bool json, struct error *error)
{
    auto_host_table table = { 0 };

    for (size_t i = 0; i < index->count; i++) {
        int r = range_has(range, index, &index->entries[i], error);

        if (r > 0)
            r = add_stored_run(&table, &index->setup->world, index->entries[i].facts, error);
        if (r < 0)
            return r;
    }
    return print_table(&table, json, error);
}
