/* The command line of spot-report. */
#pragma once

#include "analysis/exports/export.h"
#include "analysis/render/render.h"
#include "analysis/views/frame/view.h"

enum format {
    FORMAT_TEXT,
    FORMAT_CSV,
    FORMAT_JSON,
    FORMAT_HTML,
    FORMAT_SVG,
    FORMAT_EXPORT
};

#define ALL_ROWS SIZE_MAX

struct command {
    const struct view *view; /* NULL for the default page */
    enum format format;
    const struct export_format *export;
    enum csv_dialect dialect;
    size_t top;   /* 0 without --top */
    size_t chart; /* from 1 */
    char **files; /* owned; never empty */
    bool has_default_file;
    bool wants_help; /* and it has been printed; nothing else is set */
};

/* Fills in `command`, and the options, rank, thread and split of `report`. */
bool command_parse(struct command *command, struct report *report, char **argv, GError **error);

/* Refuses `typed` as a `what`, with the closest of `names` or else all of them. */
bool command_refuse_name(GError **error, const char *what, const char *typed, const char *const *names);
