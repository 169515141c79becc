#include "analysis/model/program/builds.h"

#include "analysis/model/run/facts.h"

#include <stdlib.h>
#include <string.h>

static const struct build unknown_build;

/* Whether the last of the flags that `on` or `off` match is one of `on`. Both are patterns with blanks
 * between them. */
static bool is_on(const struct build *build, const char *on, const char *off, bool by_default)
{
    g_auto(GStrv) ons = g_strsplit(on, " ", -1), offs = g_strsplit(off, " ", -1);
    for (char **flag = build->flags; *flag; flag++) {
        for (char **pattern = ons; *pattern; pattern++)
            by_default |= g_pattern_match_simple(*pattern, *flag);
        for (char **pattern = offs; *pattern; pattern++)
            by_default &= !g_pattern_match_simple(*pattern, *flag);
    }
    return by_default;
}

/* The number that an -O flag is equal to in speed. */
static unsigned level_number(const char *flag)
{
    if (!flag || !g_str_has_prefix(flag, "-O") || g_str_equal(flag, "-Og"))
        return 0;
    if (g_str_equal(flag, "-Ofast"))
        return 3;
    return g_ascii_isdigit(flag[2]) ? (unsigned)MIN(strtoul(flag + 2, NULL, 10), 3) : 1;
}

/* GCC lets a flag for one pass win over -O wherever it stands. For clang the last of them wins. */
static bool vectorizes(const struct build *build)
{
    const unsigned first_gcc_vectorizing_at_o2 = 12;
    unsigned level = level_number(build->level);
    if (build->compiler == COMPILER_CLANG)
        return level && is_on(build, "-O2 -O3 -O4 -Os -Ofast -fvectorize -ftree-vectorize",
                              "-O -O1 -Oz -fno-vectorize -fno-tree-vectorize", false);
    bool by_level = level == 3 || (level == 2 && build->version >= first_gcc_vectorizing_at_o2 &&
                                   is_on(build, "-fvect-cost-model*", "", false));
    bool is_asked = is_on(build, "-ftree-loop-vectorize", "-fno-tree-loop-vectorize",
                          is_on(build, "-ftree-vectorize", "-fno-tree-vectorize", by_level));
    return level && is_asked && !g_str_equal(build->level, "-Os") && !g_str_equal(build->level, "-Oz") &&
           is_on(build, "-fvect-cost-model*", "-fvect-cost-model=very-cheap", true);
}

static bool fuses(const struct build *build)
{
    const unsigned first_clang_fusing = 14;
    bool is_iso_c = is_on(build, "-std=c?? -std=iso*", "-std=gnu*", false);
    bool by_default = build->compiler == COMPILER_CLANG ? build->version >= first_clang_fusing : !is_iso_c;
    return is_on(build, "-ffp-contract=fast* -ffp-contract=on", "-ffp-contract=off -ffp-model=strict",
                 by_default || build->features[BUILD_REORDERS] == KNOWN_PRESENT);
}

/* NULL if there are none. */
static char *checking_flags(const struct build *build)
{
    static const char *const checks[][2] = {{"-fcheck=*", ""},
                                            {"-fbounds-check", "-fno-bounds-check"},
                                            {"-fsanitize=*", "-fno-sanitize=all"},
                                            {"-ftrapv", "-fno-trapv -fwrapv"},
                                            {"--coverage", ""},
                                            {"-fprofile-arcs", "-fno-profile-arcs"},
                                            {"-fprofile-generate", "-fno-profile-generate"},
                                            {"-fprofile-instr-generate", "-fno-profile-instr-generate"},
                                            {"-finstrument-functions", "-fno-instrument-functions"}};
    GString *found = g_string_new(NULL);
    for (char **flag = build->flags; *flag; flag++)
        for (size_t i = 0; i < G_N_ELEMENTS(checks); i++)
            if (g_pattern_match_simple(checks[i][0], *flag) && !strstr(*flag, "=no-") &&
                is_on(build, checks[i][0], checks[i][1], false) &&
                !g_strv_contains((const char *const *)flag + 1, *flag))
                g_string_append_printf(found, "%s%s", found->len ? " " : "", *flag);
    return g_string_free(found, !found->len);
}

static void set_feature(struct build *build, enum build_feature feature, bool is_present)
{
    build->features[feature] = is_present ? KNOWN_PRESENT : KNOWN_ABSENT;
}

static void read_flags(struct build *build, bool is_fortran)
{
    build->level = "no -O flag";
    for (char **flag = build->flags; *flag; flag++)
        if (g_str_has_prefix(*flag, "-O"))
            build->level = *flag;
    build->checks = checking_flags(build);
    bool is_ofast = g_str_equal(build->level, "-Ofast");
    struct build_target target = build->processor->target_of_flags((const char *const *)build->flags);
#define FAST_MATH "-ffast-math -ffp-model=fast"
#define NO_FAST_MATH "-fno-fast-math -ffp-model=precise -ffp-model=strict"
    set_feature(build, BUILD_OPTIMIZES, level_number(build->level));
    set_feature(build, BUILD_VECTORIZES, vectorizes(build));
    set_feature(build, BUILD_NATIVE, target.is_current);
    set_feature(build, BUILD_FAST_MATH, is_on(build, FAST_MATH, NO_FAST_MATH, is_ofast));
    set_feature(build, BUILD_REORDERS,
                is_on(build, FAST_MATH " -fassociative-math -funsafe-math-optimizations",
                      NO_FAST_MATH " -fno-associative-math -fno-unsafe-math-optimizations", is_ofast));
    set_feature(build, BUILD_NO_MATH_ERRNO,
                is_fortran ||
                    is_on(build, FAST_MATH " -fno-math-errno", "-fno-fast-math -fmath-errno", is_ofast));
    set_feature(build, BUILD_OPENMP_SIMD,
                is_on(build, "-fopenmp", "-fno-openmp", false) ||
                    is_on(build, "-fopenmp-simd", "-fno-openmp-simd", false));
    set_feature(build, BUILD_CHECKS, build->checks);
    set_feature(build, BUILD_FUSES, target.has_fma && fuses(build));
}

static struct build *create_build(struct report *report, const struct builds_row *row)
{
    const char *compiler = run_text(report->run, row->compiler), *version = strrchr(compiler, ' ');
    bool is_fortran = g_str_has_prefix(compiler, "GNU Fortran") || g_str_has_prefix(compiler, "GNU F77");
    struct build *build = g_new0(struct build, 1);
    build->processor = report_facts(report)->processor;
    build->compiler =
        is_fortran || g_str_has_prefix(compiler, "GNU C") || g_str_has_prefix(compiler, "GNU GIMPLE")
            ? COMPILER_GNU
        : strstr(compiler, "clang version ") ? COMPILER_CLANG
        : *compiler                          ? COMPILER_OTHER
                                             : COMPILER_UNKNOWN;
    build->version = version && g_ascii_isdigit(version[1]) ? (unsigned)strtoul(version, NULL, 10) : 0;
    if (row->has_flags && (build->compiler == COMPILER_GNU || build->compiler == COMPILER_CLANG)) {
        build->flags = g_strsplit(run_text(report->run, row->flags), " ", -1);
        read_flags(build, is_fortran);
        return build;
    }
    if (row->is_optimized || row->is_unoptimized)
        set_feature(build, BUILD_OPTIMIZES, row->is_optimized);
    if (build->features[BUILD_OPTIMIZES] == KNOWN_ABSENT)
        set_feature(build, BUILD_VECTORIZES, false);
    if (is_fortran)
        set_feature(build, BUILD_NO_MATH_ERRNO, true);
    return build;
}

static void destroy_build(void *data)
{
    struct build *build = data;
    g_strfreev(build->flags);
    g_free((char *)build->checks);
    g_free(build);
}

static void *create_builds(G_GNUC_UNUSED struct report *report)
{
    return g_hash_table_new_full(g_bytes_hash, g_bytes_equal, (GDestroyNotify)g_bytes_unref, destroy_build);
}

/* The body of an OpenMP construct is built as the function around it, of which more may be known. */
static const struct builds_row *row_of_function(const struct run *run, uint64_t function)
{
    const struct builds_row *own = FIND_ROW(run, builds, .function = function);
    const struct functions_row *named = FIND_ROW(run, functions, .function = function);
    const struct builds_row *parent =
        named && named->parent ? FIND_ROW(run, builds, .function = named->parent) : NULL;
    return parent && !(own && own->has_flags) ? parent : own;
}

const struct build *build_of_function(struct report *report, uint64_t function)
{
    static const struct model_kind kind = {create_builds, (GDestroyNotify)g_hash_table_unref};
    const struct builds_row *row = row_of_function(report->run, function);
    if (!row)
        return &unknown_build;
    struct builds_row alike = *row;
    alike.function = 0;
    g_autoptr(GBytes) key = g_bytes_new(&alike, sizeof alike);
    GHashTable *builds = report_model(report, &kind);
    struct build *build = g_hash_table_lookup(builds, key);
    if (!build)
        g_hash_table_insert(builds, g_bytes_ref(key), build = create_build(report, row));
    return build;
}

static bool is_in_effect(const struct build *build, const char *flag)
{
    static const struct {
        const char *flag;
        enum build_feature feature;
    } meanings[] = {{"-ftree-vectorize", BUILD_VECTORIZES},   {"-ffast-math", BUILD_FAST_MATH},
                    {"-fno-signed-zeros", BUILD_FAST_MATH},   {"-fno-trapping-math", BUILD_FAST_MATH},
                    {"-freciprocal-math", BUILD_FAST_MATH},   {"-fassociative-math", BUILD_REORDERS},
                    {"-fno-math-errno", BUILD_NO_MATH_ERRNO}, {"-fopenmp-simd", BUILD_OPENMP_SIMD},
                    {"-ffp-contract=fast", BUILD_FUSES}};
    for (size_t i = 0; i < G_N_ELEMENTS(meanings); i++)
        if (g_str_equal(flag, meanings[i].flag) && build->features[meanings[i].feature] == KNOWN_PRESENT)
            return true;
    if (!build->flags)
        return false;
    if (g_str_has_prefix(flag, "-O"))
        return g_str_equal(flag, "-Ofast") ? g_str_equal(build->level, flag)
                                           : level_number(build->level) >= level_number(flag);
    if (g_str_equal(flag, build->processor->native_flags)) {
        struct build_target target = build->processor->target_of_flags((const char *const *)build->flags);
        return target.is_native || (target.is_current && target.has_fma);
    }
    return g_strv_contains((const char *const *)build->flags, flag);
}

char *build_lacking_flags(const struct build *build, const char *flags)
{
    g_auto(GStrv) wanted = g_strsplit(flags, " ", -1);
    GString *lacking = g_string_new(NULL);
    for (char **flag = wanted; *flag; flag++)
        if (!is_in_effect(build, *flag))
            g_string_append_printf(lacking, "%s%s", lacking->len ? " " : "", *flag);
    return g_string_free(lacking, !lacking->len);
}
