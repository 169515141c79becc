#include "libcollect/fingerprint/cache/hardware.h"

#include "libcollect/base/memory.h"
#include "libcollect/fingerprint/cache/recency.h"
#include "libcollect/fingerprint/cache/unbundle.h"
#include "profile/tables/ids.h"

#define PAGE_LINES (MODELLED_PAGE_BYTES / LINE_BYTES)
#define SETS 64
#define MAX_WAYS 16
#define MAX_TLB_ENTRIES 2048
#define SMALL_CACHE_LINES (32768 / LINE_BYTES)

/* The prefetcher follows this many streams, each within one page, as those of current x86 servers do. */
#define PREFETCH_STREAMS 32
#define STREAM_PAGES 256
#define STREAM_STEP_LINES 2

#define RECENT_PAGES 2048
#define SITE_STEPS 1024

/* Start-up code that has fetched nothing needs no row. */
#define BUSY_ACCESSES 64

struct site_step {
    uint64_t last, step;
};

struct hardware {
    struct sources *sources;
    struct recency lines, pages;
    struct recency streams; /* pages, by their last new line that was regular */
    uint64_t last_page;
    uint64_t newest_lines[RECENT_PAGES]; /* by a hash of their page */
    uint32_t sets[SETS][MAX_WAYS];       /* most recent first */
    struct site_step steps[SITE_STEPS];
    struct patterns_row unwanted; /* for sources without a row */
};

struct hardware *hardware_create(struct sources *sources)
{
    const struct thread *owner = sources->thread;
    struct hardware *hardware = memory_map_spare(sizeof *hardware, owner);
    if (!hardware || !recency_init(&hardware->lines, SETS * MAX_WAYS, owner) ||
        !recency_init(&hardware->pages, MAX_TLB_ENTRIES, owner) ||
        !recency_init(&hardware->streams, STREAM_PAGES, owner))
        return NULL;
    hardware->sources = sources;
    return hardware;
}

/* Moves a line to the front of its set. Returns its place before, or MAX_WAYS. */
static unsigned touch_set(struct hardware *hardware, uint64_t line)
{
    uint32_t *set = hardware->sets[line % SETS], tag = (uint32_t)(line / SETS), moving = tag;
    for (unsigned way = 0; way < MAX_WAYS; way++) {
        uint32_t held = set[way];
        set[way] = moving;
        if (held == tag)
            return way;
        moving = held;
    }
    return MAX_WAYS;
}

static void count_conflicts(struct patterns_row *row, unsigned way, uint32_t depth)
{
    static const unsigned ways[] = CONFLICT_WAYS;
    for (int i = 0; i < CONFLICT_MODELS && way >= ways[i]; i++)
        row->conflicts[i] += depth < ways[i] * SETS;
}

static void touch_page(struct hardware *hardware, struct patterns_row *row, uint64_t line)
{
    static const unsigned entries[] = TLB_ENTRIES;
    if (line / PAGE_LINES == hardware->last_page)
        return;
    hardware->last_page = line / PAGE_LINES;
    uint32_t entry, depth = recency_touch(&hardware->pages, line / PAGE_LINES, &entry);
    for (int i = 0; i < TLB_MODELS && depth >= entries[i]; i++)
        row->tlb_misses[i]++;
}

static bool holds(const struct hardware *hardware, uint64_t line, uint32_t capacity)
{
    uint32_t entry = recency_find(&hardware->lines, line);
    return entry && recency_depth(&hardware->lines, entry) < capacity;
}

static void count_new_line(struct hardware *hardware, struct patterns_row *row, uint64_t line,
                           bool keeps_stride)
{
    row->new_lines++;
    if (!holds(hardware, line ^ 1, SMALL_CACHE_LINES)) {
        row->new_pairs++;
        row->new_quads +=
            !holds(hardware, line ^ 2, SMALL_CACHE_LINES) && !holds(hardware, line ^ 3, SMALL_CACHE_LINES);
    }
    uint64_t *newest = &hardware->newest_lines[id_mix(0, line / PAGE_LINES) % RECENT_PAGES];
    bool is_next = line - *newest + STREAM_STEP_LINES <= 2 * STREAM_STEP_LINES;
    *newest = line;
    if (!keeps_stride && !is_next)
        return;
    uint32_t stream, depth = recency_touch(&hardware->streams, line / PAGE_LINES, &stream);
    row->regular_lines++;
    row->prefetched_lines += depth < PREFETCH_STREAMS;
    if (depth != RECENCY_ABSENT) {
        row->streams += depth + 1;
        row->stream_lines++;
    }
}

static bool keeps_stride(struct hardware *hardware, const struct access *access)
{
    struct site_step *site = &hardware->steps[access->site_number % SITE_STEPS];
    uint64_t step = access->address - site->last;
    bool is_same = step && step == site->step;
    *site = (struct site_step){access->address, step};
    return is_same;
}

FOR_EACH_CPU __attribute__((flatten)) void hardware_consume(struct hardware *hardware,
                                                            const struct selection *selection)
{
    struct sources *sources = hardware->sources;
    for (uint32_t i = 0; i < selection->batch->count; i++) {
        struct access access = unbundled_access(selection, i);
        if (!access.site->bytes || !access_span(selection, &access))
            continue;
        struct source *source = &sources->list[sources_find(sources, selection, &access)];
        struct patterns_row *row = source->patterns;
        if (!row && (source->fetched_lines[0] || source->accesses >= BUSY_ACCESSES))
            row = sources_patterns(sources, source, source->accesses);
        if (!row)
            row = &hardware->unwanted;
        uint64_t line = access.address / LINE_BYTES;
        row->accesses++;
        touch_page(hardware, row, line);
        if (site_streams(access.site))
            continue;
        bool is_strided = keeps_stride(hardware, &access);
        uint32_t entry, depth = recency_touch(&hardware->lines, line, &entry);
        count_conflicts(row, touch_set(hardware, line), depth);
        if (depth >= SMALL_CACHE_LINES)
            count_new_line(hardware, row, line, is_strided);
    }
}
