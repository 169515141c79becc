/* The default page, as the renderers see it. Areas add to it through overview.h. */
#pragma once

#include "analysis/views/frame/overview.h"

struct verdict {
    double weight;
    char *text;
};

/* One thing that the trust in the figures depends on. The section ORDER_TRUST opens with these. */
struct check {
    const char *name, *help;
    char *finding; /* a phrase that makes sense without the name */
    bool is_good;
};

struct section {
    int order;
    const char *view; /* where the rest is; may be NULL */
    struct sheet *sheet;
};

struct page {
    char *title;    /* the run's label */
    char *subtitle; /* its size, length and mode */
    char *command;
    GArray *verdicts; /* struct verdict, the heaviest first */
    GArray *sections; /* struct section, in order */
    GArray *checks;   /* struct check */
    GPtrArray *caveats;
};

struct page *page_create(struct report *report);
void page_destroy(struct page *page);

/* All parts in order, as struct overview_part. Free with g_ptr_array_unref. */
GPtrArray *overview_parts(void);
