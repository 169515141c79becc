/* Renders what the command asks for, and writes it where it belongs. */
#pragma once

#include "analysis/cli/command.h"
#include "common/outfile.h"

/* What spot-report may overwrite: see own_output.c. */
extern const struct outfile_kind report_outfile;

/* Refuses an output that would replace an input or a file that is no report, or that cannot be made. */
bool output_check(const struct command *command, const struct report *report, GError **error);

bool output_report(const struct command *command, struct report *report, GError **error);

/* Sorts and cuts the sheet as the command says, and writes it. */
bool output_sheet(const struct command *command, struct report *report, struct sheet *sheet, GError **error);
