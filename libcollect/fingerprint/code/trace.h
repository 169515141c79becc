/* What a trace window hands from the translator to the cache model. */
#pragma once

#include "libcollect/state/thread.h"

/* The model keeps a bit for each byte of an entry in one word. A processor with wider accesses has to make
 * several sites of each. */
#define TRACE_SPAN_BYTES 64

/* One memory operand of one translated instruction. An instruction may have several sites. */
struct trace_site {
    uint64_t code;
    uint16_t traits;        /* enum trait */
    uint8_t bytes;          /* up to TRACE_SPAN_BYTES, and may cross a line; 0 marks a call (see below) */
    uint8_t lane_bytes : 6; /* if not 0, only the lanes of this size whose bit is set in the tag's mask are
                               touched */
    uint8_t is_packed : 1;  /* those lanes lie side by side in memory, from its address on */
    uint8_t in_library : 1; /* the code is in a MODULE_LIBRARY */

    /* In a pass with bundles; else 0. */
    uint8_t offset;      /* of its address from the entry's */
    uint8_t order;       /* the accesses of the pass that run before it */
    int16_t to_original; /* from a site in a copy of an unrolled loop to the same in the first copy */
};

/* A pass is one run of a translated block. One entry may stand for a bundle of its accesses: plain loads and
 * stores of several sites in a row, which lie within TRACE_SPAN_BYTES. */
#define TRACE_PASS_MAX 160
#define TRACE_BUNDLE_MAX 32
#define TRACE_SITE_BITS 19

/* A signal that cuts a pass short loses the accesses of at most this many trips of a loop. */
#define TRACE_PASS_TRIPS 8

/* A batch may end before such a site's entry. */
static inline bool site_starts_pass(const struct trace_site *site)
{
    return site->order == 0;
}

struct trace_tag {
    uint32_t site : TRACE_SITE_BITS;
    uint32_t followers : 5; /* the further sites of its bundle */
    int32_t last_byte : 8;  /* that any of them touches, so that choosing lines needs no look at the site */
    uint32_t mask; /* garbage unless the site has lane_bytes; so are its bits past the site's last lane */
};

static inline struct trace_tag trace_tag_make(const struct trace_site *sites, uint32_t site, uint32_t mask)
{
    return (struct trace_tag){site, 0, sites[site].bytes - 1, mask};
}

#define TRACE_BATCH_MAX 4608

/* Consecutive accesses in program order, a bundle at the place of its first. Addresses of prefetches and of
 * masked-off lanes may be wild.
 *
 * An entry with address 0 whose site has 0 bytes is no access: the program's call instruction `code` may be
 * leaving its module, and is the caller of the library code that follows. Call entries are the only ones that
 * instructions.traced_accesses leaves out, besides prefetches. */
struct trace_batch {
    const uint64_t *addresses; /* both are readable up to the next multiple of 64 entries */
    const struct trace_tag *tags;
    size_t count;
    bool may_have_gap; /* a signal cut a block short here or just before, so its sites may lack accesses */
    struct trace_site *sites; /* site numbers are reused only after the model has forgotten them */
};
