#include "analysis/model/run/spreads.h"

static void *build(struct report *report)
{
    return spreads_compute(report->run, report->run);
}

const struct run *report_spreads(struct report *report)
{
    static const struct model_kind kind = {build, (GDestroyNotify)run_destroy};
    return report->run->folded ? report->run : report_model(report, &kind);
}
