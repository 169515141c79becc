/* The program's own names in a finding's sentences. The texts live as long as the finding. */
#pragma once

#include "analysis/advice/nest_rule.h"
#include "analysis/model/dependence/legality.h"

G_GNUC_PRINTF(2, 3) const char *wording_keep(struct finding *finding, const char *format, ...);

/* "`grid`", or without a name "the allocation at solver.c:12" */
const char *wording_data(struct finding *finding, const struct access_group *group);

/* "`grid` and `rhs`": the data of the blamed flows. */
const char *wording_blamed_data(struct finding *finding);

/* "`grid[j][i]`", or else as wording_data(). */
const char *wording_access(struct finding *finding, const struct access_group *group, uint64_t code);

/* "a", "a and b", "a, b and c"; of the texts in an array. A long list ends "and 2 more". */
const char *wording_list(struct finding *finding, const GPtrArray *texts);

/* "solver.c:41", or the function's name without debug information. */
const char *wording_place(struct finding *finding, const struct code_place *place);

/* "the `j` loop (solver.c:40)", or without its index "the loop at solver.c:40" */
const char *wording_loop(struct finding *finding, const struct program_loop *loop);

/* "`a[i - 1]` reads what line 12 wrote": the dependence that stands against a fix. */
const char *wording_dependence(struct finding *finding, const struct legality *legality);

/* The text of a place's line, or of the one that an instruction comes from; NULL if the profile lacks it. */
const char *wording_line_at(const struct finding *finding, const struct code_place *place);
const char *wording_source_line(const struct finding *finding, uint64_t code);

/* Adds what is known of the legality of a reordering that nothing forbids, and lowers its chance if nothing
 * is. */
void wording_add_legality(struct finding *finding, struct issue *issue, const struct legality *legality);

/* Ends the advice with the user's lines from `outer` inwards, or from the issue's own loop if that is NULL.
 * Without source text it gives the example instead, if there is one, with `number` for each @N@. */
void wording_show(struct finding *finding, struct issue *issue, const struct program_loop *outer,
                  const struct issue_example *example, long number);
