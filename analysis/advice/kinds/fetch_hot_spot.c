#include "analysis/advice/hot_spot.h"

static const struct issue_example example = {
    .c = {"double a[n];   /* 8 bytes for each element */",
          "float a[n];    /* half the traffic, if the precision is enough */"},
    .fortran = {"real(8) :: a(n)   ! 8 bytes for each element",
                "real(4) :: a(n)   ! half the traffic, if the precision is enough"},
};

static const struct issue_kind kind = {
    .name = "fetch-hot-spot",
    .title = "A well-behaved stream, limited by bandwidth",
    .class = CLASS_OPPORTUNITY,
    .group = GROUP_BANDWIDTH,
    .has_no_edit = true,
    .explanation =
        "The loop reads much data, in a good order, and uses what it fetches. It does too little work on "
        "each byte to hide the time that memory takes. Vector sums, dot products and products of a matrix "
        "and a vector are like this.\n\n"
        "spot reports heavy, well-used traffic for which no other kind found a cause, in a nest that needs "
        "more time for moving data than for computing. It predicts no saving, and ranks the issue as if a "
        "quarter of the traffic could go.\n\n"
        "No reordering of this loop helps, nor do vector instructions, nor more threads on a saturated "
        "memory bus. Only the algorithm can: store less (single precision, symmetry, no explicit zeros), "
        "compute values instead of loading them, or do more with the data while it passes.",
    .example = &example,
};

static void judge(struct finding *finding)
{
    struct issue *issue = hot_spot_issue(finding);
    if (!issue)
        return;
    issue_add_evidence(
        issue, "The %s streams %s of %s into %s and uses %s of it, so it is bound by memory bandwidth.",
        finding->nest->in_library ? "call" : "loop", AS_BYTES(finding->traffic.fetched_bytes),
        wording_blamed_data(finding), finding->cache, AS_SHARE(traffic_fetch_utilization(&finding->traffic)));
    issue_add_advice(
        issue,
        "Within a pass, nothing is wrong with the order of these accesses. Only the algorithm can help: "
        "read less, use smaller types, or do more with the data in one pass. The gain is "
        "that of moving a quarter fewer bytes.");
    wording_show(finding, issue, NULL, &example, 0);
}

REGISTER_NEST_RULE(kind, .stage = STAGE_FETCH_HOT_SPOT, .levels = AT_LAST_LEVEL, .judges_libraries = true,
                   .judge = judge);
