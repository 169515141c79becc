#include "keeper/energy/shares.h"

#include "common/arrays.h"

struct watched_chunk {
    struct chunk *chunk;
    size_t capacity;
    bool has_samples;  /* or else threads */
    uint64_t *seen_ns; /* by row */
};

struct gain {
    struct samples_row *row;
    uint64_t cpu_ns;
};

struct shares {
    struct chunk_walk walk;
    GArray *chunks, *gains;
};

struct shares *shares_create(struct chunk_walk walk)
{
    struct shares *shares = g_new(struct shares, 1);
    *shares = (struct shares){.walk = walk,
                              .chunks = g_array_new(FALSE, FALSE, sizeof(struct watched_chunk)),
                              .gains = g_array_new(FALSE, FALSE, sizeof(struct gain))};
    return shares;
}

void shares_destroy(struct shares *shares)
{
    FOR_EACH_ELEMENT (shares->chunks, struct watched_chunk, watched)
        g_free(watched->seen_ns);
    g_array_unref(shares->chunks);
    g_array_unref(shares->gains);
    g_free(shares);
}

static void watch_new_chunks(struct shares *shares)
{
    struct chunk_walk *walk = &shares->walk;
    while (chunk_walk_next(walk)) {
        if (walk->table != TABLE_samples && walk->table != TABLE_threads)
            continue;
        struct watched_chunk watched = {walk->chunk, walk->capacity, walk->table == TABLE_samples,
                                        g_new0(uint64_t, walk->capacity)};
        g_array_append_val(shares->chunks, watched);
    }
}

/* Returns the CPU time that the chunk's rows have gained. Rows of `samples` are listed in `gains`. */
static uint64_t collect_chunk(struct watched_chunk *watched, GArray *gains)
{
    struct samples_row *samples = (struct samples_row *)watched->chunk->cells;
    struct threads_row *threads = (struct threads_row *)watched->chunk->cells;
    size_t count = watched->chunk->rows;
    uint64_t total_ns = 0;
    for (size_t i = 0; i < MIN(count, watched->capacity); i++) {
        uint64_t time_ns = __atomic_load_n(watched->has_samples ? &samples[i].time_ns : &threads[i].cpu_ns,
                                           __ATOMIC_RELAXED);
        if (time_ns <= watched->seen_ns[i])
            continue;
        uint64_t gained_ns = time_ns - watched->seen_ns[i];
        if (watched->has_samples)
            g_array_append_vals(gains, &(struct gain){&samples[i], gained_ns}, 1);
        watched->seen_ns[i] = time_ns;
        total_ns += gained_ns;
    }
    return total_ns;
}

uint64_t shares_collect(struct shares *shares)
{
    watch_new_chunks(shares);
    g_array_set_size(shares->gains, 0);
    uint64_t sampled_ns = 0, all_ns = 0;
    FOR_EACH_ELEMENT (shares->chunks, struct watched_chunk, watched)
        *(watched->has_samples ? &sampled_ns : &all_ns) += collect_chunk(watched, shares->gains);
    return MAX(sampled_ns, all_ns);
}

void shares_pay(struct shares *shares, double uj_per_ns)
{
    FOR_EACH_ELEMENT (shares->gains, const struct gain, gain)
        gain->row->energy_uj += (uint64_t)((double)gain->cpu_ns * uj_per_ns + 0.5);
    g_array_set_size(shares->gains, 0);
}
