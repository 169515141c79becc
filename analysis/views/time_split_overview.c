/* The split of time, in the summary and on the default page, and the verdict on its largest part. */
#include "analysis/views/time_split_overview.h"

#include "analysis/model/parallel/efficiency.h"
#include "analysis/model/parallel/mpi_sites.h"
#include "analysis/model/run/names.h"
#include "analysis/model/split/time_split.h"
#include "analysis/views/frame/overview.h"

#include <inttypes.h>
#include <math.h>

/* POP's guidance is that 0.8 is acceptable; a loss is named as a limit a little before that. */
#define GOOD_EFFICIENCY 0.85
#define NOTABLE_LOSS (1 - GOOD_EFFICIENCY)

/* A smaller part gets no place in the chart. */
#define SHOWN_SHARE 0.01

/* A lone thread that computes for this share needs no chart. */
#define NEARLY_ALL 0.95

/* Of a part, for "mostly". */
#define MOST 0.5

static const struct metric metrics[PART_COUNT] = {
    [PART_COMPUTE] = {"compute_share", "Compute", UNIT_RATIO,
                      "The share of all threads' time that is in none of the next five."},
    [PART_MPI] = {"mpi_share", "MPI", UNIT_RATIO,
                  "The share in which their rank was in MPI, other than for files."},
    [PART_OPENMP_WAIT] = {"openmp_wait_share", "OpenMP waiting", UNIT_RATIO,
                          "The share spent waiting for other threads."},
    [PART_SERIAL] = {"serial_share", "Idle in serial code", UNIT_RATIO,
                     "The share in which workers idled while one thread ran serial code."},
    [PART_IO] = {"io_share", "I/O", UNIT_RATIO,
                 "The share spent reading, writing and formatting, on the CPU or waiting."},
    [PART_KERNEL] = {"kernel_share", "Kernel", UNIT_RATIO,
                     "The share in page faults, and in system calls that are neither I/O nor waiting."}};

static void add_metrics(struct report *report, struct sheet *summary)
{
    const struct time_split *split = report_time_split(report);
    for (enum time_part part = 0; part < PART_COUNT; part++)
        if (split->missing[part])
            overview_add_unavailable(summary, &metrics[part], split->missing[part]);
        else
            overview_add_metric(summary, &metrics[part], split->shares[part], split->bases[part]);
}

static char *describe_mpi_limit(struct report *report, const struct efficiency *e)
{
    if (e->load_balance < e->communication)
        return g_strdup_printf("Uneven work between ranks limits the run: rank %" PRIu64
                               " works for %s and the mean rank for %s, so the others wait in MPI",
                               e->busiest->row->rank, READABLE(e->busiest->outside_mpi_s, UNIT_SECONDS),
                               READABLE(e->mean_outside_mpi_s, UNIT_SECONDS));
    const struct mpi_calls_row *site = mpi_heaviest_site(report);
    g_autofree char *where = site ? mpi_site_describe(report->run, site) : NULL;
    return g_strdup_printf(
        "Communication limits the run: even the busiest rank spends %s of the time in MPI%s%s",
        READABLE(1 - e->communication, UNIT_RATIO), site ? ", and the costliest call is " : "",
        site ? where : "");
}

static char *describe_thread_limit(const struct efficiency *e)
{
    if (e->serial_share > e->openmp_wait_share)
        return g_strdup_printf("Serial code limits the run: threads idle through it for %s of their time",
                               READABLE(e->serial_share, UNIT_RATIO));
    return g_strdup_printf("Waiting between threads limits the run: it takes %s of their time",
                           READABLE(e->openmp_wait_share, UNIT_RATIO));
}

static double share_of_part(const struct time_split *split, enum time_part part)
{
    return split->missing[part] ? 0 : split->shares[part];
}

static double waiting_share(const struct time_split *split)
{
    return share_of_part(split, PART_MPI) + share_of_part(split, PART_OPENMP_WAIT) +
           share_of_part(split, PART_SERIAL);
}

/* The share in which workers idle while one thread does I/O. */
static double idle_in_io(const struct time_split *split)
{
    return share_of_part(split, PART_SERIAL) * split->serial_io;
}

static void add_parallel_verdict(struct report *report, struct page *page, const struct time_split *split)
{
    const struct efficiency *e = &report_efficiency(report)->whole;
    double waiting = waiting_share(split);
    if (waiting <= NOTABLE_LOSS) {
        if (e->parallel >= GOOD_EFFICIENCY && split->shares[PART_COMPUTE] - split->asleep > MOST)
            page_add_verdict(page, waiting,
                             "Parallel efficiency is %s, so what limits the run is the computation itself.",
                             READABLE(e->parallel, UNIT_RATIO));
        return;
    }
    /* A part of a folded run does not tell ranks apart. */
    if ((report->whole && report->run->folded) ||
        waiting - idle_in_io(split) <
            fmax(share_of_part(split, PART_IO) + idle_in_io(split), share_of_part(split, PART_KERNEL))) {
        page_add_verdict(page, waiting, "Waiting for other ranks or threads takes %s of the time.",
                         READABLE(waiting, UNIT_RATIO));
        return;
    }
    g_autofree char *limit = share_of_part(split, PART_MPI) > MOST * waiting ? describe_mpi_limit(report, e)
                                                                             : describe_thread_limit(e);
    page_add_verdict(page, waiting, "%s. Parallel efficiency is %s.", limit,
                     READABLE(e->parallel, UNIT_RATIO));
}

/* The function of the program's under which most of a part lies, as ", mostly in ..."; or "". */
static char *describe_place(const struct run *run, struct time_place top)
{
    if (top.share <= MOST)
        return g_strdup("");
    struct named_place place = place_of_code(run, top.code);
    g_autofree char *where =
        top.line_share > MOST ? place_describe(&place) : function_describe(run, top.code);
    return g_strdup_printf(", mostly from %s", where);
}

/* Those who wait for it lose their time to it too. */
static void add_io_verdict(struct report *report, struct page *page, const struct time_split *split)
{
    double io = split->shares[PART_IO], serial = idle_in_io(split);
    if (io + serial <= NOTABLE_LOSS)
        return;
    bool limits = io + serial >= fmax(split->shares[PART_COMPUTE], waiting_share(split) - serial);
    g_autofree char *place = describe_place(report->run, split->io_place);
    g_autoptr(GString) text = g_string_new(limits ? "I/O limits the run: " : "");
    g_string_append_printf(text, "%s takes %s of the time%s",
                           split->formatting > MOST ? limits ? "formatted text" : "Formatted I/O"
                           : limits                 ? "it"
                                                    : "I/O",
                           READABLE(io, UNIT_RATIO), place);
    if (serial >= SHOWN_SHARE)
        g_string_append_printf(text, ", and the other threads idle through it for another %s",
                               READABLE(serial, UNIT_RATIO));
    page_add_verdict(page, limits ? fmax(io + serial, waiting_share(split)) + SHOWN_SHARE : io + serial,
                     "%s.", text->str);
}

static void add_kernel_verdict(struct report *report, struct page *page, const struct time_split *split)
{
    double kernel = split->shares[PART_KERNEL];
    if (kernel <= NOTABLE_LOSS)
        return;
    g_autofree char *place = describe_place(report->run, split->kernel_place);
    page_add_verdict(page, kernel, "%s %s of the time%s.",
                     time_split_largest(split) == PART_KERNEL
                         ? "The kernel limits the run: page faults and system calls take"
                         : "Page faults and system calls take",
                     READABLE(kernel, UNIT_RATIO), place);
}

static bool is_shown(const struct time_split *split, enum time_part part)
{
    return part == PART_COMPUTE ? !split->missing[part] : share_of_part(split, part) >= SHOWN_SHARE;
}

void time_split_add_chart(struct report *report, struct sheet *section)
{
    const struct time_split *split = report_time_split(report);
    struct chart *chart = sheet_add_chart(section, CHART_SPLIT, "Time of all threads");
    chart->y = (struct chart_axis){"Time", UNIT_SECONDS, false};
    for (enum time_part part = 0; part < PART_COUNT; part++)
        if (is_shown(split, part))
            chart_add_bar(chart, metrics[part].label, split->shares[part] * split->all_s);
}

static void add_to_page(struct report *report, struct page *page)
{
    const struct time_split *split = report_time_split(report);
    const struct efficiency *whole = &report_efficiency(report)->whole;
    if (whole->threads > 1 && whole->openmp_basis < BASIS_WEAK)
        add_parallel_verdict(report, page, split);
    if (split->bases[PART_IO] < BASIS_WEAK) {
        add_io_verdict(report, page, split);
        add_kernel_verdict(report, page, split);
    }
    /* With more threads, the section on efficiency has the chart, but that is only for the whole run. */
    if ((report->whole && !split->missing[PART_COMPUTE]) ||
        (whole->threads == 1 && split->bases[PART_COMPUTE] < BASIS_WEAK &&
         split->shares[PART_COMPUTE] < NEARLY_ALL))
        time_split_add_chart(
            report, page_add_section(page, ORDER_TIME_SPLIT, "Where the time goes", NULL, "summary"));
}

static const struct overview_part part = {ORDER_TIME_SPLIT, add_metrics, add_to_page};
REGISTER_LIMITABLE_OVERVIEW(part);
