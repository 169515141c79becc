/* The program's lines that allocate, and what they asked for, over the ranks and threads that the report
 * keeps. */
#pragma once

#include "analysis/model/run/names.h"

struct allocation_site {
    uint64_t code, path; /* the user's call, above helpers that only pass its result on, and what led to it */
    const char *variable; /* that gets the memory; NULL if unknown */
    const char *file;     /* empty, and the line 0, if unknown */
    unsigned line;
    bool is_small; /* most of its blocks are under 2 KiB, so the figures are estimates */
    double allocations, bytes;
    double repeated_bytes; /* the part that it had held and given back before */
};

struct allocation_sites {
    GPtrArray *list;
    double unnamed_bytes; /* of large allocations that came too fast to be given to a site */
    GHashTable *by_line;
};

const struct allocation_sites *report_allocation_sites(struct report *report);

/* Where the allocations of a path belong, without figures. Its code is 0 if the program has no call on the
 * path. */
struct allocation_site allocation_site_locate(const struct run *run, uint64_t path);

/* The site that a call of the allocator belongs to: `code` is the program's call, or 0 if that is on `path`.
 * NULL if none of its allocations was seen. */
const struct allocation_site *allocation_site_at(struct report *report, uint64_t code, uint64_t path);

/* Where the small blocks come from that these instructions were seen to touch, as the members of an
 * access_group on OBJECT_OTHER. NULL unless they were seen in sampled blocks, and nearly all were of one
 * site. The mean size of a block is bytes over allocations. */
const struct allocation_site *allocation_site_touched_by(struct report *report, const uint64_t *codes,
                                                         size_t count);
