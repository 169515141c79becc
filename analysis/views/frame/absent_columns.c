#include "analysis/views/frame/absent_columns.h"

#include "analysis/views/frame/overview.h"

/* A figure is VIEW.COLUMN or VIEW.METRIC, with * for any text. VIEW.* is the whole view or export. */
#define ADVICE_FIGURES "issues.* source.issue* compare.issue:* "
#define FETCH_FIGURES                                                                          \
    ADVICE_FIGURES "curves.* groups.* objects.* roofline.* callgrind.* *.fetches *.fetches_* " \
                   "*.*fetch_* *.miss_ratio *.writeback* counters.modelled_* "
#define FLOP_FIGURES ADVICE_FIGURES "roofline.* callgrind.* *.flops *.gflop* "
#define CALL_TREE \
    ADVICE_FIGURES "functions.* modules.* callgraph.* paths.* compare.time_s callgrind.* folded.* extrap.* "
#define CODE_TIMES CALL_TREE "roofline.* loops.*_s source.time_s summary.complete_paths scaling.*fraction "
#define EFFICIENCIES                                                                            \
    ADVICE_FIGURES                                                                              \
    "summary.*_share summary.slowest_rank *.*_efficiency *.mpi_load_balance *.openmp_serial_* " \
    "threads.*_s threads.counted "
#define ENERGY_FIGURES "energy.* *.energy_* *.mean_w *.gflop_per_j "

#define PART(order) (1U << (order) / 10)
#define MEMORY_PARTS (PART(ORDER_MEMORY) | PART(ORDER_LOOPS) | PART(ORDER_COMPUTE) | PART(ORDER_ISSUES))
#define EFFICIENCY_PARTS (PART(ORDER_TIME_SPLIT) | PART(ORDER_EFFICIENCY) | PART(ORDER_ISSUES))
#define TIME_PARTS (MEMORY_PARTS | PART(ORDER_FUNCTIONS) | PART(ORDER_TRUST))

/* The measurements of profiles. A missing id or name needs no entry, since 0 stands for an unknown one. */
static const struct dependence {
    enum table_id table;
    unsigned page_parts;
    const char *columns, *figures;
} dependences[] = {
    {TABLE_ranks, PART(ORDER_TRUST) | PART(ORDER_ISSUES), "elapsed_ns",
     ADVICE_FIGURES "*.elapsed_s scaling.* compare.* extrap.*"},
    {TABLE_ranks, PART(ORDER_TRUST) | PART(ORDER_ENERGY) | PART(ORDER_ISSUES), "recorded_ns",
     ADVICE_FIGURES "*.recorded_s *.energy_delay_js"},
    {TABLE_ranks, PART(ORDER_TRUST), "ending", "runs.complete"},
    {TABLE_ranks, 0, "peak_memory_bytes", "*.peak_memory_bytes"},
    {TABLE_threads, EFFICIENCY_PARTS, "role", EFFICIENCIES "threads.role *.threads *.cores"},
    {TABLE_threads, EFFICIENCY_PARTS, "cpu_ns", EFFICIENCIES "*.cpu_s runs.weight"},
    {TABLE_threads, EFFICIENCY_PARTS, "activity_ns traced_ns", EFFICIENCIES},
    {TABLE_samples, TIME_PARTS, "samples", ADVICE_FIGURES "summary.samples summary.complete_paths"},
    {TABLE_samples, TIME_PARTS, "activity time_ns", CODE_TIMES},
    {TABLE_samples, 0, "energy_uj", "functions.energy_j paths.energy_j"},
    {TABLE_waits, PART(ORDER_FUNCTIONS) | PART(ORDER_TRUST) | PART(ORDER_ISSUES),
     "activity blocked_ns preempted_ns",
     ADVICE_FIGURES
     "functions.*wait_s paths.*wait_s callgraph.wait_s *.preempted_s *.*_switches folded.* callgrind.*"},
    {TABLE_waits, PART(ORDER_ISSUES), "voluntary_switches", ADVICE_FIGURES "*.voluntary_switches"},
    {TABLE_waits, PART(ORDER_ISSUES), "involuntary_switches", ADVICE_FIGURES "*.involuntary_switches"},
    {TABLE_instructions, PART(ORDER_COMPUTE) | PART(ORDER_ENERGY) | PART(ORDER_ISSUES), "flops",
     FLOP_FIGURES},
    {TABLE_instructions, PART(ORDER_COMPUTE) | PART(ORDER_ISSUES), "precision lanes",
     ADVICE_FIGURES "roofline.*"},
    {TABLE_instructions, PART(ORDER_ISSUES), "traits executions instructions", ADVICE_FIGURES "callgrind.*"},
    {TABLE_instructions, MEMORY_PARTS, "accesses", FETCH_FIGURES "*.accesses"},
    {TABLE_instructions, MEMORY_PARTS, "access_bytes traced_accesses weighted", FETCH_FIGURES},
    {TABLE_instructions, 0, "weighted_squares", "*.fetches_low *.fetches_high"},
    {TABLE_calls, PART(ORDER_ISSUES), "calls",
     ADVICE_FIGURES "functions.calls paths.calls callgraph.calls callgrind.*"},
    {TABLE_windows, PART(ORDER_TRUST), "count_ns trace_windows", "*.fetches_low *.fetches_high"},
    {TABLE_objects, MEMORY_PARTS, "kind bytes live_bytes", FETCH_FIGURES},
    {TABLE_touches, MEMORY_PARTS, "accesses", FETCH_FIGURES},
    {TABLE_fetches, MEMORY_PARTS, "tier samples fetches unknown", FETCH_FIGURES},
    {TABLE_fetches, MEMORY_PARTS, "used_bytes used_halves",
     ADVICE_FIGURES "*.fetch_utilization *.corrected_*"},
    {TABLE_writebacks, MEMORY_PARTS, "tier writebacks unknown", ADVICE_FIGURES "*.writeback* roofline.*"},
    {TABLE_writebacks, MEMORY_PARTS, "changed_bytes", ADVICE_FIGURES "*.writeback_utilization"},
    {TABLE_reuses, PART(ORDER_ISSUES), "distance lines same_bytes", ADVICE_FIGURES},
    {TABLE_patterns, MEMORY_PARTS, "steps jumps", FETCH_FIGURES},
    {TABLE_patterns, MEMORY_PARTS, "accesses new_lines new_pairs new_quads regular_lines prefetched_lines",
     ADVICE_FIGURES "*.miss_ratio counters.modelled_misses"},
    {TABLE_patterns, PART(ORDER_ISSUES), "chase_tests chases streams stream_lines conflicts tlb_misses",
     ADVICE_FIGURES},
    {TABLE_strides, MEMORY_PARTS, "level stride steps runs run_steps longest", FETCH_FIGURES},
    {TABLE_prefetches, PART(ORDER_ISSUES), "lines leads", ADVICE_FIGURES},
    {TABLE_sharing, MEMORY_PARTS,
     "distance samples transfers true_transfers used_bytes early_transfers contended true_contended",
     ADVICE_FIGURES "*.communication_*"},
    {TABLE_readers, MEMORY_PARTS,
     "visits lines shared_visits shared_lines readers threads followers absent excused", FETCH_FIGURES},
    {TABLE_mpi_calls, EFFICIENCY_PARTS, "calls", ADVICE_FIGURES "mpi.calls mpi.mean_bytes"},
    {TABLE_mpi_calls, EFFICIENCY_PARTS, "time_ns", ADVICE_FIGURES "mpi.*_s"},
    {TABLE_mpi_calls, PART(ORDER_ISSUES), "bytes_sent", ADVICE_FIGURES "mpi.bytes_sent mpi.mean_bytes"},
    {TABLE_mpi_calls, PART(ORDER_ISSUES), "bytes_fetched", ADVICE_FIGURES "mpi.bytes_fetched mpi.mean_bytes"},
    {TABLE_mpi_calls, PART(ORDER_ISSUES), "messages", ADVICE_FIGURES "mpi.sizes mpi.mean_bytes"},
    {TABLE_mpi_calls, 0, "file_bytes", "mpi.file_bytes mpi.mean_bytes"},
    {TABLE_mpi_calls, 0, "sampled_calls", "mpi.sampled_calls"},
    {TABLE_mpi_traffic, 0, "messages fetches", "traffic.messages"},
    {TABLE_mpi_traffic, 0, "bytes bytes_fetched", "traffic.bytes"},
    {TABLE_mpi_marks, EFFICIENCY_PARTS, "mark member activity_ns traced_ns", EFFICIENCIES},
    {TABLE_openmp_regions, EFFICIENCY_PARTS,
     "threads calls time_ns team_ns alone_ns entries inside_ns work_ns mpi_ns", EFFICIENCIES "openmp.*"},
    {TABLE_openmp_constructs, EFFICIENCY_PARTS,
     "kind calls led wait_ns work_ns longest_ns single_ns mpi_ns chunks",
     ADVICE_FIGURES "openmp.imbalance_s openmp.barrier* openmp.lock_s openmp.tasks"},
    {TABLE_openmp_samples, EFFICIENCY_PARTS, "time_ns", ADVICE_FIGURES},
    {TABLE_io_calls, PART(ORDER_EFFICIENCY) | PART(ORDER_ISSUES), "kind operation calls bytes time_ns sizes",
     ADVICE_FIGURES "io.* summary.io_*_bytes"},
    {TABLE_io_coverage, PART(ORDER_EFFICIENCY), "gaps", "io.* summary.io_*_bytes"},
    {TABLE_io_spreads, 0, "ranks most_bytes first_rank", "io.ranks io.busiest_*"},
    {TABLE_counts, 0, "values samples time_ns", "counters.*"},
    {TABLE_energy, PART(ORDER_ENERGY), "kind energy_uj measured_ns", ENERGY_FIGURES},
    {TABLE_energy, 0, "peak_uw", "energy.peak_w"},
    {TABLE_job_energy, PART(ORDER_ENERGY), "energy_j", ENERGY_FIGURES},
    {TABLE_spreads, PART(ORDER_ISSUES), "total_ns min_ns max_ns", ADVICE_FIGURES "*.min_rank_s *.max_rank_s"},
};

/* The sentence for the first of its columns that the run lacks, or NULL. */
static char *reason_in_run(const struct run *run, const struct dependence *dependence)
{
    const struct table_schema *table = &table_schemas[dependence->table];
    size_t cell = 0;
    for (const struct column_schema *column = table->columns; column->name; cell += column++->length) {
        if (!run_lacks_cell(run, dependence->table, cell))
            continue;
        g_auto(GStrv) names = g_strsplit(dependence->columns, " ", -1);
        if (g_strv_contains((const char *const *)names, column->name))
            return g_strdup_printf("The profile has no column %s.%s, so what rests on that is unknown.",
                                   table->name, column->name);
    }
    return NULL;
}

static bool matches_any(const char *patterns, const char *view, const char *name)
{
    g_autofree char *figure = g_strconcat(view, ".", name, NULL);
    g_auto(GStrv) list = g_strsplit(patterns, " ", -1);
    for (char **pattern = list; *pattern; pattern++)
        if (g_pattern_match_simple(*pattern, figure))
            return true;
    return false;
}

char *absent_columns_reason(const struct report *report, const char *view, bool takes_all_runs,
                            const char *name)
{
    FOR_EACH_IN (report->runs, const struct run, run) {
        for (size_t j = 0; (run == report->run || takes_all_runs) && j < G_N_ELEMENTS(dependences); j++) {
            g_autofree char *reason = reason_in_run(run, &dependences[j]);
            if (reason && matches_any(dependences[j].figures, view, name ? name : ""))
                return g_steal_pointer(&reason);
        }
    }
    return NULL;
}

char *absent_columns_reason_on_page(const struct report *report, int order)
{
    char *reason = NULL;
    for (size_t i = 0; !reason && i < G_N_ELEMENTS(dependences); i++)
        if (dependences[i].page_parts & PART(order))
            reason = reason_in_run(report->run, &dependences[i]);
    return reason;
}

static void clear_cell(struct sheet_row *row, const struct sheet_column *column, const char *reason)
{
    if (unit_is_text(column->unit))
        row_set_text(row, column->name, NULL);
    else
        row_set(row, column->name, NAN);
    g_ptr_array_set_size(row->sheet->leads, 0);
    g_ptr_array_set_size(row->sheet->charts, 0);
    g_ptr_array_set_size(row->sheet->parts, 0);
    sheet_add_note(row->sheet, "%s", reason);
}

static void clear_metric(const struct report *report, struct sheet_row *row, bool takes_all_runs)
{
    g_autofree char *reason =
        absent_columns_reason(report, row->sheet->name, takes_all_runs, row_text(row, "metric"));
    if (!reason)
        return;
    FOR_EACH_ELEMENT (row->sheet->columns, const struct sheet_column, column)
        if (column->unit == UNIT_NUMBER || column->unit == UNIT_CHANGE)
            clear_cell(row, column, reason);
    row_set_basis(row, BASIS_UNAVAILABLE);
}

void absent_columns_clear_cells(const struct report *report, struct sheet *sheet, bool takes_all_runs)
{
    for (size_t i = 0; sheet_find_column(sheet, "metric") >= 0 && i < sheet->rows->len; i++)
        clear_metric(report, sheet->rows->pdata[i], takes_all_runs);
    for (size_t i = 0; i < sheet->columns->len; i++) {
        const struct sheet_column *column = sheet_column_at(sheet, i);
        g_autofree char *reason = absent_columns_reason(report, sheet->name, takes_all_runs, column->name);
        FOR_EACH_IN (sheet->rows, struct sheet_row, row)
            if (reason && cell_is_known(&row->cells[i]))
                clear_cell(row, column, reason);
    }
}
