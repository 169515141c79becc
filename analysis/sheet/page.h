/* The default page: verdicts, then sections of a few lines each. Like a sheet, it knows no format. */
#pragma once

#include "analysis/sheet/sheet.h"

struct page_verdict {
    double weight;
    char *text;
};

/* One thing that the trust in the figures depends on. */
struct page_check {
    const char *name, *help;
    char *finding; /* a phrase that makes sense without the name */
    bool is_good;
};

/* Where a format that has room to choose puts a section. */
enum section_role {
    SECTION_PLAIN,
    SECTION_OPENING, /* two of these stand side by side at the top */
    SECTION_ADVICE,  /* follows those */
    SECTION_WIDE
};

/* The rows that a section shows, unless its sheet has shows_all_rows. */
#define SECTION_ROWS 5

struct page_section {
    int order;
    const char *view; /* where the rest is; may be NULL */
    enum section_role role;
    bool opens_with_checks;
    struct sheet *sheet;
};

struct page {
    char *title;    /* the run's label */
    char *subtitle; /* its size, length and mode */
    char *command;
    GArray *verdicts; /* struct page_verdict */
    GArray *sections; /* struct page_section */
    GArray *checks;   /* struct page_check */
    GPtrArray *caveats;
};

/* Copies the texts. */
struct page *page_create(const char *title, const char *subtitle, const char *command);
void page_destroy(struct page *page);

/* One or two plain sentences for the verdict at the top. `weight` is the share of the run's time, from 0 to
 * 1, that the finding is about. */
void page_add_verdict(struct page *page, double weight, const char *format, ...) G_GNUC_PRINTF(3, 4);

/* The page owns the result. `view` names the view with the rest, or is NULL. Add no section when there is
 * nothing to say. */
struct sheet *page_add_section(struct page *page, int order, const char *title,
                               const struct sheet_column *columns, const char *view);

/* `name` and `help` are static. */
void page_add_check(struct page *page, const char *name, const char *help, bool is_good, const char *format,
                    ...) G_GNUC_PRINTF(5, 6);

/* A sentence on what limits the trust in this measurement, and its remedy. */
void page_add_caveat(struct page *page, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Puts the heaviest verdict first, and the sections in their order. */
void page_sort(struct page *page);
