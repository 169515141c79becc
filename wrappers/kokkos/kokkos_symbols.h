/* What the symbols of a file that holds Kokkos tell. It opens the file. */
#pragma once

#include "wrappers/kokkos/tool_events.h"

struct kokkos_symbols {
    bool is_in_kokkos; /* the address that was asked about */
    bool has_reader;   /* Kokkos's function that reads the environment, which stripping may remove */
    /* Those of Kokkos::Tools::Experimental, or NULL. */
    struct kokkos_callbacks (*get_callbacks)(void);
    void (*set_callbacks)(struct kokkos_callbacks callbacks);
};

struct kokkos_symbols kokkos_symbols_read(const struct module *module, uintptr_t address);
