#include "analysis/model/run/profiled_processor.h"

#include <string.h>

static const struct profiled_processor processors[] = {
    {
        .loader = "ld-linux-x86-64.so",
        .widest_access_bytes = 64,
        .narrow_vector_bytes = 16,
        .atomic_bytes = 12,
        .extended_bytes = 10,
        .native_flags = "-march=native",
        .wide_flags = "-march=native -mprefer-vector-width=256",
        .has_mm_intrinsics = true,
    },
    {
        .loader = "ld-linux-aarch64.so",
        .widest_access_bytes = 256,
        .narrow_vector_bytes = 8,
        .atomic_bytes = 4,
        .extended_bytes = 16,
        .native_flags = "-mcpu=native",
        .wide_flags = "-mcpu=native",
    },
};

const struct profiled_processor *profiled_processor_of(const struct run *run)
{
    FOR_EACH_ROW (run, modules, module)
        for (size_t i = 0; i < G_N_ELEMENTS(processors); i++)
            if (strstr(run_text(run, module->path), processors[i].loader))
                return &processors[i];
    return &processors[0];
}
