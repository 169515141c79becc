#include "analysis/model/scaling/scaling_losses.h"

#include "analysis/base/numbers.h"
#include "analysis/model/calls/function_times.h"
#include "analysis/model/parallel/efficiency.h"
#include "analysis/model/parallel/mpi_sites.h"
#include "analysis/model/parallel/openmp.h"

/* Adds one run's costs to the losses that both runs share by name. */
struct loss_ledger {
    GPtrArray *losses;
    GHashTable *by_name;
    double before_scale; /* 0 while the larger run is being added */
};

static void destroy_loss(void *data)
{
    struct scaling_loss *loss = data;
    g_free(loss->where);
    g_free(loss);
}

static void book(struct loss_ledger *ledger, const char *cause, const char *where, double core_s)
{
    g_autofree char *name = g_strconcat(cause, ":", where, NULL);
    struct scaling_loss *loss = g_hash_table_lookup(ledger->by_name, name);
    if (!loss) {
        loss = g_new(struct scaling_loss, 1);
        *loss = (struct scaling_loss){.cause = cause, .where = g_strdup(where)};
        g_hash_table_insert(ledger->by_name, g_steal_pointer(&name), loss);
        g_ptr_array_add(ledger->losses, loss);
    }
    if (ledger->before_scale)
        loss->before_s += core_s * ledger->before_scale;
    else
        loss->after_s += core_s;
}

/* What the main threads did beyond a worker's part, times the workers that idled meanwhile. */
static double idled_s(const struct function_time *function, double workers)
{
    return MAX(function->main_s * workers - (function->work_s - function->main_s), 0);
}

/* Imbalance inside regions looks the same in the samples, so the sum is held to the measured serial time. */
static void book_functions(struct loss_ledger *ledger, struct report *run)
{
    const GPtrArray *functions = report_function_times(run)->list;
    const struct efficiency *efficiency = &report_efficiency(run)->whole;
    double workers = (double)report_facts(run)->threads - 1, all_idled_s = 0;
    FOR_EACH_IN (functions, struct function_time, function)
        all_idled_s += idled_s(function, workers);
    double serial_s = efficiency->serial_share * efficiency->span_s * (double)efficiency->threads;
    double scale = ROW_COUNT(run->run, openmp_regions) ? fmin(serial_s / all_idled_s, 1) : 1;
    FOR_EACH_IN (functions, const struct function_time, function) {
        book(ledger, "more work", function->name, function->work_s);
        book(ledger, "serial code", function->name, idled_s(function, workers) * scale);
    }
}

/* The program's function that led to a wait, since "read" or "nanosleep" alone says little. */
static char *describe_wait(const struct run *run, const struct waits_row *wait)
{
    const struct paths_row *call = FIND_ROW(run, paths, .path = wait->path);
    const char *function = place_of_code(run, wait->code).function;
    if (!wait->code)
        return g_strdup("(unattributed)");
    return call && call->code
               ? g_strdup_printf("%s from %s", function, place_of_code(run, call->code).function)
               : g_strdup(function);
}

/* Waits inside MPI and OpenMP are in those calls' own times. While a main thread sleeps, its rank's other
 * cores usually do nothing either. */
static void book_waits(struct loss_ledger *ledger, struct report *run)
{
    FOR_EACH_ROW (run->run, waits, wait) {
        if (wait->activity != ACTIVITY_WORK)
            continue;
        book(ledger, "no free CPU", "(anywhere)", (double)wait->preempted_ns / 1e9);
        if (wait->thread == 0 && wait->blocked_ns) {
            g_autofree char *where = describe_wait(run->run, wait);
            book(ledger, "blocked", where,
                 (double)wait->blocked_ns / 1e9 * (double)report_facts(run)->threads);
        }
    }
}

/* While one thread of a rank is in MPI, the others usually wait too. */
static void book_mpi(struct loss_ledger *ledger, struct report *run)
{
    double threads = (double)report_facts(run)->threads;
    FOR_EACH_ROW (run->run, mpi_calls, site) {
        g_autofree char *where = mpi_site_describe(run->run, site);
        book(ledger, "MPI", where, (double)site->time_ns / 1e9 * threads);
    }
}

static void book_regions(struct loss_ledger *ledger, struct report *run)
{
    const GPtrArray *regions = openmp_model(run)->regions;
    FOR_EACH_IN (regions, const struct openmp_region, region) {
        struct named_place place = place_of_code(run->run, region->code);
        g_autofree char *where = place_describe(&place);
        book(ledger, "OpenMP waits", region->code ? where : "outside regions", region->figures.wait_s);
    }
}

static void book_run(struct loss_ledger *ledger, struct report *run, double before_scale)
{
    ledger->before_scale = before_scale;
    book_functions(ledger, run);
    book_waits(ledger, run);
    book_mpi(ledger, run);
    book_regions(ledger, run);
}

static double growth_s(const struct scaling_loss *loss)
{
    return loss->after_s - loss->before_s;
}

static int compare_losses(const void *a, const void *b)
{
    return compare_falling(growth_s(a), growth_s(b));
}

GPtrArray *scaling_losses(const struct scaling *scaling, const struct scaling_point *small,
                          const struct scaling_point *large)
{
    g_autoptr(GHashTable) by_name = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    struct loss_ledger ledger = {.losses = g_ptr_array_new_with_free_func(destroy_loss), .by_name = by_name};
    book_run(&ledger, small->typical, scaling->is_weak ? large->cores / small->cores : 1);
    book_run(&ledger, large->typical, 0);
    sort_items(ledger.losses, compare_losses);
    unsigned grown = 0;
    while (grown < ledger.losses->len && growth_s(ledger.losses->pdata[grown]) > 0)
        grown++;
    g_ptr_array_set_size(ledger.losses, (int)grown);
    return ledger.losses;
}
