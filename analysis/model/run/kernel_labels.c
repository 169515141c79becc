/* Only threads that begin kernels know their labels. They do a share of the work, and speak for their teams.
 */
#include "analysis/model/run/kernel_labels.h"

#include "symbols/binary/symbol_name.h"

#include <string.h>

#define NEARLY_ALL_SHARE 0.9

/* A label as short as "1D" would pass for one too. */
#define SHORTEST_TYPE_NAME 5
#define TYPE_NAME_MANGLING "_ZTS"
#define TYPE_NAME_WORDS "typeinfo name for "

struct code_times {
    double all_ns, leading_ns;
    const char *leader;
    GHashTable *by_label; /* label -> double, in nanoseconds */
};

/* Each maps a code id to its struct code_times. */
struct kernel_labels {
    GHashTable *functions, *loops;
};

char *kernel_label_demangle(const char *label)
{
    if (strlen(label) < SHORTEST_TYPE_NAME || !strchr("NZ123456789", *label))
        return NULL;
    g_autofree char *symbol = g_strconcat(TYPE_NAME_MANGLING, label, NULL);
    g_autofree char *words = symbol_name_demangle(symbol, LANGUAGE_CXX, true);
    return g_str_has_prefix(words, TYPE_NAME_WORDS) ? g_strdup(words + strlen(TYPE_NAME_WORDS)) : NULL;
}

static void destroy_times(void *data)
{
    struct code_times *times = data;
    g_hash_table_unref(times->by_label);
    g_free(times);
}

static void add_labelled(GHashTable *codes, uint64_t code, const char *label, double ns)
{
    struct code_times *times = g_hash_table_lookup(codes, GSIZE_TO_POINTER(code));
    if (!times) {
        g_hash_table_insert(codes, GSIZE_TO_POINTER(code), times = g_new0(struct code_times, 1));
        times->by_label = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free);
    }
    double *sum_ns = g_hash_table_lookup(times->by_label, label);
    if (!sum_ns)
        g_hash_table_insert(times->by_label, (void *)label, sum_ns = g_new0(double, 1));
    *sum_ns += ns;
    if (*sum_ns > times->leading_ns) {
        times->leading_ns = *sum_ns;
        times->leader = label;
    }
}

static void add_any(GHashTable *codes, uint64_t code, G_GNUC_UNUSED const char *label, double ns)
{
    struct code_times *times = g_hash_table_lookup(codes, GSIZE_TO_POINTER(code));
    if (times)
        times->all_ns += ns;
}

/* The body of a parallel region may do nothing but call the functor. */
static uint64_t outlined_caller(const struct run *run, uint64_t path)
{
    for (const struct paths_row *call; path && (call = FIND_ROW(run, paths, .path = path));
         path = call->parent) {
        const struct codes_row *code = FIND_ROW(run, codes, .code = call->code);
        const struct functions_row *function =
            code ? FIND_ROW(run, functions, .function = code->function) : NULL;
        if (function && function->is_outlined)
            return function->function;
    }
    return 0;
}

static void add_sample(const struct run *run, const struct kernel_labels *labels,
                       const struct samples_row *sample, const char *label)
{
    const struct codes_row *code = FIND_ROW(run, codes, .code = sample->code);
    const struct modules_row *module = FIND_ROW(run, modules, .module = code_module(sample->code));
    if (!code || sample->activity != ACTIVITY_WORK)
        return;
    __typeof__(&add_any) add = label ? add_labelled : add_any;
    uint64_t outlined = outlined_caller(run, sample->path);
    if (outlined && outlined != code->function)
        add(labels->functions, outlined, label, (double)sample->time_ns);
    if (!module || module->kind != MODULE_PROGRAM)
        return;
    add(labels->functions, code->function, label, (double)sample->time_ns);
    for (const struct loops_row *loop = FIND_ROW(run, loops, .loop = code->loop); loop && loop->loop;
         loop = FIND_ROW(run, loops, .loop = loop->parent))
        add(labels->loops, loop->loop, label, (double)sample->time_ns);
}

static void *thread_key(uint64_t rank, uint64_t thread)
{
    return GSIZE_TO_POINTER(id_mix(rank, thread));
}

static void gather(const struct run *run, const struct kernel_labels *labels)
{
    g_autoptr(GHashTable) beginners = g_hash_table_new(NULL, NULL);
    FOR_EACH_ROW (run, named_region_samples, row) {
        const struct named_regions_row *region = FIND_ROW(run, named_regions, .region = row->region);
        if (!region || region->kind != NAMED_KOKKOS_KERNEL)
            continue;
        g_hash_table_add(beginners, thread_key(row->rank, row->thread));
        struct samples_row sample = {
            .code = row->code, .path = row->path, .activity = row->activity, .time_ns = row->cpu_ns};
        add_sample(run, labels, &sample, run_text(run, region->name));
    }
    FOR_EACH_ROW (run, samples, sample)
        if (g_hash_table_contains(beginners, thread_key(sample->rank, sample->thread)))
            add_sample(run, labels, sample, NULL);
}

static void destroy_labels(void *data)
{
    struct kernel_labels *labels = data;
    g_hash_table_unref(labels->functions);
    g_hash_table_unref(labels->loops);
    g_free(labels);
}

/* They stay with the run, since much that names code has no report at hand. */
static const struct kernel_labels *labels_of(const struct run *run)
{
    struct kernel_labels *labels = g_dataset_get_data(run, "kernel_labels");
    if (labels)
        return labels;
    labels = g_new(struct kernel_labels, 1);
    labels->functions = g_hash_table_new_full(NULL, NULL, NULL, destroy_times);
    labels->loops = g_hash_table_new_full(NULL, NULL, NULL, destroy_times);
    gather(run, labels);
    g_dataset_set_data_full(run, "kernel_labels", labels, destroy_labels);
    return labels;
}

/* A functor's type says no more than the function's own name. */
static const char *label_among(GHashTable *codes, uint64_t code)
{
    const struct code_times *times = code ? g_hash_table_lookup(codes, GSIZE_TO_POINTER(code)) : NULL;
    if (!times || !times->leader || !*times->leader || times->leading_ns < NEARLY_ALL_SHARE * times->all_ns)
        return NULL;
    g_autofree char *type = kernel_label_demangle(times->leader);
    return type || strstr(times->leader, "lambda(") || strstr(times->leader, "(lambda at") ? NULL
                                                                                           : times->leader;
}

const char *kernel_label_of_function(const struct run *run, uint64_t function)
{
    return ROW_COUNT(run, named_region_samples) ? label_among(labels_of(run)->functions, function) : NULL;
}

const char *kernel_label_of_loop(const struct run *run, uint64_t loop)
{
    return ROW_COUNT(run, named_region_samples) ? label_among(labels_of(run)->loops, loop) : NULL;
}
