/* What the kinds share whose gain is a part of the time that was sampled in the kernel or in libraries. */
#pragma once

#include "analysis/advice/issue.h"
#include "analysis/model/run/names.h"

/* A line of the user's, and the innermost loop around it or around a call that led to it. */
struct user_site {
    uint64_t code, loop; /* 0 if there is none */
};

/* From the program's instruction `code`, or 0, outwards along `path` and past code from system headers. */
struct user_site user_site_of(const struct run *run, uint64_t code, uint64_t path);

/* The share of the run that goes if each thread saves its seconds in `saved_s`, a table from slots_create()
 * of doubles by thread, summed over ranks. NAN in full mode, which distorts times. */
double saved_time_gain(struct report *report, GHashTable *saved_s);

void issue_set_user_site(struct issue *issue, struct report *report, struct user_site site);

/* Appends the user's text of the issue's line to the advice, if the profile has it. */
void issue_add_own_line(struct issue *issue, struct report *report, const char *marked);
