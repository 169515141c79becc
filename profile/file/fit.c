#include "profile/file/fit.h"

#include "profile/file/profile_file.h"
#include "profile/run_coarsen.h"

/* Real tables take four bytes a row or more, so a run with far too many is not worth compressing. */
#define LEAST_ROW_BYTES 3

/* The shares below which a row gives way, in the order in which they are tried. */
static const double code_shares[] = {1e-6, 1e-5, 1e-4, 1e-3};
static const double time_shares[] = {1.0 / 4096, 1.0 / 1024, 1.0 / 256, 1.0 / 64};

struct fitting {
    struct run *run;
    bool tried_summing;
    size_t code_steps, time_steps;
};

static size_t count_rows(const struct run *run, enum fit_method method)
{
    size_t rows = 0;
    for (enum table_id table = 0; table < TABLE_COUNT; table++)
        rows += table_schemas[table].policy.fit == method ? run->tables[table].rows : 0;
    return rows;
}

static size_t count_code_rows(const struct run *run)
{
    return count_rows(run, FIT_POOL_CODE) + count_rows(run, FIT_POOL_ROWS);
}

static size_t count_time_rows(const struct run *run)
{
    return count_rows(run, FIT_GATHER) + count_rows(run, FIT_UNPLACE) + count_rows(run, FIT_DROP_UNUSED);
}

static bool disown(uint64_t *row, G_GNUC_UNUSED void *data)
{
    row[1] = ALL_THREADS;
    return true;
}

static void sum_threads(struct run *run)
{
    if (ROW_COUNT(run, threads) < 2 || !count_code_rows(run))
        return;
    for (enum table_id table = 0; table < TABLE_COUNT; table++)
        if (fit_method_pools(table_schemas[table].policy.fit))
            run_filter_rows(run, table, disown, NULL);
    ADD_ROW(run, ranks, .rank = run->lowest_rank, .threads_summed = 1);
}

/* Summing over threads comes first, as it changes no figure of the rank. False if nothing is left to try. */
static bool coarsen(struct fitting *fitting)
{
    struct run *run = fitting->run;
    bool has_code_step = fitting->code_steps < G_N_ELEMENTS(code_shares),
         has_time_step = fitting->time_steps < G_N_ELEMENTS(time_shares);
    if (!fitting->tried_summing) {
        fitting->tried_summing = true;
        sum_threads(run);
    } else if (has_time_step && (!has_code_step || count_time_rows(run) > count_code_rows(run))) {
        if (run_coarsen_times(run, time_shares[fitting->time_steps++]))
            run_add_note(
                run, "file",
                "To keep a rank's file small, its threads' rarest samples were gathered on fewer "
                "instructions and their shortest waits have no place, so very small times are rough");
    } else if (has_code_step) {
        if (run_coarsen_code(run, code_shares[fitting->code_steps++]))
            run_add_note(run, "file",
                         "To keep a rank's file small, its rarest instructions and calls are in the totals, "
                         "but in no loop or function");
    } else {
        return false;
    }
    return true;
}

GBytes *fit_profile_image(struct profile *profile, size_t max_bytes, GError **error)
{
    struct fitting fitting = {.run = profile->runs->pdata[0]};
    do {
        if ((count_code_rows(fitting.run) + count_time_rows(fitting.run)) * LEAST_ROW_BYTES > max_bytes)
            continue;
        GBytes *image = profile_image(profile, error);
        if (!image || g_bytes_get_size(image) < max_bytes)
            return image;
        g_bytes_unref(image);
    } while (coarsen(&fitting));
    return profile_image(profile, error);
}
