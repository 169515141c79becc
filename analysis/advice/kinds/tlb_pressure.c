#include "analysis/advice/walk.h"

static const struct issue_example example = {
    .c = {"a = malloc(bytes);", "a = aligned_alloc(2 << 20, bytes);   /* a multiple of 2 MiB */\n"
                                "madvise(a, bytes, MADV_HUGEPAGE);"},
    .fortran = {"allocate(a(n))", "allocate(a(n))   ! and run with GLIBC_TUNABLES=glibc.malloc.hugetlb=1"},
};

static const struct issue_kind kind = {
    .name = "tlb-pressure",
    .title = "More pages are in use than the TLB holds",
    .class = CLASS_SLOWSPOT,
    .group = GROUP_LATENCY,
    .explanation =
        "Every access needs its page's address translated. The TLB keeps about 2,000 translations, which "
        "with pages of 4 KiB reach 8 MiB. A loop that keeps touching more pages than that waits for a walk "
        "through the page tables, even when its data is in the cache.\n\n"
        "spot runs bursts of accesses through a model of a TLB with 2,048 pages of 4 KiB, and reports "
        "instructions that often miss it, unless reordering the loops is already advised. It does not know "
        "whether the run had huge pages; if it did, the issue does not apply. The fix saves waiting, not "
        "fetches.\n\n"
        "Pack the data that is used together into fewer pages, or finish with one page before going to the "
        "next. Or use pages of 2 MiB: align the array to that size and call madvise, or set "
        "GLIBC_TUNABLES=glibc.malloc.hugetlb=1 for all large allocations.",
    .example = &example,
};

/* A stream needs each page's translation once, for many accesses. */
static bool finishes_pages(const struct group_flow *flow)
{
    return flow->group->pattern == PATTERN_STRIDED && group_jump_bytes(flow->group) <= DENSE_STEP_BYTES &&
           flow->group->prefetched_share > MOST;
}

static void judge(struct finding *finding)
{
    double misses = 0;
    FOR_EACH_FLOW (finding, flow) {
        double own = flow->group->tlb_misses[TLB_MODELS - 1];
        if (flow->delays->tlb_ns > 0 && own > TLB_MISS_RATIO * flow->group->accesses &&
            own * MODELLED_PAGE_BYTES > SPARSE_PAGES * flow->traffic.fetched_bytes && !finishes_pages(flow)) {
            misses += own;
            finding_blame(finding, flow, (struct relief){.tlb_misses = 1});
        }
    }
    struct issue *issue = finding_issue(finding);
    if (!issue)
        return;
    static const unsigned entries[] = TLB_ENTRIES;
    finding_rests_on(finding, issue, finding->lead->group->traced);
    issue->basis = basis_worst(issue->basis, BASIS_MODELLED);
    issue_add_evidence(
        issue, "Of %s accesses to %s, %s would miss a TLB of %u pages of %s, which reaches %s.",
        AS_COUNT(finding->traffic.accesses + finding->lead->group->prefetches), wording_blamed_data(finding),
        AS_SHARE(misses / (finding->traffic.accesses + finding->lead->group->prefetches)),
        entries[TLB_MODELS - 1], AS_BYTES(MODELLED_PAGE_BYTES),
        AS_BYTES((double)entries[TLB_MODELS - 1] * MODELLED_PAGE_BYTES));
    issue->edit = g_strdup("huge pages");
    issue_add_advice(issue, "If the run had no huge pages, set GLIBC_TUNABLES=glibc.malloc.hugetlb=1, or "
                            "madvise the array. Or pack the data so that fewer pages are in use at a time.");
    wording_show(finding, issue, NULL, &example, 0);
}

REGISTER_NEST_RULE(kind, .stage = STAGE_TLB, .levels = AT_LAST_LEVEL, .min_gain = MIN_DOUBTFUL_GAIN,
                   .judge = judge);
