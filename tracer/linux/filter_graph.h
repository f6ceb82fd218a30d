/* A seccomp filter as a graph of tests and returns, from which make-filter lays out BPF. Equal nodes are shared. */
#pragma once

#include <linux/filter.h>
#include <stddef.h>
#include <stdint.h>

#define FILTER_GRAPH_MAX_NODES 2048
#define FILTER_GRAPH_MAX_RANGES 256

enum filter_node_kind { FILTER_NODE_RETURN, FILTER_NODE_TEST, FILTER_NODE_LOAD };

/* A node is named by its index, which is higher than those of the nodes that it leads to. */
struct filter_node {
    enum filter_node_kind kind;
    uint32_t word;       /* an offset in struct seccomp_data */
    uint32_t comparison; /* BPF_JEQ, BPF_JGE or BPF_JSET */
    uint32_t value;
    int yes, no;
};

/* Starts as zeros. After a failure the functions still return a node, and filter_graph_lay_out() returns `error`. */
struct filter_graph {
    struct filter_node nodes[FILTER_GRAPH_MAX_NODES];
    int count;
    int error;
};

/* The values from `first` up to the next range's. `weight` is how many of the kernel's trial runs end here. */
struct filter_range {
    uint32_t first;
    int node;
    unsigned weight;
};

/* Neighbours lead to different nodes, and the first range starts at 0. */
struct filter_ranges {
    struct filter_range items[FILTER_GRAPH_MAX_RANGES];
    size_t count;
};

/* Returns a SECCOMP_RET_ value. */
int filter_graph_return(struct filter_graph *graph, uint32_t action);

/* Compares a word with `value`, and goes on at `yes` or `no`. */
int filter_graph_test(struct filter_graph *graph, uint32_t word, uint32_t comparison, uint32_t value, int yes, int no);

/* Loads a word, whether or not anything tests it, and goes on at `next`. */
int filter_graph_load(struct filter_graph *graph, uint32_t word, int next);

/* What is left of `node` once a word is known to be `value`, or known not to be. */
int filter_graph_if_equal(const struct filter_graph *graph, int node, uint32_t word, uint32_t value);
int filter_graph_if_unequal(struct filter_graph *graph, int node, uint32_t word, uint32_t value);

/* Adds a range that starts above the last one, or in its place. */
void filter_ranges_add(struct filter_graph *graph, struct filter_ranges *ranges, struct filter_range range);

/* Finds the range that a word is in, by the tests that the kernel installs fastest. */
int filter_ranges_search(struct filter_graph *graph, uint32_t word, const struct filter_ranges *ranges);

/* Writes the program that starts at `root`. Returns its length, or -errno. */
int filter_graph_lay_out(const struct filter_graph *graph, int root, struct sock_filter code[BPF_MAXINSNS]);
