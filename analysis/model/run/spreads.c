#include "analysis/model/run/spreads.h"

static void *build(struct report *report)
{
    return spreads_create(report->run);
}

const struct spreads *report_spreads(struct report *report)
{
    static const struct model_kind kind = {build, (GDestroyNotify)spreads_destroy};
    return report_model(report, &kind);
}
