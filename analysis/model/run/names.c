#include "analysis/model/run/names.h"

#include "analysis/base/numbers.h"
#include "analysis/sheet/words.h"

#include <string.h>

/* Leaves a sentence room for something else. */
#define NAME_COLUMNS_IN_PROSE 48
/* A word, since L1 and L2 are caches. */
#define LOOP_PREFIX "loop"

static const char *without_folders(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

static enum language known_language(uint64_t language)
{
    return language <= LANGUAGE_FORTRAN ? (enum language)language : LANGUAGE_UNKNOWN;
}

struct place place_of_function(const struct run *run, uint64_t function)
{
    const struct functions_row *row = FIND_ROW(run, functions, .function = function);
    const struct modules_row *module = FIND_ROW(run, modules, .module = code_module(function));
    const char *name = row ? run_text(run, row->name) : "";
    return (struct place){.function_id = function,
                          .function = *name ? name : "(unknown)",
                          .inlined = "",
                          .file = row ? run_text(run, row->file) : "",
                          .line = row ? row->line : 0,
                          .language = known_language(row ? row->language : 0),
                          .module = module ? without_folders(run_text(run, module->path)) : "",
                          .module_kind = module && module->kind <= MODULE_SPOT
                                             ? (enum module_kind)module->kind
                                             : MODULE_PROGRAM};
}

struct place place_of_code(const struct run *run, uint64_t code)
{
    const struct codes_row *row = FIND_ROW(run, codes, .code = code);
    struct place place = place_of_function(run, row ? row->function : code);
    if (row) {
        place.loop_id = row->loop;
        place.inlined = run_text(run, row->inlined);
        place.file = run_text(run, row->file);
        place.line = row->line;
        place.language = row->language ? known_language(row->language) : place.language;
    }
    return place;
}

struct place place_of_loop(const struct run *run, uint64_t loop)
{
    const struct loops_row *row = FIND_ROW(run, loops, .loop = loop);
    if (!row)
        return place_of_code(run, loop);
    struct place place = place_of_function(run, row->function);
    place.loop_id = loop;
    place.inlined = run_text(run, row->inlined);
    place.file = run_text(run, row->file);
    place.line = row->line;
    place.language = row->language ? known_language(row->language) : place.language;
    return place;
}

bool place_is_in_libc(const struct place *place)
{
    static const char *const prefixes[] = {"libc.", "libc-", "libpthread", "ld-"};
    for (size_t i = 0; i < G_N_ELEMENTS(prefixes); i++)
        if (g_str_has_prefix(place->module, prefixes[i]))
            return true;
    return false;
}

char *place_describe(const struct place *place)
{
    g_autofree char *function = words_function(place->function, NAME_COLUMNS_IN_PROSE);
    if (!*place->file || !place->line)
        return g_steal_pointer(&function);
    return g_strdup_printf("%s (%s:%" G_GUINT64_FORMAT ")", function, without_folders(place->file),
                           place->line);
}

void row_set_place(struct sheet_row *row, const struct place *place)
{
    const struct {
        const char *column, *text;
    } texts[] = {{"function", place->function},
                 {"inlined", place->inlined},
                 {"module", place->module},
                 {"file", place->file}};
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
        if (sheet_find_column(row->sheet, texts[i].column) >= 0)
            row_set_text(row, texts[i].column, texts[i].text);
    if (place->line && sheet_find_column(row->sheet, "line") >= 0)
        row_set(row, "line", (double)place->line);
}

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
    if (a->time_ns != b->time_ns)
        return a->time_ns < b->time_ns ? 1 : -1;
    return compare_integers(a->loop, b->loop);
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

uint64_t loop_find(struct report *report, const char *label)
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
