#include "libcollect/fingerprint/cache/shadow.h"

#include "libcollect/base/memory.h"
#include "libcollect/fingerprint/cache/unbundle.h"

#include <string.h>

#define CELL_BITS 12
#define SHADOWED_SITES 1024
#define PAIR_BITS 10
#define SHADOW_WORD_BYTES 8 /* a wider access has a cell for each of these */

/* A load that a burst saw less often is in no loop. */
#define REPEATED_LOOKS 3

/* A site asks for a burst when this many batches have ended with it, times four for each that it has had. */
#define WISHING_BATCHES 2
#define MAX_WISHED_BURSTS 4
#define WISHING_SITES 8192

/* Times count the accesses of all bursts, so that what is older than this burst needs no clearing. */
struct shadow_touch {
    uint32_t site, time;
};

struct shadow_cell {
    uint32_t tag;
    uint32_t execution; /* of the writer */
    struct shadow_touch writer;
    struct shadow_touch readers[2]; /* since then: the latest, and the latest of another site */
};

/* Equal steps between a load's addresses, or between the starts of their runs. */
struct shadow_run {
    uint64_t last, step;
    uint32_t steps, began;
};

struct shadow_site {
    uint32_t number; /* + 1, or 0 if it is not in use */
    uint32_t source, executions, runs;
    struct shadow_run inner, outer;
    bool is_astray; /* its last step neither kept a stride nor ended a run */
};

struct shadow_pair {
    uint32_t load, store; /* site numbers + 1 */
    uint32_t backs[NEAR_TRIPS], flows[CARRIERS], overwrites[CARRIERS];
};

struct shadow_wish {
    uint8_t batches, bursts;
};

struct shadow {
    struct sources *sources;
    const struct trace_site *sites;
    uint32_t now, burst_began;
    struct shadow_cell cells[1 << CELL_BITS];
    struct shadow_site states[SHADOWED_SITES];
    struct shadow_pair pairs[1 << PAIR_BITS];
    struct shadow_wish wishes[WISHING_SITES];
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
    return site->bytes && !site->in_library && !(site->traits & (TRAIT_PREFETCH | TRAIT_CALL));
}

/* NULL if another site has taken its place. */
static struct shadow_site *state_of(struct shadow *shadow, uint32_t site)
{
    struct shadow_site *state = &shadow->states[site % SHADOWED_SITES];
    return state->number == site + 1 ? state : NULL;
}

static struct dependences_row *find_row(struct shadow *shadow, const struct shadow_site *load, uint64_t store)
{
    struct source *source = &shadow->sources->list[load->source];
    struct dependences_key key = {shadow->sites[load->number - 1].code, store};
    if (load->executions < REPEATED_LOOKS)
        return NULL;
    return sources_row(shadow->sources, source, TABLE_dependences, &key,
                       load->executions + source_accesses(source));
}

static void book_pair(struct shadow *shadow, struct shadow_pair *pair)
{
    const struct shadow_site *load = state_of(shadow, pair->load - 1);
    struct dependences_row *row = load ? find_row(shadow, load, shadow->sites[pair->store - 1].code) : NULL;
    /* A pair without room must not pass for none. */
    if (load && !row)
        row = find_row(shadow, load, 0);
    for (int i = 0; row && i < NEAR_TRIPS; i++)
        row->backs[i] += pair->backs[i];
    for (int i = 0; row && i < CARRIERS; i++) {
        row->flows[i] += pair->flows[i];
        row->overwrites[i] += pair->overwrites[i];
    }
    *pair = (struct shadow_pair){0};
}

static void book_site(struct shadow *shadow, struct shadow_site *state)
{
    const struct trace_site *site = &shadow->sites[state->number - 1];
    struct dependences_row *row = site->traits & TRAIT_READ ? find_row(shadow, state, 0) : NULL;
    if (row) {
        row->looks += state->executions;
        row->runs += state->runs;
    }
    struct shadow_wish *wish = &shadow->wishes[(state->number - 1) % WISHING_SITES];
    wish->bursts += state->executions >= REPEATED_LOOKS && wish->bursts < MAX_WISHED_BURSTS;
    state->number = 0;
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

static void follow_load(struct shadow_site *state, uint64_t address, uint32_t now)
{
    uint64_t step = state->inner.step;
    if (follow_run(&state->inner, address, now)) {
        state->runs++;
        follow_run(&state->outer, address, now);
    }
    state->is_astray = step != state->inner.step;
}

static enum carrier carrier_of(const struct shadow_site *load, uint32_t earlier_time)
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

/* `counted` is the site that the access has last been paired with, so that a vector counts once. */
static void read_cell(struct shadow *shadow, struct shadow_cell *cell, const struct access *access,
                      const struct shadow_site *state, uint32_t *counted)
{
    if (cell->writer.time > shadow->burst_began && cell->writer.site != *counted) {
        *counted = cell->writer.site;
        struct shadow_pair *pair = need_pair(shadow, access->site_number, cell->writer.site);
        const struct shadow_site *store = state_of(shadow, cell->writer.site);
        /* An instruction that reads and writes has counted this execution already. */
        uint32_t back = store ? store->executions - cell->execution - (store == state) : NEAR_TRIPS;
        if (back < NEAR_TRIPS)
            pair->backs[back]++;
        pair->flows[carrier_of(state, cell->writer.time)]++;
    }
    /* The compiler uses a stack slot for one thing after another. */
    if (access->site->traits & TRAIT_STACK)
        return;
    if (cell->readers[0].site != access->site_number)
        cell->readers[1] = cell->readers[0];
    cell->readers[0] = (struct shadow_touch){access->site_number, shadow->now};
}

static void write_cell(struct shadow *shadow, struct shadow_cell *cell, const struct access *access,
                       const struct shadow_site *state, uint32_t counted[2])
{
    for (int i = 0; i < 2 && cell->readers[i].time > shadow->burst_began; i++) {
        struct shadow_touch reader = cell->readers[i];
        const struct shadow_site *load = state_of(shadow, reader.site);
        if (load && reader.site != counted[i])
            need_pair(shadow, reader.site, access->site_number)->overwrites[carrier_of(load, reader.time)]++;
        counted[i] = reader.site;
    }
    *cell = (struct shadow_cell){cell->tag, state->executions, {access->site_number, shadow->now}, {{0}}};
}

static struct shadow_site *need_state(struct shadow *shadow, const struct selection *selection,
                                      const struct access *access)
{
    struct shadow_site *state = &shadow->states[access->site_number % SHADOWED_SITES];
    if (__builtin_expect(state->number != access->site_number + 1, 0)) {
        if (state->number)
            book_site(shadow, state);
        *state = (struct shadow_site){.number = access->site_number + 1,
                                      .source = sources_find(shadow->sources, selection, access)};
    }
    return state;
}

bool shadow_wants_burst(struct shadow *shadow, const struct trace_batch *batch)
{
    uint32_t number = batch->tags[batch->count - 1].site;
    const struct trace_site *site = &batch->sites[number];
    struct shadow_wish *wish = &shadow->wishes[(number + site->to_original) % WISHING_SITES];
    if (!is_shadowed(site) || wish->bursts == MAX_WISHED_BURSTS ||
        ++wish->batches < WISHING_BATCHES << 2 * wish->bursts)
        return false;
    wish->batches = 0;
    return true;
}

__attribute__((flatten)) uint64_t shadow_consume(struct shadow *shadow, const struct selection *selection)
{
    uint64_t words = 0;
    shadow->sites = selection->batch->sites;
    for (uint32_t i = 0; i < selection->batch->count; i++) {
        struct access access = unbundled_access(selection, i);
        const struct trace_site *site = access.site;
        words++;
        if (!is_shadowed(site))
            continue;
        struct shadow_site *state = need_state(shadow, selection, &access);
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
                read_cell(shadow, cell, &access, state, &writer);
            if (site->traits & TRAIT_WRITE)
                write_cell(shadow, cell, &access, state, readers);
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
    for (struct shadow_site *state = shadow->states; state < shadow->states + SHADOWED_SITES; state++)
        if (state->number)
            book_site(shadow, state);
    if (shadow->now > UINT32_MAX / 2) {
        memset(shadow->cells, 0, sizeof shadow->cells);
        shadow->now = 0;
    }
    shadow->burst_began = shadow->now;
}
