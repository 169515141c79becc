/* How an area adds to spot-report: views, options and export formats. Each is a constant that one line
 * registers, in a file that the area's .mk adds to bin_spot_report_SOURCES. See views/runs.c. */
#pragma once

#include "analysis/base/report.h"
#include "analysis/sheet/sheet.h"
#include "common/registry.h"

struct view {
    const char *name;    /* for --view */
    const char *title;   /* "Hot loops" */
    const char *purpose; /* for --help: at most 65 characters, in lower case */
    const struct sheet_column *columns;
    unsigned splits; /* the bits of enum split that it honours; --by with any other is refused */
    unsigned wholes; /* SPLIT_RANK if --rank cannot narrow it, and SPLIT_THREAD likewise; a warning says so */
    /* NULL, or whether the report has anything for it. --csv DIR writes every view all the same; the HTML
     * page leaves out those that do not apply, and those with no rows. */
    bool (*applies)(struct report *report);
    /* `sheet` has the title and columns above. Fails only for what the user must correct, with a
     * REPORT_ERROR; when there is no data it calls sheet_set_unavailable and succeeds. */
    bool (*fill)(struct report *report, struct sheet *sheet, GError **error);
};
#define REGISTER_VIEW(object) REGISTER(spot_views, object)

/* Lists end with {0}. Read the values with report_option. */
struct report_option {
    const char *name;     /* "cache", for --cache */
    const char *argument; /* "SIZE"; NULL for a flag */
    const char *help;
};

struct option_group {
    const char *name;  /* "target" */
    const char *title; /* "The target cache:" */
    const struct report_option *options;
    /* May be NULL. Refuses bad values with REPORT_ERROR_USAGE, before any file is read: `report` has only
     * its options. */
    bool (*check)(const struct report *report, GError **error);
    /* May be NULL. For an option that needs no profile, as --explain: returns the sheet to show in place of
     * any view, or NULL if the option was not given. Called after every check. */
    struct sheet *(*answer)(const struct report *report);
    /* May be NULL. Called after the output is written; failing makes the exit status 1. */
    bool (*finish)(struct report *report, GError **error);
};
#define REGISTER_OPTIONS(object) REGISTER(spot_option_groups, object)

/* A --format that is another tool's and shows no view. */
struct export_format {
    const char *name;
    const char *purpose; /* as for a view */
    bool (*write)(struct report *report, GString *out, GError **error);
    bool takes_all_runs;
};
#define REGISTER_EXPORT(object) REGISTER(spot_exports, object)

/* All views in the order in which they are shown, ending with NULL. Free the array with g_free. */
const struct view **view_list(void);

/* The heading that the page lists it under; empty for the first few. */
const char *view_chapter(const struct view *view);

/* NULL if there is none of that name. */
const struct view *view_find(const char *name);

/* For a view of what folding sums over ranks: if --rank asks for one of them, says why not and returns true.
 */
bool view_lacks_rank(const struct report *report, struct sheet *sheet);

/* Creates and fills the view's sheet. NULL on error. */
struct sheet *view_make_sheet(const struct view *view, struct report *report, GError **error);

/* The one of `names` (ending with NULL) that `typed` was most likely meant to be; NULL if none is close. */
const char *closest_name(const char *typed, const char *const *names);
