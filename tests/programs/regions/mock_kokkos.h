// The part of Kokkos that talks to tools, in small.
#pragma once

#include <cstddef>
#include <cstdint>

namespace Kokkos
{
struct Space {
    char name[64];
};
struct Settings {
    bool requires_global_fencing, padding[255];
};
struct Actions {
    void (*fence)(uint32_t), (*padding[31])();
};
} // namespace Kokkos

struct Kokkos_Profiling_EventSet {
    using Begin = void (*)(const char *, uint32_t, uint64_t *);
    using End = void (*)(uint64_t);
    void (*init)(int, uint64_t, uint32_t, void *);
    void (*finalize)();
    void *of_arguments[2];
    Begin begin_for;
    End end_for;
    Begin begin_reduce;
    End end_reduce;
    Begin begin_scan;
    End end_scan;
    void (*push)(const char *);
    void (*pop)();
    void (*allocate)(Kokkos::Space, const char *, const void *, uint64_t);
    void *of_sections_and_copies[8];
    Begin begin_fence;
    void *of_views[4];
    void (*actions)(uint32_t, Kokkos::Actions);
    void (*settings)(uint32_t, Kokkos::Settings *);
    void *padding[247];
};

namespace Kokkos
{
namespace Tools
{
namespace Experimental
{
Kokkos_Profiling_EventSet get_callbacks();
void set_callbacks(Kokkos_Profiling_EventSet callbacks);
} // namespace Experimental
} // namespace Tools

// `tool` is as in InitArguments, and may be null.
void initialize(int count, char **words, const char *tool);
void finalize();
uint64_t begin_for(const char *label);
void end_for(uint64_t kernel);
void push(const char *label);
void pop();
double *allocate(const char *label, size_t count);

template <class Functor>
__attribute__((noinline)) void parallel_for(const char *label, size_t count, Functor functor)
{
    uint64_t kernel = begin_for(label);
#pragma omp parallel for num_threads(2)
    for (size_t i = 0; i < count; i++)
        functor(i);
    end_for(kernel);
}
} // namespace Kokkos
