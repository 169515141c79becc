#include "analysis/advice/kinds/math_remedies.h"
#include "analysis/advice/walk.h"
#include "analysis/base/numbers.h"
#include "analysis/base/slots.h"
#include "analysis/model/calls/side_times.h"
#include "analysis/model/calls/time_basis.h"
#include "analysis/model/program/variable_names.h"
#include "analysis/model/run/site_copies.h"
#include "common/arrays.h"

/* The share of the run below which no remedy is worth a change in rounding. */
#define MIN_MATH_GAIN 0.03
/* A remedy that may save less of the calls' time than this needs MIN_DOUBTFUL_GAIN. */
#define SURE_SAVING 0.5

/* Of a loop's calls and of what they can save: a function with less is not spoken of. */
#define NOTABLE_USE 0.1

/* What a call costs its caller, in saving registers and in lost overlap; but only this much of the caller's
 * time. */
#define CALL_OVERHEAD_S 1.5e-9
#define MOST_OVERHEAD_SHARE 0.8

static const struct issue_kind kind;

/* The calls of one function on one line. */
struct math_use {
    struct math_call call;
    struct math_remedy remedy;
    double time_s, samples;
    double overhead; /* what the calls cost their caller, over time_s */
    GHashTable *thread_s;
};

static void destroy_use(void *data)
{
    struct math_use *use = data;
    g_hash_table_destroy(use->thread_s);
    g_free(use->remedy.advice);
    g_free(use->remedy.marked);
    g_free(use);
}

static double saved_s(const struct math_use *use)
{
    return use->time_s * use->remedy.saving.likely;
}

static int by_saving(const void *left, const void *right)
{
    return compare_falling(saved_s(*(struct math_use *const *)left),
                           saved_s(*(struct math_use *const *)right));
}

static GPtrArray *find_uses(struct report *report)
{
    GPtrArray *uses = g_ptr_array_new_with_free_func(destroy_use);
    g_autoptr(GHashTable) known = slots_create();
    FOR_EACH_ELEMENT (report_side_samples(report), const struct side_sample, sample) {
        if (sample->work != LIBRARY_MATH || !sample->code)
            continue;
        struct user_site site = user_site_of(report->run, sample->code, sample->path);
        struct math_use **use = SLOT(known, struct math_use *, site_copies_first(report, site.code),
                                     site.loop, sample->function ? g_str_hash(sample->function) : 0);
        if (!*use) {
            *use = g_new(struct math_use, 1);
            **use = (struct math_use){.call = {site, sample->function, sample->is_vector},
                                      .thread_s = slots_create()};
            g_ptr_array_add(uses, *use);
        }
        double time_s = (double)sample->row->time_ns / 1e9;
        (*use)->time_s += time_s;
        (*use)->samples += (double)sample->row->samples;
        *SLOT((*use)->thread_s, double, sample->row->thread) += time_s;
    }
    return uses;
}

/* The gain if the share of each use goes that lies at `offset` in its struct math_saving. */
static double gain_of(struct report *report, const GPtrArray *uses, size_t offset)
{
    g_autoptr(GHashTable) saved = slots_create();
    FOR_EACH_IN (uses, const struct math_use, use) {
        GHashTableIter each;
        g_hash_table_iter_init(&each, use->thread_s);
        for (void *key, *time_s; g_hash_table_iter_next(&each, &key, &time_s);)
            *(double *)slots_need(saved, key, sizeof(double)) +=
                *(double *)time_s * *(const double *)((const char *)&use->remedy.saving + offset);
    }
    return saved_time_gain(report, saved);
}

static void add_evidence(struct issue *issue, struct report *report, const GPtrArray *uses)
{
    double time_s = 0, samples = 0, overhead_s = 0;
    FOR_EACH_IN (uses, const struct math_use, use) {
        overhead_s += use->overhead * use->time_s;
        time_s += use->time_s;
        samples += use->samples;
    }
    issue->basis = report_time_basis(report, samples);
    g_autoptr(GString) parts = g_string_new(NULL);
    FOR_EACH_IN (uses, const struct math_use, use) {
        struct named_place place = place_of_code(report->run, use->call.site.code);
        if (use->time_s < NOTABLE_USE * time_s || !use->call.function)
            continue;
        g_string_append_printf(parts, "%s%s in `%s`", parts->len ? ", " : ": ", AS_SECONDS(use->time_s),
                               use->call.function);
        if (place.line)
            g_string_append_printf(parts, " (%s:%u)", without_folders(place.file), (unsigned)place.line);
    }
    issue_add_evidence(issue, "Calls of mathematical functions take %s here%s.", AS_SECONDS(time_s),
                       parts->str);
    if (overhead_s >= NOTABLE_USE * time_s)
        issue_add_evidence(issue, "Making them costs the code around them about %s more.",
                           AS_SECONDS(overhead_s));
}

static void add_advice(struct issue *issue, const GPtrArray *uses)
{
    double all_s = 0;
    FOR_EACH_IN (uses, const struct math_use, use)
        all_s += saved_s(use);
    g_autoptr(GHashTable) given = g_hash_table_new(g_str_hash, g_str_equal);
    FOR_EACH_IN (uses, const struct math_use, use)
        if (use->remedy.advice && (use == uses->pdata[0] || saved_s(use) >= NOTABLE_USE * all_s) &&
            g_hash_table_add(given, use->remedy.advice))
            issue_add_advice(issue, "%s", use->remedy.advice);
}

/* The code around some calls: a loop without its inner loops, or the rest of a function. */
struct calling_code {
    double own_s, math_calls;
    bool calls_more;
};

static uint64_t loop_or_function(const struct run *run, uint64_t code)
{
    const struct codes_row *row = FIND_ROW(run, codes, .code = code);
    return !row ? code : row->loop ? row->loop : row->function;
}

static GHashTable *find_calling_code(struct report *report)
{
    const struct run *run = report->run;
    GHashTable *all = slots_create();
    FOR_EACH_ROW (run, samples, sample)
        if (report_keeps(report, sample->rank, sample->thread))
            SLOT(all, struct calling_code, loop_or_function(run, sample->code))->own_s +=
                (double)sample->time_ns / 1e9;
    FOR_EACH_ROW (run, calls, call) {
        struct calling_code *code = SLOT(all, struct calling_code, loop_or_function(run, call->site));
        if (library_function_at(report, call->target)->work != LIBRARY_MATH)
            code->calls_more = true;
        else if (report_keeps(report, call->rank, call->thread))
            code->math_calls += (double)call->calls;
    }
    return all;
}

static void find_remedy(struct report *report, struct math_use *use, GHashTable *calling)
{
    uint64_t around = loop_or_function(report->run, use->call.site.code);
    const struct calling_code *code = SLOT(calling, struct calling_code, around);
    double math_s = side_times_of(report, around).math_s;
    use->call.fills_loop = !code->calls_more && math_s > code->own_s;
    use->remedy = math_remedy_for(report, &use->call);
    use->overhead =
        share_or_zero(fmin(code->math_calls * CALL_OVERHEAD_S, MOST_OVERHEAD_SHARE * code->own_s), math_s);
    use->remedy.saving.likely *= 1 + use->overhead;
    use->remedy.saving.high *= 1 + use->overhead;
}

/* The array that the calling loop stores to most, or else reads most; NULL if it has no name. */
static const char *result_variable(struct report *report, struct user_site site)
{
    const struct program_loop *loop =
        memory_loop_of_code(report_memory(report), site.loop ? site.loop : site.code);
    const struct access_group *group = loop ? loop_main_group(report->run, loop, site.code) : NULL;
    return group ? variable_of_group(report, group) : NULL;
}

static void report_loop(struct report *report, struct issue_list *issues, GPtrArray *uses,
                        GHashTable *calling)
{
    FOR_EACH_IN (uses, struct math_use, use)
        use->remedy.saving.high = 1;
    if (below_or_unknown(gain_of(report, uses, offsetof(struct math_saving, high)), MIN_MATH_GAIN))
        return;
    FOR_EACH_IN (uses, struct math_use, use) {
        FOR_EACH_IN (uses, const struct math_use, other)
            use->call.has_partner |= math_are_partners(report->run, &use->call, &other->call);
        find_remedy(report, use, calling);
    }
    g_ptr_array_sort(uses, by_saving);
    double gain = gain_of(report, uses, offsetof(struct math_saving, likely));
    const struct math_use *first = uses->pdata[0];
    if (gain < (first->remedy.saving.low > SURE_SAVING ? MIN_MATH_GAIN : MIN_DOUBTFUL_GAIN))
        return;
    struct issue *issue = issue_add(issues, &kind, gain);
    issue->gain_low = gain_of(report, uses, offsetof(struct math_saving, low));
    issue->gain_high = gain_of(report, uses, offsetof(struct math_saving, high));
    issue->object = g_strdup(result_variable(report, first->call.site));
    issue_set_user_site(issue, report, first->call.site);
    add_evidence(issue, report, uses);
    add_advice(issue, uses);
    issue_add_own_line(issue, report, first->remedy.marked);
}

static void find(struct report *report, struct issue_list *issues)
{
    g_autoptr(GPtrArray) uses = find_uses(report);
    g_autoptr(GPtrArray) loops = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
    g_autoptr(GHashTable) known = slots_create();
    FOR_EACH_IN (uses, struct math_use, use) {
        struct user_site site = use->call.site;
        GPtrArray **loop = SLOT(known, GPtrArray *,
                                site.loop ? site.loop : place_of_code(report->run, site.code).function_id);
        if (!*loop)
            g_ptr_array_add(loops, *loop = g_ptr_array_new());
        g_ptr_array_add(*loop, use);
    }
    g_autoptr(GHashTable) calling = loops->len ? find_calling_code(report) : NULL;
    FOR_EACH_IN (loops, GPtrArray, loop)
        report_loop(report, issues, loop, calling);
}

static const struct issue_example cheaper = {
    .c = {"for (i = 0; i < n; i++)\n  f[i] = exp(-t / tau) * pow(r[i], 3);",
          "double decay = exp(-t / tau);\nfor (i = 0; i < n; i++)\n  f[i] = decay * (r[i] * r[i] * r[i]);"},
    .fortran = {"f(i) = r(i)**3.0d0", "f(i) = r(i)**3"},
};

static const struct issue_kind kind = {
    .name = "math-calls",
    .title = "Calls of mathematical functions take the time",
    .class = CLASS_OPPORTUNITY,
    .group = GROUP_COMPUTE,
    .explanation = "A call of pow, exp, log or sin costs as much as 20 to 100 multiplications, and keeps the "
                   "compiler from vectorising the loop around it. Even fmin, floor and complex products can "
                   "be calls, because of what the standard demands for NaN and infinity.\n\n"
                   "spot takes the time samples in the mathematical library, and gives them to the loop that "
                   "called. It reads the line for constant exponents and for arguments that the loop does "
                   "not change. The time is measured; the part that a remedy saves is a typical one.\n\n"
                   "Multiply in place of small powers, compute what repeats once, or let the compiler call "
                   "vector versions. Most remedies change the last bits of the result.",
    .example = &cheaper,
    .find = find,
};
REGISTER_ISSUE_KIND(kind);
