/* What a trace window hands from the translator to the cache model.
 *
 * All of the model runs with signals blocked on a stack of spot's own (64 KiB), where the program's vector
 * registers are saved: it may use any instruction that the CPU has and libc's mem* functions, but no lock, no
 * malloc and no errno. Calls for one thread never overlap, but cache_model_flush() may come from another
 * thread. */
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
    struct trace_site *sites; /* site numbers are reused only after cache_model_forget_sites() */
};

struct cache_model;

/* NULL without memory. In full mode there is one window, so that a line's first touch is a fetch. */
struct cache_model *cache_model_create(struct thread *thread, bool full_mode);

/* The accesses before this moment were not seen. What the window shows counts `weight` times. */
void cache_model_begin_window(struct cache_model *model, unsigned weight);
void cache_model_consume(struct cache_model *model, const struct trace_batch *batch);
void cache_model_end_window(struct cache_model *model);

/* While it skims, the first tier and the bursts see nothing. A window begins without. */
void cache_model_skim(struct cache_model *model, bool skims);

/* The translations were dropped, and their sites with them. */
void cache_model_forget_sites(struct cache_model *model);

/* Brings the tables up to date in the middle of a window, which goes on: every few seconds in full mode. */
void cache_model_flush(struct cache_model *model);
