#include "keeper/memory_history.h"

#define FIRST_SPACING_NS 50000000U

/* A holder has no history until it has had this much. */
#define LEAST_HELD_BYTES 16384

/* Of each rank: the holders with most at the peak, and those that grew most, by at least this much. */
#define KEPT_LEADERS 4
#define KEPT_GROWERS 12
#define LEAST_GROWTH_BYTES (128U << 10)

struct memory_history {
    struct chunk_walk first_chunk;
    uint64_t start_ns, spacing_ns;
    unsigned readings;
    uint64_t resident_bytes[HISTORY_READINGS];
    GHashTable *holders; /* a row in the segment to its struct memory_histories_row */
};

struct memory_history *memory_history_create(struct chunk_walk first_chunk, uint64_t start_ns)
{
    struct memory_history *history = g_new(struct memory_history, 1);
    *history = (struct memory_history){.first_chunk = first_chunk,
                                       .start_ns = start_ns,
                                       .spacing_ns = FIRST_SPACING_NS,
                                       .holders = g_hash_table_new_full(NULL, NULL, NULL, g_free)};
    return history;
}

void memory_history_destroy(struct memory_history *history)
{
    g_hash_table_destroy(history->holders);
    g_free(history);
}

uint64_t memory_history_due_ns(const struct memory_history *history)
{
    return history->start_ns + (history->readings + 1) * history->spacing_ns;
}

static void thin_series(uint64_t *series)
{
    for (unsigned i = 0; i < HISTORY_READINGS; i++)
        series[i] = i < HISTORY_READINGS / 2 ? series[2 * i + 1] : 0;
}

static void thin_out(struct memory_history *history)
{
    GHashTableIter each;
    g_hash_table_iter_init(&each, history->holders);
    for (struct memory_histories_row *holder; g_hash_table_iter_next(&each, NULL, (void **)&holder);) {
        thin_series(holder->asked_bytes);
        thin_series(holder->resident_bytes);
    }
    thin_series(history->resident_bytes);
    history->readings = HISTORY_READINGS / 2;
    history->spacing_ns *= 2;
}

static void read_holder(struct memory_history *history, const struct memory_holders_row *row)
{
    struct memory_histories_row *holder = g_hash_table_lookup(history->holders, row);
    if (!holder && (row->at_end[AMOUNT_ASKED] < LEAST_HELD_BYTES || row->holder == HOLDER_SPOT))
        return;
    if (!holder) {
        holder = g_new(struct memory_histories_row, 1);
        *holder = (struct memory_histories_row){
            .holder = row->holder, .path = row->path, .label = row->label, .address = row->address};
        g_hash_table_insert(history->holders, (void *)row, holder);
    }
    holder->asked_bytes[history->readings] = row->at_end[AMOUNT_ASKED];
    holder->resident_bytes[history->readings] = row->at_end[AMOUNT_RESIDENT];
    holder->samples = MAX(holder->samples, row->at_end[AMOUNT_SAMPLES]);
}

void memory_history_read(struct memory_history *history, uint64_t now_ns, uint64_t resident_bytes)
{
    while (now_ns >= memory_history_due_ns(history) &&
           history->spacing_ns < UINT64_MAX / HISTORY_READINGS / 4) {
        for (struct chunk_walk walk = history->first_chunk; chunk_walk_next(&walk);)
            for (size_t i = 0; walk.table == TABLE_memory_holders && i < walk.rows; i++)
                read_holder(history, (const struct memory_holders_row *)walk.chunk->cells + i);
        history->resident_bytes[history->readings] = resident_bytes;
        if (++history->readings == HISTORY_READINGS)
            thin_out(history);
    }
}

struct candidate {
    const void *row;
    uint64_t bytes;
};

static int largest_first(const void *left, const void *right)
{
    const struct candidate *a = left, *b = right;
    return (a->bytes < b->bytes) - (a->bytes > b->bytes);
}

/* The program may have been clearing up at the last readings. */
static uint64_t late_growth(const uint64_t *series, unsigned readings)
{
    uint64_t late_bytes = 0;
    for (unsigned i = readings - readings / 4; i < readings; i++)
        late_bytes = MAX(late_bytes, series[i]);
    return late_bytes - MIN(series[readings / 2 - 1], late_bytes);
}

static void report_growers(const struct memory_history *history, struct run *run, uint64_t rank)
{
    g_autoptr(GArray) growers = g_array_new(FALSE, FALSE, sizeof(struct candidate));
    GHashTableIter each;
    g_hash_table_iter_init(&each, history->holders);
    for (struct memory_histories_row *holder; g_hash_table_iter_next(&each, NULL, (void **)&holder);) {
        struct candidate grower = {holder, MAX(late_growth(holder->asked_bytes, history->readings),
                                               late_growth(holder->resident_bytes, history->readings))};
        if (grower.bytes >= LEAST_GROWTH_BYTES)
            g_array_append_val(growers, grower);
    }
    g_array_sort(growers, largest_first);
    for (guint i = 0; i < MIN(growers->len, KEPT_GROWERS); i++) {
        struct memory_histories_row row =
            *(const struct memory_histories_row *)g_array_index(growers, struct candidate, i).row;
        row.rank = rank;
        run_add_row(run, TABLE_memory_histories, &row);
    }
}

static void report_leaders(struct run *run)
{
    g_autoptr(GArray) leaders = g_array_new(FALSE, FALSE, sizeof(struct candidate));
    FOR_EACH_ROW (run, memory_holders, row)
        if (row->at_peak[AMOUNT_RESIDENT])
            g_array_append_vals(leaders, &(struct candidate){row, row->at_peak[AMOUNT_RESIDENT]}, 1);
    g_array_sort(leaders, largest_first);
    for (guint i = 0; i < MIN(leaders->len, KEPT_LEADERS); i++) {
        const struct memory_holders_row *row = g_array_index(leaders, struct candidate, i).row;
        ADD_ROW(run, memory_histories, .rank = row->rank, .holder = row->holder, .path = row->path,
                .label = row->label, .address = row->address, .at_peak_bytes = row->at_peak[AMOUNT_RESIDENT],
                .samples = row->at_peak[AMOUNT_SAMPLES]);
    }
}

void memory_history_report(const struct memory_history *history, struct run *run, uint64_t rank)
{
    struct memory_ranks_row row = {
        .rank = rank, .readings = history->readings, .spacing_ns = history->spacing_ns};
    memcpy(row.resident_bytes, history->resident_bytes, sizeof row.resident_bytes);
    run_add_row(run, TABLE_memory_ranks, &row);
    if (history->readings >= HISTORY_READINGS / 2)
        report_growers(history, run, rank);
    report_leaders(run);
}
