#include "analysis/model/run/profiled_processor.h"

#include <glib.h>
#include <string.h>

/* What follows the last `option`; NULL if there is none. */
static const char *last_value(const char *const *flags, const char *option)
{
    const char *value = NULL;
    for (; *flags; flags++)
        if (g_str_has_prefix(*flags, option))
            value = *flags + strlen(option);
    return value;
}

static struct build_target x86_64_target(const char *const *flags)
{
    /* Models without AVX2. Any that is newer than this list has it. */
    static const char old_models[] =
        "^(x86-64(-v2)?|nocona|core2|corei7(-avx)?|core-avx-i|nehalem|westmere|penryn|(sandy|ivy)bridge|atom|"
        "bonnell|slm|silvermont|goldmont.*|tremont|k8.*|opteron.*|athlon.*|amdfam10|barcelona|btver.|bdver["
        "123])$";
    const char *model = last_value(flags, "-march=");
    bool has_avx2 = model && !g_regex_match_simple(old_models, model, G_REGEX_RAW, 0), has_fma = has_avx2;
    /* GCC spells -march=native out, and starts with a flag that nobody types. */
    bool is_native = g_strcmp0(model, "native") == 0 || g_strv_contains(flags, "-mmmx");
    for (; *flags; flags++) {
        bool bans_both = g_str_equal(*flags, "-mno-avx");
        has_avx2 |= g_str_equal(*flags, "-mavx2") || g_str_has_prefix(*flags, "-mavx512");
        has_fma |= g_str_equal(*flags, "-mfma") || g_str_has_prefix(*flags, "-mavx512");
        has_avx2 &= !bans_both && !g_str_equal(*flags, "-mno-avx2");
        has_fma &= !bans_both && !g_str_equal(*flags, "-mno-fma");
    }
    return (struct build_target){is_native, is_native || has_avx2, has_fma};
}

/* GCC records -mcpu=native as the name of the model. */
static struct build_target aarch64_target(const char *const *flags)
{
    const char *model = last_value(flags, "-mcpu="), *level = last_value(flags, "-march=");
    bool is_native = (model && !g_str_equal(model, "generic")) || g_strcmp0(level, "native") == 0;
    bool has_sve = level && (strstr(level, "+sve") || g_str_has_prefix(level, "armv9"));
    return (struct build_target){is_native, is_native || has_sve, .has_fma = true};
}

static const struct profiled_processor processors[] = {
    {
        .loader = "ld-linux-x86-64.so",
        .widest_access_bytes = 64,
        .narrow_vector_bytes = 16,
        .atomic_bytes = 12,
        .extended_bytes = 10,
        .native_flags = "-march=native",
        .wide_flags = "-march=native -mprefer-vector-width=256",
        .flush_to_zero = "`_mm_setcsr(_mm_getcsr() | 0x8040)`, an SSE intrinsic",
        .has_mm_intrinsics = true,
        .target_of_flags = x86_64_target,
    },
    {
        .loader = "ld-linux-aarch64.so",
        .widest_access_bytes = 256,
        .narrow_vector_bytes = 8,
        .atomic_bytes = 4,
        .extended_bytes = 16,
        .native_flags = "-mcpu=native",
        .wide_flags = "-mcpu=native",
        .flush_to_zero = "set bit 24 of the register FPCR",
        .target_of_flags = aarch64_target,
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
