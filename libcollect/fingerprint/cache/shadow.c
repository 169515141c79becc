#include "libcollect/fingerprint/cache/shadow.h"

#include "libcollect/base/memory.h"
#include "libcollect/fingerprint/cache/unbundle.h"

#include <string.h>

#define CELL_BITS 12
#define PAIR_BITS 10
#define STATE_BITS 10
#define MAX_STATES (3 << STATE_BITS >> 2)
#define WISH_BITS 13
#define SHADOW_WORD_BYTES 8 /* a wider access has a cell for each of these */

/* A load that a burst saw less often is in no loop. */
#define REPEATED_LOOKS 3

/* An instruction asks for a burst when this many batches have ended with it, times four for each it has had.
 */
#define WISHING_BATCHES 2
#define MAX_WISHED_BURSTS 4

/* Times count the accesses of all bursts, so that what is older than this burst needs no clearing. */
struct shadow_touch {
    uint32_t state, time;
};

struct shadow_cell {
    uint32_t tag;
    uint32_t execution; /* of the writer */
    struct shadow_touch writer;
    struct shadow_touch readers[2]; /* since then: the latest, and the latest of another instruction */
};

/* Equal steps between a load's addresses, or between the starts of their runs. */
struct shadow_run {
    uint64_t last, step;
    uint32_t steps, began;
};

/* Of an instruction, not of a site: a loop's first trip is often translated with the code before it. */
struct shadow_state {
    uint64_t code; /* 0 if it is not in use */
    struct shadow_run inner, outer;
    uint32_t executions, runs;
    uint16_t source;
    bool reads;
    bool is_astray; /* its last step neither kept a stride nor ended a run */
};

struct shadow_pair {
    uint32_t load, store; /* numbers of states + 1 */
    uint32_t backs[NEAR_TRIPS], flows[CARRIERS], overwrites[CARRIERS];
};

struct shadow_wish {
    uint8_t batches, bursts;
};

struct shadow {
    struct sources *sources;
    uint32_t now, burst_began, state_count;
    struct shadow_cell cells[1 << CELL_BITS];
    struct shadow_state states[1 << STATE_BITS];
    struct shadow_pair pairs[1 << PAIR_BITS];
    struct shadow_wish wishes[1 << WISH_BITS];
};

struct shadow *shadow_create(struct sources *sources)
{
    struct shadow *shadow = memory_map_spare(sizeof *shadow, sources->thread);
    if (shadow)
        shadow->sources = sources;
    return shadow;
}

static uint64_t scatter_bits(uint64_t value)
{
    return value * UINT64_C(0x9e3779b97f4a7c15);
}

static bool is_shadowed(const struct trace_site *site)
{
    return site->bytes && site->code && !site->in_library && !(site->traits & (TRAIT_PREFETCH | TRAIT_CALL));
}

static struct shadow_wish *wish_of(struct shadow *shadow, uint64_t code)
{
    return &shadow->wishes[scatter_bits(code) >> (64 - WISH_BITS)];
}

static struct dependences_row *find_row(struct shadow *shadow, const struct shadow_state *load,
                                        uint64_t store)
{
    struct source *source = &shadow->sources->list[load->source];
    if (load->executions < REPEATED_LOOKS)
        return NULL;
    return sources_row(shadow->sources, source, TABLE_dependences,
                       &(struct dependences_key){load->code, store},
                       load->executions + source_accesses(source));
}

static void book_pair(struct shadow *shadow, struct shadow_pair *pair)
{
    const struct shadow_state *load = &shadow->states[pair->load - 1];
    struct dependences_row *row = find_row(shadow, load, shadow->states[pair->store - 1].code);
    /* A pair without room must not pass for none. */
    if (!row)
        row = find_row(shadow, load, 0);
    for (int i = 0; row && i < NEAR_TRIPS; i++)
        row->backs[i] += pair->backs[i];
    for (int i = 0; row && i < CARRIERS; i++) {
        row->flows[i] += pair->flows[i];
        row->overwrites[i] += pair->overwrites[i];
    }
    *pair = (struct shadow_pair){0};
}

static void book_state(struct shadow *shadow, struct shadow_state *state)
{
    struct dependences_row *row = state->reads ? find_row(shadow, state, 0) : NULL;
    if (row) {
        row->looks += state->executions;
        row->runs += state->runs;
    }
    struct shadow_wish *wish = wish_of(shadow, state->code);
    wish->bursts += state->executions >= REPEATED_LOOKS && wish->bursts < MAX_WISHED_BURSTS;
    state->code = 0;
}

static struct shadow_pair *need_pair(struct shadow *shadow, uint32_t load, uint32_t store)
{
    struct shadow_pair *pair = &shadow->pairs[scatter_bits((uint64_t)load << 21 | store) >> (64 - PAIR_BITS)];
    if (__builtin_expect(pair->load != load + 1 || pair->store != store + 1, 0)) {
        if (pair->load)
            book_pair(shadow, pair);
        pair->load = load + 1;
        pair->store = store + 1;
    }
    return pair;
}

/* Returns whether the address begins a new run after a regular one. */
static bool follow_run(struct shadow_run *run, uint64_t address, uint32_t now)
{
    uint64_t step = address - run->last;
    run->last = address;
    if (step == run->step) {
        run->steps++;
        return false;
    }
    if (run->steps < 2) {
        run->step = step;
        run->steps = 1;
        return false;
    }
    run->steps = 0;
    run->began = now;
    return true;
}

static void follow_load(struct shadow_state *state, uint64_t address, uint32_t now)
{
    uint64_t step = state->inner.step;
    state->reads = true;
    if (follow_run(&state->inner, address, now)) {
        state->runs++;
        follow_run(&state->outer, address, now);
    }
    state->is_astray = step != state->inner.step;
}

static enum carrier carrier_of(const struct shadow_state *load, uint32_t earlier_time)
{
    return earlier_time < load->outer.began   ? CARRIER_OUTER
           : load->is_astray                  ? CARRIER_UNCLEAR
           : earlier_time < load->inner.began ? CARRIER_RUNS
                                              : CARRIER_RUN;
}

static struct shadow_cell *need_cell(struct shadow *shadow, uint64_t address)
{
    uint64_t hash = scatter_bits(address);
    struct shadow_cell *cell = &shadow->cells[hash >> (64 - CELL_BITS)];
    uint32_t tag = (uint32_t)(hash >> (32 - CELL_BITS));
    if (cell->tag != tag)
        *cell = (struct shadow_cell){.tag = tag};
    return cell;
}

/* `counted` is the state that the access has last been paired with, so that a vector counts once. */
static void read_cell(struct shadow *shadow, struct shadow_cell *cell, uint32_t load, uint32_t *counted)
{
    uint32_t store = cell->writer.state;
    if (cell->writer.time <= shadow->burst_began || store == *counted)
        return;
    *counted = store;
    struct shadow_pair *pair = need_pair(shadow, load, store);
    /* An instruction that reads and writes has counted this execution already. */
    uint32_t back = shadow->states[store].executions - cell->execution - (store == load);
    if (back < NEAR_TRIPS)
        pair->backs[back]++;
    pair->flows[carrier_of(&shadow->states[load], cell->writer.time)]++;
}

static void note_reader(struct shadow_cell *cell, struct shadow_touch reader)
{
    if (cell->readers[0].state != reader.state)
        cell->readers[1] = cell->readers[0];
    cell->readers[0] = reader;
}

static void write_cell(struct shadow *shadow, struct shadow_cell *cell, uint32_t store, uint32_t counted[2])
{
    for (int i = 0; i < 2 && cell->readers[i].time > shadow->burst_began; i++) {
        struct shadow_touch reader = cell->readers[i];
        enum carrier carrier = carrier_of(&shadow->states[reader.state], reader.time);
        if (reader.state != counted[i])
            need_pair(shadow, reader.state, store)->overwrites[carrier]++;
        counted[i] = reader.state;
    }
    *cell = (struct shadow_cell){cell->tag, shadow->states[store].executions, {store, shadow->now}, {{0}}};
}

static uint32_t need_state(struct shadow *shadow, const struct selection *selection,
                           const struct access *access)
{
    uint64_t code = access->site->code;
    uint32_t number = (uint32_t)(scatter_bits(code) >> (64 - STATE_BITS));
    for (; shadow->states[number].code; number = (number + 1) % (1 << STATE_BITS))
        if (shadow->states[number].code == code)
            return number;
    if (shadow->state_count == MAX_STATES) {
        shadow_end_burst(shadow);
        number = (uint32_t)(scatter_bits(code) >> (64 - STATE_BITS));
    }
    shadow->state_count++;
    shadow->states[number] = (struct shadow_state){
        .code = code, .source = (uint16_t)sources_find(shadow->sources, selection, access)};
    return number;
}

bool shadow_wants_burst(struct shadow *shadow, const struct trace_batch *batch, bool only_first)
{
    const struct trace_site *site = &batch->sites[batch->tags[batch->count - 1].site];
    struct shadow_wish *wish = wish_of(shadow, site->code);
    if (!is_shadowed(site) || wish->bursts >= (only_first ? 1 : MAX_WISHED_BURSTS) ||
        ++wish->batches < WISHING_BATCHES << 2 * wish->bursts)
        return false;
    wish->batches = 0;
    return true;
}

uint64_t shadow_consume(struct shadow *shadow, const struct selection *selection)
{
    uint64_t words = 0;
    for (uint32_t i = 0; i < selection->batch->count; i++) {
        struct access access = unbundled_access(selection, i);
        const struct trace_site *site = access.site;
        words++;
        /* The return must not seem to read what an earlier function kept in that slot. */
        if (site->bytes && site->traits & TRAIT_CALL)
            need_cell(shadow, access.address)->writer.time = 0;
        if (!is_shadowed(site))
            continue;
        uint32_t number = need_state(shadow, selection, &access);
        struct shadow_state *state = &shadow->states[number];
        state->executions++;
        shadow->now++;
        if (site->traits & TRAIT_READ)
            follow_load(state, access.address, shadow->now);
        uint64_t address = access.address, span = access_span(selection, &access);
        if (site->bytes > SHADOW_WORD_BYTES) {
            address -= address % SHADOW_WORD_BYTES;
            words += site->bytes / SHADOW_WORD_BYTES / 2;
        }
        uint32_t writer = UINT32_MAX, readers[2] = {UINT32_MAX, UINT32_MAX};
        for (; span; span >>= SHADOW_WORD_BYTES, address += SHADOW_WORD_BYTES) {
            if (!(span & ((1 << SHADOW_WORD_BYTES) - 1)))
                continue;
            struct shadow_cell *cell = need_cell(shadow, address);
            if (site->traits & TRAIT_READ)
                read_cell(shadow, cell, number, &writer);
            /* The compiler uses a stack slot for one thing after another. */
            if ((site->traits & (TRAIT_READ | TRAIT_STACK)) == TRAIT_READ)
                note_reader(cell, (struct shadow_touch){number, shadow->now});
            if (site->traits & TRAIT_WRITE)
                write_cell(shadow, cell, number, readers);
        }
    }
    return words;
}

void shadow_end_burst(struct shadow *shadow)
{
    if (shadow->now == shadow->burst_began)
        return;
    for (struct shadow_pair *pair = shadow->pairs; pair < shadow->pairs + (1 << PAIR_BITS); pair++)
        if (pair->load)
            book_pair(shadow, pair);
    for (struct shadow_state *state = shadow->states; state < shadow->states + (1 << STATE_BITS); state++)
        if (state->code)
            book_state(shadow, state);
    shadow->state_count = 0;
    if (shadow->now > UINT32_MAX / 2) {
        memset(shadow->cells, 0, sizeof shadow->cells);
        shadow->now = 0;
    }
    shadow->burst_began = shadow->now;
}
