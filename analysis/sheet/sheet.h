/* A table of typed cells with its prose and charts. Views fill sheets, and every format renders any sheet.
 *
 * All text is copied, and may come straight from a profile: renderers make it safe. Columns are named by
 * their CSV name; naming one that the sheet lacks is a programming error, and aborts. A cell that is never
 * set, or is set to NAN or NULL, is unknown. Add ALL rows, most important first: text output cuts the list
 * at --top, and CSV and JSON hold everything. */
#pragma once

#include "analysis/base/basis.h"
#include "analysis/base/units.h"
#include "analysis/sheet/chart.h"
#include "analysis/sheet/short_names.h"
#include "common/arrays.h"

#include <glib.h>
#include <math.h>
#include <stdbool.h>

/* Where a column appears beside CSV and JSON, which have them all. Text drops columns from the lowest
 * class and from the right until the table fits, and leaves out those that are unknown in every row. */
enum show {
    SHOW_ALWAYS,
    SHOW_USUALLY,
    SHOW_IF_ROOM,
    SHOW_NEVER, /* only in CSV and JSON */
    /* Long text, set under its row after its heading. With such a column, text and HTML show rows as
     * cards. Lines that start with four spaces are code and are not wrapped. */
    SHOW_AS_PROSE
};

/* Lists of columns end with {0}. Text and HTML join a UNIT_FILE column "file" and a column "line" into
 * file:line. HTML links the columns "loop" and "issue" to the rows of the views loops and issues. */
struct sheet_column {
    const char *name;    /* for CSV and JSON: "time_s" */
    const char *heading; /* for people: "Time"; text may break it at a space */
    enum figure_unit unit;
    enum show show;
    const char *help; /* one sentence */
};

struct sheet_cell {
    double number; /* NAN if unknown */
    char *text;    /* a text's value; for an unknown number the reason, if there is one */
    enum figure_unit unit;
    struct code_name name; /* what people read in place of a function's symbol; no text if they read that */
};

/* NULL for a number. */
static inline const char *cell_text(const struct sheet_cell *cell)
{
    return unit_is_text(cell->unit) ? cell->text : NULL;
}

static inline bool cell_is_known(const struct sheet_cell *cell)
{
    return unit_is_text(cell->unit) ? cell->text && *cell->text : !isnan(cell->number);
}

struct sheet_row {
    struct sheet *sheet;
    int depth;         /* in a tree: indents the first UNIT_FUNCTION column, or else the first text column */
    bool is_minor;     /* only for CSV and JSON: text and HTML leave it out */
    char *title;       /* of its card, in a sheet with prose */
    size_t number;     /* that stands before the title */
    const char *group; /* static text: HTML gathers cards under it, as "Bandwidth", "Latency", "Sharing" */
    const char *help;  /* static text: what a row that is itself a term means */
    struct sheet_cell cells[];
};

struct sheet {
    const char *name; /* the view's; NULL for a part or a section */
    char *title;
    GArray *columns;  /* struct sheet_column */
    GPtrArray *rows;  /* struct sheet_row */
    GPtrArray *leads; /* paragraphs above the table */
    GPtrArray *notes; /* paragraphs below it */
    GPtrArray *charts;
    GPtrArray *parts;         /* further sheets, which text and HTML show below this one */
    char *unavailable;        /* why there are no rows */
    const char *first_column; /* NULL, or the column that people see first, wherever CSV has it */
    bool shows_all_rows;      /* a listing or a curve, which only an explicit --top cuts */
    bool warns_of_distortion; /* a note says that its times are not those of a plain run */
};

/* `columns` may be NULL, for a sheet of prose and charts alone. */
struct sheet *sheet_create(const char *title, const struct sheet_column *columns);
void sheet_destroy(struct sheet *sheet);

/* Before the first row: adds a column in front of the one named `before`, or at the end if that is NULL. */
void sheet_add_column(struct sheet *sheet, struct sheet_column column, const char *before);

/* The index of a column, or -1. */
int sheet_find_column(const struct sheet *sheet, const char *name);

static inline struct sheet_column *sheet_column_at(const struct sheet *sheet, size_t index)
{
    return &g_array_index(sheet->columns, struct sheet_column, index);
}

/* Whether a column is SHOW_AS_PROSE. */
bool sheet_has_prose(const struct sheet *sheet);

struct sheet_row *sheet_add_row(struct sheet *sheet);

/* The finding in plain sentences, above the table. */
void sheet_add_lead(struct sheet *sheet, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* A remark below the table. The same note twice counts once. */
void sheet_add_note(struct sheet *sheet, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Says in a sentence why there is nothing to show, and what would give something. This is no error:
 * CSV still has its header, and the sentence goes to standard error. Returns true, for a view to return. */
bool sheet_set_unavailable(struct sheet *sheet, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* The sheet owns the results. */
struct chart *sheet_add_chart(struct sheet *sheet, enum chart_kind kind, const char *title);
struct sheet *sheet_add_part(struct sheet *sheet, const char *title, const struct sheet_column *columns);

/* Stable, with unknown cells last. A tree keeps its shape: rows move among their siblings. */
void sheet_sort(struct sheet *sheet, const char *column, bool largest_first);

void row_set(struct sheet_row *row, const char *column, double value);
void row_set_text(struct sheet_row *row, const char *column, const char *text);
void row_printf(struct sheet_row *row, const char *column, const char *format, ...) G_GNUC_PRINTF(3, 4);

/* For code that fills several sheets: does nothing if this one lacks the column. */
void row_set_if_present(struct sheet_row *row, const char *column, double value);

/* For a column whose unit changes from row to row. */
void row_set_as(struct sheet_row *row, const char *column, double value, enum figure_unit unit);

/* An unknown number with its reason, which text and HTML give once below the table. */
void row_set_unknown(struct sheet_row *row, const char *column, const char *reason);

/* Sets the column "basis". */
void row_set_basis(struct sheet_row *row, enum basis basis);

void row_set_title(struct sheet_row *row, size_t number, const char *format, ...) G_GNUC_PRINTF(3, 4);

/* NAN or NULL if unknown. */
double row_number(const struct sheet_row *row, const char *column);
const char *row_text(const struct sheet_row *row, const char *column);

#define BASIS_COLUMN                                                                                       \
    {                                                                                                      \
        "basis", "Basis", UNIT_BASIS, SHOW_USUALLY,                                                        \
            "How far the figures can be trusted: exact, sampled, modelled, weak (too little evidence) or " \
            "unavailable."                                                                                 \
    }
