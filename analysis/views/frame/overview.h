/* How an area adds to the summary view and to the default page, which must fit about 70 lines in all.
 * Run length, sample counts, debug information, incomplete runs, full mode, and the tables notes and
 * overflows have their caveats already. */
#pragma once

#include "analysis/model/run/report.h"
#include "analysis/sheet/page.h"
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
    enum figure_unit unit;
    const char *help;
};

/* Adds a row to the summary. A metric of the reference is always added, if only as unavailable. */
void overview_add_metric(struct sheet *summary, const struct metric *metric, double value, enum basis basis);
void overview_add_unavailable(struct sheet *summary, const struct metric *metric, const char *reason);

struct overview_part {
    int order;                                                         /* enum overview_order */
    void (*add_metrics)(struct report *report, struct sheet *summary); /* may be NULL */
    void (*add_to_page)(struct report *report, struct page *page);     /* may be NULL */
};
#define REGISTER_OVERVIEW(object) REGISTER(spot_overview_parts, object)

/* The same for one that holds for a part of the run too. --from and --to leave the others out. */
#define REGISTER_LIMITABLE_OVERVIEW(object) REGISTER(spot_limitable_overviews, object)

bool overview_is_limitable(const struct overview_part *part);

/* All parts in order, as struct overview_part. Free with g_ptr_array_unref. */
GPtrArray *overview_parts(void);
