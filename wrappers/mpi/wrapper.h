/* The template of a wrapper, for the generated file alone.
 *
 * A program that asks dlsym whether MPI is there must not be misled by the wrappers. So each is exported
 * under a hidden version, which the loader binds unversioned references to, since it is the library's first,
 * and which dlsym passes over. For C, dlsym finds a second version instead: an indirect function that answers
 * NULL unless the real one exists. That one cannot serve both, as other libraries are relocated before
 * libspot.so is. */
#pragma once

#include "libcollect/base/interpose.h"
#include "wrappers/mpi/intercept.h"

#define TAKE_6(type) type a, type b, type c, type d, type e, type f
#define TAKE_8(type) TAKE_6(type), type g, type h
#define TAKE_10(type) TAKE_8(type), type i, type j
#define TAKE_12(type) TAKE_10(type), type k, type l
#define TAKE_14(type) TAKE_12(type), type m, type n

#define CALL(name, ...) static const struct mpi_call call_##name = {"MPI_" #name, __VA_ARGS__};
#pragma GCC diagnostic ignored "-Wmissing-field-initializers"

#define WRAPPER(symbol, name, binding, count)                                                        \
    EXPORT uintptr_t spot_wrap_##symbol(TAKE_##count(uintptr_t));                                    \
    static struct entry entry_##symbol = {#symbol, &call_##name, (void (*)(void))spot_wrap_##symbol, \
                                          binding, count};                                           \
    EXPORT uintptr_t spot_wrap_##symbol(TAKE_##count(uintptr_t))                                     \
    {                                                                                                \
        const uintptr_t words[] = {TAKE_##count()};                                                  \
        return (call_##name.shape == SHAPE_POLL ? intercept_poll : intercept_call)(                  \
            &entry_##symbol, words, __builtin_return_address(0));                                    \
    }                                                                                                \
    __asm__(".symver spot_wrap_" #symbol ", " #symbol "@SPOT_MPI");

#define C_WRAPPER(symbol, name, binding, count)                                        \
    WRAPPER(symbol, name, binding, count)                                              \
    __attribute__((used)) static void (*resolve_##symbol(void))(void)                  \
    {                                                                                  \
        return (void (*)(void))entry_look_up(&entry_##symbol);                         \
    }                                                                                  \
    EXPORT void spot_lookup_##symbol(void) __attribute__((ifunc("resolve_" #symbol))); \
    __asm__(".symver spot_lookup_" #symbol ", " #symbol "@@SPOT_MPI_LOOKUP");
