#include "analysis/model/run/facts.h"

#include "profile/spread.h"
#include "profile/tables/ids.h"

#include <string.h>

/* Threads that spin for this share of their CPU time wait for each other. */
#define NOTABLE_SPIN_SHARE 0.02

const char *mode_name(enum mode mode)
{
    static const char *const names[] = {"sample", "time", "count", "full"};
    return (unsigned)mode < G_N_ELEMENTS(names) ? names[mode] : "unknown";
}

/* Started by a statically linked runtime. Without symbols, any thread that starts in its file may be. */
static bool is_hidden_worker(const struct run *run, const struct threads_row *thread)
{
    const struct named_modules_row *module =
        FIND_ROW(run, named_modules, .module = code_module(thread->start));
    if (thread->role != ROLE_OTHER || !module || !module->holds_openmp)
        return false;
    const char *symbol = run_symbol_at(run, thread->start);
    return !*symbol || strstr(symbol, "gomp_") || strstr(symbol, "kmp_");
}

static bool has_hidden_waits(const struct run *run)
{
    double spin_ns = 0, cpu_ns = 0;
    bool has_pool = false;
    FOR_EACH_ROW (run, threads, thread) {
        if (is_hidden_worker(run, thread))
            return true;
        has_pool |= thread->role == ROLE_OTHER && thread_works(run, thread);
        spin_ns += (double)thread->spin_ns;
        cpu_ns += (double)thread->cpu_ns;
    }
    return has_pool && spin_ns > NOTABLE_SPIN_SHARE * cpu_ns;
}

bool thread_works(const struct run *run, const struct threads_row *thread)
{
    return run_pool_of_thread(run, thread) != POOL_HELPERS || is_hidden_worker(run, thread);
}

const char *run_label(const struct run *run)
{
    return ROW_COUNT(run, ranks) ? run_text(run, ROWS(run, ranks)->label) : "";
}

static void read_ranks(struct run_facts *facts, const struct run *run)
{
    g_autoptr(GHashTable) hosts = g_hash_table_new(g_int64_hash, g_int64_equal);
    FOR_EACH_ROW (run, ranks, rank) {
        if (facts->ranks++ == 0) {
            facts->command = run_text(run, rank->command);
            facts->mode = (enum mode)rank->mode;
        }
        g_hash_table_add(hosts, (void *)&rank->host);
        facts->uses_mpi |= rank->uses_mpi || rank->mpi_unseen;
        facts->has_unseen_mpi |= rank->mpi_unseen != 0;
        facts->elapsed_s = MAX(facts->elapsed_s, (double)rank->elapsed_ns / 1e9);
        facts->recorded_s = MAX(facts->recorded_s, (double)rank->recorded_ns / 1e9);
    }
    facts->nodes = g_hash_table_size(hosts);
}

static void count_threads(struct run_facts *facts, const struct run *run)
{
    uint64_t *working = g_new0(uint64_t, ROW_COUNT(run, ranks) + 1);
    FOR_EACH_ROW (run, threads, thread) {
        const struct ranks_row *rank = FIND_ROW(run, ranks, .rank = thread->rank);
        if (rank && thread_works(run, thread))
            working[rank - ROWS(run, ranks)]++;
    }
    for (size_t i = 0; i < ROW_COUNT(run, ranks); i++) {
        uint64_t threads = MAX(working[i], 1);
        facts->threads = MAX(facts->threads, threads);
        facts->cores += threads;
    }
    g_free(working);
}

static void *build_facts(struct report *report)
{
    const struct run *run = report->run;
    struct run_facts *facts = g_new(struct run_facts, 1);
    *facts = (struct run_facts){.id = run->id,
                                .label = run_label(run),
                                .command = "",
                                .processor = profiled_processor_of(run),
                                .start_ns = run_start_ns(run),
                                .size = run_size(run),
                                .has_hidden_waits = has_hidden_waits(run),
                                .is_complete = run_is_complete(run)};
    read_ranks(facts, run);
    count_threads(facts, run);
    FOR_EACH_ROW (run, samples, sample) {
        if (!report_keeps(report, sample->rank, sample->thread))
            continue;
        double time_s = (double)sample->time_ns / 1e9;
        facts->samples += (double)sample->samples;
        facts->sampled_s += time_s;
        facts->work_s += sample->activity == ACTIVITY_WORK ? time_s : 0;
    }
    if (run->folded && report->rank != EVERY_ID) {
        facts->samples = (double)RANK_TOTAL(run, report->rank, samples, samples);
        facts->sampled_s = (double)RANK_TOTAL(run, report->rank, samples, time_ns) / 1e9;
    }
    FOR_EACH_ROW (run, notes, note)
        if (!facts->samples && g_str_equal(run_text(run, note->topic), "signals"))
            facts->no_samples = run_text(run, note->message);
    facts->is_too_short = facts->mode != MODE_FULL && basis_of_samples(facts->samples) == BASIS_WEAK;
    return facts;
}

const struct run_facts *report_facts(struct report *report)
{
    static const struct model_kind model = {build_facts, g_free};
    return report_model(report, &model);
}
