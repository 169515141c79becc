#include "analysis/model/parallel/openmp_parts.h"

#include "analysis/base/numbers.h"
#include "analysis/base/slots.h"

#define SECONDS(ns) ((double)(ns) / 1e9)

/* One region in one rank. */
struct team_total {
    double entries, team_s, threads;
};

/* One barrier in one rank. */
struct barrier_total {
    double calls, led, work_s, wait_s, longest_s, single_s, mpi_s;
    double busiest_s; /* the most work of a thread that came every time */
};

static struct openmp_figures region_figures(const struct openmp_regions_row *row,
                                            const struct team_total *team)
{
    struct openmp_figures figures = {.calls = row->calls, .entries = row->entries, .threads = team->threads};
    figures.time_s = team->team_s * share_or_zero(row->entries, team->entries);
    /* Recording began inside the region. */
    if (!team->entries)
        figures.time_s = SECONDS(row->inside_ns);
    figures.work_s = SECONDS(row->work_ns);
    figures.wall_s = SECONDS(row->time_ns);
    figures.wait_s = figures.time_s - figures.work_s;
    return figures;
}

/* Fills `closing_waits` with each thread's time between the body and the ends of the region. */
static void read_regions(const struct run *run, GArray *parts, GHashTable *closing_waits)
{
    g_autoptr(GHashTable) teams = slots_create();
    FOR_EACH_ROW (run, openmp_regions, row) {
        struct team_total *team = SLOT(teams, struct team_total, row->rank, row->region, row->parent);
        team->entries += row->entries;
        team->team_s += SECONDS(row->team_ns);
        team->threads = fmax(team->threads, row->threads);
    }
    FOR_EACH_ROW (run, openmp_regions, row) {
        if (!row->entries && !row->time_ns && !row->inside_ns)
            continue;
        struct openmp_part part = {
            .rank = row->rank, .thread = row->thread, .region = row->region, .parent = row->parent};
        part.code = row->region;
        part.figures =
            region_figures(row, SLOT(teams, struct team_total, row->rank, row->region, row->parent));
        *SLOT(closing_waits, double, row->rank, row->thread, row->region) +=
            part.figures.time_s - SECONDS(row->inside_ns);
        /* A region that is nested in itself has that time in its outermost call already. */
        if (row->parent == row->region) {
            part.parent = 0;
            part.figures.time_s = part.figures.work_s = part.figures.wall_s = part.figures.wait_s = 0;
        }
        g_array_append_val(parts, part);
    }
}

static double wait_of(const struct openmp_constructs_row *row, GHashTable *closing_waits)
{
    if (row->kind == CONSTRUCT_REGION_END)
        return *SLOT(closing_waits, double, row->rank, row->thread, row->region);
    return SECONDS(row->wait_ns);
}

static struct barrier_total *total_of(GHashTable *totals, const struct openmp_constructs_row *row)
{
    return SLOT(totals, struct barrier_total, row->rank, row->region, row->code, row->kind);
}

static GHashTable *total_barriers(const struct run *run, GHashTable *closing_waits)
{
    GHashTable *totals = slots_create();
    FOR_EACH_ROW (run, openmp_constructs, row) {
        struct barrier_total *total = total_of(totals, row);
        total->calls += row->calls;
        total->led += row->led;
        total->work_s += SECONDS(row->work_ns);
        total->wait_s += wait_of(row, closing_waits);
        total->longest_s += SECONDS(row->longest_ns);
        total->mpi_s += SECONDS(row->mpi_ns);
        total->single_s += SECONDS(row->single_ns);
    }
    FOR_EACH_ROW (run, openmp_constructs, row) {
        struct barrier_total *total = total_of(totals, row);
        if (row->calls == total->led && fmod(total->calls, total->led) == 0)
            total->busiest_s = fmax(total->busiest_s, SECONDS(row->work_ns));
    }
    return totals;
}

/* Workers do not report very short work to the opener, so their totals may prove a longer one than it saw.
 * And what a thread lost at a lock it does not wait again at the barrier, so unequal work explains at most
 * the whole wait. */
static void add_barrier_figures(struct openmp_figures *figures, const struct openmp_constructs_row *row,
                                const struct barrier_total *total)
{
    double size = share_or_zero(total->calls, total->led);
    double steady_longest_s = fmax(total->busiest_s * size, total->work_s);
    double longest_s = fmax(total->longest_s, steady_longest_s);
    double unequal_s = longest_s - total->work_s;
    double imbalance_s = fmin(unequal_s, fmax(total->wait_s, 0));
    double own_s = longest_s * share_or_zero(row->calls, total->calls) - figures->work_s;
    double own_share = share_or_zero(own_s, unequal_s);

    figures->calls = row->led;
    figures->barriers = row->kind == CONSTRUCT_BARRIER ? row->led : 0;
    figures->barrier_s = figures->wait_s;
    figures->imbalance_s = imbalance_s * own_share;
    figures->steady_s = fmin(steady_longest_s - total->work_s, imbalance_s) * own_share;
    /* MPI calls in a single construct are waiting for MPI, which sharing the construct out would not cure. */
    double others = fmax(size - 1, 0), mpi_wait_s = fmin(total->mpi_s * others, imbalance_s);
    figures->mpi_wait_s = mpi_wait_s * own_share;
    figures->single_s =
        fmin(fmax(total->single_s - total->mpi_s, 0) * others, imbalance_s - mpi_wait_s) * own_share;
}

void openmp_read_parts(const struct run *run, GArray *region_parts, GArray *construct_parts)
{
    g_autoptr(GHashTable) closing_waits = slots_create();
    read_regions(run, region_parts, closing_waits);
    g_autoptr(GHashTable) totals = total_barriers(run, closing_waits);
    FOR_EACH_ROW (run, openmp_constructs, row) {
        if (!row->calls && !row->wait_ns && !row->work_ns)
            continue;
        struct openmp_part part = {
            .rank = row->rank,
            .thread = row->thread,
            .region = row->region,
            .code = row->code,
            .kind = row->kind < CONSTRUCT_KIND_COUNT ? row->kind : CONSTRUCT_OTHER,
            .figures = {.calls = row->calls,
                        .entries = row->calls,
                        .work_s = SECONDS(row->work_ns),
                        .wait_s = wait_of(row, closing_waits),
                        .chunks = row->chunks},
        };
        if (construct_is_barrier(part.kind))
            add_barrier_figures(&part.figures, row, total_of(totals, row));
        else if (construct_is_lock(part.kind))
            part.figures.lock_s = part.figures.wait_s;
        else if (part.kind == CONSTRUCT_TASK)
            part.figures.tasks = row->calls;
        g_array_append_val(construct_parts, part);
    }
}
