/* The cheapest tree of tests that tells the ranges of a word apart. */
#include <stdbool.h>

#include "base/cleanup.h"
#include "tracer/linux/filter_graph.h"

/*
 * The kernel compiles each instruction, and then runs the filter once for each call number to learn which calls it
 * always allows. This is the time to compile one instruction, in steps of those trial runs.
 */
#define INSTRUCTION_COST 30U

/* How to search some neighbouring ranges: by halves that meet at `split`, or with 0 by a test for each exception. */
struct choice {
    unsigned cost;
    size_t split;
};

struct search {
    struct filter_graph *graph;
    uint32_t word;
    const struct filter_ranges *ranges;
    struct choice choices[FILTER_GRAPH_MAX_RANGES][FILTER_GRAPH_MAX_RANGES]; /* by first and last range */
};

void filter_ranges_add(struct filter_graph *graph, struct filter_ranges *ranges, struct filter_range range)
{
    if (ranges->count > 0 && ranges->items[ranges->count - 1].first == range.first)
        ranges->count--;
    if (ranges->count > 0 && ranges->items[ranges->count - 1].node == range.node)
        ranges->items[ranges->count - 1].weight += range.weight;
    else if (ranges->count < FILTER_GRAPH_MAX_RANGES)
        ranges->items[ranges->count++] = range;
    else
        graph->error = -E2BIG;
}

static bool is_one_value(const struct filter_ranges *ranges, size_t index)
{
    return index + 1 < ranges->count && ranges->items[index + 1].first - ranges->items[index].first == 1;
}

/* Where the values go that are no exception. */
static int usual_node(const struct filter_ranges *ranges, size_t first, size_t last)
{
    for (size_t i = first; i <= last; i++)
        if (!is_one_value(ranges, i))
            return ranges->items[i].node;
    return ranges->items[first].node;
}

/* False if an exception is more than one value. */
static bool count_exceptions(const struct filter_ranges *ranges, size_t first, size_t last, unsigned *ret)
{
    int usual = usual_node(ranges, first, last);
    unsigned count = 0;

    for (size_t i = first; i <= last; i++) {
        if (ranges->items[i].node == usual)
            continue;
        if (!is_one_value(ranges, i))
            return false;
        count++;
    }
    *ret = count;
    return true;
}

/* The last test on a path seldom has a branch right behind it, and then counts twice. */
static struct choice choose(const struct search *search, size_t first, size_t last)
{
    struct choice best = { .cost = UINT32_MAX };
    unsigned test_cost = INSTRUCTION_COST, exceptions;

    for (size_t i = first; i <= last; i++)
        test_cost += search->ranges->items[i].weight;
    if (count_exceptions(search->ranges, first, last, &exceptions))
        best.cost = exceptions * test_cost + INSTRUCTION_COST;
    for (size_t split = first + 1; split <= last; split++) {
        unsigned cost = test_cost + search->choices[first][split - 1].cost + search->choices[split][last].cost;

        if (first + 1 == last)
            cost += INSTRUCTION_COST;
        if (cost < best.cost)
            best = (struct choice){ .cost = cost, .split = split };
    }
    return best;
}

static int add_tests(const struct search *search, size_t first, size_t last)
{
    const struct filter_range *items = search->ranges->items;
    size_t split = search->choices[first][last].split;
    int usual, node;

    if (split) {
        int below = add_tests(search, first, split - 1);
        int above = add_tests(search, split, last);

        return filter_graph_test(search->graph, search->word, BPF_JGE, items[split].first, above, below);
    }
    usual = usual_node(search->ranges, first, last);
    node = usual;
    for (size_t i = first; i <= last; i++)
        if (items[i].node != usual)
            node = filter_graph_test(search->graph, search->word, BPF_JEQ, items[i].first, items[i].node, node);
    return node;
}

int filter_ranges_search(struct filter_graph *graph, uint32_t word, const struct filter_ranges *ranges)
{
    auto_free struct search *search = calloc(1, sizeof(*search));

    if (!search) {
        graph->error = -ENOMEM;
        return 0;
    }
    search->graph = graph;
    search->word = word;
    search->ranges = ranges;
    for (size_t span = 1; span < ranges->count; span++)
        for (size_t first = 0; first + span < ranges->count; first++)
            search->choices[first][first + span] = choose(search, first, first + span);
    return add_tests(search, 0, ranges->count - 1);
}
