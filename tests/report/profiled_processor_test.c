/* Advice and caches follow the machine that a profile describes, not the one that reads it. */
#include "analysis/advice/roofline_step.h"
#include "analysis/model/run/facts.h"
#include "tests/lib/unit.h"

static struct run *run_with_module(const char *path)
{
    struct run *run = run_create("run", "");
    ADD_ROW(run, ranks, .size = 1);
    ADD_ROW(run, modules, .module = 1, .path = run_add_text(run, "/home/me/app"));
    ADD_ROW(run, modules, .module = 2, .path = run_add_text(run, path));
    return run;
}

static void flags_are_for_the_profiled_processor(void)
{
    static const struct {
        const char *module, *ending;
    } cases[] = {{"/lib64/ld-linux-x86-64.so.2", "as with -march=native."},
                 {"/lib/ld-linux-aarch64.so.1", "as with -mcpu=native."},
                 {"ld-linux-aarch64.so.1", "as with -mcpu=native."}, /* redacted */
                 {"/lib/libm.so.6", "as with -march=native."}};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        struct run *run = run_with_module(cases[i].module);
        const struct roofline_point point = {.work = {.flops = 8, .vector_flops = 8}};
        const struct placed_point placed = {.point = &point,
                                            .level_count = 1,
                                            .processor = profiled_processor_of(run),
                                            .build = &(struct build){0},
                                            .has_narrow_vectors = true};
        g_autofree char *step = roofline_step_describe(&placed);
        CU_ASSERT(g_str_has_suffix(step, cases[i].ending));
        run_destroy(run);
    }
}

static unsigned chosen_line_bytes(uint64_t machine_line_bytes, const char *option, const char *value)
{
    struct run *run = run_with_module("");
    ADD_ROW(run, caches, .level = 1, .bytes = 65536, .line_bytes = machine_line_bytes);
    struct report *report = report_create();
    report->run = run;
    report_add_option(report, option, value);
    unsigned line_bytes = report_cache_targets(report)->chosen.line_bytes;
    report_destroy(report);
    run_destroy(run);
    return line_bytes;
}

static void a_level_has_the_line_of_its_machine(void)
{
    CU_ASSERT_EQUAL(chosen_line_bytes(256, "level", "1"), 256);
    CU_ASSERT_EQUAL(chosen_line_bytes(256, "line", "32"), 32);
    CU_ASSERT_EQUAL(chosen_line_bytes(256, "cache", "1M"), 64);
    CU_ASSERT_EQUAL(chosen_line_bytes(0, "level", "1"), 64);
    CU_ASSERT_EQUAL(chosen_line_bytes(96, "level", "1"), 64);
}

CU_TestInfo unit_tests[] = {{"flags are for the profiled processor", flags_are_for_the_profiled_processor},
                            {"a level has the line of its machine", a_level_has_the_line_of_its_machine},
                            CU_TEST_INFO_NULL};
