/* A merge goes over its inputs twice: a survey of their ranks decides what to take, and then that is added.
 */
#include "combine/combine.h"

#include "combine/copies.h"
#include "combine/inputs.h"
#include "profile/file/packed.h"
#include "profile/file/profile_file.h"
#include "profile/spread.h"
#include "symbols/hot_source.h"

#include <inttypes.h>
#include <string.h>

#define MAX_LISTED_RANGES 32

struct merging {
    struct combine_job *job;
    GPtrArray *paths; /* each is preceded by its mark */
    GArray *copies;   /* of all processes, once shared */
    GArray *batch;    /* guint: the inputs that this process is reading */
    GString *errors;  /* of this pass: the input's number, a blank, the message and a NUL */
    GPtrArray *messages;
    struct profile *sum;
    guint next_copy;
};

void combine_add_run(struct namer *namer, struct run *sum, struct run *from)
{
    size_t ranks = ROW_COUNT(sum, ranks) + ROW_COUNT(from, ranks),
           threads = ROW_COUNT(sum, threads) + ROW_COUNT(from, threads);
    naming_keep_best(sum, from);
    if (sum->folded || from->folded || ranks > DETAILED_RANKS || (ranks > 1 && threads > DETAILED_THREADS)) {
        if (!sum->folded) {
            naming_fill_samples(namer, sum, sum);
            run_fold(sum, sum);
        }
        if (!from->folded) {
            struct run *names = ROW_COUNT(from, codes) ? from : sum;
            naming_fill_samples(namer, names, from);
            run_fold(from, names);
            naming_keep_best(sum, from);
        }
    }
    run_add(sum, from);
}

/* Returns the input's number. */
static guint count_input(struct merging *merging, const char *stage, size_t number, const GError *error)
{
    const struct combine_job *job = merging->job;
    guint input = g_array_index(merging->batch, guint, number);
    if (job->progress)
        job->progress(stage, number + 1, merging->batch->len);
    if (error && !(error->code == PROFILE_ERROR_FOREIGN &&
                   ((const char *)merging->paths->pdata[input])[-1] == INPUT_OPTIONAL))
        g_string_append_printf(merging->errors, "%u %s%c", input, error->message, '\0');
    return input;
}

static void survey_input(size_t number, struct profile *profile, const GError *error, void *data)
{
    struct merging *merging = data;
    guint input = count_input(merging, "listing", number, error);
    if (profile)
        copies_list(merging->copies, profile, input);
    profile_destroy(profile);
}

static void add_input(size_t number, struct profile *profile, const GError *error, void *data)
{
    struct merging *merging = data;
    guint input = count_input(merging, "merging", number, error);
    struct rank_copy *copies = (struct rank_copy *)merging->copies->data;
    bool is_used = false;
    for (guint *i = &merging->next_copy; *i < merging->copies->len && copies[*i].input <= input; ++*i) {
        struct rank_copy *copy = &copies[*i];
        if (!profile || copy->input != input || copy->part >= profile->runs->len)
            continue;
        struct run *run = profile->runs->pdata[copy->part];
        is_used |= copy->taken;
        for (enum table_id table = 0; !copy->taken && !run->folded && table < TABLE_COUNT; table++)
            if (table_schemas[table].scope != PER_RUN)
                run_drop_rows(run, table, copy->rank);
        bool ends_part =
            *i + 1 == merging->copies->len || copy[1].input != input || copy[1].part != copy->part;
        if (ends_part && is_used) {
            g_autofree char *launch = copies_launch(run, copy->twin);
            combine_add_run(merging->job->namer, profile_run(merging->sum, run->id, launch), run);
            is_used = false;
        }
    }
    profile_destroy(profile);
}

/* Reads this process's share of `inputs`. */
static void read_share(struct merging *merging, const GArray *inputs, bool ranks_only,
                       profile_consumer consume)
{
    const struct partners *partners = merging->job->partners;
    size_t first = (size_t)inputs->len * partners->rank / partners->size,
           end = (size_t)inputs->len * (partners->rank + 1) / partners->size;
    g_autofree const char **paths = g_new(const char *, end - first);
    g_array_set_size(merging->batch, 0);
    for (size_t i = first; i < end; i++) {
        g_array_append_val(merging->batch, g_array_index(inputs, guint, i));
        paths[i - first] = merging->paths->pdata[g_array_index(inputs, guint, i)];
    }
    profile_read_each(paths, end - first, ranks_only, consume, merging);
}

/* Learns of every process's failures, and forgets the copies in those files. Returns whether there were any.
 */
static bool drop_failed_inputs(struct merging *merging)
{
    GString *errors = merging->errors;
    g_autofree bool *failed = g_new0(bool, merging->paths->len);
    partners_share(merging->job->partners, errors);
    for (char *next = errors->str; next < errors->str + errors->len; next += strlen(next) + 1) {
        failed[g_ascii_strtoull(next, &next, 10)] = true;
        g_ptr_array_add(merging->messages, g_strdup(next + 1));
    }
    struct rank_copy *copies = (struct rank_copy *)merging->copies->data;
    guint kept = 0;
    for (guint i = 0; i < merging->copies->len; i++)
        if (!failed[copies[i].input])
            copies[kept++] = copies[i];
    g_array_set_size(merging->copies, kept);
    bool any = errors->len != 0;
    g_string_truncate(errors, 0);
    return any;
}

static void survey(struct merging *merging)
{
    g_autoptr(GArray) inputs = g_array_new(FALSE, FALSE, sizeof(guint));
    for (guint i = 0; i < merging->paths->len; i++)
        g_array_append_val(inputs, i);
    read_share(merging, inputs, true, survey_input);
    g_autoptr(GString) shared =
        g_string_new_len(merging->copies->data, (gssize)(merging->copies->len * sizeof(struct rank_copy)));
    partners_share(merging->job->partners, shared);
    g_array_append_vals(g_array_set_size(merging->copies, 0), shared->str,
                        shared->len / sizeof(struct rank_copy));
    drop_failed_inputs(merging);
}

static bool expects_late_file(const GArray *copies)
{
    FOR_EACH_ELEMENT (copies, const struct rank_copy, copy)
        if (copy->may_be_replaced)
            return true;
    return false;
}

/* A job that still runs looks the same as one that has just ended, so the pauses are few and short. */
static void survey_patiently(struct merging *merging)
{
    static const gulong pauses_us[] = {300000, 1200000};
    survey(merging);
    for (size_t i = 0; i < G_N_ELEMENTS(pauses_us) && expects_late_file(merging->copies); i++) {
        g_usleep(pauses_us[i]);
        g_array_set_size(merging->copies, 0);
        g_ptr_array_set_size(merging->messages, 0);
        survey(merging);
    }
}

/* Returns false if it must be done again, because a file failed that another may stand in for. */
static bool add_taken_copies(struct merging *merging)
{
    g_autoptr(GArray) inputs = g_array_new(FALSE, FALSE, sizeof(guint));
    bool has_spares = false;
    FOR_EACH_ELEMENT (merging->copies, const struct rank_copy, copy) {
        has_spares |= !copy->taken;
        if (copy->taken && (!inputs->len || g_array_index(inputs, guint, inputs->len - 1) != copy->input))
            g_array_append_val(inputs, copy->input);
    }
    profile_destroy(merging->sum);
    merging->sum = profile_create();
    merging->next_copy = 0;
    read_share(merging, inputs, false, add_input);
    return !drop_failed_inputs(merging) || !has_spares;
}

static void absorb_sum(const GString *message, void *data)
{
    struct merging *merging = data;
    g_autoptr(GError) error = NULL;
    struct profile *part = profile_unpack(message->str, message->len, &error);
    if (!part) {
        g_string_append_printf(merging->errors, "%s%c", error->message, '\0');
        return;
    }
    FOR_EACH_IN (part->runs, struct run, run)
        combine_add_run(merging->job->namer, profile_run(merging->sum, run->id, run->launch), run);
    profile_destroy(part);
}

static GString *pack_sum(void *data)
{
    struct merging *merging = data;
    GString *packed = profile_pack(merging->sum);
    g_ptr_array_set_size(merging->sum->runs, 0);
    return packed;
}

/* Files that are sound alone may still contradict each other. */
static bool gather_sums(struct merging *merging, GError **error)
{
    partners_reduce(merging->job->partners, (struct reduction){absorb_sum, pack_sum, merging});
    FOR_EACH_IN (merging->sum->runs, struct run, run) {
        g_autoptr(GError) cause = NULL;
        if (!run_check(run, &cause))
            g_string_append_printf(merging->errors, "%s%c", cause->message, '\0');
    }
    partners_share(merging->job->partners, merging->errors);
    return !merging->errors->len ||
           profile_refuse(error, PROFILE_ERROR_DAMAGED, "the inputs do not add up; the merged %s",
                          merging->errors->str);
}

/* If nothing is left to merge, the last failure is the error. */
static bool report_failures(struct merging *merging, GError **error)
{
    guint ranks = 0, count = merging->messages->len;
    FOR_EACH_ELEMENT (merging->copies, const struct rank_copy, copy)
        ranks += copy->taken;
    merging->job->skipped = count;
    if (!ranks)
        g_set_error_literal(error, PROFILE_ERROR, PROFILE_ERROR_IO,
                            count ? merging->messages->pdata[--count] : "no profile among the inputs");
    g_autofree char *rest = ranks == 1 ? g_strdup("; merging the other rank")
                                       : g_strdup_printf("; merging the other %u ranks", ranks);
    for (guint i = 0; i < count && !merging->job->partners->rank; i++) {
        g_autofree char *line = g_strconcat(merging->messages->pdata[i], ranks ? rest : "", NULL);
        merging->job->warn(line);
    }
    return ranks != 0;
}

struct profile *combine_inputs(struct combine_job *job, GError **error)
{
    g_autoptr(GArray) copies = g_array_new(FALSE, FALSE, sizeof(struct rank_copy));
    g_autoptr(GArray) batch = g_array_new(FALSE, FALSE, sizeof(guint));
    g_autoptr(GString) errors = g_string_new(NULL);
    g_autoptr(GPtrArray) messages = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GPtrArray) paths = g_ptr_array_new();
    for (char *next = job->inputs->str; next < job->inputs->str + job->inputs->len; next += strlen(next) + 1)
        g_ptr_array_add(paths, next + 1);
    struct merging merging = {job, paths, copies, batch, errors, messages, NULL, 0};
    survey_patiently(&merging);
    bool ok;
    do
        ok = copies_choose(copies, (const char *const *)paths->pdata, error);
    while (ok && !add_taken_copies(&merging));
    if (ok && report_failures(&merging, error) && gather_sums(&merging, error)) {
        profile_sort(merging.sum);
        return merging.sum;
    }
    profile_destroy(merging.sum);
    return NULL;
}

/* "3, 5-9". The ranks are sorted. */
static char *list_missing_ranks(const struct run *run)
{
    GString *list = g_string_new(NULL);
    uint64_t next = 0;
    for (size_t i = 0, ranges = 0; i <= ROW_COUNT(run, ranks); i++) {
        uint64_t present = i < ROW_COUNT(run, ranks) ? ROWS(run, ranks)[i].rank : run_size(run);
        if (present > next && ++ranges > MAX_LISTED_RANGES)
            return g_string_free(g_string_append(list, " and others"), FALSE);
        if (present > next)
            g_string_append_printf(list, "%s%" PRIu64, list->len ? ", " : "", next);
        if (present > next + 1)
            g_string_append_printf(list, "-%" PRIu64, present - 1);
        next = present + 1;
    }
    return g_string_free(list, FALSE);
}

void combine_warn_incomplete(const struct profile *profile, void (*warn)(const char *line))
{
    FOR_EACH_IN (profile->runs, const struct run, run) {
        if (run_is_complete(run))
            continue;
        uint64_t size = run_size(run), missing = size - ROW_COUNT(run, ranks), unfinished = 0;
        FOR_EACH_ROW (run, ranks, rank)
            unfinished += !rank_has_finished(rank);
        g_autofree char *list = list_missing_ranks(run);
        g_autoptr(GString) line = g_string_new(NULL);
        g_string_printf(line, "run %s is incomplete: ", run->id);
        if (missing)
            g_string_append_printf(line, "%s %s of %" PRIu64 " %s missing%s", missing == 1 ? "rank" : "ranks",
                                   list, size, missing == 1 ? "is" : "are", unfinished ? ", and " : "");
        if (unfinished)
            g_string_append_printf(line, "%" PRIu64 " of %" PRIu64 " ranks did not finish", unfinished, size);
        warn(line->str);
    }
}

struct profile *combine_files(const char *const *paths, size_t count, void (*warn)(const char *line),
                              GError **error)
{
    g_autoptr(GString) inputs = g_string_new(NULL);
    if (!inputs_expand(paths, count, NULL, inputs, error))
        return NULL;
    struct combine_job job = {.inputs = inputs,
                              .partners = &(struct partners){.size = 1},
                              .namer = namer_create(NULL),
                              .warn = warn};
    struct profile *profile = combine_inputs(&job, error);
    for (guint i = 0; profile && i < profile->runs->len; i++) {
        struct run *run = profile->runs->pdata[i];
        if (!run->named) {
            naming_fill_run(job.namer, run);
            hot_source_add(job.namer, run);
        }
    }
    namer_destroy(job.namer);
    if (profile) {
        profile_sort(profile);
        combine_warn_incomplete(profile, warn);
    }
    return profile;
}
