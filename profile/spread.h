/* Large runs, and how time differs between ranks.
 *
 * Up to DETAILED_RANKS ranks, a merged run keeps every row of every rank and thread. A larger one is folded:
 * rows of the big tables (table_policy.folds) are summed into rank ALL_RANKS, so sums over a table stay
 * right. They keep their thread numbers. The small tables, such as `ranks`, `threads`, `windows` and
 * `mpi_marks`, stay as they are, and `mpi_traffic` keeps each rank's FOLDED_PEERS heaviest peers, with the
 * rest under peer 0.
 *
 * In a folded run, --rank can therefore show those tables and run_rank_total(), but no loop, function or
 * site; these have run_spread(), which works alike in both kinds of run. */
#pragma once

#include "profile/profile.h"

#include <stddef.h>

#define DETAILED_RANKS 16
#define DETAILED_THREADS 512 /* several ranks with more threads than this in all are folded too */
#define FOLDED_PEERS 32

struct spread {
    uint64_t min_ns, max_ns; /* a rank that never came there counts as 0 */
    uint64_t min_rank, max_rank;
    double mean_ns;
};

/* Over the ranks present, each summed over its threads, for a run that is folded or comes from
 * spreads_compute(). All zeros for what took no time:
 * run_spread(run, (struct spreads_key){.kind = SPREAD_LOOP, .code = loop}) */
struct spread run_spread(const struct run *run, struct spreads_key key);

/* A new run with the ranks of `run`, which is not folded, and a table `spreads` that describes it. */
struct run *spreads_compute(const struct run *run, const struct run *names);

/* Adds the table `spreads` of a folded run. Call it before the ranks of `from` are added. */
void spreads_add(struct run *run, const struct run *from);

/* The compiler's copies of an MPI call on one line share a key. `names` holds the table `codes`. */
struct spreads_key spread_key_of_call(const struct run *names, const struct mpi_calls_row *call);

/* One rank's sum of a SUM column: RANK_TOTAL(run, 3, samples, time_ns). Scans the table unless it is folded.
 */
#define RANK_TOTAL(run, rank, table, column) \
    run_rank_total(run, rank, TABLE_##table, offsetof(struct table##_row, column) / sizeof(uint64_t))
uint64_t run_rank_total(const struct run *run, uint64_t rank, enum table_id table, size_t cell);

/* Folds a run, taking loops and functions from the table `codes` of `names`, which may be the run itself. */
void run_fold(struct run *run, const struct run *names);
