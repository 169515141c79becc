#include "analysis/model/hardware/turns.h"

#include "analysis/base/slots.h"
#include "analysis/model/run/names.h"

/* A shorter glimpse, as between a tick's sample and its rotation, gives no rate. */
#define MIN_RUNNING_NS 1e6

enum {
    SAME_THREAD = 1,
    SAME_FUNCTION = 2,
    SAME_LOOP = 4,
    SAME_PATH = 8
};

/* The rows that a rate may come from, the most alike first. */
static const unsigned likenesses[] = {SAME_THREAD | SAME_FUNCTION | SAME_LOOP | SAME_PATH,
                                      SAME_THREAD | SAME_FUNCTION | SAME_LOOP,
                                      SAME_FUNCTION | SAME_LOOP,
                                      SAME_FUNCTION,
                                      SAME_THREAD,
                                      0};
#define LIKENESSES G_N_ELEMENTS(likenesses)

struct pool {
    unsigned likeness;
    double values[MAX_EVENTS], running_ns[MAX_EVENTS];
};

struct turns {
    const struct run *run;
    GHashTable *pools; /* NULL until a row has missed a turn */
    const struct counts_row *row;
    struct pool *pools_of_row[LIKENESSES];
};

static void find_pools(struct turns *turns, const struct counts_row *row)
{
    struct named_place place = place_of_code(turns->run, row->code);
    for (size_t i = 0; i < LIKENESSES; i++) {
        unsigned by = likenesses[i];
        turns->pools_of_row[i] =
            SLOT(turns->pools, struct pool, by, row->set, by & SAME_THREAD ? row->rank : 0,
                 by & SAME_THREAD ? row->thread : 0, by & SAME_FUNCTION ? place.function_id : 0,
                 by & SAME_LOOP ? place.loop_id : 0, by & SAME_PATH ? row->path : 0);
        turns->pools_of_row[i]->likeness = by;
    }
    turns->row = row;
}

static void fill_pools(struct turns *turns)
{
    turns->pools = slots_create();
    FOR_EACH_ROW (turns->run, counts, row) {
        find_pools(turns, row);
        for (size_t i = 0; i < LIKENESSES; i++) {
            for (unsigned each = 0; each < MAX_EVENTS; each++) {
                turns->pools_of_row[i]->values[each] += (double)row->values[each];
                turns->pools_of_row[i]->running_ns[each] += (double)row->running_ns[each];
            }
        }
    }
}

bool turns_are_known(const struct run *run)
{
    return !RUN_LACKS(run, events, group) && !RUN_LACKS(run, counts, running_ns) &&
           !RUN_LACKS(run, counts, missed_ns);
}

struct turns *turns_create(const struct run *run)
{
    struct turns *turns = g_new(struct turns, 1);
    *turns = (struct turns){.run = run};
    return turns;
}

void turns_destroy(struct turns *turns)
{
    g_clear_pointer(&turns->pools, g_hash_table_unref);
    g_free(turns);
}

void turns_add(struct turns *turns, const struct counts_row *row, const struct events_row *event,
               struct event_tally *sum)
{
    double missed_ns = turns_are_known(turns->run) ? (double)row->missed_ns[event->group] : 0;
    sum->value += (double)row->values[event->slot];
    sum->running_ns += (double)row->running_ns[event->group];
    sum->missed_ns += missed_ns;
    sum->samples += (double)row->samples;
    if (missed_ns == 0)
        return;
    if (!turns->pools)
        fill_pools(turns);
    if (turns->row != row)
        find_pools(turns, row);
    const struct pool *best = NULL;
    bool ran_in_thread = false;
    for (size_t i = 0; i < LIKENESSES; i++) {
        const struct pool *pool = turns->pools_of_row[i];
        if (pool->running_ns[event->group] < MIN_RUNNING_NS)
            continue;
        best = best ? best : pool;
        ran_in_thread |= pool->likeness & SAME_THREAD;
    }
    if (best)
        sum->value += missed_ns * best->values[event->slot] / best->running_ns[event->group];
    if (!best || !ran_in_thread || !(best->likeness & SAME_FUNCTION))
        sum->guessed_ns += missed_ns;
}
