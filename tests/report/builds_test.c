/* What a build has, from the text that its compiler recorded. The expectations are from the compilers'
 * manuals. */
#include "analysis/advice/roofline_step.h"
#include "symbols/binary/producer.h"
#include "tests/lib/unit.h"

#include <string.h>

#define FUNCTION 0x100001000
#define GCC "GNU C17 12.2.0 -mtune=generic -march=x86-64 -g "
#define GCC_NATIVE "GNU C17 12.2.0 -march=znver2 -mmmx -mavx -mavx2 -mfma -mno-avx512f -g "
#define CLANG "Debian clang version 14.0.6 /usr/bin/clang -g -grecord-command-line "

static struct report *report_of(const char *text, const char *loader)
{
    struct producer producer = producer_parse(text);
    struct run *run = run_create("run", "");
    ADD_ROW(run, ranks, .size = 1);
    ADD_ROW(run, modules, .module = 2, .path = run_add_text(run, loader));
    ADD_ROW(run, builds, .function = FUNCTION, .compiler = run_add_text(run, producer.compiler),
            .flags = run_add_text(run, producer.flags), .has_flags = producer.has_flags);
    producer_clear(&producer);
    struct report *report = report_create();
    report->run = run;
    return report;
}

static void destroy(struct report *report)
{
    struct run *run = (struct run *)report->run;
    report_destroy(report);
    run_destroy(run);
}

static void check_text(const char *of, const char *found, const char *expected)
{
    if (g_strcmp0(found, expected) != 0)
        printf("# %s: %s\n", of, found ? found : "none");
    CU_ASSERT_EQUAL(g_strcmp0(found, expected), 0);
}

/* A letter for each feature that is present, "-" for one that is absent and "?" otherwise. */
static void check_features(const char *producer, const char *loader, const char *expected)
{
    char letters[] = "OVNRMESCF";
    struct report *report = report_of(producer, loader);
    const struct build *build = build_of_function(report, FUNCTION);
    for (size_t i = 0; i < BUILD_FEATURES; i++)
        if (build->features[i] != KNOWN_PRESENT)
            letters[i] = build->features[i] == KNOWN_ABSENT ? '-' : '?';
    check_text(producer, letters, expected);
    destroy(report);
}

static void flags_give_features(void)
{
    static const char *const cases[][2] = {
        {GCC, "---------"},
        {GCC "-O3 -O0 -ftree-vectorize", "---------"},
        {GCC "-O2", "O--------"},
        {GCC "-ftree-vectorize -O1 -fopenmp", "OV----S--"},
        {GCC "-fno-tree-vectorize -O3", "O--------"},
        {GCC "-O2 -fvect-cost-model=dynamic", "OV-------"},
        {GCC "-Ofast", "OV-RME---"},
        {GCC "-Ofast -O2", "O--------"},
        {GCC "-O3 -ffast-math -fno-associative-math", "OV--ME---"},
        {GCC "-O3 -mavx2", "OVN------"},
        {GCC "-O3 -march=x86-64-v3 -fsanitize=undefined", "OVN----CF"},
        {GCC "-O3 -march=haswell -std=c11", "OVN------"},
        {GCC "-O3 -march=ivybridge", "OV-------"},
        {GCC_NATIVE "-O2", "O-N-----F"},
        {"GNU C17 12.2.0 -march=ivybridge -mmmx -mno-avx2 -mno-fma -g -O2", "O-N------"},
        {"GNU Fortran2008 12.2.0 -g -O2 -fcheck=bounds", "O----E-C-"},
        {"GNU Fortran2008 12.2.0", "?????E???"},
        {"GNU C17 12.2.0", "?????????"},
        {"GNU GIMPLE 12.2.0 -g -O2 -fno-openmp -fltrans", "?????????"},
        {CLANG "-O2 -march=native -D NAME=a\\ -O0", "OVN-----F"},
        {CLANG "-O2 -fno-vectorize -fopenmp=libomp", "O-----S--"},
        {"clang version 17.0.6 (https://example.org/llvm 1f2e)", "?????????"},
        {"clang based Intel(R) oneAPI DPC++/C++ Compiler 2024.0.2 -g -O2", "?????????"}};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        check_features(cases[i][0], "ld-linux-x86-64.so.2", cases[i][1]);
    check_features("GNU C17 12.2.0 -mlittle-endian -g -O2", "ld-linux-aarch64.so.1", "O-------F");
    check_features("GNU C17 12.2.0 -mcpu=neoverse-n1+crc -g -O2", "ld-linux-aarch64.so.1", "O-N-----F");
}

static void nothing_private_is_kept(void)
{
    struct producer producer =
        producer_parse(CLANG "-O2 -DKEY=1 -D -b -I /home/me -fprofile-use=mine "
                             "-ffile-prefix-map=/home/me=. -march=/home/me a.c -o app");
    CU_ASSERT_STRING_EQUAL(producer.compiler, "Debian clang version 14.0.6");
    CU_ASSERT_STRING_EQUAL(producer.flags, "-O2 -fprofile-use -ffile-prefix-map");
    producer_clear(&producer);
}

static void only_lacking_flags_are_named(void)
{
    static const char *const cases[][2] = {{GCC "-O2", "-O3 -march=native -ffast-math"},
                                           {GCC "-Ofast", "-march=native"},
                                           {GCC "-O3 -mavx2 -ffast-math", "-march=native"},
                                           {GCC_NATIVE "-O3 -ffast-math", NULL},
                                           {"clang version 14.0.6", "-O3 -march=native -ffast-math"}};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        struct report *report = report_of(cases[i][0], "");
        g_autofree char *flags =
            build_lacking_flags(build_of_function(report, FUNCTION), "-O3 -march=native -ffast-math");
        check_text(cases[i][0], flags, cases[i][1]);
        destroy(report);
    }
}

static void the_roofline_advises_no_flag_of_the_build(void)
{
    static const struct {
        const char *producer;
        double fma_flops;
        const char *step;
    } cases[] = {
        {GCC "-O3", 0, "Use wider vectors and FMA: compile for this processor, as with -march=native."},
        {GCC_NATIVE "-O3", 0, "Use wider vectors, as with -mprefer-vector-width=256."},
        {"clang version 14.0.6", 2, "Use wider vectors, as with -mprefer-vector-width=256."},
        {GCC_NATIVE "-O3 -mprefer-vector-width=256", 0, "Use FMA: pair multiplications with additions."},
        {GCC_NATIVE "-O3 -mprefer-vector-width=256 -ffp-contract=off", 0,
         "Use FMA: pair multiplications with additions, and allow it with -ffp-contract=fast."}};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        struct report *report = report_of(cases[i].producer, "");
        const struct roofline_point point = {
            .work = {.flops = 8, .vector_flops = 8, .fma_flops = cases[i].fma_flops}};
        g_autofree char *step =
            roofline_step_describe(&(struct placed_point){.point = &point,
                                                          .level_count = 1,
                                                          .processor = profiled_processor_of(report->run),
                                                          .build = build_of_function(report, FUNCTION),
                                                          .has_narrow_vectors = true});
        check_text(cases[i].producer, step, cases[i].step);
        destroy(report);
    }
}

CU_TestInfo unit_tests[] = {
    {"flags give features", flags_give_features},
    {"no path or macro is kept", nothing_private_is_kept},
    {"only flags that a build lacks are named", only_lacking_flags_are_named},
    {"the roofline advises no flag of the build", the_roofline_advises_no_flag_of_the_build},
    CU_TEST_INFO_NULL};
