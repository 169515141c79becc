/* A view fills one sheet. It is one file with a struct view and REGISTER_VIEW for it, named in
 * views/local.mk; --view, --csv, --help and the HTML page follow from that. See views/runs_view.c. */
#pragma once

#include "analysis/model/run/report.h"
#include "analysis/sheet/sheet.h"
#include "common/registry.h"

/* From the whole run down to the line. */
enum view_chapter {
    CHAPTER_OPENING,
    CHAPTER_MEMORY,
    CHAPTER_TIME,
    CHAPTER_PARALLEL,
    CHAPTER_MACHINE,
    CHAPTER_RUNS
};

/* What a reader of the whole report may switch a view to. */
enum view_variants {
    VARIANTS_NONE,
    VARIANTS_BY_CACHE,        /* each level; it opens at the one that matters most */
    VARIANTS_BY_CACHE_OR_ALL, /* likewise, but it opens with all levels together */
    VARIANTS_BY_LOOP          /* each notable loop */
};

struct view {
    const char *name;    /* for --view */
    const char *title;   /* "Hot loops" */
    const char *purpose; /* for --help: at most 65 characters, in lower case */
    enum view_chapter chapter;
    int place; /* within its chapter; in tens, to leave room */
    enum view_variants variants;
    bool shows_row_count; /* beside its title in a list of views */
    bool takes_all_runs;  /* and not only the chosen one */
    bool is_limitable;    /* --from and --to limit it; see model/timeline/run_part.h */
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

/* A function that is little more than one loop would only repeat that loop's row. */
#define MAIN_LOOP_SHARE 0.9

/* All views in the order in which they are shown, as struct view. */
const GPtrArray *view_list(void);

/* The heading that the page lists it under; empty for the first few. */
const char *view_chapter_name(const struct view *view);

/* NULL if there is none of that name. */
const struct view *view_find(const char *name);

/* For a view of what folding sums over ranks: if --rank asks for one of them, says why not and returns true.
 */
bool view_lacks_rank(const struct report *report, struct sheet *sheet);

/* Adds the columns of --by rank or --by thread in front of the one named `before`. */
void view_add_split_columns(const struct report *report, struct sheet *sheet, const char *before);

/* A new row, with its rank and thread if the sheet has those columns. */
struct sheet_row *view_add_split_row(struct sheet *sheet, uint64_t rank, uint64_t thread);

/* In full mode, adds `note` on what that does to the view's figures, in place of the general one. */
void view_note_full_mode(struct report *report, struct sheet *sheet, const char *note);

/* Creates and fills the view's sheet. NULL on error. */
struct sheet *view_make_sheet(const struct view *view, struct report *report, GError **error);
