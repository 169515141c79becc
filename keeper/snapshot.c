#include "keeper/snapshot.h"

#include "gauges/arch/kernels.h"
#include "keeper/settle.h"
#include "keeper/timeline_absences.h"
#include "keeper/timeline_fit.h"

#include <stdlib.h>

static void copy_rows(struct run *run, const struct chunk_walk *walk, int rank)
{
    const struct table_schema *schema = &table_schemas[walk->table];
    uint64_t row[schema->row_cells];
    for (size_t i = 0; i < walk->rows; i++) {
        memcpy(row, walk->chunk->cells + i * schema->row_cells, schema->row_cells * sizeof *row);
        if (schema->scope >= PER_RANK)
            row[0] = rank;
        if (schema->scope == PER_THREAD)
            row[1] = walk->chunk->thread;
        run_add_row(run, walk->table, row);
    }
}

static void copy_texts(struct run *run, struct chunk_walk walk)
{
    while (chunk_walk_next(&walk)) {
        const char *text = (const char *)walk.chunk->cells;
        if (walk.table == CHUNK_TEXT)
            run_add_text_bytes(run, text, strnlen(text, walk.rows));
    }
}

/* A text is stored before the row that names it, so texts are copied last. */
static void copy_chunks(struct run *run, struct chunk_walk first, int rank)
{
    struct chunk_walk walk = first;
    while (chunk_walk_next(&walk))
        if (walk.table != CHUNK_TEXT)
            copy_rows(run, &walk, rank);
    copy_texts(run, first);
    if (walk.damaged)
        run_add_note(run, "sampler", "the program wrote over spot's tables, so figures are missing");
}

static void append_quoted(GString *command, const char *word)
{
    static const char plain[] = G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_-+=.,:/@%";
    g_autofree char *quoted = *word && !word[strspn(word, plain)] ? g_strdup(word) : g_shell_quote(word);
    g_string_append_printf(command, "%s%s", command->len ? " " : "", quoted);
}

static char *quote_command(const struct segment *segment)
{
    GString *command = g_string_new(NULL);
    size_t bytes = MIN(segment->argument_bytes, sizeof segment->arguments);
    for (size_t at = 0; at < bytes;) {
        g_autofree char *word = g_strndup(segment->arguments + at, bytes - at);
        append_quoted(command, word);
        at += strlen(word) + 1;
    }
    return g_string_free(command, FALSE);
}

static void add_variables(struct run *run)
{
    g_auto(GStrv) names = g_strsplit(launch_kept_variables, " ", -1);
    for (char **name = names; *name; name++)
        if (getenv(*name))
            ADD_ROW(run, variables, .name = run_add_text(run, *name),
                    .value = run_add_text(run, getenv(*name)));
}

static uint64_t add_topology(struct run *run, const struct node_topology *topology)
{
    uint64_t xml = topology->xml ? run_add_text(run, topology->xml) : 0;
    for (unsigned i = 0; i < topology->cache_count; i++) {
        struct caches_row cache = topology->caches[i];
        cache.topology = xml;
        run_add_row(run, TABLE_caches, &cache);
    }
    if (kernels_vector_bytes())
        ADD_ROW(run, processors, .topology = xml, .vector_bytes = kernels_vector_bytes());
    return xml;
}

static bool is_mpi_unseen(const struct identity *identity)
{
    return identity->is_from_launcher && !identity->uses_mpi;
}

static void note_identity(struct run *run, const struct identity *identity)
{
    if (is_mpi_unseen(identity))
        run_add_note(
            run, "mpi",
            "Some ranks are known only from the launcher: they ended before MPI was initialised, or spot "
            "could not see their MPI, as when it is linked statically. Their time in MPI is unknown.");
    if (identity->lacks_size)
        run_add_note(
            run, "mpi",
            "Neither MPI nor the launcher gave the number of ranks, so the last ones may be missing.");
}

static void add_rank(struct run *run, const struct segment *segment, const struct snapshot_facts *facts)
{
    g_autofree char *program = SEGMENT_TEXT(segment, program);
    g_autofree char *cpus = SEGMENT_TEXT(segment, cpus);
    g_autofree char *command = quote_command(segment);
    g_autofree char *name = g_path_get_basename(program);
    const struct identity *identity = &facts->identity;
    const char *label = getenv("SPOT_LABEL");
    uint64_t elapsed_ns = facts->end_ns - MIN(segment->start_boot_ns, facts->end_ns);
    uint64_t recorded_ns = segment->recorded_ns, unrecorded_ns = segment->unrecorded_ns;
    uint64_t suspended_ns = segment->suspended_ns;
    /* A rank that sleeps or is stopped has no ticks at which to bring those up to date. */
    if (facts->ending <= ENDING_VANISHED && segment->recording && unrecorded_ns < elapsed_ns) {
        uint64_t last_tick_ns = segment->start_boot_ns + unrecorded_ns + recorded_ns;
        uint64_t stopped_ns = stops_since(&segment->stops, last_tick_ns, facts->end_ns);
        suspended_ns += stopped_ns;
        recorded_ns = elapsed_ns - MIN(unrecorded_ns + stopped_ns, elapsed_ns);
    }
    ADD_ROW(run, ranks, .rank = identity->rank, .size = identity->size, .uses_mpi = identity->uses_mpi,
            .mpi_unseen = is_mpi_unseen(identity), .host = run_add_text(run, g_get_host_name()),
            .pid = segment->pid, .program = run_add_text(run, program), .command = run_add_text(run, command),
            .label = run_add_text(run, label && *label ? label : name), .mode = segment->mode,
            .script_start_ns = facts->script_start_ns, .job_start_ns = facts->job_start_ns,
            .start_ns = segment->start_ns, .written_ns = (uint64_t)g_get_real_time() * 1000,
            .elapsed_ns = elapsed_ns, .recorded_ns = MIN(recorded_ns, elapsed_ns), .ending = facts->ending,
            .unprofiled_ns = segment->unprofiled_ns, .suspended_ns = MIN(suspended_ns, elapsed_ns),
            .signal = facts->ending == ENDING_SIGNAL ? segment->signal : 0,
            .peak_memory_bytes = facts->peak_memory_bytes, .topology = add_topology(run, &facts->topology),
            .cpus = run_add_text(run, cpus));
}

static void add_event_problems(struct run *run, const struct event_plan *plan)
{
    for (unsigned i = 0; plan->ready && i < MIN(plan->problem_count, G_N_ELEMENTS(plan->problems)); i++) {
        g_autofree char *problem = SEGMENT_TEXT(plan, problems[i]);
        ADD_ROW(run, events, .slot = i, .problem = run_add_text(run, problem));
    }
}

void snapshot_take(struct run *run, struct chunk_walk walk, const struct snapshot_facts *facts)
{
    copy_chunks(run, walk, facts->identity.rank);
    note_identity(run, &facts->identity);
    add_rank(run, walk.segment, facts);
    settle_samples(run);
    settle_named_regions(run);
    timeline_absences_settle(run);
    timeline_fit(run);
    resident_sizes_report(&facts->resident_sizes, run, facts->identity.rank);
    memory_watch_report(facts->memory, run);
    add_variables(run);
    brief_prices_report(&facts->prices, run);
    add_event_problems(run, &walk.segment->events);
    meter_report(facts->meter, run, run_add_text(run, g_get_host_name()));
}
