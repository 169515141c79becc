#include "analysis/model/hardware/turns.h"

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
    struct pool_key {
        uint64_t likeness, set, rank, thread, function, loop, path;
    } key;
    double values[MAX_EVENTS], running_ns[MAX_EVENTS];
};

struct turns {
    const struct run *run;
    GHashTable *pools; /* NULL until a row has missed a turn */
    const struct counts_row *row;
    struct pool *pools_of_row[LIKENESSES];
};

static guint hash_key(const void *key)
{
    return (guint)text_id(key, sizeof(struct pool_key));
}

static gboolean same_key(const void *a, const void *b)
{
    return memcmp(a, b, sizeof(struct pool_key)) == 0;
}

static void find_pools(struct turns *turns, const struct counts_row *row)
{
    struct named_place place = place_of_code(turns->run, row->code);
    for (size_t i = 0; i < LIKENESSES; i++) {
        unsigned by = likenesses[i];
        struct pool_key key = {.likeness = by,
                               .set = row->set,
                               .rank = by & SAME_THREAD ? row->rank : 0,
                               .thread = by & SAME_THREAD ? row->thread : 0,
                               .function = by & SAME_FUNCTION ? place.function_id : 0,
                               .loop = by & SAME_LOOP ? place.loop_id : 0,
                               .path = by & SAME_PATH ? row->path : 0};
        struct pool *pool = g_hash_table_lookup(turns->pools, &key);
        if (!pool) {
            pool = g_new(struct pool, 1);
            *pool = (struct pool){.key = key};
            g_hash_table_add(turns->pools, pool);
        }
        turns->pools_of_row[i] = pool;
    }
    turns->row = row;
}

static void fill_pools(struct turns *turns)
{
    turns->pools = g_hash_table_new_full(hash_key, same_key, g_free, NULL);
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
        ran_in_thread |= pool->key.likeness & SAME_THREAD;
    }
    if (best)
        sum->value += missed_ns * best->values[event->slot] / best->running_ns[event->group];
    if (!best || !ran_in_thread || !(best->key.likeness & SAME_FUNCTION))
        sum->guessed_ns += missed_ns;
}
