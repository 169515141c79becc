/* Chooses a share of all cache lines by a hash of their address, and finds a batch's accesses to them. */
#pragma once

#include "libcollect/arch/processor.h"
#include "libcollect/fingerprint/code/trace.h"

/* One line in 2^shift. The hash is line x multiplier + offset, where multiplier / 2^32 is far from every
 * simple fraction. Any run of lines then holds its share to within a line or two, where a random choice
 * would be off by the square root. A larger shift chooses a subset. */
struct line_sample {
    uint32_t multiplier, offset;
    unsigned shift;
};

struct line_sample line_sample_make(uint64_t seed, unsigned shift);

/* Only a line's place within 4 GiB counts, so that a vector holds twice as many. */
static inline uint32_t line_place(uint64_t line)
{
    return (uint32_t)(line * LINE_BYTES) / LINE_BYTES;
}

static inline bool line_sample_has(struct line_sample sample, uint64_t line)
{
    return line_place(line) * sample.multiplier + sample.offset <= UINT32_MAX >> sample.shift;
}

static inline bool line_sample_meets(struct line_sample sample, uint64_t address, int last_byte)
{
    return (int)line_sample_has(sample, address / LINE_BYTES) |
           line_sample_has(sample, (address + last_byte) / LINE_BYTES);
}

/* The entries of a batch that touch a line of one sample. */
struct choice {
    struct line_sample sample;
    uint32_t count;
    uint16_t indexes[TRACE_BATCH_MAX + 8]; /* a vector store writes past the end */
};

/* A batch with what every pass over it needs. */
struct selection {
    const struct trace_batch *batch;
    uint64_t first_entry; /* the entries that came before it */
    uint32_t first_time;
    float accesses_per_entry;
    uint64_t caller_before; /* the last call of earlier batches */
    uint32_t call_count;
    uint16_t calls[TRACE_BATCH_MAX + 8]; /* indexes of the call entries */
};

/* The work of selection_open(), which fills the calls too, and of selection_choose(). */
struct batch_scans {
    void (*open)(struct selection *selection, struct choice *choices, unsigned count);
    void (*choose)(const struct trace_batch *batch, struct choice *choice);
};

/* Each processor's folder has this. NULL if there is no vector unit that spot can use. */
const struct batch_scans *selection_vector_scans(void);

/* Uses the processor's vector unit from now on if it has one; only tests ask for less. */
void selection_use_vectors(bool wanted);

/* Fills one or two choices, whose samples are set, in one pass over the batch. */
void selection_open(struct selection *selection, const struct trace_batch *batch, struct choice *choices,
                    unsigned count);
void selection_close(struct selection *selection);

/* Fills a further choice. */
void selection_choose(const struct selection *selection, struct choice *choice);

/* Keeps those of a choice that touch a subset of its sample. */
void selection_narrow(const struct selection *selection, struct choice *choice, struct line_sample subset);

/* Drops accesses that repeat one of the last few hundred, with the same site and address. */
void selection_drop_repeats(const struct selection *selection, struct choice *choice);

/* A clock that counts accesses; only roughly where they are bundled. */
static inline uint32_t selection_time(const struct selection *selection, uint32_t index)
{
    return selection->first_time + (uint32_t)((float)index * selection->accesses_per_entry);
}

/* The program's last call before this entry; 0 if the window saw none. */
uint64_t selection_caller(const struct selection *selection, uint32_t index);

struct access {
    uint32_t index; /* of its entry */
    uint32_t site_number;
    const struct trace_site *site;
    uint64_t address;
};

/* One access of an entry, from 0 to its followers. */
static inline struct access selection_member(const struct selection *selection, uint32_t index,
                                             unsigned member)
{
    const struct trace_batch *batch = selection->batch;
    uint32_t number = batch->tags[index].site + member;
    const struct trace_site *site = &batch->sites[number];
    return (struct access){index, number + site->to_original, site, batch->addresses[index] + site->offset};
}

static inline struct access selection_access(const struct selection *selection, uint32_t index)
{
    return selection_member(selection, index, 0);
}

struct bundle_summary {
    uint64_t used, changed; /* bytes from the entry's address on */
    unsigned last, writer;  /* members */
    unsigned period;        /* the members before its first instruction comes again */
};

static inline struct bundle_summary selection_summarize(const struct selection *selection, uint32_t index)
{
    struct trace_tag tag = selection->batch->tags[index];
    const struct trace_site *site = &selection->batch->sites[tag.site];
    struct bundle_summary bundle = {.last = tag.followers, .period = tag.followers + 1U};
    int original = site->to_original;
    for (unsigned member = 0; member <= bundle.last; member++, site++) {
        uint64_t bytes = UINT64_MAX >> (64 - site->bytes) << site->offset;
        bool writes = site->traits & TRAIT_WRITE;
        bundle.used |= bytes;
        bundle.changed |= writes ? bytes : 0;
        bundle.writer = writes ? member : bundle.writer;
        if (member && member < bundle.period && (int)member + site->to_original == original)
            bundle.period = member;
    }
    return bundle;
}

uint64_t selection_lane_bytes(const struct trace_site *site, uint32_t lanes);

/* Bit n is set if the access touches the byte at its address + n. */
static inline uint64_t access_span(const struct selection *selection, const struct access *access)
{
    if (__builtin_expect(access->site->lane_bytes != 0, 0))
        return selection_lane_bytes(access->site, selection->batch->tags[access->index].mask);
    return UINT64_MAX >> (64 - access->site->bytes);
}

/* The bytes of a span that lie in the line of its address, and in the next one. */
static inline uint64_t span_in_line(uint64_t span, uint64_t address)
{
    return span << (address % LINE_BYTES);
}

static inline uint64_t span_in_next_line(uint64_t span, uint64_t address)
{
    return span >> 1 >> (LINE_BYTES - 1 - address % LINE_BYTES);
}

/* Such a store goes past the caches. */
static inline bool site_streams(const struct trace_site *site)
{
    return (site->traits & (TRAIT_NON_TEMPORAL | TRAIT_WRITE)) == (TRAIT_NON_TEMPORAL | TRAIT_WRITE);
}
