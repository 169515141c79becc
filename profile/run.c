/* Runs and their texts. */
#include "profile/io_families.h"
#include "profile/run_store.h"
#include "profile/spread.h"

#include <string.h>

/* Any thread but the main one and OpenMP's works if it computes for this share of its rank's time. */
#define WORKING_SHARE 0.05

struct run *run_create(const char *id, const char *launch)
{
    struct run *run = g_new0(struct run, 1);
    run->id = g_utf8_make_valid(id, -1);
    run->launch = g_utf8_make_valid(launch ? launch : "", -1);
    run->texts = g_hash_table_new_full(g_int64_hash, g_int64_equal, NULL, g_free);
    return run;
}

void run_destroy(struct run *run)
{
    if (!run)
        return;
    for (enum table_id table = 0; table < TABLE_COUNT; table++) {
        g_free(run->tables[table].cells);
        g_free(run->tables[table].index);
        g_free(run->tables[table].is_unknown);
    }
    g_dataset_destroy(run);
    g_hash_table_destroy(run->texts);
    g_free(run->id);
    g_free(run->launch);
    g_free(run);
}

void run_put_text(struct run *run, uint64_t id, const char *text, size_t length)
{
    if (!id || g_hash_table_contains(run->texts, &id))
        return;
    g_autofree char *repaired = NULL;
    if (!g_utf8_validate(text, (gssize)length, NULL)) {
        repaired = g_utf8_make_valid(text, (gssize)length);
        text = repaired;
        length = strlen(text);
    }
    struct text *entry = g_try_malloc(sizeof *entry + length + 1);
    if (!entry)
        profile_out_of_memory();
    entry->id = id;
    memcpy(entry->bytes, text, length);
    entry->bytes[length] = '\0';
    g_hash_table_insert(run->texts, &entry->id, entry);
}

uint64_t run_add_text_bytes(struct run *run, const char *text, size_t length)
{
    uint64_t id = text_id(text, length);
    run_put_text(run, id, text, length);
    return id;
}

uint64_t run_add_text(struct run *run, const char *text)
{
    return text ? run_add_text_bytes(run, text, strlen(text)) : 0;
}

const char *run_text(const struct run *run, uint64_t id)
{
    const struct text *entry = g_hash_table_lookup(run->texts, &id);
    return entry ? entry->bytes : "";
}

static void copy_text(G_GNUC_UNUSED void *key, void *value, void *run)
{
    const struct text *entry = value;
    run_put_text(run, entry->id, entry->bytes, strlen(entry->bytes));
}

void run_add(struct run *run, const struct run *from)
{
    bool was_empty = ROW_COUNT(run, ranks) == 0;
    size_t io_rows = ROW_COUNT(run, io_calls);
    run->folded |= from->folded;
    run->named = from->named && (run->named || was_empty);
    /* Sorting whenever the ranks have doubled keeps a growing sum nearly sorted, at little cost. */
    bool doubles =
        g_bit_storage(ROW_COUNT(run, ranks) + ROW_COUNT(from, ranks)) > g_bit_storage(ROW_COUNT(run, ranks));
    for (enum table_id table = 0; doubles && table < TABLE_COUNT; table++)
        run_sort_rows(run, table);
    g_hash_table_foreach(from->texts, copy_text, run);
    spreads_add(run, from);
    for (enum table_id table = 0; table < TABLE_COUNT; table++) {
        if (table != TABLE_spreads)
            run_add_rows(run, table, from);
        if (from->tables[table].rows)
            run_forget_cells(run, table, from->tables[table].is_unknown);
    }
    if (run->folded && ROW_COUNT(run, io_calls) > io_rows)
        io_families_join(run);
}

uint64_t run_start_ns(const struct run *run)
{
    uint64_t start_ns = ROW_COUNT(run, ranks) ? UINT64_MAX : 0;
    FOR_EACH_ROW (run, ranks, rank)
        start_ns = MIN(start_ns, rank->start_ns);
    return start_ns;
}

uint64_t run_size(const struct run *run)
{
    uint64_t size = 0;
    FOR_EACH_ROW (run, ranks, rank)
        size = MAX(size, MAX(rank->size, rank->rank + 1));
    return size;
}

bool run_sums_threads(const struct run *run, uint64_t rank)
{
    FOR_EACH_ROW (run, ranks, row)
        if (row->threads_summed && (rank >= PROFILE_MAX_RANKS || row->rank == rank))
            return true;
    return false;
}

enum thread_pool run_pool_of_thread(const struct run *run, const struct threads_row *thread)
{
    if (thread->role == ROLE_OPENMP)
        return POOL_OPENMP;
    const struct ranks_row *rank = FIND_ROW(run, ranks, .rank = thread->rank);
    bool is_busy = rank && (double)thread->cpu_ns > WORKING_SHARE * (double)rank->recorded_ns;
    return thread->role == ROLE_MAIN || (thread->role == ROLE_OTHER && is_busy) ? POOL_WORKERS : POOL_HELPERS;
}

bool run_is_complete(const struct run *run)
{
    FOR_EACH_ROW (run, ranks, rank)
        if (!rank_has_finished(rank))
            return false;
    return ROW_COUNT(run, ranks) == run_size(run);
}

/* The exact modes add the counts of the coldest code as the program exits. */
static void doubt_counts(struct run *run)
{
    for (size_t i = 0; i < ROW_COUNT(run, windows); i++) {
        struct windows_row *row = (struct windows_row *)run_row(run, TABLE_windows, i);
        row->gaps = MAX(row->gaps, 1);
    }
    run_add_note(run, "sampler",
                 "The program left by a raw system call, so the counts of its coldest code may be missing.");
}

void run_mark_exited(struct run *run, const char *program)
{
    g_autofree char *wanted = program ? g_path_get_basename(program) : NULL;
    for (size_t i = 0; i < ROW_COUNT(run, ranks); i++) {
        struct ranks_row *rank = (struct ranks_row *)run_row(run, TABLE_ranks, i);
        g_autofree char *name = g_path_get_basename(run_text(run, rank->program));
        if (rank->ending != ENDING_VANISHED || (wanted && strcmp(name, wanted) != 0))
            continue;
        rank->ending = ENDING_EXIT;
        if (rank->mode == MODE_COUNT || rank->mode == MODE_FULL)
            doubt_counts(run);
    }
}

const char *run_symbol_at(const struct run *run, uint64_t code)
{
    const struct codes_row *place = FIND_ROW(run, codes, .code = code);
    const struct functions_row *function =
        place ? FIND_ROW(run, functions, .function = place->function) : NULL;
    return function ? run_text(run, function->symbol) : "";
}

void run_add_note(struct run *run, const char *topic, const char *message)
{
    ADD_ROW(run, notes, .topic = run_add_text(run, topic), .message = run_add_text(run, message));
}

bool run_has_note(const struct run *run, const char *topic)
{
    FOR_EACH_ROW (run, notes, note)
        if (strcmp(run_text(run, note->topic), topic) == 0)
            return true;
    return false;
}
