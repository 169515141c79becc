/* What the kinds about I/O share. */
#pragma once

#include "analysis/advice/issue.h"
#include "analysis/model/io/io_causes.h"

/* The share of the run that an edit of a function's I/O must save. */
#define MIN_IO_GAIN 0.03

/* Seconds that the run would save if all ranks shared a function's I/O. 0 unless one does it while the others
 * wait. */
double io_one_rank_saved_s(struct report *report, const struct io_causes *causes);

/* The share of the run that goes with `saved_s` of causes->all.time_s, once the I/O is shared out. */
double io_gain(struct report *report, const struct io_causes *causes, double saved_s);

/* An issue at the costliest call of `cause`, with the file as its object. */
struct issue *io_issue_add(struct report *report, struct issue_list *issues, const struct issue_kind *kind,
                           const struct io_causes *causes, const struct io_cause *cause, double gain);

/* " It writes 12 MiB to out.dat.", or "" if the function itself moves nothing. Free it with g_free. */
char *io_describe_bytes(const struct io_causes *causes);
