/* A --format that is another tool's and shows no view. */
#pragma once

#include "analysis/model/run/report.h"

struct export_format {
    const char *name;
    const char *purpose; /* for --help: at most 65 characters, in lower case */
    bool (*write)(struct report *report, GString *out, GError **error);
    bool takes_all_runs;
};

extern const struct export_format callgrind_format, extrap_format, folded_format;
