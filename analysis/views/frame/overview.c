#include "analysis/views/frame/overview.h"

DECLARE_REGISTRY(spot_overview_parts, struct overview_part);
DECLARE_REGISTRY(spot_limitable_overviews, struct overview_part);

bool overview_is_limitable(const struct overview_part *part)
{
    FOR_EACH_REGISTERED (spot_limitable_overviews, entry)
        if (*entry == part)
            return true;
    return false;
}

static int compare_parts(const void *a, const void *b)
{
    return ((const struct overview_part *)a)->order - ((const struct overview_part *)b)->order;
}

GPtrArray *overview_parts(void)
{
    GPtrArray *parts = g_ptr_array_new();
    FOR_EACH_REGISTERED (spot_overview_parts, entry)
        g_ptr_array_add(parts, (void *)*entry);
    FOR_EACH_REGISTERED (spot_limitable_overviews, entry)
        g_ptr_array_add(parts, (void *)*entry);
    sort_items(parts, compare_parts);
    return parts;
}

static struct sheet_row *add_metric(struct sheet *summary, const struct metric *metric, enum basis basis)
{
    struct sheet_row *row = sheet_add_row(summary);
    row->help = metric->help;
    row_set_text(row, "metric", metric->name);
    row_set_text(row, "label", metric->label);
    row_set_text(row, "description", metric->help);
    row_set_text(row, "unit", unit_name(metric->unit));
    row_set_basis(row, basis);
    return row;
}

void overview_add_metric(struct sheet *summary, const struct metric *metric, double value, enum basis basis)
{
    bool is_known = isfinite(value) && basis != BASIS_UNAVAILABLE;
    row_set_as(add_metric(summary, metric, is_known ? basis : BASIS_UNAVAILABLE), "value",
               is_known ? value : NAN, metric->unit);
}

void overview_add_unavailable(struct sheet *summary, const struct metric *metric, const char *reason)
{
    row_set_unknown(add_metric(summary, metric, BASIS_UNAVAILABLE), "value", reason);
}
