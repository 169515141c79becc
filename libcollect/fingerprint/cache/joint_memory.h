/* Memory that all threads' models use together. */
#pragma once

#include "libcollect/base/memory.h"

#include <stdatomic.h>

/* Maps what an atomic pointer is for, unless another thread has. Gives the pointer: NULL without memory. */
#define MAP_COMMON(pointer)                                                                           \
    ({                                                                                                \
        __typeof__(*(pointer)) *none_ = NULL,                                                         \
                               *mapped_ = (pointer) ? NULL : memory_map_spare(sizeof *mapped_, NULL); \
        if (mapped_ && !atomic_compare_exchange_strong(&(pointer), &none_, mapped_))                  \
            memory_unmap(mapped_, sizeof *mapped_);                                                   \
        atomic_load(&(pointer));                                                                      \
    })
