#include "analysis/model/run/loop_labels.h"

#include "analysis/base/numbers.h"

#include <string.h>

/* A word, since L1 and L2 are caches. */
#define LOOP_PREFIX "loop"

struct labelled_loop {
    uint64_t loop;
    double time_ns;
    char label[16];
};

struct loop_labels {
    GArray *by_time;     /* struct labelled_loop */
    GHashTable *by_loop; /* loop -> its element */
};

static int compare_loops(const void *left, const void *right)
{
    const struct labelled_loop *a = left, *b = right;
    int order = compare_falling(a->time_ns, b->time_ns);
    return order ? order : compare_integers(a->loop, b->loop);
}

static void *build_labels(struct report *report)
{
    const struct run *run = report->run;
    struct loop_labels *labels = g_new(struct loop_labels, 1);
    labels->by_time = g_array_new(FALSE, TRUE, sizeof(struct labelled_loop));
    g_array_set_size(labels->by_time, ROW_COUNT(run, loops));
    struct labelled_loop *loops = (struct labelled_loop *)labels->by_time->data;
    for (size_t i = 0; i < labels->by_time->len; i++)
        loops[i].loop = ROWS(run, loops)[i].loop;
    FOR_EACH_ROW (run, samples, sample) {
        const struct codes_row *code = FIND_ROW(run, codes, .code = sample->code);
        const struct loops_row *loop = code ? FIND_ROW(run, loops, .loop = code->loop) : NULL;
        if (loop && sample->activity == ACTIVITY_WORK)
            loops[loop - ROWS(run, loops)].time_ns += (double)sample->time_ns;
    }
    g_array_sort(labels->by_time, compare_loops);
    labels->by_loop = g_hash_table_new(g_int64_hash, g_int64_equal);
    for (unsigned i = 0; i < labels->by_time->len; i++) {
        g_snprintf(loops[i].label, sizeof loops[i].label, LOOP_PREFIX "%u", i + 1);
        g_hash_table_insert(labels->by_loop, &loops[i].loop, &loops[i]);
    }
    return labels;
}

static void destroy_labels(void *data)
{
    struct loop_labels *labels = data;
    g_hash_table_unref(labels->by_loop);
    g_array_unref(labels->by_time);
    g_free(labels);
}

static const struct model_kind labels_model = {build_labels, destroy_labels};

const char *loop_label(struct report *report, uint64_t loop)
{
    const struct loop_labels *labels = report_model(report, &labels_model);
    const struct labelled_loop *found = loop ? g_hash_table_lookup(labels->by_loop, &loop) : NULL;
    return found ? found->label : NULL;
}

uint64_t loop_label_find(struct report *report, const char *label)
{
    const struct loop_labels *labels = report_model(report, &labels_model);
    guint64 number;
    if (g_ascii_strncasecmp(label, LOOP_PREFIX, strlen(LOOP_PREFIX)) == 0)
        label += strlen(LOOP_PREFIX);
    if (!labels->by_time->len ||
        !g_ascii_string_to_unsigned(label, 10, 1, labels->by_time->len, &number, NULL))
        return 0;
    return g_array_index(labels->by_time, struct labelled_loop, number - 1).loop;
}
