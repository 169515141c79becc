#include "libcollect/lifecycle/rank.h"

#include "libcollect/state/keeper_link.h"
#include "libcollect/state/parts.h"
#include "libcollect/state/recording.h"
#include "libcollect/state/restraint.h"
#include "libcollect/state/rows.h"
#include "libcollect/state/warn.h"

/* These earn a file by computing for so long. A script's real work may well be the system's Python. */
#define CHILD_CPU_NS SECOND_NS
#define UTILITY_CPU_NS (SECOND_NS / 5)

static uint64_t start_cpu_ns; /* what the process had used before its last exec */
static uint64_t worthwhile_cpu_ns;

void rank_start(enum lineage lineage)
{
    rows_segment()->is_child = lineage != LINEAGE_PROGRAM;
    worthwhile_cpu_ns = lineage == LINEAGE_UTILITY ? UTILITY_CPU_NS : CHILD_CPU_NS;
    start_cpu_ns = clock_read_ns(CLOCK_PROCESS_CPUTIME_ID);
}

void rank_expect_mpi(enum mpi_sign sign)
{
    if (process_is_self() && rows_segment())
        rows_segment()->mpi_sign = sign;
}

void rank_set(int rank, int size)
{
    if (!*process_active)
        return;
    struct segment *segment = rows_segment();
    segment->rank = rank;
    segment->size = size;
    segment->uses_mpi = 1;
    if (size)
        warn_set_quiet(rank != 0);
    translation.restart_schedule();
    if (!restraint_holds(NO_CHECKPOINTS))
        keeper_link_start();
}

bool rank_has_done_real_work(void)
{
    return rows_segment()->uses_mpi ||
           clock_read_ns(CLOCK_PROCESS_CPUTIME_ID) - start_cpu_ns > worthwhile_cpu_ns;
}

static void attend_to_keeper(void)
{
    uint64_t steady_until_ns;
    rows_segment()->recorded_ns = recording_clock(clock_ns(), &steady_until_ns);
    if (!keeper_link_was_started() && !restraint_holds(NO_CHECKPOINTS) &&
        (!rows_segment()->is_child || rank_has_done_real_work()))
        keeper_link_start();
    keeper_link_report_failure();
}

static const struct collector_part rank_part = {.begin_tick = attend_to_keeper};
REGISTER(collector_parts, rank_part);
