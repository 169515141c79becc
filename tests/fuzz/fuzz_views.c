/* All of spot-report, on real profiles with edits to their tables. Random bytes would seldom get past a
 * view's first look-up, so an input is a `struct choice` of options, followed by any number of `struct edit`.
 * With FUZZ_KEEP=FILE it prints the command and writes the edited profile, to replay with spot-report. */
#include "analysis/views/frame/view.h"
#include "profile/file/profile_file.h"
#include "profile/spread.h"
#include "symbols/naming.h"

#include <jansson.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#define MAX_EDITS 32

/* Each number is taken modulo the count of what it chooses from. */
struct choice {
    uint8_t view, format, option, shape;
};

struct edit {
    uint8_t action, table, cell, value, argument;
    uint8_t row[2];
};

enum shape {
    SHAPE_FOLDED = 1 << 0,
    SHAPE_TWO_RUNS = 1 << 1,
    SHAPE_CAUSES = 1 << 2 /* the profile with machine code, dependences, prices, builds and names */
};

enum action {
    SET_CELL,
    SET_COLUMN,
    ADD_CHANGED_ROW,
    DROP_ROW,
    DROP_TABLE,
    ACTION_COUNT
};

static const char *const formats[] = {"text", "csv", "json", "html", "svg", "extrap"};
static const char *const options[] = {
    "--top=0",     "--top=0",   "--top=3",     "--rank=1",  "--thread=1", "--by=rank",
    "--by=thread", "--by=loop", "--by=path",   "--by=site", "--cache=8K", "--cache=1M",
    "--cache=1G",  "--level=1", "--line=128",  "--line=32", "--ways=8",   "--sharers=4",
    "--run=other", "--loop=1",  "--from=10ms", "--to=100ms"};
static const char *const texts[] = {"",
                                    "\033[2J\r\a\xc2\x9b",
                                    "=a,\"b\"\n</script><script>",
                                    "%s%n%999999d",
                                    "0-4000000000,7-3,",
                                    "<topology version=\"2.0\"><object type=\"Machine\"/></topology>",
                                    "f<(a::b<c>)>()) > ::operator<<(",
                                    "größe/\xe6\xbc\xa2\xe5\xad\x97"};

int report_main(int argc, char **argv);

static struct profile *halo, *causes, *edited;

/* Stands in for reading files. */
struct profile *combine_files(G_GNUC_UNUSED const char *const *paths, G_GNUC_UNUSED size_t count,
                              G_GNUC_UNUSED void (*warn)(const char *line), G_GNUC_UNUSED GError **error)
{
    return g_steal_pointer(&edited);
}

/* Changes one byte if `value` is a text, and else the number. */
static uint64_t misspell(struct run *run, uint64_t value, const struct edit *edit)
{
    g_autofree char *text = g_strdup(run_text(run, value));
    if (!*text)
        return value + (int8_t)edit->argument;
    text[(edit->row[0] << 8 | edit->row[1]) % strlen(text)] = (char)edit->argument;
    return run_add_text(run, text);
}

static uint64_t value_of(struct run *run, enum table_id table, size_t cell, const struct edit *edit)
{
    size_t rows = run->tables[table].rows;
    uint64_t other = rows ? run_row(run, table, edit->argument % rows)[cell] : 1;
    switch (edit->value % 7) {
    case 0:
        return 0;
    case 1:
        return edit->argument;
    case 2:
        return UINT64_C(1) << edit->argument % 64;
    case 3:
        return UINT64_MAX >> edit->argument % 64;
    case 4:
        return run_add_text(run, texts[edit->argument % G_N_ELEMENTS(texts)]);
    case 5:
        return misspell(run, other, edit);
    default:
        return other;
    }
}

struct change {
    enum action action;
    size_t cell, row, next_row;
    uint64_t value;
};

static bool change_row(uint64_t *row, void *data)
{
    struct change *change = data;
    bool is_chosen = change->next_row++ == change->row;
    if (change->action == SET_COLUMN || (change->action == SET_CELL && is_chosen))
        row[change->cell] = change->value;
    return change->action != DROP_TABLE && !(change->action == DROP_ROW && is_chosen);
}

/* Half of the edits go to the tables that only the advice on loops reads. */
static enum table_id table_of(const struct edit *edit, unsigned shape)
{
    static const enum table_id of_causes[] = {
        TABLE_operations,   TABLE_operations,    TABLE_operations,       TABLE_dependences,
        TABLE_gaps,         TABLE_prices,        TABLE_processors,       TABLE_builds,
        TABLE_access_names, TABLE_access_fields, TABLE_allocation_names, TABLE_loop_indices,
        TABLE_allocations,  TABLE_small_touches};
    return shape & SHAPE_CAUSES && edit->table % 2 ? of_causes[edit->table / 2 % G_N_ELEMENTS(of_causes)]
                                                   : (enum table_id)(edit->table / 2 % TABLE_COUNT);
}

static void apply(struct run *run, enum table_id table, const struct edit *edit)
{
    size_t rows = run->tables[table].rows, cells = table_schemas[table].row_cells;
    struct change change = {.action = edit->action % ACTION_COUNT,
                            .cell = edit->cell % cells,
                            .row = rows ? (edit->row[0] << 8 | edit->row[1]) % rows : 0};
    change.value = value_of(run, table, change.cell, edit);
    /* A reader refuses rows of other ranks, and then no view would see the other edits. */
    if (change.cell < table_schemas[table].scope && table != TABLE_ranks)
        change.value %= change.cell ? UINT32_MAX : MAX(ROW_COUNT(run, ranks), 1);
    if (change.action != ADD_CHANGED_ROW && rows) {
        run_filter_rows(run, table, change_row, &change);
        return;
    }
    g_autofree uint64_t *row = g_new0(uint64_t, cells);
    if (rows)
        memcpy(row, run_row(run, table, change.row), cells * sizeof *row);
    row[change.cell] = change.value;
    run_add_row(run, table, row);
}

/* NULL if a reader would refuse it. */
static struct profile *edit_profile(unsigned shape, const struct edit *edits, size_t count)
{
    const struct profile *kept = shape & SHAPE_CAUSES ? causes : halo;
    struct profile *profile = profile_create();
    if (shape & SHAPE_TWO_RUNS)
        run_add(profile_run(profile, "other", ""), kept->runs->pdata[0]);
    struct run *run = profile_run(profile, "x\033]0;title\a", "");
    run_add(run, kept->runs->pdata[0]);
    if (shape & SHAPE_FOLDED)
        run_fold(run, run);
    for (size_t i = 0; i < count; i++)
        apply(run, table_of(&edits[i], shape), &edits[i]);
    if (run_check(run, NULL))
        profile_sort(profile);
    else
        g_clear_pointer(&profile, profile_destroy);
    return profile;
}

static void assert_safe_for_terminal(const char *text, size_t length)
{
    g_assert_true(g_utf8_validate(text, (gssize)length, NULL));
    for (; *text; text = g_utf8_next_char(text))
        g_assert_true(*text == '\n' || !g_unichar_iscntrl(g_utf8_get_char(text)));
}

static void assert_json(const char *text)
{
    json_t *parsed = json_loads(text, JSON_DECODE_INT_AS_REAL, NULL);
    g_assert_nonnull(parsed);
    json_decref(parsed);
}

static void run_report(const char **words, const char *format)
{
    FILE *real_errors = stderr;
    g_autofree char *out = NULL, *errors = NULL;
    size_t out_length, errors_length;
    int captured = memfd_create("report", 0);
    dup2(captured, STDOUT_FILENO);
    close(captured);
    stderr = open_memstream(&errors, &errors_length);
    int status = report_main((int)g_strv_length((char **)words), (char **)words);
    fclose(stderr);
    stderr = real_errors;
    g_assert_true(g_file_get_contents("/proc/self/fd/1", &out, &out_length, NULL));
    g_assert_true(status == 0 || errors_length);
    assert_safe_for_terminal(errors, errors_length);
    if (!strcmp(format, "text"))
        assert_safe_for_terminal(out, out_length);
    if (!strcmp(format, "json") && status == 0)
        assert_json(out);
    g_assert_null(strcmp(format, "html") ? NULL : strstr(out, "</script><script>"));
}

int LLVMFuzzerInitialize(G_GNUC_UNUSED int *argc, G_GNUC_UNUSED char ***argv)
{
    g_log_set_always_fatal(G_LOG_LEVEL_CRITICAL | G_LOG_LEVEL_WARNING);
    g_setenv("NO_COLOR", "1", TRUE);
    g_autoptr(GError) error = NULL;
    halo = profile_read(KEPT_PROFILES "/format-1.h5", &error);
    g_assert_no_error(error);
    causes = profile_read(KEPT_PROFILES "/format-2-causes.h5", &error);
    g_assert_no_error(error);
    return 0;
}

/* A report takes long, so each try changes much: the options half of the time, and up to eight edits. */
size_t LLVMFuzzerCustomMutator(uint8_t *bytes, size_t size, size_t max_size, unsigned seed)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    size_t head = sizeof(struct choice), edit = sizeof(struct edit);
    if (max_size < head + MAX_EDITS * edit)
        return size;
    for (size_t i = size < head || g_rand_boolean(random) ? 0 : head; i < head; i++)
        bytes[i] = (uint8_t)g_rand_int(random);
    size_t edits = size < head ? 0 : MIN((size - head) / edit, MAX_EDITS);
    for (int count = g_rand_int_range(random, 0, 9); count; count--) {
        size_t at =
            edits < MAX_EDITS && g_rand_boolean(random) ? edits++ : g_rand_int(random) % MAX(edits, 1);
        for (size_t i = 0; i < edit; i++)
            bytes[head + at * edit + i] = (uint8_t)g_rand_int(random);
    }
    return head + edits * edit;
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    if (size < sizeof(struct choice))
        return 0;
    const struct choice *choice = (const struct choice *)bytes;
    edited = edit_profile(choice->shape, (const struct edit *)(choice + 1),
                          MIN((size - sizeof *choice) / sizeof(struct edit), MAX_EDITS));
    if (!edited)
        return 0;
    /* The default page runs the cost model and all rules, so it gets half of the tries on their profile. */
    size_t index = choice->view % ((view_list()->len + 1) * (choice->shape & SHAPE_CAUSES ? 2 : 1));
    const struct view *view = index < view_list()->len ? view_list()->pdata[index] : NULL;
    const char *format = formats[choice->format % G_N_ELEMENTS(formats)];
    const char *words[] = {"spot-report",
                           "edited.h5",
                           "--format",
                           format,
                           options[choice->option % G_N_ELEMENTS(options)],
                           view ? "--view" : NULL,
                           view ? view->name : NULL,
                           NULL};
    if (g_getenv("FUZZ_KEEP")) {
        g_autofree char *command = g_strjoinv(" ", (char **)words);
        fprintf(stderr, "%s\n", command);
        profile_write(edited, g_getenv("FUZZ_KEEP"), NULL);
    }
    run_report(words, format);
    g_clear_pointer(&edited, profile_destroy);
    return 0;
}
