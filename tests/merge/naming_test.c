#include "symbols/binary/source_text.h"
#include "symbols/binary/symbol_name.h"
#include "symbols/loops/flow_graph.h"
#include "tests/lib/unit.h"

#include <string.h>

#define STEPS 24

/* Step i is at address i + 1. */
static bool leads_to(const struct flow_step *steps, int from, int to)
{
    return steps[from].target == (uint64_t)to + 1 || (steps[from].falls_through && to == from + 1);
}

/* Against the transitive closure, on graphs that are mostly irreducible. */
static void check_random_flow(GRand *random)
{
    g_autoptr(GArray) array = g_array_new(FALSE, FALSE, sizeof(struct flow_step));
    g_autoptr(GArray) no_jumps = g_array_new(FALSE, FALSE, sizeof(struct table_jump));
    for (uint64_t address = 1; address <= STEPS; address++) {
        struct flow_step step = {.span = {address, address + 1},
                                 .falls_through = true,
                                 .vector_bytes = g_rand_boolean(random) * 16};
        if (g_rand_int_range(random, 0, 3) == 0) {
            step.target = g_rand_int_range(random, 1, STEPS + 1);
            step.falls_through = g_rand_int_range(random, 0, 5) != 0;
        }
        g_array_append_val(array, step);
    }
    uint32_t reaches[STEPS] = {0};
    for (int round = 0; round < STEPS; round++)
        for (int from = 0; from < STEPS; from++)
            for (int to = 0; to < STEPS; to++)
                if (leads_to((const struct flow_step *)array->data, from, to))
                    reaches[from] |= 1U << to | reaches[to];
    struct flow_graph *graph = flow_graph_create(&(struct function_flow){array, no_jumps}, 1);
    for (int step = 0; step < STEPS; step++) {
        int loop = flow_graph_loop_of(graph, graph->block_of_step[step]);
        CU_ASSERT_EQUAL(loop != NO_BLOCK, reaches[step] >> step & 1);
        for (int head = loop; head != NO_BLOCK; head = graph->blocks[head].outer) {
            int first = graph->blocks[head].first_step;
            CU_ASSERT(reaches[step] >> first & reaches[first] >> step & 1);
        }
    }
    flow_graph_destroy(graph);
}

static void loops_are_the_cycles(void)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (int i = 0; i < 3000; i++)
        check_random_flow(random);
}

static void names_read_as_written(void)
{
    static const struct {
        const char *symbol;
        enum language language;
        const char *name;
    } examples[] = {
        {"_ZN9LAMMPS_NS9PairLJCut7computeEii", LANGUAGE_CXX, "LAMMPS_NS::PairLJCut::compute(int, int)"},
        {"_Z5solvev._omp_fn.0", LANGUAGE_CXX, "solve()._omp_fn.0"},
        {"_Zbroken", LANGUAGE_CXX, "_Zbroken"},
        {"__grid_MOD_smooth", LANGUAGE_UNKNOWN, "grid::smooth"},
        {"_QMgridPsmooth", LANGUAGE_FORTRAN, "grid::smooth"},
        {"__grid.impl_MOD_smooth._omp_fn.0", LANGUAGE_UNKNOWN, "grid::impl::smooth._omp_fn.0"},
        {"__grid_MOD_smooth.constprop.0", LANGUAGE_UNKNOWN, "grid::smooth.constprop.0"},
        {"_QMgridSaSbFsmoothPinner..omp_par", LANGUAGE_FORTRAN, "grid::a::b::smooth::inner..omp_par"},
        {"_QMgridECpi", LANGUAGE_UNKNOWN, "grid::pi"},
        {"_QPsmooth", LANGUAGE_FORTRAN, "smooth"},
        {"_ZZ4mainENK3$_1clEPFviE", LANGUAGE_CXX,
         "main::{lambda(void (*)(int))#2}::operator()(void (*)(int)) const"},
        {"_ZN3$_04nextEv", LANGUAGE_CXX, "{unnamed type#1}::next()"},
        {"_Z5a$_1bv", LANGUAGE_CXX, "a$_1b()"},
        {"grid_mp_smooth_", LANGUAGE_FORTRAN, "grid::smooth"},
        {"smooth_", LANGUAGE_FORTRAN, "smooth"},
        {"dgemm_", LANGUAGE_C, "dgemm_"},
        {"memcpy@@GLIBC_2.14", LANGUAGE_C, "memcpy"}};
    for (size_t i = 0; i < G_N_ELEMENTS(examples); i++) {
        g_autofree char *name = symbol_name_demangle(examples[i].symbol, examples[i].language, true);
        CU_ASSERT_STRING_EQUAL(name, examples[i].name);
    }
}

static void open_do_is_found(void)
{
    static const struct {
        const char *text;
        unsigned open_do;
    } source[] = {{"subroutine s", 0},        {"  double precision x", 0},
                  {"  rows: DO j = 1, n", 3}, {"    do 10 i = 1, n", 4},
                  {"    do 10, k = 1, n", 5}, {"10    x = x + 1", 5},
                  {"    done = 1", 3},        {"    do 20 i = 1, n", 8},
                  {"20  end do", 8},          {"    do ! for ever", 10},
                  {"    enddo", 10},          {"    do_it = 2", 3},
                  {"  end do rows", 3},       {"  a = b", 0}};
    g_autoptr(GPtrArray) lines = g_ptr_array_new();
    for (size_t i = 0; i < G_N_ELEMENTS(source); i++)
        g_ptr_array_add(lines, (char *)source[i].text);
    for (unsigned i = 0; i < lines->len; i++)
        CU_ASSERT_EQUAL(source_text_open_do(lines, i + 1), source[i].open_do);
}

CU_TestInfo unit_tests[] = {{"loops are the cycles of random control flow", loops_are_the_cycles},
                            {"names read as written", names_read_as_written},
                            {"the open do is found in Fortran text", open_do_is_found},
                            CU_TEST_INFO_NULL};
