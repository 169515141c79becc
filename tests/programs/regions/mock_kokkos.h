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
struct Callbacks {
    void (*init)(int, uint64_t, uint32_t, void *);
    void (*finalize)();
    void (*begin_for)(const char *, uint32_t, uint64_t *);
    void (*end_for)(uint64_t);
    void (*push)(const char *);
    void (*pop)();
    void (*allocate)(Space, const char *, const void *, uint64_t);
    void (*settings)(uint32_t, Settings *);
    void (*actions)(uint32_t, Actions);
};

Callbacks &callbacks();
void initialize(int count, char **words);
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
