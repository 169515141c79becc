/* The user's own lines, for showing beside a finding. */
#pragma once

#include "analysis/model/run/report.h"

/* The lines that matter of `file`: the heads of the loops from `outer_loop` inwards to the marked line, and
 * the statement on that line, with `access` underlined if it is not NULL and is found there. `outer_loop` is
 * loops.loop, or 0. Each line starts with four spaces, then its number unless it is the underline or the
 * "..." for lines left out, and ends with \n. At most 8 lines, none wider than a terminal. NULL if the
 * profile lacks the text. Free it with g_free. */
char *excerpt_text(struct report *report, uint64_t outer_loop, const char *file, unsigned line,
                   const char *access);
