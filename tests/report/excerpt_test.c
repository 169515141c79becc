/* The user's lines beside a finding, against excerpts written by hand. */
#include "analysis/model/program/excerpt.h"
#include "analysis/render/html/html.h"
#include "analysis/render/render.h"
#include "analysis/render/text.h"
#include "tests/lib/unit.h"

#include <string.h>

/* `heads` are the lines of a nest of loops, outermost first, and end with 0. */
static char *excerpt_of(const char *path, const char *source, const unsigned *heads, unsigned line,
                        const char *access)
{
    struct run *run = run_create("run", "");
    uint64_t file = run_add_text(run, path), depth = 0;
    g_auto(GStrv) lines = g_strsplit(source, "\n", -1);
    for (uint64_t i = 0; lines[i]; i++)
        ADD_ROW(run, source_lines, .file = file, .line = i + 1, .text = run_add_text(run, lines[i]));
    for (; heads[depth]; depth++)
        ADD_ROW(run, loops, .loop = depth + 1, .parent = depth, .depth = depth + 1, .file = file,
                .line = heads[depth]);
    ADD_ROW(run, codes, .code = 100, .loop = depth, .file = file, .line = line);
    struct report *report = report_create();
    report->run = run;
    char *excerpt = excerpt_text(report, depth != 0, path, line, access);
    report_destroy(report);
    run_destroy(run);
    return excerpt;
}

static void excerpts_are_as_written_by_hand(void)
{
    static const struct {
        const char *path, *source;
        unsigned heads[8], line;
        const char *access, *excerpt;
    } cases[] = {{"a.c",
                  "\tfor (i...)\n\t{\n\t    for (j...)\n\t\tba[j][i] += a[ j ][i]; // a[j][i]\n\t}",
                  {1, 3},
                  4,
                  "a[j][i]",
                  "    1  for (i...)\n"
                  "    3    for (j...)\n"
                  "    4      ba[j][i] += a[ j ][i]; // a[j][i]\n"
                  "                       ^^^^^^^^^\n"},
                 {"a.c",
                  "for (;;) {\n a();\n b();\n if (c)\n  x = f(y)\n   + é[k]\n   + z;\n d();\n}",
                  {1},
                  7,
                  "é[k]",
                  "    1  for (;;) {\n"
                  "         ...\n"
                  "    5    x = f(y)\n"
                  "    6      + é[k]\n"
                  "             ^^^^\n"
                  "    7      + z;\n"},
                 {"a.F90",
                  "do i = 1, n\n  s = 0\n  b(i) = & ! next\n    A(I, 1)\n  c = 1\nend do",
                  {1},
                  3,
                  "a(i,1)",
                  "    1  do i = 1, n\n"
                  "    2    s = 0\n"
                  "    3    b(i) = & ! next\n"
                  "    4      A(I, 1)\n"
                  "           ^^^^^^^\n"},
                 {"a.f",
                  "      x = 1\n      y = a +\n     &    b\n      z = 1",
                  {0},
                  2,
                  "c",
                  "    2    y = a +\n"
                  "    3  &    b\n"},
                 {"a.c", "x\033[2J = '\xff';", {0}, 1, NULL, "    1  x?[2J = '\xef\xbf\xbd';\n"},
                 {"a.c",
                  "for(a)\nfor(b)\nfor(c)\nfor(d)\nfor(e)\nfor(f)\nfor(g)\nx;",
                  {1, 2, 3, 4, 5, 6, 7},
                  8,
                  "x",
                  "    1  for(a)\n       ...\n    4  for(d)\n    5  for(e)\n    6  for(f)\n    7  for(g)\n   "
                  " 8  x;\n       ^\n"},
                 {"a.c", "x;", {0}, 2, "x", NULL}};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *excerpt =
            excerpt_of(cases[i].path, cases[i].source, cases[i].heads, cases[i].line, cases[i].access);
        if (g_strcmp0(excerpt, cases[i].excerpt) != 0)
            fprintf(stderr, "%s", excerpt);
        CU_ASSERT_EQUAL(g_strcmp0(excerpt, cases[i].excerpt), 0);
    }
}

static void a_long_line_keeps_its_access_in_sight(void)
{
    for (int before = 0; before < 200; before += 7) {
        g_autofree char *front = g_strnfill(before, '-'), *back = g_strnfill(200 - before, '+');
        g_autofree char *source = g_strconcat(front, "a[i]", back, ";", NULL);
        g_autofree char *excerpt = excerpt_of("a.c", source, (unsigned[]){0}, 1, "a[i]");
        g_auto(GStrv) lines = g_strsplit(excerpt, "\n", -1);
        CU_ASSERT(strlen(lines[0]) < TEXT_COLUMNS && g_str_has_suffix(lines[1], " ^^^^"));
        CU_ASSERT(g_str_has_prefix(lines[0] + strspn(lines[1], " "), "a[i]"));
    }
}

static void an_excerpt_stays_text(void)
{
    static const struct sheet_column columns[] = {{"code", "Code", UNIT_TEXT, SHOW_AS_PROSE, "c"}, {0}};
    g_autofree char *excerpt = excerpt_of("a.c", "=a</pre><b>  \"&\";", (unsigned[]){0}, 1, "a");
    struct sheet *sheet = sheet_create("Title", columns);
    row_set_text(sheet_add_row(sheet), "code", excerpt);
    g_autoptr(GString) text = g_string_new(NULL), csv = g_string_new(NULL), html = g_string_new(NULL);
    render_text(text, sheet, (struct text_style){.rows = 1});
    render_csv(csv, sheet, CSV_DIALECT_COMMA);
    html_prose(html, excerpt);
    CU_ASSERT(g_str_has_suffix(text->str, "   Code:\n       1  =a</pre><b>  \"&\";\n           ^\n"));
    CU_ASSERT_STRING_EQUAL(csv->str, "code\r\n\"    1  =a</pre><b>  \"\"&\"\";\n        ^\n\"\r\n");
    CU_ASSERT_STRING_EQUAL(html->str, "<pre>1  =a&lt;/pre&gt;&lt;b&gt;  &quot;&amp;&quot;;\n    ^\n</pre>");
    sheet_destroy(sheet);
}

CU_TestInfo unit_tests[] = {{"excerpts are as written by hand", excerpts_are_as_written_by_hand},
                            {"a long line keeps its access in sight", a_long_line_keeps_its_access_in_sight},
                            {"an excerpt stays text in every format", an_excerpt_stays_text},
                            CU_TEST_INFO_NULL};
