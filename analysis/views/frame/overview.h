/* How an area adds to the summary view and to the default page, which must fit about 70 lines in all. */
#pragma once

#include "analysis/base/report.h"
#include "analysis/sheet/sheet.h"
#include "common/registry.h"

/* Places in the summary, in the verdict and among the sections. Add 1 to 9 to follow another part. */
enum overview_order {
    ORDER_RUN = 0,
    ORDER_TIME_SPLIT = 10,
    ORDER_EFFICIENCY = 20,
    ORDER_FUNCTIONS = 30,
    ORDER_MEMORY = 40,
    ORDER_LOOPS = 50,
    ORDER_COMPUTE = 60,
    ORDER_ENERGY = 70,
    ORDER_TRUST = 80,
    ORDER_ISSUES = 90
};

struct metric {
    const char *name;  /* "parallel_efficiency" */
    const char *label; /* "Parallel efficiency" */
    enum unit unit;
    const char *help;
};

/* Adds a row to the summary. A metric of the reference is always added, if only as unavailable. */
void summary_add(struct sheet *summary, const struct metric *metric, double value, enum basis basis);
void summary_add_unavailable(struct sheet *summary, const struct metric *metric, const char *reason);

struct page;

/* One or two plain sentences for the verdict at the top. `weight` is the share of the run's time, from 0 to
 * 1, that the finding is about: the page leads with the heaviest. */
void page_add_verdict(struct page *page, double weight, const char *format, ...) G_GNUC_PRINTF(3, 4);

/* A section of a few lines, which the page owns. Text shows only the first five rows unless the sheet has
 * shows_all_rows; `view` names the view with the rest, or is NULL. Add none when there is nothing to say. */
struct sheet *page_add_section(struct page *page, int order, const char *title,
                               const struct sheet_column *columns, const char *view);

/* A sentence on what limits the trust in this measurement, and its remedy. The frame itself covers run
 * length, sample counts, debug information, incomplete runs, full mode, and the tables notes and overflows.
 */
void page_add_caveat(struct page *page, const char *format, ...) G_GNUC_PRINTF(2, 3);

struct overview_part {
    int order;                                                         /* enum overview_order */
    void (*add_metrics)(struct report *report, struct sheet *summary); /* may be NULL */
    void (*add_to_page)(struct report *report, struct page *page);     /* may be NULL */
};
#define REGISTER_OVERVIEW(object) REGISTER(spot_overview_parts, object)
