#include "analysis/render/render.h"
#include "analysis/render/scale.h"
#include "analysis/render/text.h"
#include "analysis/sheet/words.h"
#include "tests/lib/unit.h"

#include <csv.h>
#include <jansson.h>
#include <string.h>

#define ROUNDS 200

static const struct sheet_column columns[] = {{"function", "Function", UNIT_FUNCTION, SHOW_ALWAYS, "f"},
                                              {"file", "Source", UNIT_FILE, SHOW_USUALLY, "s"},
                                              {"line", "Line", UNIT_INTEGER, SHOW_USUALLY, "l"},
                                              {"time_s", "Time", UNIT_SECONDS, SHOW_ALWAYS, "t"},
                                              {"text", "Text", UNIT_TEXT, SHOW_IF_ROOM, "x"},
                                              {0}};

static void readable_units(void)
{
    static const struct {
        double value;
        enum figure_unit unit;
        const char *text;
    } cases[] = {
        {3.68e9, UNIT_COUNT, "3.68 G"},  {999, UNIT_COUNT, "999"},          {999.7e3, UNIT_COUNT, "1.00 M"},
        {0, UNIT_SECONDS, "0 s"},        {0.0123, UNIT_SECONDS, "12.3 ms"}, {0.9999, UNIT_SECONDS, "1.00 s"},
        {36000, UNIT_SECONDS, "10.0 h"}, {32768, UNIT_BYTES, "32 KiB"},     {1572864, UNIT_BYTES, "1.50 MiB"},
        {1 / 16.0, UNIT_RATIO, "6.2 %"}, {1e-7, UNIT_RATIO, "<0.01 %"},     {1.5, UNIT_RATIO, "150 %"},
        {0.5, UNIT_CHANGE, "+50.0 %"},   {-0.123, UNIT_CHANGE, "-12.3 %"},  {123456, UNIT_INTEGER, "123456"},
        {2500, UNIT_JOULES, "2.50 kJ"},  {NAN, UNIT_SECONDS, "unknown"}};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        struct readable words = readable(cases[i].value, cases[i].unit);
        CU_ASSERT_STRING_EQUAL(words.text, cases[i].text);
    }
}

static void names_lose_their_least_telling_parts_first(void)
{
    static const struct {
        const char *name;
        size_t width;
        const char *text;
    } cases[] = {{"LAMMPS_NS::PairLJCut::compute(int, int)", 50, "LAMMPS_NS::PairLJCut::compute(int, int)"},
                 {"LAMMPS_NS::PairLJCut::compute(int, int)", 30, "LAMMPS_NS::PairLJCut::compute"},
                 {"LAMMPS_NS::PairLJCut::compute(int, int)", 20, "PairLJCut::compute"},
                 {"LAMMPS_NS::PairLJCut::compute(int, int)", 12, "...::compute"},
                 {"void a::b<std::pair<int, int> >::run<3>(double*) const", 15, "b<>::run<>"},
                 {"Grid::operator()(long, long) const", 20, "Grid::operator()"},
                 {"Log::operator<<(std::vector<int> const&)", 20, "Log::operator<<"},
                 {"(anonymous namespace)::step(int)", 10, "step"},
                 {"a_very_long_plain_c_name", 12, "a_very_lo..."}};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *text = words_function(cases[i].name, cases[i].width);
        CU_ASSERT_STRING_EQUAL(text, cases[i].text);
    }
}

static void names_keep_what_tells_them_apart(void)
{
    static const struct {
        struct code_name name;
        const char *text;
    } cases[] = {{{.text = "md::force<Potential, double, true, true>(Atoms&)"}, "md::force<> (true true)"},
                 {{.text = "md::force<Potential, double, true, false>(Atoms&)"}, "md::force<> (true false)"},
                 {{.text = "md::force<Potential, double, false, true>(Atoms&)"}, "md::force<> (false)"},
                 {{.text = "md::force<Potential, double, false, true>(Atoms&)"}, "md::force<> (false)"},
                 {{.text = "md::build<Potential, double, false, true>(Atoms&)"}, "md::build<>"},
                 {{.text = "relax"}, "relax"},
                 {{"relax", "parallel region at line 63", "line 63"}, "relax (line 63)"},
                 {{"smooth", "parallel region at line 80", "line 80"}, "smooth"},
                 {{"sum", "lambda at line 9", "line 9"}, "sum, lambda at line 9"}};
    const size_t width = 26;
    struct code_name names[G_N_ELEMENTS(cases)];
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        names[i] = cases[i].name;
    g_autoptr(GPtrArray) hints = short_name_hints(names, G_N_ELEMENTS(names), width, 0);
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *text = short_name(&names[i], width, 0, hints->pdata[i]);
        CU_ASSERT_STRING_EQUAL(text, cases[i].text);
    }
}

static void sorting_keeps_a_tree(void)
{
    static const struct {
        const char *name;
        int depth;
        double time_s;
    } rows[] = {{"a", 0, 1}, {"b", 1, NAN}, {"c", 1, 0.5}, {"d", 2, 9}, {"e", 0, 2}, {"f", 0, 1}};
    struct sheet *sheet = sheet_create("", columns);
    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++) {
        struct sheet_row *row = sheet_add_row(sheet);
        row->depth = rows[i].depth;
        row_set_text(row, "function", rows[i].name);
        row_set(row, "time_s", rows[i].time_s);
    }
    sheet_sort(sheet, "time_s", true);
    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++)
        CU_ASSERT_EQUAL(*row_text(sheet->rows->pdata[i], "function"), "eacdbf"[i]);
    sheet_destroy(sheet);
}

static void csv_is_as_written_by_hand(void)
{
    struct sheet *sheet = sheet_create("", columns);
    struct sheet_row *row = sheet_add_row(sheet);
    row_set_text(row, "function", "f<\"a\", 1>");
    row_set_text(row, "file", "=cmd|x");
    row_set_unknown(row, "line", "no debug information");
    row_set(row, "time_s", -1.5);
    row_set_text(row, "text", " =1");
    row_set(sheet_add_row(sheet), "line", 12345678901234);

    g_autoptr(GString) out = g_string_new(NULL);
    render_csv(out, sheet, CSV_DIALECT_SEMICOLON);
    CU_ASSERT_STRING_EQUAL(out->str, "function;file;line;time_s;text\r\n"
                                     "\"f<\"\"a\"\", 1>\";'=cmd|x;;-1,5;\"' =1\"\r\n"
                                     ";;12345678901234;;\r\n");
    sheet_destroy(sheet);
}

static char *awkward_text(GRand *random)
{
    static const char *const pieces[] = {"a",           "name", "::",       "<",        ">",
                                         "(",           ")",    ",",        ";",        "\"",
                                         " ",           "\n",   "\t",       "=",        "&",
                                         "'",           "/",    "\033[2J",  "\302\233", "\377",
                                         "\r",          "操",   "operator", "    ",     "\342\200\256",
                                         "\357\277\277"};
    GString *text = g_string_new(NULL);
    for (int count = g_rand_int_range(random, 0, 1 << g_rand_int_range(random, 1, 9)); count > 0; count--)
        g_string_append(text, pieces[g_rand_int_range(random, 0, G_N_ELEMENTS(pieces))]);
    return g_string_free(text, FALSE);
}

static double awkward_number(GRand *random)
{
    static const double numbers[] = {0, 1, -1, NAN, INFINITY, 1e300, 1e-300, 3, 1e19};
    return g_rand_boolean(random) ? numbers[g_rand_int_range(random, 0, G_N_ELEMENTS(numbers))]
                                  : exp(g_rand_double_range(random, -20, 20));
}

static struct sheet *awkward_sheet(GRand *random)
{
    g_autofree char *title = awkward_text(random);
    struct sheet *sheet = sheet_create(title, columns);
    struct chart *chart = sheet_add_chart(sheet, g_rand_int_range(random, CHART_XY, CHART_FLAME + 1), title);
    chart->x.is_log = g_rand_boolean(random);
    chart->y.is_log = g_rand_boolean(random);
    chart->y.unit = g_rand_int_range(random, UNIT_INTEGER, UNIT_WATTS + 1);
    chart_add_marker(chart, awkward_number(random), title);
    struct chart_series *series =
        chart_add_series(chart, title, g_rand_int_range(random, 0, SERIES_ROOF + 1));
    sheet_add_note(sheet, "%s", title);
    for (int count = g_rand_int_range(random, 0, 8); count > 0; count--) {
        g_autofree char *text = awkward_text(random);
        struct sheet_row *row = sheet_add_row(sheet);
        row->depth = g_rand_int_range(random, 0, 90);
        row_set_text(row, "function", text);
        row_set_text(row, "file", text);
        row_set_text(row, "text", text);
        row_set(row, "time_s", awkward_number(random));
        struct chart_point *point = series_add(series, awkward_number(random), awkward_number(random), text);
        point->z = point->high = awkward_number(random);
        point->low = awkward_number(random);
    }
    return sheet;
}

static void for_awkward_sheets(void (*check)(const struct sheet *, GString *))
{
    g_autoptr(GRand) random = g_rand_new_with_seed(9);
    for (int round = 0; round < ROUNDS; round++) {
        g_autoptr(GString) out = g_string_new(NULL);
        struct sheet *sheet = awkward_sheet(random);
        check(sheet, out);
        sheet_destroy(sheet);
    }
}

static void check_text(const struct sheet *sheet, GString *out)
{
    render_text(out, sheet, (struct text_style){.rows = 20});
    CU_ASSERT_FATAL(g_utf8_validate(out->str, -1, NULL));
    CU_ASSERT(!strpbrk(out->str, "\033\r\t") && !strstr(out->str, "\302\233"));
    g_auto(GStrv) lines = g_strsplit(out->str, "\n", -1);
    for (char **line = lines; *line; line++)
        CU_ASSERT(words_width(*line) <= TEXT_COLUMNS);
}

static void text_fits_and_holds_no_escape(void)
{
    for_awkward_sheets(check_text);
}

static void count_field(void *field, size_t length, void *count)
{
    CU_ASSERT(length == 0 || *(const char *)field != '=');
    ++*(size_t *)count;
}

static void check_csv_and_json(const struct sheet *sheet, GString *out)
{
    size_t fields = 0;
    struct csv_parser parser;
    render_csv(out, sheet, CSV_DIALECT_COMMA);
    csv_init(&parser, CSV_STRICT | CSV_STRICT_FINI);
    CU_ASSERT_EQUAL(csv_parse(&parser, out->str, out->len, count_field, NULL, &fields), out->len);
    csv_free(&parser);
    CU_ASSERT_EQUAL(fields, (sheet->rows->len + 1) * sheet->columns->len);

    render_json(g_string_truncate(out, 0), sheet);
    json_t *root = json_loads(out->str, 0, NULL);
    CU_ASSERT_PTR_NOT_NULL(root);
    CU_ASSERT_EQUAL(json_array_size(json_object_get(root, "rows")), sheet->rows->len);
    json_decref(root);
}

static void csv_and_json_read_back(void)
{
    for_awkward_sheets(check_csv_and_json);
}

static void check_svg(const struct sheet *sheet, GString *out)
{
    if (!render_svg(out, sheet->charts->pdata[0]))
        return;
    const GMarkupParser no_callbacks = {0};
    g_autoptr(GMarkupParseContext) context = g_markup_parse_context_new(&no_callbacks, 0, NULL, NULL);
    CU_ASSERT(g_markup_parse_context_parse(context, out->str, (gssize)out->len, NULL) &&
              g_markup_parse_context_end_parse(context, NULL));
    CU_ASSERT(!strstr(out->str, "nan") && !strstr(out->str, "inf") && !strstr(out->str, "\357\277\277"));
}

static void svg_is_well_formed(void)
{
    for_awkward_sheets(check_svg);
}

static void axes_have_round_ticks(void)
{
    struct chart *chart = chart_create(CHART_XY, "");
    chart->x = (struct chart_axis){"", UNIT_BYTES, true};
    chart->y = (struct chart_axis){"", UNIT_RATIO, false};
    struct chart_series *series = chart_add_series(chart, "", SERIES_LINE);
    series_add(series, 8192, 0.23, NULL);
    series_add(series, 3 << 20, 0.01, NULL);
    struct scale x, y;
    CU_ASSERT(scales_fit(chart, &x, 9, &y, 5));
    CU_ASSERT(x.low == 8192 && x.high == 4 << 20);
    CU_ASSERT_DOUBLE_EQUAL(scale_position(&x, 65536), 1 / 3.0, 1e-12);
    CU_ASSERT_DOUBLE_EQUAL(y.high, 0.25, 1e-12);
    struct readable label = scale_label(&y, y.ticks[2]);
    CU_ASSERT_STRING_EQUAL(label.text, "10 %");
    chart_destroy(chart);
}

static void a_large_matrix_keeps_its_sum(void)
{
    struct chart *chart = chart_create(CHART_MATRIX, "");
    struct chart_series *series = chart_add_series(chart, "", SERIES_POINTS);
    for (int rank = 0; rank < 10000; rank++)
        series_add(series, (rank + 1) % 10000, rank, NULL)->z = 2;
    g_autofree struct matrix *matrix = matrix_create(chart, 32);
    double sum = 0;
    for (size_t i = 0; i < matrix->side * matrix->side; i++)
        sum += matrix->cells[i];
    CU_ASSERT(matrix->side <= 32 && sum == 20000);
    chart_destroy(chart);
}

CU_TestInfo unit_tests[] = {
    {"figures read with three digits and a unit", readable_units},
    {"names lose their least telling parts first", names_lose_their_least_telling_parts_first},
    {"names keep what tells them apart", names_keep_what_tells_them_apart},
    {"sorting keeps a tree, with unknown cells last", sorting_keeps_a_tree},
    {"CSV is as written by hand", csv_is_as_written_by_hand},
    {"any text fits 100 columns and holds no escape", text_fits_and_holds_no_escape},
    {"any CSV and JSON read back", csv_and_json_read_back},
    {"any chart is well-formed SVG", svg_is_well_formed},
    {"axes have round ticks", axes_have_round_ticks},
    {"a large matrix keeps its sum", a_large_matrix_keeps_its_sum},
    CU_TEST_INFO_NULL};
