#include "libcollect/fingerprint/cache/stays.h"

/* A source that has fetched this many lines asks for a burst, unless bursts have seen enough of its accesses.
 * It asks again at twice as many. */
#define BURST_WANTED_LINES 2048
#define BURST_ENOUGH_ACCESSES 256

struct fetches_row *stays_other_fetches(struct tier *tier)
{
    struct source *other = tier->sources->list;
    if (!other->fetches[tier->number])
        other->fetches[tier->number] =
            SOURCE_ROW(tier->sources, other, fetches, ANY_WEIGHT, .tier = tier->number);
    return other->fetches[tier->number];
}

struct writebacks_row *stays_earn_writebacks(struct tier *tier, struct source *source)
{
    unsigned number = tier->number;
    struct source *other = tier->sources->list;
    count_lines(&source->written_lines[number], lines_per_sample(tier));
    source->writebacks[number] =
        SOURCE_ROW(tier->sources, source, writebacks, source->written_lines[number], .tier = number);
    if (source->writebacks[number])
        return source->writebacks[number];
    if (!other->writebacks[number])
        other->writebacks[number] = SOURCE_ROW(tier->sources, other, writebacks, ANY_WEIGHT, .tier = number);
    return other->writebacks[number];
}

/* Half of the table is kept for prefetches that have no row yet. */
static struct prefetches_row *prefetches_of(struct thread *thread, uint64_t code, uint64_t use)
{
    if (!use || thread->tables[TABLE_prefetches].rows < table_schemas[TABLE_prefetches].max_rows / 2)
        return ROW(thread, prefetches, .code = code, .use = use);
    struct prefetches_row *row =
        rows_find_known(thread, TABLE_prefetches, &(struct prefetches_key){code, use});
    return row ? row : ROW(thread, prefetches, .code = code, .use = code);
}

void stays_book_prefetch(struct tier *tier, struct line_state *line, const struct touch *use)
{
    const struct source *sources = tier->sources->list;
    struct prefetches_row *row = prefetches_of(tier->sources->thread, sources[line->prefetcher].code,
                                               use ? sources[use->source].code : 0);
    row->lines += weight_of(tier);
    if (use) {
        unsigned class = 31 - __builtin_clz((use->time - line->prefetched_at) | 1);
        row->leads[class < LEAD_CLASSES ? class : LEAD_CLASSES - 1] += weight_of(tier);
    }
    line->prefetcher = 0;
}

void stays_consider_burst(struct sources *sources, struct source *source)
{
    uint32_t lines = source->fetched_lines[0];
    source->burst_wanted_lines = lines > UINT32_MAX / 2 ? UINT32_MAX : 2 * lines;
    if (lines >= BURST_WANTED_LINES && (!source->patterns || !source->patterns->steps[0] ||
                                        source->patterns->accesses < BURST_ENOUGH_ACCESSES))
        sources->burst_wish += lines;
}
