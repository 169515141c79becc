#include "analysis/advice/code/subscripts.h"
#include "tests/lib/unit.h"

#include <glib.h>

static void an_index_is_a_whole_word(void)
{
    CU_ASSERT(subscripts_use("a[i][j + 1]", "i") && subscripts_use("a[i][j + 1]", "j"));
    CU_ASSERT(subscripts_use("u(i,j)", "j") && subscripts_use("a[2*k]", "k"));
    CU_ASSERT_FALSE(subscripts_use("grid[ii][i_max][i2]", "i"));
    CU_ASSERT_FALSE(subscripts_use("", "i"));
}

static void c_runs_along_the_last_subscript(void)
{
    static const char *const along[] = {"a[j]",
                                        "a[i][j]",
                                        "a[i][ j - 1 ]",
                                        "a[i * n + j]",
                                        "a[j + n * (i - 1)]",
                                        "grid->rho[k][1 + j]",
                                        "a[start[i] + j]"};
    static const char *const across[] = {
        "a[j][i]",        "a[j * n + i]", "a[i][2 * j]", "a[j][j]", "a[order[j]]",
        "a[n * (i + j)]", "a[j].x",       "a[jj]",       "j",       "a(j)"};
    for (size_t i = 0; i < G_N_ELEMENTS(along); i++)
        CU_ASSERT(subscripts_run_along(along[i], "j", false));
    for (size_t i = 0; i < G_N_ELEMENTS(across); i++)
        CU_ASSERT_FALSE(subscripts_run_along(across[i], "j", false));
}

static void fortran_runs_along_the_first(void)
{
    static const char *const along[] = {"u(i)", "u(i, j)", "u(i+1,j,k)", "block(b)%u(i, j)",
                                        "u(offset(j, k) + i, j)"};
    static const char *const across[] = {"u(j, i)", "u(i, i)", "u(2*i, j)", "u(map(i, j), k)",
                                         "cell(i)%u(j)"};
    for (size_t i = 0; i < G_N_ELEMENTS(along); i++)
        CU_ASSERT(subscripts_run_along(along[i], "i", true));
    for (size_t i = 0; i < G_N_ELEMENTS(across); i++)
        CU_ASSERT_FALSE(subscripts_run_along(across[i], "i", true));
}

static void broken_text_runs_along_nothing(void)
{
    static const char *const texts[] = {"",   "]",  ")",    "i]",   "i)",    "a[i",  "a(i",
                                        "[]", "()", "a[(]", "a([)", "a[i]]", "a(i))"};
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
        CU_ASSERT_FALSE(subscripts_run_along(texts[i], "i", false) ||
                        subscripts_run_along(texts[i], "i", true));
}

static bool sums(const char *line, const char *expected)
{
    g_auto(GStrv) names = subscripts_summed_variables(line);
    g_autofree char *joined = g_strjoinv(" ", names);
    return g_str_equal(joined, expected);
}

static void only_plain_variables_are_named_as_sums(void)
{
    CU_ASSERT(sums("    total += a[i] * b[i];", "total"));
    CU_ASSERT(sums("e_2 = e_2 - x(i)", "e_2"));
    CU_ASSERT(sums("for (int i = 0; i < n; i++) s-=a[i];", "s"));
    CU_ASSERT(sums("s += x; t += y;", "s t"));
    static const char *const others[] = {"a[i] += x;",
                                         "p->total += x;",
                                         "cell.mass += x;",
                                         "*out += x;",
                                         "cell%mass = cell%mass + x",
                                         "s = sum + x;",
                                         "s = s * x;",
                                         "",
                                         NULL};
    for (size_t i = 0; i < G_N_ELEMENTS(others); i++)
        CU_ASSERT(sums(others[i], ""));
}

CU_TestInfo unit_tests[] = {
    {"an index is a whole word", an_index_is_a_whole_word},
    {"C runs along the last subscript", c_runs_along_the_last_subscript},
    {"Fortran runs along the first", fortran_runs_along_the_first},
    {"broken text runs along nothing", broken_text_runs_along_nothing},
    {"only plain variables are named as sums", only_plain_variables_are_named_as_sums},
    CU_TEST_INFO_NULL};
