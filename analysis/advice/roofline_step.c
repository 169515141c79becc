#include "analysis/advice/roofline_step.h"

#include "analysis/base/numbers.h"
#include "analysis/base/units.h"

#include <string.h>

/* A step that raises the roof by less is not worth naming. */
#define WORTHWHILE_FACTOR 1.3
/* FLOPs for each byte from memory, under the ridge of even scalar code on any current machine. */
#define LOW_INTENSITY 0.1
/* A division takes as long as some ten additions. */
#define MANY_DIVISIONS 0.05

/* Those of `flags` that could change the code, to be freed. NULL if there are none. */
static char *flags_to_try(const struct placed_point *placed, const char *flags)
{
    const char *native = placed->processor->native_flags;
    /* Where the flags are not known, an instruction that the default target lacks shows that one was chosen.
     */
    bool has_new_fma = placed->point->work.fma_flops > 0 &&
                       !placed->processor->target_of_flags((const char *const[]){NULL}).has_fma;
    if (!placed->build->flags && has_new_fma && g_str_has_prefix(flags, native))
        flags += strlen(native);
    return build_lacking_flags(placed->build, flags + strspn(flags, " "));
}

static char *fma_advice(const struct placed_point *placed)
{
    g_autofree char *wanted = g_strconcat(placed->processor->native_flags, " -ffp-contract=fast", NULL);
    g_autofree char *flags = flags_to_try(placed, wanted);
    return g_strdup_printf("Use FMA: pair multiplications with additions%s%s.",
                           flags ? ", and allow it with " : "", flags ? flags : "");
}

/* What the instructions alone show, to be freed. NULL if they leave nothing to gain. */
static char *instruction_advice(const struct placed_point *placed)
{
    const struct code_work *work = &placed->point->work;
    if (work->vector_flops < MOSTLY * work->flops)
        return g_strdup("Vectorise: most of its operations are scalar.");
    g_autofree char *native = flags_to_try(placed, placed->processor->native_flags);
    g_autofree char *wide = flags_to_try(placed, placed->processor->wide_flags);
    if (work->fma_flops == 0 && placed->has_narrow_vectors && native)
        return g_strdup_printf("Use wider vectors and FMA: compile for this processor, as with %s.", native);
    if (work->divide_flops > MANY_DIVISIONS * work->flops)
        return g_strdup("Divisions and square roots take most of its time: multiply by reciprocals.");
    if (placed->has_narrow_vectors && wide)
        return g_strdup_printf("Use wider vectors, as with %s.", wide);
    if (work->fma_flops < MOSTLY * work->flops &&
        at_least_or_unknown(placed->peak_gflops, WORTHWHILE_FACTOR * placed->ceiling_gflops))
        return fma_advice(placed);
    return NULL;
}

static void advise_on_memory(GString *advice, const struct placed_point *placed)
{
    const char *level = roof_name(placed->limit->roof);
    g_autofree char *instructions = instruction_advice(placed);
    bool is_far = placed->point->gflops < FAR_UNDER_ROOF * placed->binding_gflops;
    if (is_far && instructions)
        g_string_append_printf(advice, "It is far from using the bandwidth of %s. %s", level, instructions);
    else if (placed->limit->roof == ROOF_L1)
        g_string_append(advice, "Raise the intensity: loads and stores limit it, so keep values in registers "
                                "by unrolling an outer loop or fusing loops.");
    else
        g_string_append_printf(advice,
                               "Raise the intensity: the traffic with %s limits it, so block or fuse loops, "
                               "or use smaller types. The issues view says which applies.",
                               level);
}

static void advise_on_compute(GString *advice, const struct placed_point *placed)
{
    g_autofree char *instructions = instruction_advice(placed);
    double gflops = placed->point->gflops;
    if (gflops >= NEAR_ROOF * placed->peak_gflops)
        g_string_append(advice, "It is near the peak; only fewer operations would help on these cores.");
    else if (instructions)
        g_string_append(advice, instructions);
    else if (gflops >= NEAR_ROOF * placed->roof_gflops)
        g_string_append_printf(advice, "Raise the intensity: it is also near the roof of %s.",
                               roof_name(placed->limit->roof));
    if (gflops < (advice->len ? FAR_UNDER_ROOF : NEAR_ROOF) * placed->binding_gflops)
        g_string_append(
            advice, " It is well under its roof, so latency counts too: its operations wait for one another "
                    "or for other instructions. Use several accumulators and longer inner loops.");
}

static char *advice_without_roofs(const struct placed_point *placed)
{
    const struct level_figures *memory = &placed->levels[placed->level_count - 1];
    if (memory->roof >= ROOF_DRAM && memory->intensity < LOW_INTENSITY)
        return g_strdup("Raise the intensity: it does so little with each byte from memory that faster "
                        "arithmetic would not help. The issues view says how.");
    return instruction_advice(placed);
}

static char *next_step(const struct placed_point *placed)
{
    const struct roofline_point *point = placed->point;
    if (placed->bound == BOUND_INTEGER)
        return g_strdup("The model does not apply: the code does little or no floating-point work.");
    if (placed->bound == BOUND_LATENCY && at_most_or_unknown(placed->limit->irregular_share, MOSTLY)) {
        g_autofree char *instructions = instruction_advice(placed);
        return g_strchomp(g_strconcat("The model does not apply: the code is far under every roof, so it "
                                      "waits for latencies or branches. ",
                                      instructions, NULL));
    }
    if (placed->bound == BOUND_LATENCY)
        return g_strdup("The model does not apply: the code waits for irregular accesses, not for bandwidth. "
                        "Make them regular, or prefetch.");
    if (placed->bound == BOUND_UNKNOWN)
        return point->work.flops > 0 ? advice_without_roofs(placed) : NULL;
    GString *advice = g_string_new("");
    (placed->bound == BOUND_MEMORY ? advise_on_memory : advise_on_compute)(advice, placed);
    if (placed->more_cores >= WORTHWHILE_FACTOR)
        g_string_append_printf(advice, " Use more cores: all of them raise its roof %s.",
                               READABLE(placed->more_cores, UNIT_FACTOR));
    return g_strstrip(g_string_free(advice, false));
}

char *roofline_step_describe(const struct placed_point *placed)
{
    g_autofree char *step = next_step(placed);
    if (!placed->is_above_roof)
        return g_steal_pointer(&step);
    return g_strchomp(g_strdup_printf("It ran above the roof, by %s. %s",
                                      READABLE(placed->point->gflops / placed->roof_gflops - 1, UNIT_RATIO),
                                      step ? step : ""));
}
