#include "analysis/model/parallel/balance.h"
#include "analysis/model/run/names.h"
#include "analysis/views/frame/view.h"

static const struct sheet_column columns[] = {
    {"node", "Node", UNIT_TEXT, SHOW_USUALLY, "The host that it ran on."},
    RANK_NUMBER_COLUMN,
    THREAD_NUMBER_COLUMN,
    {"cpus", "CPUs", UNIT_TEXT, SHOW_USUALLY, "The CPUs that it was bound to."},
    {"useful_s", "Useful", UNIT_SECONDS, SHOW_ALWAYS, "Time outside MPI and the OpenMP runtime."},
    {"mpi_s", "MPI", UNIT_SECONDS, SHOW_ALWAYS, "Time in MPI calls."},
    {"openmp_wait_s", "OpenMP wait", UNIT_SECONDS, SHOW_ALWAYS,
     "Time in the OpenMP runtime, or idle between parallel regions."},
    {"peak_memory_bytes", "Rank's memory", UNIT_BYTES, SHOW_USUALLY,
     "The largest resident size of its whole rank."},
    {"role", "Role", UNIT_TEXT, SHOW_USUALLY, "main, openmp, mpi-helper or other."},
    {"counted", "Counted", UNIT_INTEGER, SHOW_NEVER, "1 if it counts in the efficiencies."},
    {0}};

static const char *role_name(uint64_t role)
{
    static const char *const names[] = {[ROLE_OTHER] = "other",
                                        [ROLE_MPI_HELPER] = "mpi-helper",
                                        [ROLE_OPENMP] = "openmp",
                                        [ROLE_MAIN] = "main"};
    return names[role < G_N_ELEMENTS(names) ? role : ROLE_OTHER];
}

static void add_thread(const struct run *run, struct sheet *sheet, const struct thread_time *thread)
{
    struct sheet_row *row = sheet_add_row(sheet);
    const struct ranks_row *rank = FIND_ROW(run, ranks, .rank = thread->row->rank);
    row_set(row, "rank", (double)thread->row->rank);
    row_set(row, "thread", (double)thread->row->thread);
    row_set_text(row, "cpus", run_text(run, thread->row->cpus));
    row_set(row, "useful_s", thread->useful_s);
    row_set(row, "mpi_s", thread->mpi_s);
    row_set(row, "openmp_wait_s", thread->openmp_wait_s);
    row_set_text(row, "role", role_name(thread->row->role));
    row_set(row, "counted", thread->counts);
    if (rank) {
        row_set_text(row, "node", run_text(run, rank->host));
        row_set(row, "peak_memory_bytes", rank->peak_memory_bytes ? (double)rank->peak_memory_bytes : NAN);
    }
}

static bool fill(struct report *report, struct sheet *sheet, GError **error G_GNUC_UNUSED)
{
    const struct efficiency_model *model = report_efficiency(report);
    FOR_EACH_ELEMENT (model->threads, const struct thread_time, thread) {
        if (!report_keeps(report, thread->row->rank, thread->row->thread))
            continue;
        add_thread(report->run, sheet, thread);
        if (!thread->counts && !isnan(thread->useful_s))
            sheet_add_note(sheet,
                           "MPI's helpers and other threads that hardly ran do not count in efficiencies.");
    }
    sheet_sort(sheet, "useful_s", true);
    if (model->whole.uses_mpi)
        sheet_add_note(sheet, "Times run from the end of MPI_Init to the start of MPI_Finalize.");
    if (model->whole.ranks > 1) {
        g_autofree char *spread = balance_describe_ranks(report);
        sheet_add_lead(sheet, "%s", spread);
    }
    return true;
}

static const struct view threads_view = {
    .name = "threads",
    .title = "Ranks and threads",
    .purpose = "each thread's place and its useful, MPI and waiting time",
    .chapter = CHAPTER_PARALLEL,
    .place = 10,
    .columns = columns,
    .splits = SPLIT_THREAD,
    .fill = fill,
};
REGISTER_VIEW(threads_view);
