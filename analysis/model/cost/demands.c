#include "analysis/model/cost/demands.h"

#include "analysis/base/numbers.h"
#include "analysis/model/calls/side_times.h"
#include "common/arrays.h"

/* The core's limits overlap almost fully, and those of the memory less well with the core's. Each pair adds
 * up in one of these norms, where 1 would be no overlap and infinity a full one. */
#define CORE_NORM 4
#define MEMORY_NORM 1.5

/* Of the samples in a loop that subnormal numbers hold up, at least this share finds them in a register. */
#define SEEN_SUBNORMAL_SHARE 0.5

#define LOOKAHEAD_INSTRUCTIONS 300 /* misses further apart than this do not overlap */
#define NEAR_TLB_CYCLES 2          /* for a page that only the second TLB holds */
/* Times the price of a TLB miss: a strided walk finds several pages in one line of the page table, and
 * nothing overlaps with a chased one. */
#define STRIDED_WALK_SHARE 0.5
#define CHASED_WALK_FACTOR 3
#define FOLLOWED_SHARE 0.5  /* of a stream's lines, for the prefetcher to be following it */
#define CONFLICT_MISSES 2   /* that one conflict is worth: the set's other fills wait too */
#define CONTENDED_SHARE 0.5 /* of a pair's transfers, for its lines to go back and forth */
#define CHASED_SHARE 0.03   /* of a loop's accesses: so many chased ones hold up its other jumps too */

/* Streams share a page offset if a cache of CONFLICT_WAYS[FEW_WAYS_MODEL] ways would miss this share of their
 * accesses.
 */
#define FEW_WAYS_MODEL 2
#define ALIASED_SHARE 0.4
#define ALIASING_CYCLES 1

struct cost_levels cost_levels_of(struct report *report, bool heeds_choice)
{
    const struct cache_targets *targets = report_cache_targets(report);
    bool is_chosen = heeds_choice && targets->is_explicit;
    struct cost_levels levels = {.count = is_chosen ? 1 : targets->level_count};
    for (size_t i = 0; i < levels.count; i++) {
        struct cache_target *target = &levels.targets[i];
        *target = is_chosen ? targets->chosen : targets->levels[i];
        /* Caches beyond the first pick their set by physical address, which a profile does not have. */
        levels.ways[i] = !target->ways && target->level == 1 ? target->hardware_ways : target->ways;
        target->ways = 0;
    }
    return levels;
}

enum line_source cost_levels_source(const struct cost_levels *levels, size_t level)
{
    return level + 1 == levels->count ? FROM_MEMORY : level == 0 ? FROM_L2 : FROM_L3;
}

void demands_add(struct demands *sum, const struct demands *part, double factor)
{
    for (size_t i = 0; i < sizeof *sum / sizeof(double); i++)
        ((double *)sum)[i] += factor * ((const double *)part)[i];
}

bool sharing_is_contended(const struct sharing_pair *pair)
{
    return pair->contended > CONTENDED_SHARE * pair->transfers;
}

double demands_transfer_ns(const struct sharing_pair *pair, const struct cost_levels *levels,
                           const struct prices *prices)
{
    if (sharing_is_contended(pair))
        return prices->ns[PRICE_CONTENDED];
    return pair->distance_bytes > levels->targets[levels->count - 1].bytes ? 0 : prices->ns[PRICE_TRANSFER];
}

static bool shares_page_offset(const struct access_group *group)
{
    return group->pattern == PATTERN_STRIDED && fabs(group->strides[0].bytes) > 0 &&
           group_step_bytes(group) <= group->access_bytes && group->loop->work.writes > 0 &&
           group->conflict_misses[FEW_WAYS_MODEL] > ALIASED_SHARE * group->accesses;
}

struct group_delays demands_group_delays(struct report *report, const struct access_group *group,
                                         const struct cost_levels *levels)
{
    static const double walks[MISS_KINDS] = {STRIDED_WALK_SHARE, 1, CHASED_WALK_FACTOR, STRIDED_WALK_SHARE};
    const struct prices *prices = report_prices(report);
    const double *ns = prices->ns;
    struct group_delays delays = {.tlb_ns =
                                      or_else(group->tlb_misses[TLB_MODELS - 1] * ns[PRICE_TLB_MISS] *
                                                      walks[demands_miss_kind(report, group)] +
                                                  group->tlb_misses[0] * NEAR_TLB_CYCLES * ns[PRICE_CYCLE],
                                              0)};
    for (size_t i = 0; i < levels->count; i++) {
        struct cache_target with_sets = levels->targets[i];
        with_sets.ways = levels->ways[i];
        double conflicts = with_sets.ways ? or_else(group_traffic(group, &with_sets).conflict_fetches, 0) : 0;
        delays.conflicts += conflicts;
        delays.conflict_ns += conflicts * CONFLICT_MISSES * ns[PRICE_L2_MISS + cost_levels_source(levels, i)];
    }
    if (shares_page_offset(group))
        delays.aliasing_ns = fmax(group->accesses - delays.conflicts, 0) * ALIASING_CYCLES * ns[PRICE_CYCLE];
    FOR_EACH_IN (group->sharings, const struct sharing_pair, pair)
        delays.sharing_ns += pair->transfers * demands_transfer_ns(pair, levels, prices);
    return delays;
}

static bool loop_chases(struct report *report, const struct program_loop *loop)
{
    FOR_EACH_IN (loop->groups, const struct access_group, group)
        if (group->pattern == PATTERN_CHASED && group->accesses > CHASED_SHARE * loop->work.accesses)
            return true;
    return loop_code_of(report, loop)->chains.longest.kind == CHAIN_CHASE;
}

static bool skips_lines(const struct access_group *group)
{
    return group->pattern == PATTERN_STRIDED && group->prefetches == 0 &&
           group->prefetched_share > FOLLOWED_SHARE && group_step_bytes(group) >= SPARSE_LINES * LINE_BYTES &&
           group->access_bytes * group->members->len < fabs(group->strides[0].bytes) / SPARSE_LINES;
}

double demands_misses(const struct access_group *group, const struct traffic *traffic)
{
    return or_else(skips_lines(group) ? traffic->fetches : traffic->misses, 0);
}

enum miss_kind demands_miss_kind(struct report *report, const struct access_group *group)
{
    if (skips_lines(group))
        return MISS_SPARSE;
    if (group_is_irregular(group))
        return loop_chases(report, group->loop) ? MISS_CHASED : MISS_SCATTERED;
    return 1 - group->regular_share > group->regular_share - group->prefetched_share ? MISS_SCATTERED
                                                                                     : MISS_STRIDED;
}

void demands_add_core(struct demands *sum, struct report *report, const struct program_loop *loop,
                      double share)
{
    const struct prices *prices = report_prices(report);
    const struct core_work *work = &loop_code_of(report, loop)->work;
    double subnormal_s = or_else(side_times_of(report, loop->code).subnormal_s, 0) / SEEN_SUBNORMAL_SHARE;
    demands_add(sum,
                &(struct demands){.core = core_work_times(work, prices),
                                  .instructions = work->instructions,
                                  .subnormal_ns =
                                      fmin(subnormal_s * 1e9, work->arithmetic * prices->ns[PRICE_SUBNORMAL] *
                                                                  prices->doubt[PRICE_SUBNORMAL])},
                share);
}

void demands_add_group(struct demands *sum, struct report *report, const struct access_group *group,
                       const struct cost_levels *levels)
{
    /* Its figures would be a guess from other code. */
    if (none_or_unknown(group->traced))
        return;
    struct group_delays delays = demands_group_delays(report, group, levels);
    sum->tlb_ns += delays.tlb_ns;
    sum->conflict_ns += delays.conflict_ns;
    sum->aliasing_ns += delays.aliasing_ns;
    sum->sharing_ns += delays.sharing_ns;
    for (size_t i = 0; i < levels->count; i++) {
        struct traffic traffic = group_traffic(group, &levels->targets[i]);
        sum->lines[i].fetches += or_else(traffic.fetches, 0);
        sum->lines[i].writebacks += or_else(traffic.writebacks, 0);
        sum->lines[i].misses[demands_miss_kind(report, group)] += demands_misses(group, &traffic);
    }
}

/* Of the lines fetched into a level, those that the levels beyond did not have to fetch first. */
static double served(double lines, double *further)
{
    double own = fmax(lines - *further, 0);
    *further += own;
    return own;
}

static double scattered_ns(const struct prices *prices, enum line_source source, double instructions_apart)
{
    double hidden_ns = LOOKAHEAD_INSTRUCTIONS * prices->ns[PRICE_INSTRUCTION] / 2;
    double alone_ns = prices->ns[PRICE_L2_LATENCY + source] - hidden_ns;
    return fmax(prices->ns[PRICE_L2_MISS + source],
                alone_ns * fmin(instructions_apart / LOOKAHEAD_INSTRUCTIONS, 1));
}

struct terms demands_terms(const struct demands *demands, const struct cost_levels *levels,
                           const struct prices *prices)
{
    struct terms terms = {{[TERM_THROUGHPUT] = demands->core.throughput_ns,
                           [TERM_DIVIDES] = demands->core.divide_ns,
                           [TERM_CHAIN] = demands->core.chain_ns,
                           [TERM_BRANCHES] = demands->core.branch_ns,
                           [TERM_TLB] = demands->tlb_ns,
                           [TERM_CONFLICTS] = demands->conflict_ns,
                           [TERM_ALIASING] = demands->aliasing_ns,
                           [TERM_SHARING] = demands->sharing_ns,
                           [TERM_SUBNORMALS] = demands->subnormal_ns}};
    struct line_demands further = {0};
    for (size_t i = levels->count; i-- > 0;) {
        const struct line_demands *lines = &demands->lines[i];
        enum line_source source = cost_levels_source(levels, i);
        double streamed = served(lines->fetches, &further.fetches), misses[MISS_KINDS];
        for (int kind = 0; kind < MISS_KINDS; kind++)
            streamed -= misses[kind] = served(lines->misses[kind], &further.misses[kind]);
        double apart = share_or_zero(demands->instructions, further.misses[MISS_SCATTERED]);
        terms.ns[TERM_STREAMS + source] +=
            ((fmax(streamed, 0) + misses[MISS_SPARSE] * (source == FROM_L2 ? 1 : SPARSE_LINES)) *
                 prices->ns[PRICE_L2_STREAM + source] +
             served(lines->writebacks, &further.writebacks) * prices->ns[PRICE_L2_WRITEBACK + source]) *
            levels->targets[i].line_bytes / LINE_BYTES;
        terms.ns[TERM_MISSES + source] += misses[MISS_STRIDED] * fmax(prices->ns[PRICE_L2_MISS + source],
                                                                      prices->ns[PRICE_L2_STREAM + source]) +
                                          misses[MISS_SCATTERED] * scattered_ns(prices, source, apart);
        terms.ns[TERM_CHASES] += misses[MISS_CHASED] * prices->ns[PRICE_L2_LATENCY + source];
    }
    for (int term = 0; term < TERM_COUNT; term++)
        terms.ns[term] = isfinite(terms.ns[term]) ? fmax(terms.ns[term], 0) : 0;
    return terms;
}

double terms_total_ns(const struct terms *terms, struct terms *parts)
{
    double core_powers = 0, memory_ns = 0, waits_ns = 0;
    for (int term = 0; term < TERM_COUNT; term++)
        if (term < TERM_STREAMS)
            core_powers += pow(terms->ns[term], CORE_NORM);
        else
            *(term < TERM_CHASES ? &memory_ns : &waits_ns) += terms->ns[term];
    double core_power = pow(core_powers, (double)MEMORY_NORM / CORE_NORM),
           memory_power = pow(memory_ns, MEMORY_NORM);
    double busy_ns = pow(core_power + memory_power, 1.0 / MEMORY_NORM);
    double core_share = share_or_zero(core_power, core_power + memory_power);
    for (int term = 0; parts && term < TERM_COUNT; term++)
        parts->ns[term] =
            term < TERM_STREAMS
                ? busy_ns * core_share * share_or_zero(pow(terms->ns[term], CORE_NORM), core_powers)
            : term < TERM_CHASES ? busy_ns * (1 - core_share) * share_or_zero(terms->ns[term], memory_ns)
                                 : terms->ns[term];
    return busy_ns + waits_ns;
}
