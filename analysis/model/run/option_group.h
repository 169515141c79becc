/* The options of one model or view. cli/usage.c lists the groups, and report_option gives the values. */
#pragma once

#include "analysis/model/run/report.h"

/* Lists end with {0}. */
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
};
