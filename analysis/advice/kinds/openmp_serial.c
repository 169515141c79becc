#include "analysis/advice/parallel_issue.h"
#include "analysis/base/slots.h"
#include "analysis/model/calls/time_use.h"
#include "analysis/model/parallel/openmp.h"
#include "analysis/model/run/loop_labels.h"
#include "analysis/model/split/time_split.h"

/* Every program reads input and starts up. Less than this is not worth restructuring it. */
#define MIN_SERIAL_SHARE 0.10
#define MIN_SERIAL_S 0.05
/* Code with less of the serial time than this is not where to start. */
#define MIN_PLACE_SHARE 0.10

static const struct issue_kind kind;

static const struct issue_example example = {
    .c = {"for (i = 0; i < n; i++)", "#pragma omp parallel for\nfor (i = 0; i < n; i++)"},
    .fortran = {"do i = 1, n", "!$omp parallel do\ndo i = 1, n"},
};

/* The loop around the program's code, or else its function. */
static uint64_t unit_of(const struct run *run, uint64_t code, uint64_t path)
{
    struct named_place place = place_of_code(run, program_code_of(run, code, path));
    return place.loop_id ? place.loop_id : place.function_id;
}

static bool is_main(const struct report *report, uint64_t rank, uint64_t thread)
{
    return thread == 0 && report_keeps_rank(report, rank);
}

/* Threads do not speed I/O up, and it has kinds of its own. */
static bool is_computing(struct report *report, uint64_t code, uint64_t path, uint64_t activity)
{
    return time_use_at(report, code, path, activity) == USE_COMPUTE;
}

static struct code_time hottest_serial_code(struct report *report)
{
    const struct run *run = report->run;
    g_autoptr(GHashTable) times = slots_create();
    FOR_EACH_ROW (run, samples, sample)
        if (is_main(report, sample->rank, sample->thread) &&
            is_computing(report, sample->code, sample->path, sample->activity))
            code_times_add(times, unit_of(run, sample->code, sample->path), sample->time_ns / 1e9);
    FOR_EACH_ROW (run, openmp_samples, sample)
        if (is_main(report, sample->rank, sample->thread))
            code_times_add(times, unit_of(run, sample->code, sample->path), -(sample->time_ns / 1e9));
    return code_times_top(times);
}

static void name_hottest(struct issue *issue, struct report *report, double serial_s)
{
    struct code_time hottest = hottest_serial_code(report);
    if (hottest.seconds < MIN_PLACE_SHARE * serial_s) {
        issue_add_advice(
            issue, "No one loop stands out in it; --view functions --thread 0 shows where the main thread "
                   "computes and waits. Overlap input and output with the computation, or use fewer "
                   "threads and more ranks.");
        return;
    }
    const char *loop = loop_label(report, hottest.code);
    struct named_place place = (loop ? place_of_loop : place_of_function)(report->run, hottest.code);
    issue_place_set(&issue->place, loop, place.function, *place.file ? place.file : NULL, place.line);
    g_autofree char *where = place_describe(&place);
    issue_add_evidence(issue, "The largest part, %s, is in %s.", AS_SECONDS(hottest.seconds), where);
    issue_add_advice(
        issue, "Run that code in parallel too, if its iterations are independent. If it must stay serial, "
               "fewer threads and more ranks make better use of the cores.");
    if (loop)
        issue_add_example(issue, &example, 0);
}

static void find_outside_regions(struct report *report, struct issue_list *issues)
{
    const struct openmp_model *model = openmp_model(report);
    bool opened_by_main = false;
    FOR_EACH_PART (model->region_parts, part)
        opened_by_main |= part->figures.calls > 0 && is_main(report, part->rank, part->thread);
    double serial_s = model->serial_s * (1 - report_time_split(report)->serial_io);
    if (!opened_by_main || model->threads < 2 || serial_s < MIN_SERIAL_S ||
        serial_s < MIN_SERIAL_SHARE * model->main_s)
        return;
    double share = serial_s / model->main_s;
    struct issue *issue = issue_add(issues, &kind, share * (1 - 1 / model->threads));
    issue_add_evidence(
        issue,
        "For %s, which is %s of the run, the main thread computes alone while the rest of its team of %.0f "
        "is idle. No number of threads can make the run more than %s faster than it is.",
        AS_SECONDS(serial_s), AS_SHARE(share), model->threads, READABLE(1 / share, UNIT_FACTOR));
    name_hottest(issue, report, serial_s);
    parallel_issue_doubt_waits(issue, report);
}

static void find_singles(struct report *report, struct issue_list *issues, const struct openmp_region *region)
{
    FOR_EACH_PART (region->constructs, barrier) {
        double lost_s = barrier->figures.single_s;
        if (lost_s <= MIN_SERIAL_SHARE * region->figures.time_s || lost_s < MIN_SERIAL_S)
            continue;
        struct issue *issue = issue_add(issues, &kind, lost_s * region->share_per_s);
        parallel_issue_set_code(issue, report, barrier->code);
        issue_add_evidence(
            issue, "In region %s, the other threads wait %s in all while one runs a single construct.",
            region->label, AS_SECONDS(lost_s));
        parallel_issue_doubt_waits(issue, report);
        issue_add_advice(issue, "%s",
                         region->figures.tasks > 0
                             ? "The one thread does too much between the tasks that it creates. Move "
                               "that work into the tasks, or let tasks create further tasks."
                             : "Share that work out with a worksharing loop, or add nowait and give the "
                               "others a dynamically scheduled loop to do meanwhile.");
    }
}

static void find(struct report *report, struct issue_list *issues)
{
    const struct openmp_model *model = openmp_model(report);
    find_outside_regions(report, issues);
    FOR_EACH_IN (model->regions, struct openmp_region, region)
        find_singles(report, issues, region);
}

static const struct issue_kind kind = {
    .name = "openmp-serial",
    .title = "One thread works while the others are idle",
    .class = CLASS_PARALLEL,
    .group = GROUP_PARALLEL,
    .explanation =
        "Code outside parallel regions, and in single constructs, runs on one thread however many there "
        "are. By Amdahl's law its share of the run grows with every thread that you add.\n\n"
        "spot takes the main thread's time outside regions, MPI and I/O, and reports it when it is a "
        "tenth of the run. The time samples say which loop or function holds most of it. The gain assumes "
        "that all of it can be shared out.\n\n"
        "Make the named loop parallel. Initialising arrays in parallel also puts their pages near the "
        "threads that use them. If the code must stay serial, run fewer threads and more ranks.",
    .find = find,
};
REGISTER_ISSUE_KIND(kind);
