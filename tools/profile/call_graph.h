/* Who called whom, how often and for how long; and the same time as a top-down tree.
 *
 * The nodes are the user's functions, and the outside functions that they call: all that happens
 * below such a function is its own time, until it calls the user's code back. Times are CPU time
 * measured from stacks, and a sample adds to each figure once however deep the recursion.
 * Counts and times that were not measured are UNKNOWN.
 */
#pragma once

#include "tools/profile/profile.h"

struct call_figures {
	uint64_t calls;
	uint64_t self_ns, total_ns; /* of the callee: alone, and with its own callees */
	uint64_t samples;	    /* behind total_ns */
	const struct tally *last_added;
};

struct call_node {
	/* An outside function that was counted but never sampled is the graph's own, with names
	 * only; so is INDIRECT_FUNCTION. */
	const struct function *function;
	struct call_figures figures;  /* an outside function's calls are the user's, by name */
	GPtrArray *callers, *callees; /* struct call_edge, most time first */
	struct call_edge *to_itself;  /* is among both; or null */
	uint32_t index;		      /* in the graph's nodes */
};

/* The part of an edge that starts on one line. Under recursion, sites' totals may overlap. */
struct call_site {
	struct file *file; /* null, with line 0, if that is not known */
	uint32_t line;
	struct call_figures figures;
};

struct call_edge {
	struct call_node *caller, *callee;
	struct call_figures figures;
	GPtrArray *sites; /* most time first */
};

/* One path of calls. A function's calls to itself stay in its branch. */
struct call_tree {
	struct call_tree *parent;
	struct call_node *node; /* null for the root, whose self_ns lies outside the user's code */
	uint64_t self_ns, total_ns, samples;
	GPtrArray *children; /* most time first */
};

struct call_graph {
	GPtrArray *nodes; /* most total time first; those that never ran are there too */
	GPtrArray *edges; /* those that were sampled, or counted at least once */
	struct call_tree *root;

	GPtrArray *branches, *stand_ins;
	GHashTable *node_of;
};

/* Borrows from the finished profile, and leaves it unchanged. */
struct call_graph *call_graph_new(const struct profile *profile);
void call_graph_free(struct call_graph *graph);
typedef struct call_graph CallGraph;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(CallGraph, call_graph_free)

/* Whether it stands for the calls that were counted through pointers. */
bool call_node_is_indirect(const struct call_node *node);

/* Each of the user's functions has one; null for an outside function that they do not call. */
struct call_node *call_graph_node(const struct call_graph *graph, const struct function *function);
