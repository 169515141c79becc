/* One row for each version and size, with what an allocation proposal needs. */
#include "analysis/model/hardware/energy.h"
#include "analysis/model/parallel/efficiency.h"
#include "analysis/views/frame/view.h"
#include "analysis/views/scaling_parts.h"

#include <string.h>

/* Trace windows are worth a note when they add this share of a run's time. */
#define NOTABLE_TRACING_SHARE 0.03
/* So is a run whose threads had no CPU for this share of their time. */
#define NOTABLE_PREEMPTED_SHARE 0.1

static const struct sheet_column columns[] = {
    {"label", "Label", UNIT_TEXT, SHOW_ALWAYS, "SPOT_LABEL, or the program's name."},
    {"nodes", "Nodes", UNIT_INTEGER, SHOW_USUALLY, "Hosts that the ranks ran on."},
    {"ranks", "Ranks", UNIT_INTEGER, SHOW_ALWAYS, "Processes in the run."},
    {"threads", "Threads", UNIT_INTEGER, SHOW_ALWAYS, "The most threads that work in one rank."},
    {"cores", "Cores", UNIT_INTEGER, SHOW_USUALLY, "Working threads in all ranks."},
    {"elapsed_s", "Elapsed", UNIT_SECONDS, SHOW_ALWAYS, "Wall time; of repeated runs, the median."},
    {"spread", "Spread", UNIT_RATIO, SHOW_USUALLY,
     "From the fastest repeat to the slowest, as a part of the median."},
    {"speedup", "Speedup", UNIT_FACTOR, SHOW_ALWAYS,
     "Against the baseline; with --weak, times the growth in cores."},
    {"efficiency", "Efficiency", UNIT_RATIO, SHOW_ALWAYS, "The speedup over the growth in cores."},
    {"serial_fraction", "Serial fraction", UNIT_RATIO, SHOW_IF_ROOM,
     "The serial share that explains this time, given the smallest run of the same version."},
    {"parallel_efficiency", "Parallel efficiency", UNIT_RATIO, SHOW_IF_ROOM,
     "The share of time in which threads compute."},
    {"core_hours", "Core hours", UNIT_NUMBER, SHOW_USUALLY, "Cores times the elapsed time."},
    {"node_hours", "Node hours", UNIT_NUMBER, SHOW_IF_ROOM, "Nodes times the elapsed time."},
    {"energy_j", "Energy", UNIT_JOULES, SHOW_USUALLY,
     "Energy to solution, of all nodes, other jobs there included."},
    {"energy_basis", "Basis of energy", UNIT_TEXT, SHOW_NEVER, "Whether the energy is measured or modelled."},
    {"mpi_load_balance", "Load balance", UNIT_RATIO, SHOW_NEVER,
     "The mean time outside MPI over the largest."},
    {"mpi_communication_efficiency", "Communication", UNIT_RATIO, SHOW_NEVER,
     "The largest share of time outside MPI."},
    {"openmp_efficiency", "OpenMP", UNIT_RATIO, SHOW_NEVER, "What serial code and waiting in regions leave."},
    {"openmp_serial_fraction", "Outside regions", UNIT_RATIO, SHOW_NEVER,
     "The part of this run's own work that is outside parallel regions."},
    {"fitted_serial_fraction", "Fitted serial fraction", UNIT_RATIO, SHOW_NEVER,
     "Amdahl's law over all sizes of the version."},
    {"predicted_cores", "Predicted cores", UNIT_INTEGER, SHOW_NEVER,
     "--predict, or twice the version's largest run."},
    {"modelled_s", "Modelled time", UNIT_SECONDS, SHOW_NEVER,
     "The version's time on that many cores, by Amdahl's law."},
    {"modelled_low_s", "From", UNIT_SECONDS, SHOW_NEVER, "The least that the measured times allow."},
    {"modelled_high_s", "To", UNIT_SECONDS, SHOW_NEVER, "The most that they allow."},
    {"repeats", "Repeats", UNIT_INTEGER, SHOW_NEVER, "Runs in this row."},
    {"min_s", "Fastest", UNIT_SECONDS, SHOW_NEVER, "The least time of a repeat."},
    {"max_s", "Slowest", UNIT_SECONDS, SHOW_NEVER, "The most time of a repeat."},
    {"run", "Run", UNIT_TEXT, SHOW_NEVER, "The middle repeat, which gives the efficiencies and the energy."},
    {"command", "Command", UNIT_TEXT, SHOW_NEVER, "The command line of its first rank."},
    {0}};

/* What the main table and that of the factors have in common. */
static struct sheet_row *add_row(struct sheet *sheet, const struct scaling *scaling,
                                 const struct scaling_point *point)
{
    const struct efficiency *factors = &report_efficiency(point->typical)->whole;
    struct sheet_row *row = sheet_add_row(sheet);
    row_set_text(row, "label", point->facts->label);
    row_set(row, "ranks", (double)point->facts->size);
    row_set(row, "threads", (double)point->facts->threads);
    row_set(row, "serial_fraction", scaling_serial_fraction(scaling, point));
    row_set(row, "parallel_efficiency", factors->parallel);
    row_set(row, "mpi_load_balance", factors->uses_mpi ? factors->load_balance : NAN);
    row_set(row, "mpi_communication_efficiency", factors->uses_mpi ? factors->communication : NAN);
    row_set(row, "openmp_efficiency", factors->openmp);
    row_set(row, "openmp_serial_fraction", run_serial_share(point->typical));
    return row;
}

static void set_prediction(struct sheet_row *row, const struct scaling_series *series, double cores)
{
    if (!series->has_fit || amdahl_objection(&series->fit))
        return;
    cores = cores > 0 ? cores : 2 * series_largest(series)->cores;
    struct fitted_range time = series_predict(series, cores);
    row_set(row, "predicted_cores", cores);
    row_set(row, "modelled_s", time.value);
    row_set(row, "modelled_low_s", time.low > 0 ? time.low : NAN);
    row_set(row, "modelled_high_s", time.high);
}

static void add_point(struct sheet *sheet, const struct scaling *scaling, const struct scaling_point *point,
                      const struct scaling_point *base)
{
    const struct run_energy *energy = report_energy(point->typical);
    const struct scaling_series *series = point->series;
    double hours = point->elapsed_s / SECONDS_PER_HOUR;
    struct sheet_row *row = add_row(sheet, scaling, point);
    row_set(row, "nodes", (double)point->facts->nodes);
    row_set(row, "cores", point->cores);
    row_set(row, "elapsed_s", point->elapsed_s);
    row_set(row, "spread", point->runs->len > 1 ? (point->max_s - point->min_s) / point->elapsed_s : NAN);
    row_set(row, "speedup", scaling_speedup(scaling, point, base));
    row_set(row, "efficiency", scaling_efficiency(scaling, point, base));
    row_set(row, "core_hours", hours * point->cores);
    row_set(row, "node_hours", hours * (double)point->facts->nodes);
    row_set(row, "energy_j", energy->energy_j);
    row_set_text(row, "energy_basis", basis_name(energy->basis));
    row_set(row, "fitted_serial_fraction", series->has_fit ? series->fit.serial_fraction.value : NAN);
    set_prediction(row, series, (double)scaling_predicted_cores(point->typical));
    row_set(row, "repeats", point->runs->len);
    row_set(row, "min_s", point->min_s);
    row_set(row, "max_s", point->max_s);
    row_set_text(row, "run", point->facts->id);
    row_set_text(row, "command", point->facts->command);
}

/* The main table has no room for these in text. */
static void add_factors(struct sheet *sheet, const struct scaling *scaling)
{
    static const char *const names[] = {"label",
                                        "ranks",
                                        "threads",
                                        "serial_fraction",
                                        "openmp_serial_fraction",
                                        "parallel_efficiency",
                                        "mpi_load_balance",
                                        "mpi_communication_efficiency",
                                        "openmp_efficiency"};
    struct sheet_column shown[G_N_ELEMENTS(names) + 1] = {0};
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        shown[i] = *sheet_column_at(sheet, sheet_find_column(sheet, names[i]));
        shown[i].show = SHOW_ALWAYS;
    }
    struct sheet *part = sheet_add_part(sheet, "Efficiency factors", shown);
    part->shows_all_rows = true;
    FOR_EACH_IN (scaling->points, const struct scaling_point, point)
        if (point->cores != 1)
            add_row(part, scaling, point);
}

static char *describe_point(const struct scaling_point *point)
{
    unsigned ranks = point->facts->size, threads = point->facts->threads;
    return g_strdup_printf("%s on %u rank%s x %u thread%s", point->series->name, ranks, ranks == 1 ? "" : "s",
                           threads, threads == 1 ? "" : "s");
}

static const struct scaling_point *fastest_but(const struct scaling *scaling,
                                               const struct scaling_point *excluded)
{
    const struct scaling_point *fastest = NULL;
    FOR_EACH_IN (scaling->points, const struct scaling_point, point)
        if (point != excluded && (!fastest || point->elapsed_s < fastest->elapsed_s))
            fastest = point;
    return fastest;
}

static void add_best(struct sheet *sheet, const struct scaling *scaling)
{
    const struct scaling_point *best = fastest_but(scaling, NULL), *next = fastest_but(scaling, best);
    if (!next || scaling->is_weak)
        return;
    g_autofree char *best_name = describe_point(best);
    g_autofree char *next_name = describe_point(next);
    bool is_close =
        next->min_s <= best->max_s || next->elapsed_s < best->elapsed_s * (1 + LEAST_TIMING_NOISE);
    sheet_add_lead(sheet, "Best setting: %s, in %s.", best_name, READABLE(best->elapsed_s, UNIT_SECONDS));
    if (is_close)
        sheet_add_note(sheet, "The second best is within the noise of the times: %s.", next_name);
}

static void add_caveats(struct sheet *sheet, const struct scaling *scaling, const struct scaling_point *point)
{
    const struct scaling_series *series = point->series;
    if (point->untraced_s < point->elapsed_s * (1 - NOTABLE_TRACING_SHARE))
        sheet_add_note(sheet, "Trace windows lengthen these short runs. Serial fractions allow for that, and "
                              "speedups do not: time them with SPOT_MODE=time.");
    if (run_preempted_share(point->typical) > NOTABLE_PREEMPTED_SHARE)
        sheet_add_note(sheet, "Some of these runs had more threads than free CPUs, which lengthens them: "
                              "their times say little about how the program scales.");
    if (point->facts->mode == MODE_COUNT)
        sheet_add_note(sheet, "Count mode lengthens some of these runs: time them with SPOT_MODE=time.");
    if (report_energy(point->typical)->basis == BASIS_MODELLED)
        sheet_add_note(sheet, "Energy is modelled from --watts where it was not measured.");
    if (!scaling->is_weak && strcmp(point->facts->command, series_smallest(series)->facts->command) != 0)
        sheet_add_note(sheet,
                       "The runs of %s have different commands. If the problem grows with the cores, "
                       "add --weak.",
                       series->name);
    if (strcmp(series->name, point->facts->label) != 0)
        sheet_add_note(sheet,
                       "Runs of %s differ in command or mode and are kept apart; SPOT_LABEL names them.",
                       point->facts->label);
}

static void add_parts(struct report *report, struct sheet *sheet, const struct scaling_point *base)
{
    const struct scaling *scaling = report_scaling(report);
    const struct scaling_point *chosen = scaling_point_of(scaling, report->run);
    const struct scaling_series *series = (chosen ? chosen : base)->series;
    scaling_parts_add_charts(sheet, scaling, base);
    scaling_parts_add_versions(sheet, scaling, base);
    if (series_largest(series)->cores > 1)
        add_factors(sheet, scaling);
    scaling_parts_add_fit(sheet, series, (double)scaling_predicted_cores(report));
    scaling_parts_add_losses(sheet, scaling, series);
    scaling_parts_add_limits(sheet, series_largest(series));
}

static bool fill(struct report *report, struct sheet *sheet, GError **error)
{
    const struct scaling *scaling = report_scaling(report);
    FOR_EACH_IN (scaling->left_out, const char, reason)
        report_warn(report, "%s", reason);
    if (scaling->points->len == 0)
        return sheet_set_unavailable(sheet, "No run is complete and has undistorted times.");
    const struct scaling_point *base = scaling_baseline(report, error);
    if (!base)
        return false;

    g_autofree char *base_name = describe_point(base);
    sheet->shows_all_rows = true;
    sheet_add_lead(sheet, "%s scaling against %s.", scaling->is_weak ? "Weak" : "Strong", base_name);
    add_best(sheet, scaling);
    FOR_EACH_IN (scaling->points, const struct scaling_point, point) {
        add_point(sheet, scaling, point, base);
        add_caveats(sheet, scaling, point);
    }
    if (scaling->left_out->len > 0)
        sheet_add_note(sheet, "%u of the %u runs are left out; --view runs shows which are incomplete.",
                       scaling->left_out->len, report->runs->len);
    if (scaling->points->len == 1)
        sheet_add_note(sheet,
                       "Give runs of several sizes or versions to compare them; spot-sweep makes them.");
    add_parts(report, sheet, base);
    return true;
}

static bool applies(struct report *report)
{
    return report_scaling(report)->points->len > 1;
}

static const struct view scaling_view = {
    .name = "scaling",
    .title = "Scaling",
    .purpose = "time, speedup and cost of all runs, by version and size",
    .chapter = CHAPTER_RUNS,
    .place = 10,
    .takes_all_runs = true,
    .columns = columns,
    .wholes = SPLIT_RANK | SPLIT_THREAD,
    .applies = applies,
    .fill = fill,
};
REGISTER_VIEW(scaling_view);
