#include "libcollect/trigger/function_name.h"
#include "tests/lib/unit.h"

#include <stdio.h>

static const struct {
    const char *name, *symbol;
    bool matches;
} cases[] = {
    {"solve", "solve", true},
    {"solve", "solve.constprop.0", true},
    {"solve", "solve.cold", false},
    {"solve", "solve._omp_fn.0", false},
    {"solve", "resolve", false},
    {"solve", "solver", false},
    {"SOLVE", "solve", false},
    {"SOLVE", "solve_", true},
    {"solve", "__grid_MOD_solve", true},
    {"Grid::Solve", "__grid_MOD_solve", true},
    {"mesh::solve", "__grid_MOD_solve", false},
    {"grid::solve", "grid_mp_solve_", true},
    {"_ZN2ns4Pair7computeEii", "_ZN2ns4Pair7computeEii", true},
    {"compute", "_ZN2ns4Pair7computeEii", true},
    {"Pair::compute", "_ZN2ns4Pair7computeEii", true},
    {"ns::Pair::compute(int, int)", "_ZN2ns4Pair7computeEii", true},
    {"compute(int)", "_ZN2ns4Pair7computeEii", false},
    {"air::compute", "_ZN2ns4Pair7computeEii", false},
    {"Pair", "_ZN2ns4Pair7computeEii", false},
    {"step", "_Z4stepIdEvT_", true},
    {"step<double>", "_Z4stepIdEvT_", true},
    {"step<float>", "_Z4stepIdEvT_", false},
    {"run", "_ZN12_GLOBAL__N_13runEv", true},
    {"run", "_ZZ3runvENKUlvE_clEv", false},
    {"Pair::operator()", "_ZN4PairclEv", true},
};

static void matches_as_users_expect(void)
{
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        bool is_right = function_name_matches(cases[i].name, cases[i].symbol) == cases[i].matches;
        if (!is_right)
            printf("# %s against %s\n", cases[i].name, cases[i].symbol);
        CU_ASSERT(is_right);
    }
}

CU_TestInfo unit_tests[] = {{"matches as users expect", matches_as_users_expect}, CU_TEST_INFO_NULL};
