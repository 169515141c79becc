#include "wrappers/kokkos/kokkos_symbols.h"

#include "libcollect/trigger/function_search.h"

#include <string.h>

#define KOKKOS_SCOPE "_ZN6Kokkos"
#define READER "parse_environment_variables"
#define GET_CALLBACKS KOKKOS_SCOPE "5Tools12Experimental13get_callbacksEv"
#define SET_CALLBACKS KOKKOS_SCOPE "5Tools12Experimental13set_callbacksE25Kokkos_Profiling_EventSet"

struct symbol_search {
    uintptr_t address;
    struct kokkos_symbols found;
};

static void note_symbol(void *data, const char *symbol, uintptr_t entry, size_t bytes)
{
    struct symbol_search *search = data;
    struct kokkos_symbols *found = &search->found;
    if (strncmp(symbol, KOKKOS_SCOPE, strlen(KOKKOS_SCOPE)) != 0)
        return;
    found->is_in_kokkos |= search->address - entry < bytes;
    found->has_reader |= strstr(symbol, READER) != NULL;
    if (strcmp(symbol, GET_CALLBACKS) == 0)
        found->get_callbacks = (__typeof__(found->get_callbacks))entry;
    if (strcmp(symbol, SET_CALLBACKS) == 0)
        found->set_callbacks = (__typeof__(found->set_callbacks))entry;
}

struct kokkos_symbols kokkos_symbols_read(const struct module *module, uintptr_t address)
{
    struct symbol_search search = {.address = address};
    function_search_visit(module, note_symbol, &search);
    return search.found;
}
