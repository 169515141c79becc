/* Which copy of each rank a merge takes, decided from the tables `ranks` alone. */
#pragma once

#include "profile/profile.h"

/* One rank in one input. Plain numbers, so that processes can pass arrays of them. */
struct rank_copy {
    uint64_t run; /* a hash of its id and launch */
    uint64_t process;
    uint64_t start_ns, written_ns;
    uint32_t rank, size;
    uint32_t input, part; /* the file, and the run in it */
    uint32_t part_ranks;
    uint8_t ending;
    bool folded, named;
    bool may_be_replaced; /* see late_files.h */

    /* Set by copies_choose(). */
    bool taken;
    uint32_t twin; /* from 0: which of several runs that share their id and launch */
};

/* Appends the copies in one input. */
void copies_list(GArray *copies, const struct profile *profile, uint32_t input);

/* Marks the copies to take, and orders all by input and part. Fails if merged files partly overlap. */
bool copies_choose(GArray *copies, const char *const *paths, GError **error);

/* The launch of a run in the result, to be freed. */
char *copies_launch(const struct run *run, uint32_t twin);
