/* What the issues about ranks and threads share. */
#pragma once

#include "analysis/advice/issue.h"
#include "analysis/model/run/names.h"

/* The instruction if it is the program's; for a library's, the program's innermost call on the path. */
uint64_t program_code_of(const struct run *run, uint64_t code, uint64_t path);

void parallel_issue_set_code(struct issue *issue, struct report *report, uint64_t code);

/* For a region, whose own address lies in no loop of interest: also names the hottest loop of its body. */
void parallel_issue_set_region(struct issue *issue, struct report *report, uint64_t region);

/* Marks an issue about waiting as weak, and says why, in full mode or if the threads often lacked a CPU. */
void parallel_issue_doubt_waits(struct issue *issue, struct report *report);

/* Seconds by code, in a table from slots_create(). */
struct code_time {
    uint64_t code;
    double seconds;
};

void code_times_add(GHashTable *times, uint64_t code, double seconds);

/* The one with most time; all 0 if none has any. */
struct code_time code_times_top(GHashTable *times);
