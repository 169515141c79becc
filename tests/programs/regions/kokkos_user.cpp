// A program on mock_kokkos. With CALLBACKS=before or after, it sets some of its own around initialize().
// It gives Kokkos the tool in TOOL, and ROUNDS makes it run for longer.
#include "mock_kokkos.h"

#include <cstdio>
#include <cstdlib>
#include <cstring>

static void set_callbacks(const char *when)
{
    const char *wanted = getenv("CALLBACKS");
    if (!wanted || strcmp(wanted, when) != 0)
        return;
    Kokkos_Profiling_EventSet own = Kokkos::Tools::Experimental::get_callbacks();
    own.init = [](int, uint64_t, uint32_t, void *) { puts("own init"); };
    own.push = [](const char *label) { printf("own push %s\n", label); };
    own.end_for = [](uint64_t) { puts("own end"); };
    own.begin_fence = [](const char *label, uint32_t, uint64_t *) { printf("own fence %s\n", label); };
    own.finalize = [] { puts("own finalize"); };
    Kokkos::Tools::Experimental::set_callbacks(own);
}

static void show_environment()
{
    const char *old_name = getenv("KOKKOS_PROFILE_LIBRARY"), *new_name = getenv("KOKKOS_TOOLS_LIBS");
    printf("tool %s %s\n", old_name ? old_name : "unset", new_name ? new_name : "unset");
}

extern "C" int run(int count, char **words)
{
    show_environment();
    set_callbacks("before");
    Kokkos::initialize(count, words, getenv("TOOL"));
    set_callbacks("after");
    show_environment();
    fflush(stdout);
    if (system("env | grep KOKKOS_") == -1)
        return 1;

    const size_t cells = 1 << 19;
    double *density = Kokkos::allocate("density", cells), *pressure = Kokkos::allocate("pressure", cells);
    Kokkos::push("time loop");
    const char *rounds = getenv("ROUNDS");
    for (int round = rounds ? atoi(rounds) : 2; round > 0; round--) {
        Kokkos::parallel_for("advect", cells,
                             [=](size_t i) { density[i] = 1 / (2 + density[i]) / (3 + pressure[i]); });
        Kokkos::parallel_for("equation of state", cells,
                             [=](size_t i) { pressure[i] = 1 / (1 + density[i]) / (1 + pressure[i]); });
    }
    Kokkos::pop();
    Kokkos::finalize();
    printf("%.6f\n", pressure[7]);
    return 0;
}

int main(int count, char **words)
{
    return run(count, words);
}
