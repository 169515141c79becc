#include "analysis/views/roofline_prose.h"

#include "analysis/base/numbers.h"
#include "analysis/model/run/facts.h"
#include "analysis/model/run/platforms.h"
#include "analysis/views/frame/view.h"

static const char *likely_cause(const struct placed_point *placed)
{
    if (placed->point->basis >= BASIS_WEAK)
        return "too few samples fell in it";
    if (placed->roof_gflops == placed->peak_gflops)
        return "its vectors are partly masked off, which counts in full";
    return placed->limit->basis >= BASIS_WEAK
               ? "trace windows were too short to tell how much the cache keeps"
               : "the real cache keeps more than the modelled LRU cache";
}

void roofline_prose_above_roof(struct sheet *sheet, const struct placed_point *placed,
                               const struct platform *platform)
{
    const struct roofline_point *point = placed->point;
    sheet_add_note(
        sheet,
        "%s ran above its roof on %s. If the run was on that machine, either the roofs were measured under "
        "load or on fewer cores, or %s.",
        point->scope == SCOPE_LOOP ? point->loop->id
        : point->loop              ? point->loop->place.function
                                   : "The program",
        platform->name, likely_cause(placed));
}

static void warn_of_disturbance(struct sheet *sheet, const struct platform *platform)
{
    if (platform && platform->is_disturbed)
        sheet_add_lead(sheet,
                       "The roofs of %s were measured on a busy node and may be far too low, so all that "
                       "rests on them is weak. Run spot-roofs on an idle node.",
                       platform->name);
}

void roofline_prose_lead(struct sheet *sheet, struct report *report, const struct platform *platform)
{
    const struct roofline_point *program = roofline_points(report)->pdata[0];
    struct placed_point placed;
    roofline_place(&placed, report, program, platform);
    warn_of_disturbance(sheet, platform);
    if (none_or_unknown(program->gflops))
        return;
    const struct level_figures *last = &placed.levels[placed.level_count - 1];
    g_autoptr(GString) lead = g_string_new("");
    g_string_printf(lead, "While it computes, the program runs at %s",
                    READABLE(program->gflops, UNIT_GFLOPS));
    if (platform && placed.peak_gflops > 0)
        g_string_append_printf(lead, ", which is %s of the peak of %s",
                               READABLE(program->gflops / placed.peak_gflops, UNIT_RATIO), platform->name);
    if (last->intensity > 0)
        g_string_append_printf(lead, ". It does %s FLOPs for each byte of %s traffic",
                               READABLE(last->intensity, UNIT_NUMBER), roof_name(last->roof));
    if (last->intensity > 0 && placed.peak_gflops / last->bandwidth_gbs > 0)
        g_string_append_printf(lead, "; the ridge point, from which that no longer limits, is %s",
                               READABLE(placed.peak_gflops / last->bandwidth_gbs, UNIT_NUMBER));
    sheet_add_lead(sheet, "%s.", lead->str);
}

void roofline_prose_notes(struct sheet *sheet, struct report *report)
{
    const struct memory *memory = report_memory(report);
    if (!report_platform(report, 0))
        sheet_add_note(sheet, "There are no roofs without a platform file. On a compute node run "
                              "'spot-roofs -o node.csv', then add '--platform node.csv'.");
    if (memory->no_traffic)
        sheet_add_note(sheet, "Only the first level's traffic is known. %s", memory->no_traffic);
    if (report_facts(report)->mode == MODE_COUNT)
        sheet_add_note(sheet, "Counting slows short loops down, so the speeds may be too low.");
    view_note_full_mode(
        report, sheet,
        "Full mode distorts times, so there are no speeds; intensities and roofs hold. Use the "
        "default mode for speeds.");
}

void roofline_prose_missing_roofs(struct sheet *sheet, struct report *report,
                                  const struct placed_point *program, const struct platform *platform)
{
    unsigned known = platform_threads(platform);
    if (program->point->work.flops > 0 && isnan(program->peak_gflops))
        sheet_add_note(sheet, "%s has no roof for %s precision.", platform->name,
                       work_is_single(&program->point->work) ? "single" : "double");
    if (program->point->cores > (double)(known * report_facts(report)->nodes) &&
        (!platform->cores || platform->cores > known))
        sheet_add_note(
            sheet,
            "%s has roofs for up to %u thread%s on a node, and the run had more. They are scaled up in "
            "proportion, which is too high for shared caches and memory.",
            platform->name, known, known == 1 ? "" : "s");
}
