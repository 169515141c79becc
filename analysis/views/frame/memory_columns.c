#include "analysis/views/frame/memory_columns.h"

#include "analysis/base/numbers.h"
#include "analysis/model/run/facts.h"

#define MINOR_TRAFFIC_SHARE 0.001

/* With more lines for each access than the widest can span, the two were not seen together. */
static double possible(struct report *report, double ratio)
{
    double most_lines = 1 + ceil((report_facts(report)->processor->widest_access_bytes - 1.0) / LINE_BYTES);
    return ratio <= most_lines ? ratio : NAN;
}

void row_set_traffic(struct sheet_row *row, struct report *report, const struct traffic *traffic)
{
    row_set_if_present(row, "accesses", round(traffic->accesses));
    row_set_if_present(row, "fetches", round(traffic->fetches));
    row_set_if_present(row, "fetches_low", floor(traffic->fetches_low));
    row_set_if_present(row, "fetches_high", ceil(traffic->fetches_high));
    row_set_if_present(row, "fetch_ratio", possible(report, traffic_fetch_ratio(traffic)));
    row_set_if_present(row, "miss_ratio", possible(report, traffic_miss_ratio(traffic)));
    row_set_if_present(row, "fetch_utilization", traffic_fetch_utilization(traffic));
    row_set_if_present(row, "writebacks", round(traffic->writebacks));
    row_set_if_present(row, "writeback_ratio", possible(report, traffic_writeback_ratio(traffic)));
    row_set_if_present(row, "writeback_utilization", traffic_writeback_utilization(traffic));
    row_set_if_present(row, "communication_ratio", possible(report, traffic_communication_ratio(traffic)));
    row_set_if_present(row, "communication_utilization", traffic_communication_utilization(traffic));
    row_set_basis(row, traffic->basis);
}

void row_set_code_place(struct sheet_row *row, const struct code_place *place)
{
    row_set_place(row, &(struct named_place){.function = place->function,
                                             .inlined = place->inlined,
                                             .file = place->file,
                                             .line = place->line,
                                             .module = ""});
}

void sheet_describe_target(struct sheet *sheet, struct report *report, const struct cache_target *target)
{
    const struct cache_targets *targets = report_cache_targets(report);
    const char *reason = report_memory(report)->no_traffic;
    if (reason) {
        sheet_add_note(sheet, "There are no cache figures. %s", reason);
        return;
    }
    g_autofree char *name = cache_target_describe(target);
    sheet_add_lead(sheet, "Cache figures are for %s %s.", target->level ? "the" : "a", name);
    const struct cache_target *leading = report_leading_cache(report);
    struct traffic traffic = memory_traffic(report_memory(report), leading);
    if (leading->level != target->level && traffic_fetch_ratio(&traffic) >= RESIDENT_RATIO)
        sheet_add_note(sheet, "Traffic into %s is likely to cost more: see --level %u.", leading->name,
                       leading->level);
    if (targets->is_assumed && target->level)
        sheet_add_note(
            sheet, "The profile does not say what caches the machine has, so these are a common server's.");
}

bool memory_view_begin(struct report *report, const struct program_loop **loop, GError **error)
{
    const char *id = report_option(report, "loop");
    if (!report_check_cache_level(report, error))
        return false;
    *loop = id ? memory_find_loop(report_memory(report), id) : NULL;
    if (id && !*loop)
        return report_refuse_usage(error, "--loop %s: there is no such loop; --view loops lists them", id);
    return true;
}

struct chart *sheet_add_cache_chart(struct sheet *sheet, struct report *report, const char *title,
                                    const char *x_title, const char *y_title)
{
    const struct cache_targets *targets = report_cache_targets(report);
    struct chart *chart = sheet_add_chart(sheet, CHART_XY, title);
    chart->x = (struct chart_axis){x_title, UNIT_BYTES, true};
    chart->y = (struct chart_axis){y_title, UNIT_RATIO, false};
    for (size_t i = 0; i < targets->level_count && !targets->is_assumed; i++)
        chart_add_marker(chart, targets->levels[i].bytes, targets->levels[i].name);
    return chart;
}

bool memory_view_applies(struct report *report)
{
    return !report_memory(report)->no_traffic;
}

bool traffic_is_minor(const struct traffic *part, const struct traffic *whole)
{
    return at_most_or_unknown(part->accesses, MINOR_TRAFFIC_SHARE * whole->accesses) &&
           at_most_or_unknown(part->fetches, MINOR_TRAFFIC_SHARE * whole->fetches);
}

static const struct report_option options[] = {
    {"loop", "ID", "only this loop, as loop1, in loops, groups, objects, curves and issues"}, {0}};
const struct option_group loop_options = {.name = "loop", .title = "One loop:", .options = options};
