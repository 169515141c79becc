#include "analysis/base/numbers.h"
#include "analysis/model/calls/time_basis.h"
#include "analysis/model/cost/verdict.h"
#include "analysis/model/run/spreads.h"
#include "analysis/views/frame/memory_columns.h"
#include "analysis/views/frame/view.h"

#define MINOR_TIME_SHARE 0.001
#define DESCRIBED_TIME_SHARE 0.03

static const struct sheet_column columns[] = {
    LOOP_COLUMN,
    {"parent", "In", UNIT_TEXT, SHOW_IF_ROOM, "The loop around it in the same function."},
    FUNCTION_COLUMN,
    INLINED_COLUMN,
    SOURCE_COLUMNS,
    {"time_s", "Time", UNIT_SECONDS, SHOW_ALWAYS, "CPU time in the loop, without its inner loops and calls."},
    {"min_rank_s", "Min rank", UNIT_SECONDS, SHOW_NEVER, "The least time that any rank spent here."},
    {"max_rank_s", "Max rank", UNIT_SECONDS, SHOW_NEVER, "The most time that any rank spent here."},
    ACCESSES_COLUMN(SHOW_IF_ROOM),
    FETCHES_COLUMN(SHOW_IF_ROOM),
    FETCH_RATIO_COLUMN(SHOW_USUALLY),
    MISS_RATIO_COLUMN(SHOW_IF_ROOM),
    FETCH_UTILIZATION_COLUMN(SHOW_USUALLY),
    WRITEBACKS_COLUMN(SHOW_NEVER),
    WRITEBACK_UTILIZATION_COLUMN(SHOW_NEVER),
    {"flops", "FLOPs", UNIT_COUNT, SHOW_IF_ROOM, "Floating-point operations; a fused multiply-add is two."},
    {"basis", "Basis", UNIT_BASIS, SHOW_ALWAYS,
     "How far the fetches can be trusted, or without any the counts, or without those the time."},
    FETCH_RANGE_COLUMNS(SHOW_NEVER),
    {"address", "Address", UNIT_TEXT, SHOW_NEVER,
     "Where it starts in its module, as objdump shows it. Unlike the name, it is the same in every run of "
     "one build."},
    {"time_basis", "Basis of time", UNIT_TEXT, SHOW_NEVER, "How far time_s can be trusted."},
    {"counts_basis", "Basis of counts", UNIT_TEXT, SHOW_NEVER, "How far accesses and flops can be trusted."},
    {"bound", "Bound by", UNIT_TEXT, SHOW_ALWAYS, "The limit that accounts for its time, or unknown."},
    {"explained", "Explained", UNIT_RATIO, SHOW_IF_ROOM,
     "The share of its time, with its calls into libraries, that the limits account for."},
    {"verdict", "Verdict", UNIT_TEXT, SHOW_NEVER, "The same in a sentence."},
    KERNEL_COLUMN,
    {0}};

static void set_spread(struct report *report, struct sheet_row *row, const struct program_loop *loop)
{
    struct spreads_key key = {.kind = loop->is_loop ? SPREAD_LOOP : SPREAD_OUTSIDE_LOOPS, .code = loop->code};
    struct spread spread = run_spread(report_spreads(report), key);
    row_set(row, "min_rank_s", (double)spread.min_ns / 1e9);
    row_set(row, "max_rank_s", (double)spread.max_ns / 1e9);
}

static void set_address(const struct run *run, struct sheet_row *row, const struct program_loop *loop)
{
    const char *module = place_of_function(run, loop->function).module;
    g_autofree char *address = g_strdup_printf("%s+0x%x", module, code_offset(loop->code));
    row_set_text(row, "address", *module ? address : NULL);
}

static void set_verdict(struct report *report, struct sheet_row *row, const struct program_loop *loop)
{
    const struct verdict *verdict = verdict_of(report, loop);
    if (!verdict)
        return;
    g_autofree char *sentence = verdict_describe(report, verdict);
    row_set_text(row, "bound", limit_name(verdict->bound));
    row_set(row, "explained", verdict->explained);
    row_set_text(row, "verdict", sentence);
    if (verdict->lead == loop && verdict->time_s >= DESCRIBED_TIME_SHARE * report_memory(report)->work.time_s)
        sheet_add_note(row->sheet, "%s: %s", loop->id, sentence);
}

static void add_loops(struct report *report, struct sheet *sheet, const struct memory *memory,
                      const struct program_loop *only, const struct threads_row *owner)
{
    const struct cache_target *target = &report_cache_targets(report)->chosen;
    struct traffic total = memory_traffic(memory, target);
    FOR_EACH_IN (memory->loops, struct program_loop, loop) {
        if (only && !g_str_equal(loop->id, only->id))
            continue;
        struct sheet_row *row =
            owner ? view_add_split_row(sheet, owner->rank, owner->thread) : sheet_add_row(sheet);
        struct traffic traffic = loop_traffic(loop, target);
        row_set_text(row, "loop", loop->id);
        row_set_text(row, "parent", loop->parent ? loop->parent->id : NULL);
        row_set_code_place(row, &loop->place);
        row_set(row, "time_s", loop->work.time_s);
        row_set_text(row, "time_basis", basis_name(report_time_basis(report, loop->work.samples)));
        set_spread(report, row, loop);
        if (!owner)
            set_verdict(report, row, loop);
        set_address(report->run, row, loop);
        row_set(row, "flops", loop->work.flops);
        row_set_text(row, "counts_basis", basis_name(loop->work.basis));
        if (memory->no_traffic) {
            row_set(row, "accesses", loop->work.accesses);
            row_set_basis(row, isnan(loop->work.accesses) ? report_time_basis(report, loop->work.samples)
                                                          : loop->work.basis);
        } else {
            row_set_traffic(row, report, &traffic);
        }
        row->is_minor = !only &&
                        at_most_or_unknown(loop->work.time_s, MINOR_TIME_SHARE * memory->work.time_s) &&
                        traffic_is_minor(&traffic, &total);
        if (!row->is_minor && !loop->is_loop)
            sheet_add_note(sheet, "A row named func holds a function's code outside its loops.");
        if (!row->is_minor && !memory->no_traffic && isnan(traffic.fetches))
            sheet_add_note(sheet,
                           "No trace window saw the loops without cache figures. SPOT_MODE=full sees all.");
    }
}

static void add_split_loops(struct report *report, struct sheet *sheet, const struct program_loop *only)
{
    const struct threads_row *before = NULL;
    FOR_EACH_ROW (report->run, threads, owner) {
        bool by_thread = report->by == SPLIT_THREAD;
        if (!report_keeps(report, owner->rank, owner->thread) ||
            (!by_thread && before && before->rank == owner->rank))
            continue;
        struct memory *memory =
            memory_create(report, owner->rank, by_thread ? owner->thread : report->thread);
        add_loops(report, sheet, memory, only, owner);
        if (by_thread && run_sums_threads(report->run, owner->rank))
            sheet_add_note(sheet, "%s", memory->no_counts);
        memory_destroy(memory);
        before = owner;
    }
    sheet_sort(sheet, "time_s", true);
}

static bool fill(struct report *report, struct sheet *sheet, GError **error)
{
    const struct program_loop *only;
    if (!memory_view_begin(report, &only, error))
        return false;
    const struct memory *memory = report_memory(report);
    view_add_split_columns(report, sheet, "loop");
    if (report->by != SPLIT_NONE && report->run->folded)
        return sheet_set_unavailable(sheet,
                                     "A run of this size keeps its loops only as sums over all ranks. "
                                     "Without --by, min_rank_s and max_rank_s show how the ranks differ.");
    if (view_lacks_rank(report, sheet))
        return true;
    if (!memory->loops->len)
        return sheet_set_unavailable(sheet, "No sample found the program at work. Profile a longer run.");
    sheet_describe_target(sheet, report, &report_cache_targets(report)->chosen);
    if (report->by == SPLIT_NONE)
        add_loops(report, sheet, memory, only, NULL);
    else
        add_split_loops(report, sheet, only);
    return true;
}

static const struct view loops_view = {
    .name = "loops",
    .title = "Loops",
    .purpose = "time, FLOPs and cache traffic of each loop",
    .chapter = CHAPTER_MEMORY,
    .place = 10,
    .variants = VARIANTS_BY_CACHE,
    .columns = columns,
    .splits = SPLIT_RANK | SPLIT_THREAD,
    .fill = fill,
};
REGISTER_VIEW(loops_view);
