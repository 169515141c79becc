#include "analysis/model/split/time_split.h"

#include "analysis/base/numbers.h"
#include "analysis/base/slots.h"
#include "analysis/model/calls/side_times.h"
#include "analysis/model/calls/time_basis.h"
#include "analysis/model/calls/time_use.h"
#include "analysis/model/parallel/efficiency.h"
#include "analysis/model/run/facts.h"
#include "common/arrays.h"
#include "profile/spread.h"

#define NEGLIGIBLE_BESIDE_IO 0.1

/* Seconds by instruction and by function, and the leader so far. */
struct place_times {
    GHashTable *by_code, *by_function;
    double all_s, top_s;
    uint64_t top_code;
};

/* Seconds that samples and waits account for, in the threads that work. */
struct seen_times {
    double all_s, samples;
    double work_s, work_io_s, asleep_s;
    double computing_cpu_s; /* of the work that is no I/O */
    double mpi_s, mpi_io_s;
    double main_io_s, formatting_s;
    struct place_times io_places, kernel_places;
};

/* A sample or a wait. */
struct stay {
    uint64_t rank, thread, code, path, activity;
    double cpu_s, kernel_s, blocked_s, preempted_s;
};

static void add_to_place(const struct run *run, struct place_times *times, uint64_t code, double time_s)
{
    struct function_time {
        double time_s, top_s;
        uint64_t top_code;
    };
    times->all_s += time_s;
    if (!code || time_s <= 0)
        return;
    struct function_time *function =
        SLOT(times->by_function, struct function_time, place_of_code(run, code).function_id);
    double code_s = *SLOT(times->by_code, double, code) += time_s;
    function->time_s += time_s;
    if (code_s > function->top_s)
        *function = (struct function_time){function->time_s, code_s, code};
    if (function->time_s > times->top_s) {
        times->top_s = function->time_s;
        times->top_code = function->top_code;
    }
}

static struct time_place finish_places(struct place_times *times)
{
    struct time_place place = {times->top_code, share_or_zero(times->top_s, times->all_s),
                               share_or_zero(*SLOT(times->by_code, double, times->top_code), times->all_s)};
    g_hash_table_destroy(times->by_code);
    g_hash_table_destroy(times->by_function);
    return place;
}

/* Maps each thread that works to its row, under its own rank and under that of a folded run. */
static GHashTable *find_workers(const struct run *run)
{
    GHashTable *workers = slots_create();
    FOR_EACH_ROW (run, threads, row)
        if (thread_works(run, row))
            *SLOT(workers, const struct threads_row *, row->rank, row->thread) =
                *SLOT(workers, const struct threads_row *, ALL_RANKS, row->thread) = row;
    return workers;
}

static void add_stay(struct report *report, struct seen_times *seen, GHashTable *workers, struct stay stay)
{
    const struct threads_row **thread = FIND_SLOT(workers, stay.rank, stay.thread);
    if (!thread || stay.activity == ACTIVITY_MPI_SETUP)
        return;
    /* As for the efficiencies, a pool's thread that is off the CPU waits for work. */
    if ((*thread)->role == ROLE_OTHER)
        stay.blocked_s = stay.preempted_s = 0;
    double time_s = stay.cpu_s + stay.blocked_s + stay.preempted_s;
    bool is_io = time_use_at(report, stay.code, stay.path, stay.activity) == USE_IO;
    double io_s = is_io ? time_s : 0;
    seen->all_s += time_s;
    if (is_io) {
        struct io_call call = io_call_at(report, stay.code, stay.path);
        seen->formatting_s += call.is_formatting ? time_s : 0;
        add_to_place(report->run, &seen->io_places, call.site, time_s);
    }
    if (stay.activity == ACTIVITY_MPI) {
        seen->mpi_s += time_s;
        seen->mpi_io_s += io_s;
    }
    if (stay.activity != ACTIVITY_WORK)
        return;
    seen->work_s += time_s;
    seen->work_io_s += io_s;
    if (!is_io && stay.kernel_s > 0)
        add_to_place(report->run, &seen->kernel_places, program_site_of(report->run, stay.code, stay.path),
                     fmin(stay.kernel_s, stay.cpu_s));
    seen->asleep_s += is_io ? 0 : stay.blocked_s;
    seen->computing_cpu_s += is_io ? 0 : stay.cpu_s;
    seen->main_io_s += (*thread)->role == ROLE_MAIN ? io_s : 0;
}

static struct seen_times see_times(struct report *report)
{
    struct seen_times seen = {.io_places = {slots_create(), slots_create()},
                              .kernel_places = {slots_create(), slots_create()}};
    g_autoptr(GHashTable) workers = find_workers(report->run);
    FOR_EACH_ROW (report->run, samples, row) {
        seen.samples += (double)row->samples;
        add_stay(report, &seen, workers,
                 (struct stay){row->rank, row->thread, row->code, row->path, row->activity,
                               .cpu_s = (double)row->time_ns / 1e9,
                               .kernel_s = (double)row->kernel_ns / 1e9});
    }
    FOR_EACH_ROW (report->run, waits, row)
        add_stay(report, &seen, workers,
                 (struct stay){row->rank, row->thread, row->code, row->path, row->activity,
                               .blocked_s = (double)row->blocked_ns / 1e9,
                               .preempted_s = (double)row->preempted_ns / 1e9});
    return seen;
}

static void set_part(struct time_split *split, enum time_part part, double share, enum basis basis,
                     const char *missing)
{
    split->shares[part] = missing ? NAN : share;
    split->bases[part] = missing ? BASIS_UNAVAILABLE : basis;
    split->missing[part] = missing;
}

static void split_by_clocks(struct time_split *split, const struct efficiency *whole)
{
    const char *no_time = efficiency_missing(whole, whole->parallel, false);
    set_part(split, PART_COMPUTE, whole->parallel, whole->openmp_basis, no_time);
    set_part(split, PART_MPI, whole->mpi_share, whole->basis,
             efficiency_missing(whole, whole->mpi_share, true));
    set_part(split, PART_OPENMP_WAIT, whole->openmp_wait_share, whole->openmp_basis, no_time);
    set_part(split, PART_SERIAL, whole->serial_share, whole->openmp_basis,
             efficiency_missing(whole, whole->serial_share, false));
    split->all_s = whole->span_s * (double)whole->threads;
}

/* Returns what it has taken. */
static double take(struct time_split *split, enum time_part from, double share, enum basis basis)
{
    if (share > 0) {
        split->shares[from] -= share;
        split->bases[from] = basis_worst(split->bases[from], basis);
    }
    return share;
}

/* The two times come from different clocks, so their ratio may stray past its bounds. */
static double find_serial_io(struct report *report, double main_io_s)
{
    const struct efficiency_model *model = report_efficiency(report);
    double serial_s = 0;
    FOR_EACH_ROW (report->run, openmp_samples, row)
        if (row->thread == 0 && time_use_at(report, row->code, row->path, ACTIVITY_WORK) == USE_IO)
            main_io_s -= (double)row->time_ns / 1e9;
    FOR_EACH_ELEMENT (model->ranks, const struct rank_time, rank)
        serial_s += rank->serial_s;
    return CLAMP(share_or_zero(main_io_s, serial_s), 0, 1);
}

static void split_by_samples(struct report *report, struct time_split *split)
{
    struct seen_times seen = see_times(report);
    const char *missing = !side_times_know_kernel(report)
                              ? "the profile is from a release that did not measure this"
                          : none_or_unknown(seen.samples * seen.all_s) ? "there are no time samples"
                                                                       : NULL;
    enum basis basis = report_facts(report)->mode == MODE_FULL ? BASIS_WEAK : basis_of_samples(seen.samples);
    /* Where time in MPI is unknown, it is hidden in the work. */
    double work = split->missing[PART_COMPUTE] ? seen.work_s / seen.all_s : split->shares[PART_COMPUTE];
    double mpi = split->missing[PART_MPI] ? 0 : split->shares[PART_MPI], io = 0, kernel = 0;
    if (!missing) {
        io = take(split, PART_COMPUTE, work * share_or_zero(seen.work_io_s, seen.work_s), basis) +
             take(split, PART_MPI, mpi * share_or_zero(seen.mpi_io_s, seen.mpi_s), basis);
        /* Waiting for a CPU stretches the kernel's time like any other. */
        double awake = work * share_or_zero(seen.work_s - seen.work_io_s - seen.asleep_s, seen.work_s);
        kernel = take(split, PART_COMPUTE,
                      awake * share_or_zero(seen.kernel_places.all_s, seen.computing_cpu_s), basis);
        split->serial_io = find_serial_io(report, seen.main_io_s);
        split->formatting = share_or_zero(seen.formatting_s, seen.work_io_s + seen.mpi_io_s);
    }
    split->io_place = finish_places(&seen.io_places);
    split->kernel_place = finish_places(&seen.kernel_places);
    split->asleep = work * share_or_zero(seen.asleep_s, seen.work_s);
    set_part(split, PART_IO, io, basis, missing);
    set_part(split, PART_KERNEL, kernel, basis, missing);
}

static void *build(struct report *report)
{
    struct time_split *split = g_new0(struct time_split, 1);
    split_by_clocks(split, &report_efficiency(report)->whole);
    split_by_samples(report, split);
    return split;
}

const struct time_split *report_time_split(struct report *report)
{
    static const struct model_kind kind = {build, g_free};
    return report_model(report, &kind);
}

enum time_part time_split_largest(const struct time_split *split)
{
    enum time_part largest = PART_COMPUTE;
    for (enum time_part part = largest; part < PART_COUNT; part++)
        largest = split->shares[part] > split->shares[largest] ? part : largest;
    return largest;
}

bool time_split_is_all_io(const struct time_split *split)
{
    return split->bases[PART_IO] < BASIS_WEAK && split->shares[PART_COMPUTE] + split->shares[PART_KERNEL] <
                                                     NEGLIGIBLE_BESIDE_IO * split->shares[PART_IO];
}
