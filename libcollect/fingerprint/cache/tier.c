#include "libcollect/fingerprint/cache/tier.h"

#include "libcollect/base/memory.h"
#include "libcollect/fingerprint/cache/stays.h"

/* A sample is halved when its stack is full before it reaches its largest size. */
static const struct tier_plan {
    uint32_t capacity;
    unsigned shift; /* one line in 2^shift, unless that is too many for the stack */
} plans[TIERS] = {{1024, 5}, {4096, 7}, {4096, 9}};

/* A cold start takes every line, and halves the sample after each so many touches until it is the usual one.
 * Short programs are thus measured as well as long ones. */
#define RAMP_TOUCHES 131072

bool tier_init(struct tier *tier, unsigned number, struct sources *sources)
{
    unsigned first = number * TIER_SIZES;
    unsigned sizes = CACHE_SIZES - first < TIER_SIZES ? CACHE_SIZES - first : TIER_SIZES;
    /* It reaches to the next tier's first size, so that no reuse falls between the two. */
    unsigned reach = first + sizes < CACHE_SIZES ? first + sizes : CACHE_SIZES - 1;
    size_t entries = plans[number].capacity + 1;
    *tier = (struct tier){
        .number = number,
        .first_size = first,
        .sizes = sizes,
        .reach_lines = cache_size_bytes(reach) / LINE_BYTES,
        .sources = sources,
        .lines = memory_map_spare(entries * (sizeof(struct line_state) + TIER_SIZES * sizeof(struct stay)),
                                  sources->thread),
    };
    if (!tier->lines)
        return false;
    tier->stays = (struct stay *)(tier->lines + entries);
    return recency_init(&tier->stack, plans[number].capacity, sources->thread);
}

/* No address is in this line. */
#define NO_LINE UINT64_MAX

static const struct front empty_front = {.lines = {[0 ... FRONT_LINES - 1] = NO_LINE}};

void tier_begin(struct tier *tier, uint64_t seed, bool is_cold)
{
    recency_clear(&tier->stack);
    tier->front = empty_front;
    tier->sample = line_sample_make(seed, is_cold ? 0 : plans[tier->number].shift);
    tier->saw_all = is_cold;
    tier->ramp_touches = RAMP_TOUCHES;
}

/* Moves the front's least recent line into the stack, unless there is a free place. Returns the place. */
static inline unsigned front_make_room(struct tier *tier)
{
    struct front *front = &tier->front;
    uint64_t least = UINT64_MAX;
#pragma GCC unroll 4
    for (unsigned place = 0; place < FRONT_LINES; place++) {
        uint64_t key = front->used_at[place] * FRONT_LINES + place;
        least = key < least ? key : least;
    }
    if (least >= FRONT_LINES)
        recency_log(&tier->stack, front->entries[least % FRONT_LINES]);
    else
        front->count++;
    return least % FRONT_LINES;
}

/* Gives every line a place in the stack. */
static void front_dissolve(struct tier *tier)
{
    for (unsigned i = 0; i < FRONT_LINES; i++)
        tier->front.used_at[front_make_room(tier)] = UINT64_MAX / FRONT_LINES;
    tier->front = empty_front;
}

FOR_EACH_CPU void tier_flush(struct tier *tier)
{
    front_dissolve(tier);
    recency_compact(&tier->stack);
    for (uint32_t i = 0; i < tier->stack.count; i++)
        book_line(tier, tier->stack.log[i]);
}

void tier_resample(struct tier *tier, uint64_t seed)
{
    tier_flush(tier);
    recency_clear(&tier->stack);
    tier->sample = line_sample_make(seed, tier->sample.shift);
    tier->saw_all = false;
}

void tier_forget_sources(struct tier *tier)
{
    tier_flush(tier);
    for (uint32_t i = 0; i < tier->stack.count; i++) {
        uint32_t entry = tier->stack.log[i];
        struct line_state *line = &tier->lines[entry];
        line->last = line->writer = line->prefetcher = 0;
        for (unsigned level = 0; level < line->stay_count; level++)
            stay_at(tier, entry, level)->fetcher = 0;
    }
}

/* What the lines gathered so far is booked at the old rate, and what the survivors gather at the new one. */
__attribute__((noinline)) static void halve_sample(struct tier *tier)
{
    struct recency *stack = &tier->stack;
    tier_flush(tier);
    tier->sample.shift++;
    tier->ramp_touches = RAMP_TOUCHES;
    for (uint32_t i = 0, count = stack->count; i < count; i++)
        if (!line_sample_has(tier->sample, stack->entries[stack->log[i]].key))
            recency_remove(stack, stack->log[i]);
}

/* How many of the tier's sizes have lost a line at this depth of its stack. */
static inline unsigned sizes_missed(const struct tier *tier, uint32_t depth)
{
    unsigned distance = distance_of_depth((uint64_t)depth << tier->sample.shift);
    unsigned missed = distance > tier->first_size ? distance - tier->first_size : 0;
    return missed < tier->sizes ? missed : tier->sizes;
}

/* Between two uses of a large tier's state, the program's data pushes it out of the processor's caches. GCC
 * drops a call that only prefetches, unless it must inline it. */
__attribute__((always_inline)) static inline void prefetch_entry(const struct tier *tier, uint32_t entry)
{
    __builtin_prefetch(&tier->stack.entries[entry]);
    __builtin_prefetch(&tier->lines[entry]);
    __builtin_prefetch(stay_at(tier, entry, 0));
    __builtin_prefetch(&stay_at(tier, entry, 0)->booked_changed);
}

__attribute__((always_inline)) static inline void prefetch_next_to_leave(const struct tier *tier)
{
    const struct recency *stack = &tier->stack;
    uint32_t next = recency_near_bottom(stack, 1), later = recency_near_bottom(stack, 3);
    __builtin_prefetch(recency_chain(stack, stack->entries[next].key));
    prefetch_entry(tier, later);
}

__attribute__((always_inline)) static inline void
prefetch_chosen(const struct tier *tier, const struct selection *selection, const struct choice *choice)
{
    const uint64_t *addresses = selection->batch->addresses;
    for (uint32_t i = 0; i < choice->count; i++) {
        uint64_t line = addresses[choice->indexes[i]] / LINE_BYTES;
        __builtin_prefetch(recency_chain(&tier->stack, line + !line_sample_has(tier->sample, line)));
    }
}

/* Returns 0 if the line has left the sample. */
static inline uint32_t admit_line(struct tier *tier, const struct touch *touch)
{
    struct recency *stack = &tier->stack;
    while (stack->count >= tier->reach_lines >> tier->sample.shift) {
        uint32_t oldest = recency_oldest(stack);
        if (tier->lines[oldest].prefetcher)
            stays_book_prefetch(tier, &tier->lines[oldest], NULL);
        end_stays(tier, oldest, tier->sizes);
        recency_remove(stack, oldest);
        tier->saw_all = true;
        if (tier->number > 0)
            prefetch_next_to_leave(tier);
    }
    while (stack->count == stack->capacity)
        halve_sample(tier);
    if (!line_sample_has(tier->sample, touch->line))
        return 0;
    unsigned certain = tier->saw_all ? tier->sizes : sizes_missed(tier, stack->count);
    uint32_t entry = recency_insert(stack, touch->line);
    tier->lines[entry] = (struct line_state){0};
    begin_stays(tier, entry, touch, certain, tier->sizes);
    return entry;
}

static inline void note_use(struct line_state *line, uint32_t source, bool is_write, uint64_t bytes)
{
    uint64_t writes = -(uint64_t)is_write;
    line->used |= bytes;
    line->changed |= bytes & writes;
    line->writer ^= (line->writer ^ source) & writes;
}

/* Finds or adds a line that is not in the front, and leaves it without a place. 0 if it has left the sample.
 */
static inline uint32_t lift_line(struct tier *tier, const struct touch *touch)
{
    uint32_t entry = recency_find(&tier->stack, touch->line);
    if (!entry)
        return admit_line(tier, touch);
    unsigned missed = sizes_missed(tier, tier->front.count + recency_depth(&tier->stack, entry));
    recency_unlog(&tier->stack, entry);
    if (missed) {
        bool is_same_bytes = end_stays(tier, entry, missed) & touch->bytes;
        begin_stays(tier, entry, touch, missed, missed);
        book_reuse(tier, touch, tier->lines[entry].last, tier->first_size + missed, is_same_bytes);
    }
    return entry;
}

/* The place of a line that the front holds, and any place for another line. No branch: none could be
 * predicted. */
static inline unsigned front_guess(const struct front *front, uint64_t line)
{
    _Static_assert(FRONT_LINES == 4, "each place but the first has a term");
    return (front->lines[1] == line) + 2 * (front->lines[2] == line) + 3 * (front->lines[3] == line);
}

/* Puts a line on top. NULL if it has left the sample. */
static inline struct line_state *touch_line(struct tier *tier, const struct touch *touch)
{
    struct front *front = &tier->front;
    unsigned place = front_guess(front, touch->line);
    if (front->lines[place] != touch->line) {
        uint32_t entry = lift_line(tier, touch);
        if (!entry)
            return NULL;
        place = front_make_room(tier);
        front->lines[place] = touch->line;
        front->entries[place] = entry;
    }
    front->used_at[place] = ++tier->touches;
    struct line_state *line = &tier->lines[front->entries[place]];
    line->last = (uint16_t)touch->source;
    if (__builtin_expect(touch->traits & TRAIT_PREFETCH, 0))
        return line;
    if (__builtin_expect(line->prefetcher, 0))
        stays_book_prefetch(tier, line, touch);
    note_use(line, touch->source, touch->traits & TRAIT_WRITE, touch->bytes);
    return line;
}

static inline struct touch touch_of(struct tier *tier, const struct selection *selection,
                                    const struct access *access)
{
    return (struct touch){
        .line = access->address / LINE_BYTES,
        .source = sources_find(tier->sources, selection, access),
        .traits = access->site->traits,
        .time = selection_time(selection, access->index),
    };
}

FOR_EACH_CPU __attribute__((flatten, noinline)) static void
touch_any(struct tier *tier, const struct selection *selection, uint32_t index)
{
    struct access access = selection_access(selection, index);
    uint64_t span = access_span(selection, &access), rest = span_in_next_line(span, access.address);
    struct touch touch = touch_of(tier, selection, &access);
    touch.bytes = span_in_line(span, access.address);
    if (tier->counts_accesses && line_sample_has(tier->sample, touch.line))
        tier->sources->list[touch.source].accesses += weight_of(tier);
    if (site_streams(access.site))
        return;
    for (;; touch.line++, touch.bytes = rest, rest = 0) {
        if (touch.bytes && line_sample_has(tier->sample, touch.line))
            touch_line(tier, &touch);
        if (!rest)
            break;
    }
}

/* The state of a line that is in the front and needs no more than its bytes noted; else NULL. */
static inline struct line_state *plain_front_line(struct tier *tier, uint64_t line, unsigned *place)
{
    *place = front_guess(&tier->front, line);
    struct line_state *state = &tier->lines[tier->front.entries[*place]];
    return tier->front.lines[*place] == line && !state->prefetcher ? state : NULL;
}

/* The common case, apart so that its values stay in registers. Returns false, and does nothing, in others. */
static inline bool touch_front(struct tier *tier, const struct selection *selection, uint32_t index,
                               uint64_t weight)
{
    struct access access = selection_access(selection, index);
    uint64_t address = access.address, bytes = access.site->bytes;
    unsigned place;
    struct line_state *line = plain_front_line(tier, address / LINE_BYTES, &place);
    if (!line)
        return false;
    const struct source_slot *slot = sources_slot(tier->sources, access.site_number, address);
    if (!slot || !slot->is_plain || address % LINE_BYTES + bytes > LINE_BYTES)
        return false;
    struct source *source = &tier->sources->list[slot->source];
    if (slot->in_library && source->caller != selection_caller(selection, index))
        return false;
    source->accesses += weight;
    tier->front.used_at[place] = ++tier->touches;
    line->last = slot->source;
    note_use(line, slot->source, slot->writes, span_in_line(UINT64_MAX >> (64 - bytes), address));
    return true;
}

/* By the first access of a bundle that reaches this line, the entry's own or the next. */
FOR_EACH_CPU __attribute__((flatten, noinline)) static struct line_state *
touch_line_of_bundle(struct tier *tier, const struct selection *selection, uint32_t index, uint64_t line)
{
    for (unsigned member = 0; member <= selection->batch->tags[index].followers; member++) {
        struct access access = selection_member(selection, index, member);
        uint64_t span = UINT64_MAX >> (64 - access.site->bytes), first_line = access.address / LINE_BYTES;
        uint64_t bytes = first_line == line       ? span_in_line(span, access.address)
                         : first_line + 1 == line ? span_in_next_line(span, access.address)
                                                  : 0;
        if (bytes) {
            struct touch touch = touch_of(tier, selection, &access);
            touch.line = line;
            touch.bytes = bytes;
            return touch_line(tier, &touch);
        }
    }
    return NULL;
}

static inline uint32_t source_of_member(struct tier *tier, const struct selection *selection, uint32_t index,
                                        unsigned member)
{
    struct access access = selection_member(selection, index, member);
    return sources_find(tier->sources, selection, &access);
}

/* The bundle's last access, and its last write, stand for it in both of its lines. */
static inline void touch_bundle(struct tier *tier, const struct selection *selection, uint32_t index,
                                uint64_t weight)
{
    struct bundle_summary bundle = selection_summarize(selection, index);
    uint64_t address = selection->batch->addresses[index], line = address / LINE_BYTES;
    uint64_t used = span_in_line(bundle.used, address), changed = span_in_line(bundle.changed, address);
    if (!line_sample_has(tier->sample, line))
        used = 0;
    else if (weight)
        for (unsigned member = 0; member < bundle.period; member++)
            tier->sources->list[source_of_member(tier, selection, index, member)].accesses +=
                weight * (bundle.last + 1) / bundle.period;
    for (uint64_t next = line + 1;; line = next) {
        unsigned place;
        struct line_state *state = used ? plain_front_line(tier, line, &place) : NULL;
        if (state)
            tier->front.used_at[place] = ++tier->touches;
        else if (used)
            state = touch_line_of_bundle(tier, selection, index, line);
        if (state) {
            state->used |= used;
            state->changed |= changed;
            state->last = (uint16_t)source_of_member(tier, selection, index, bundle.last);
            if (changed)
                state->writer = bundle.writer == bundle.last
                                    ? state->last
                                    : (uint16_t)source_of_member(tier, selection, index, bundle.writer);
        }
        used = span_in_next_line(bundle.used, address);
        if (line == next || !used || !line_sample_has(tier->sample, next))
            return;
        changed = span_in_next_line(bundle.changed, address);
    }
}

FOR_EACH_CPU __attribute__((flatten)) static void
touch_chosen(struct tier *tier, const struct selection *selection, const struct choice *choice)
{
    uint64_t weight = tier->counts_accesses ? weight_of(tier) : 0;
    for (const uint16_t *index = choice->indexes, *end = index + choice->count; index < end; index++)
        if (selection->batch->tags[*index].followers)
            touch_bundle(tier, selection, *index, weight);
        else if (!touch_front(tier, selection, *index, weight))
            touch_any(tier, selection, *index);
}

void tier_consume(struct tier *tier, const struct selection *selection, const struct choice *choice)
{
    if (tier->number > 0)
        prefetch_chosen(tier, selection, choice);
    touch_chosen(tier, selection, choice);
    if (tier->sample.shift >= plans[tier->number].shift)
        return;
    uint64_t touches = choice->count;
    for (uint32_t i = 0; i < choice->count; i++)
        touches += selection->batch->tags[choice->indexes[i]].followers;
    if (touches >= tier->ramp_touches)
        halve_sample(tier);
    else
        tier->ramp_touches -= touches;
}
