#include "tracer/linux/filter_graph.h"

#include <stdbool.h>

#include "base/cleanup.h"

/* A place is the number of instructions from there to the end, since a program is written backwards. 0 is none. */
struct layout {
    const struct filter_graph *graph;
    struct sock_filter backwards[BPF_MAXINSNS];
    int length;
    bool is_reached[FILTER_GRAPH_MAX_NODES], needs_load[FILTER_GRAPH_MAX_NODES];
    int places[FILTER_GRAPH_MAX_NODES];
};

static bool is_same_node(const struct filter_node *a, const struct filter_node *b)
{
    return a->kind == b->kind && a->word == b->word && a->comparison == b->comparison && a->value == b->value &&
           a->yes == b->yes && a->no == b->no;
}

static int add_node(struct filter_graph *graph, struct filter_node node)
{
    for (int i = 0; i < graph->count; i++)
        if (is_same_node(&graph->nodes[i], &node))
            return i;
    if (graph->count == FILTER_GRAPH_MAX_NODES) {
        graph->error = -E2BIG;
        return 0;
    }
    graph->nodes[graph->count] = node;
    return graph->count++;
}

int filter_graph_return(struct filter_graph *graph, uint32_t action)
{
    return add_node(graph, (struct filter_node){ .kind = FILTER_NODE_RETURN, .value = action });
}

int filter_graph_test(struct filter_graph *graph, uint32_t word, uint32_t comparison, uint32_t value, int yes, int no)
{
    const struct filter_node node = {
        .kind = FILTER_NODE_TEST, .word = word, .comparison = comparison, .value = value, .yes = yes, .no = no
    };

    if (yes == no || (comparison == BPF_JGE && value == 0))
        return yes;
    if (comparison == BPF_JSET && value == 0)
        return no;
    return add_node(graph, node);
}

int filter_graph_load(struct filter_graph *graph, uint32_t word, int next)
{
    return add_node(graph, (struct filter_node){ .kind = FILTER_NODE_LOAD, .word = word, .yes = next, .no = next });
}

static bool tests_equality(const struct filter_node *node, uint32_t word)
{
    return node->kind == FILTER_NODE_TEST && node->comparison == BPF_JEQ && node->word == word;
}

int filter_graph_if_equal(const struct filter_graph *graph, int node, uint32_t word, uint32_t value)
{
    const struct filter_node *test = &graph->nodes[node];

    if (!tests_equality(test, word))
        return node;
    if (test->value == value)
        return test->yes;
    return filter_graph_if_equal(graph, test->no, word, value);
}

int filter_graph_if_unequal(struct filter_graph *graph, int node, uint32_t word, uint32_t value)
{
    const struct filter_node *test = &graph->nodes[node];
    int rest;

    if (!tests_equality(test, word))
        return node;
    rest = filter_graph_if_unequal(graph, test->no, word, value);
    if (test->value == value)
        return rest;
    return filter_graph_test(graph, word, BPF_JEQ, test->value, test->yes, rest);
}

/* A test needs no load if every way to it has just tested the same word. */
static void mark_loads(struct layout *layout, int root)
{
    const struct filter_node *nodes = layout->graph->nodes;

    layout->is_reached[root] = true;
    layout->needs_load[root] = true;
    for (int i = root; i >= 0; i--) {
        const int next[] = { nodes[i].yes, nodes[i].no };

        if (!layout->is_reached[i] || nodes[i].kind == FILTER_NODE_RETURN)
            continue;
        for (size_t k = 0; k < COUNT(next); k++) {
            layout->is_reached[next[k]] = true;
            if (nodes[next[k]].word != nodes[i].word)
                layout->needs_load[next[k]] = true;
        }
    }
}

static int prepend(struct layout *layout, struct sock_filter instruction)
{
    if (layout->length < BPF_MAXINSNS)
        layout->backwards[layout->length] = instruction;
    return ++layout->length;
}

static int prepend_jump(struct layout *layout, int place)
{
    return prepend(layout, (struct sock_filter)BPF_STMT(BPF_JMP | BPF_JA, layout->length - place));
}

/* A test's offsets have 8 bits. One is kept spare, for a jump that the other branch may need. */
static int bring_within_reach(struct layout *layout, int place)
{
    if (layout->length - place < UINT8_MAX)
        return place;
    return prepend_jump(layout, place);
}

static void prepend_test(struct layout *layout, const struct filter_node *node, int yes, int no)
{
    yes = bring_within_reach(layout, yes);
    no = bring_within_reach(layout, no);
    prepend(layout, (struct sock_filter)BPF_JUMP(BPF_JMP | node->comparison | BPF_K, node->value, layout->length - yes,
                                                 layout->length - no));
}

/* A branch is put right behind its test where it can be, since the kernel makes two jumps of any other test. */
static int place_node(struct layout *layout, int index)
{
    const struct filter_node *node = &layout->graph->nodes[index];
    int yes, no;

    if (layout->places[index])
        return layout->places[index];
    if (node->kind == FILTER_NODE_RETURN) {
        layout->places[index] = prepend(layout, (struct sock_filter)BPF_STMT(BPF_RET | BPF_K, node->value));
        return layout->places[index];
    }
    yes = place_node(layout, node->yes);
    no = place_node(layout, node->no);
    if (node->kind == FILTER_NODE_TEST)
        prepend_test(layout, node, yes, no);
    else if (yes != layout->length)
        prepend_jump(layout, yes);
    if (node->kind == FILTER_NODE_LOAD || layout->needs_load[index])
        prepend(layout, (struct sock_filter)BPF_STMT(BPF_LD | BPF_W | BPF_ABS, node->word));
    layout->places[index] = layout->length;
    return layout->length;
}

int filter_graph_lay_out(const struct filter_graph *graph, int root, struct sock_filter code[BPF_MAXINSNS])
{
    struct layout layout = { .graph = graph };

    if (graph->error < 0)
        return graph->error;
    mark_loads(&layout, root);
    place_node(&layout, root);
    if (layout.length > BPF_MAXINSNS)
        return -E2BIG;
    for (int i = 0; i < layout.length; i++)
        code[i] = layout.backwards[layout.length - 1 - i];
    return layout.length;
}
