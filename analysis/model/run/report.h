/* What a view works from: the runs that were read, the chosen one, the options, and cached models. */
#pragma once

#include "analysis/base/basis.h"
#include "profile/profile.h"

#include <glib.h>
#include <stdbool.h>

#define REPORT_ERROR (report_error_quark())
GQuark report_error_quark(void);

/* The values are the exit statuses. An error of any other domain gives 1. */
enum report_error {
    REPORT_ERROR_INPUT = 1,
    REPORT_ERROR_USAGE = 2
};

/* Both set `error` and return false. */
bool report_refuse_input(GError **error, const char *format, ...) G_GNUC_PRINTF(2, 3);
bool report_refuse_usage(GError **error, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* --by */
enum split {
    SPLIT_NONE = 0,
    SPLIT_RANK = 1 << 0,
    SPLIT_THREAD = 1 << 1,
    SPLIT_LOOP = 1 << 2,
    SPLIT_PATH = 1 << 3,
    SPLIT_SITE = 1 << 4
};

#define EVERY_ID UINT64_MAX

struct report {
    GPtrArray *runs;       /* every struct run that was read, oldest first */
    const struct run *run; /* the one that --run chose, or the latest */
    uint64_t rank, thread; /* --rank and --thread, or EVERY_ID */
    enum split by;
    struct report *whole; /* NULL, unless `run` is the part that --from and --to chose of that report's */
    struct report_state *state;
};

/* Whether --rank and --thread keep a row with these keys. */
bool report_keeps_rank(const struct report *report, uint64_t rank);
bool report_keeps(const struct report *report, uint64_t rank, uint64_t thread);

/* Whether --thread asks for instructions, calls or cache figures that a chosen rank has only as sums. Those
 * of the other ranks would not match the thread's time, so none may be used. */
bool report_lacks_thread(const struct report *report);

/* The last value given for an option ("" for a flag), or NULL. */
const char *report_option(const struct report *report, const char *name);

/* All its values in order, ending with NULL. Never NULL itself. */
const char *const *report_option_values(const struct report *report, const char *name);

/* Something that several views compute from the chosen run, such as the cache model. `build` may depend on
 * every option but --loop and --by, may use other models, and may return NULL. */
struct model_kind {
    void *(*build)(struct report *report);
    GDestroyNotify destroy;
};

/* Builds the model at the first call. The report owns it. */
void *report_model(struct report *report, const struct model_kind *kind);

/* For what a model learns of the code, which holds for any part of the run. */
void *report_model_of_whole(struct report *report, const struct model_kind *kind);

/* The same options applied to another of `runs`, with models of its own. `report` owns the result. */
struct report *report_for_run(struct report *report, const struct run *run);

/* The same options applied to a part of the run; see timeline/run_part.h. `report` owns both. */
struct report *report_for_part(struct report *report, struct run *part);

/* The same run with one option replaced, as by --cache 1M, or removed by NULL. `report` owns the result. */
struct report *report_with_option(struct report *report, const char *name, const char *value);

/* The latest run with this id or label. NULL, with an error that lists the runs, if there is none. */
const struct run *report_find_run(const struct report *report, const char *id_or_label, GError **error);

/* One line on standard error; the same line twice counts once. */
void report_warn(struct report *report, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* For main and for tests: a report with no run and no option. Set `runs` and `run`, which it only borrows. */
struct report *report_create(void);
void report_destroy(struct report *report);
void report_add_option(struct report *report, const char *name, const char *value);

/* report_with_option for an option that no model reads, such as --loop: it shares the models of `report`. */
struct report *report_with_selection(struct report *report, const char *name, const char *value);
