#include "libcollect/fingerprint/cache/sources.h"

#include "profile/tables/ids.h"

#include <string.h>

/* The weight that earns a row, for each eighth of the table that is in use. */
static const uint32_t admission_weights[] = {0, 0, 64, 256, 1024, 4096, 32768, 262144};

void sources_init(struct sources *sources, struct thread *thread)
{
    sources->thread = thread;
    sources->list[0].object = &objects_other;
    sources->count = 1;
}

void sources_forget_sites(struct sources *sources)
{
    memset(sources->slots, 0, sizeof sources->slots);
}

void sources_reset(struct sources *sources)
{
    sources_flush(sources);
    sources_forget_sites(sources);
    memset(sources->index, 0, sizeof sources->index);
    sources->count = 1;
}

static uint32_t find_source(struct sources *sources, uint64_t code, uint64_t caller, struct object *object)
{
    size_t cells = sizeof sources->index / sizeof *sources->index;
    size_t cell = id_mix(caller ^ object->id, code) % cells;
    for (; sources->index[cell]; cell = (cell + 1) % cells) {
        const struct source *source = &sources->list[sources->index[cell]];
        if (source->code == code && source->caller == caller && source->object == object)
            return sources->index[cell];
    }
    if (sources->count == MAX_SOURCES)
        return 0;
    sources->list[sources->count] = (struct source){.code = code, .caller = caller, .object = object};
    sources->index[cell] = (uint16_t)sources->count;
    return sources->count++;
}

uint32_t sources_find_slowly(struct sources *sources, const struct access *access, uint64_t caller)
{
    struct object_range range = objects_find(access->address);
    uint32_t source = find_source(sources, access->site->code, caller, range.object);
    const struct trace_site *site = access->site;
    sources->slots[access->site_number % SOURCE_SLOTS] = (struct source_slot){
        .low = range.low,
        .bytes = range.high - range.low,
        .site_number = access->site_number,
        .generation = sources->generation,
        .source = (uint16_t)source,
        .is_plain = !site->lane_bytes && !(site->traits & TRAIT_PREFETCH) && !site_streams(site),
        .writes = site->traits & TRAIT_WRITE,
        .in_library = site->in_library,
    };
    return source;
}

static void describe_object(struct thread *thread, const struct object *object)
{
    if (object->kind == OBJECT_OTHER)
        return;
    struct objects_row *row = ROW(thread, objects, .object = object->id);
    if (row->object != object->id)
        return; /* the table is full */
    row->kind = object->kind;
    row->address = object->address;
    row->module = object->module;
    row->path = object->path;
    row->label = object->label;
    row->bytes = object->bytes;
    row->live_bytes = object->most_live_bytes;
}

static bool has_room_for(const struct thread *thread, enum table_id table, uint64_t weight)
{
    size_t eighths = (size_t)thread->tables[table].rows * 8 / table_schemas[table].max_rows;
    return weight >= admission_weights[eighths < 7 ? eighths : 7];
}

void *sources_row(struct sources *sources, struct source *source, enum table_id table, const void *key,
                  uint64_t weight)
{
    /* A source that was forgotten may have its row from before. */
    bool may_add = has_room_for(sources->thread, table, weight);
    void *row = (may_add ? rows_find : rows_find_known)(sources->thread, table, key);
    if (row && !source->has_row &&
        has_room_for(sources->thread, TABLE_objects, weight + source->object->bytes)) {
        describe_object(sources->thread, source->object);
        source->has_row = true;
    }
    return row;
}

struct patterns_row *sources_patterns(struct sources *sources, struct source *source, uint64_t weight)
{
    /* A burst is a small part of the run, so what the source has fetched speaks for it too. */
    if (!source->patterns && source->code)
        source->patterns = SOURCE_ROW(sources, source, patterns, weight + source->fetched_lines[0]);
    return source->patterns;
}

/* Random accesses in an unrolled loop make thousands of rare pairs. So the pairs without a row earn one
 * together, and it goes to whichever comes next, which is most likely a common one. */
struct reuses_row *sources_reuses(struct sources *sources, struct source *source, const struct source *from,
                                  unsigned distance, uint64_t lines)
{
    uint32_t rows = sources->thread->tables[TABLE_reuses].rows;
    struct reuses_row *row =
        SOURCE_ROW(sources, source, reuses, sources->refused_reuses + lines, .from_code = from->code,
                   .from_caller = from->caller, .distance = distance);
    if (!row)
        sources->refused_reuses += lines;
    else if (sources->thread->tables[TABLE_reuses].rows > rows)
        sources->refused_reuses = 0;
    return row;
}

void sources_flush(struct sources *sources)
{
    for (struct source *source = sources->list; source < sources->list + sources->count; source++) {
        if (source->accesses && !source->touches)
            source->touches = SOURCE_ROW(sources, source, touches, source->accesses);
        if (!source->accesses || !source->touches)
            continue;
        source->touches->accesses += source->accesses;
        source->touches->skimmed += sources->skims ? source->accesses : 0;
        source->accesses = 0;
        if (source->has_row && !sources->skims) /* later allocations may have been larger */
            describe_object(sources->thread, source->object);
    }
}
