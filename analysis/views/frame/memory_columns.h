/* The columns that the views of the cache model share. */
#pragma once

#include "analysis/model/cache/memory_model.h"
#include "analysis/model/run/names.h"
#include "analysis/model/run/option_group.h"
#include "analysis/sheet/sheet.h"

/* Below this fetch ratio at the leading level, the caches serve the program. */
#define RESIDENT_RATIO 0.002

// clang-format off
#define ACCESSES_COLUMN(show) {"accesses", "Accesses", UNIT_COUNT, show, "Loads and stores; a read-modify-write is one."}
#define FETCHES_COLUMN(show) {"fetches", "Fetches", UNIT_COUNT, show, "Lines brought into the cache."}
#define FETCH_RANGE_COLUMNS(show) \
    {"fetches_low", "At least", UNIT_COUNT, show, "The lower end of the likely range of the fetches."}, \
    {"fetches_high", "At most", UNIT_COUNT, show, "Its upper end."}
#define FETCH_RATIO_COLUMN(show) {"fetch_ratio", "Fetch ratio", UNIT_RATIO, show, "Fetches per access."}
#define MISS_RATIO_COLUMN(show) {"miss_ratio", "Miss ratio", UNIT_RATIO, show, \
    "The fetches that neither a software prefetch nor a modelled stride prefetcher hides, per access."}
#define FETCH_UTILIZATION_COLUMN(show) {"fetch_utilization", "Fetch use", UNIT_RATIO, show, \
    "The share of fetched bytes that were read or written before their eviction."}
#define WRITEBACKS_COLUMN(show) {"writebacks", "Write-backs", UNIT_COUNT, show, "Changed lines that left the cache."}
#define WRITEBACK_UTILIZATION_COLUMN(show) {"writeback_utilization", "Write use", UNIT_RATIO, show, \
    "The share of written-back bytes that were changed."}
#define OBJECT_COLUMNS \
    {"object", "Object", UNIT_TEXT, SHOW_NEVER, "A global's name, or where the memory was allocated."}, \
    {"variable", "Variable", UNIT_TEXT, SHOW_NEVER, "What the program calls it; empty if that is not known."}, \
    {"data", "Data", UNIT_TEXT, SHOW_ALWAYS, "The variable with the place of its allocation, or else the object."}
// clang-format on

/* Each sets those of its columns that the sheet has. */
void row_set_traffic(struct sheet_row *row, struct report *report, const struct traffic *traffic);
void row_set_code_place(struct sheet_row *row, const struct code_place *place);

/* Says which cache the sheet is for, or why it has no cache figures. */
void sheet_describe_target(struct sheet *sheet, struct report *report, const struct cache_target *target);

/* A chart of ratios by cache size, with the machine's caches marked. */
struct chart *sheet_add_cache_chart(struct sheet *sheet, struct report *report, const char *title,
                                    const char *x_title, const char *y_title);

/* Checks the target, and finds the loop that --loop names: NULL without the option. */
bool memory_view_begin(struct report *report, const struct program_loop **loop, GError **error);

bool memory_view_applies(struct report *report);

/* Whether text leaves out a row that has these shares of the program's accesses and fetches. */
bool traffic_is_minor(const struct traffic *part, const struct traffic *whole);

/* --loop */
extern const struct option_group loop_options;
