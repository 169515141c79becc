/* spot-report --explain KIND */
#pragma once

#include "analysis/model/run/option_group.h"
#include "analysis/sheet/sheet.h"

extern const struct option_group explain_options;

/* The sheet to show in place of any view; NULL if the option was not given. It needs no profile. */
struct sheet *explain_make_sheet(const struct report *report);
