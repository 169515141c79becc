/* How instructions walk through memory, from the tables `patterns` and `strides`. */
#include "analysis/model/cache/memory_parts.h"

/* The share of the steps that must show a pattern. A loop of two trips follows its stride half the time. */
#define PATTERN_SHARE 0.3
#define ENOUGH_WALK_STEPS 3

/* Runs this short, from starts that have no stride, are the fields of records that are visited at random. */
#define VISITED_RECORD_TRIPS 8
#define VISITED_RECORD_BYTES 128

/* In a tree each of two links is followed half the time. */
#define CHASE_SHARE 0.35
#define ENOUGH_CHASE_TESTS 4

#define ENOUGH_BURST_ACCESSES 32

void walk_evidence_add_pattern(struct walk_evidence *evidence, const struct patterns_row *pattern)
{
    row_add(TABLE_patterns, &evidence->pattern, pattern);
    evidence->chases |= pattern->chase_tests >= ENOUGH_CHASE_TESTS &&
                        (double)pattern->chases >= CHASE_SHARE * (double)pattern->chase_tests;
}

void walk_evidence_add_stride(struct walk_evidence *evidence, const struct strides_row *stride)
{
    if (stride->level >= STRIDE_LEVELS)
        return;
    struct strides_row *best = &evidence->strides[stride->level];
    if (best->steps && best->stride == stride->stride)
        row_add(TABLE_strides, best, stride);
    else if (stride->steps > best->steps)
        *best = *stride;
}

void walk_evidence_add(struct walk_evidence *evidence, const struct walk_evidence *part)
{
    row_add(TABLE_patterns, &evidence->pattern, &part->pattern);
    evidence->chases |= part->chases;
    for (int level = 0; level < STRIDE_LEVELS; level++)
        if (part->strides[level].steps)
            walk_evidence_add_stride(evidence, &part->strides[level]);
}

static struct stride stride_at(const struct walk_evidence *evidence, int level)
{
    const struct strides_row *row = &evidence->strides[level];
    double share = share_of((double)row->steps, (double)evidence->pattern.steps[level]);
    if (below_or_unknown(share, PATTERN_SHARE))
        return (struct stride){NAN, NAN, false, or_else(share, 0)};
    return (struct stride){
        .bytes = (double)(int64_t)row->stride,
        .trips = 1 + (row->runs ? (double)row->run_steps / (double)row->runs : (double)row->longest),
        .trips_is_lower_bound = !row->runs,
        .share = share,
    };
}

static bool visits_records(const struct walk_evidence *evidence)
{
    struct stride inner = stride_at(evidence, 0);
    return inner.trips <= VISITED_RECORD_TRIPS && inner.trips * fabs(inner.bytes) <= VISITED_RECORD_BYTES &&
           evidence->pattern.steps[1] >= ENOUGH_WALK_STEPS && isnan(stride_at(evidence, 1).bytes) &&
           /* Unlike short rows that follow each other with gaps. */
           2 * evidence->pattern.regular_lines < evidence->pattern.new_lines;
}

static double jump_share(const struct walk_evidence *evidence)
{
    const struct patterns_row *pattern = &evidence->pattern;
    double jumps = (double)pattern->jumps + (visits_records(evidence) ? (double)pattern->steps[1] : 0);
    return share_of(jumps, (double)pattern->steps[0]);
}

enum access_pattern walk_evidence_pattern(const struct walk_evidence *evidence)
{
    if (evidence->pattern.steps[0] < ENOUGH_WALK_STEPS)
        return PATTERN_UNKNOWN;
    if (jump_share(evidence) >= PATTERN_SHARE || visits_records(evidence))
        return evidence->chases ? PATTERN_CHASED : PATTERN_INDEXED;
    return isnan(stride_at(evidence, 0).bytes) ? PATTERN_NEARBY : PATTERN_STRIDED;
}

void walk_evidence_describe(const struct walk_evidence *evidence, struct access_group *group)
{
    const struct patterns_row *pattern = &evidence->pattern;
    group->pattern = walk_evidence_pattern(evidence);
    for (int level = 0; level < STRIDE_LEVELS; level++)
        group->strides[level] = group->pattern == PATTERN_STRIDED ? stride_at(evidence, level)
                                                                  : (struct stride){NAN, NAN, false, 0};

    double new_lines = (double)pattern->new_lines;
    double seen = pattern->accesses >= ENOUGH_BURST_ACCESSES ? (double)pattern->accesses : 0;
    double scale = share_of(group->accesses + group->prefetches, seen);
    group->regular_share = share_of((double)pattern->regular_lines, new_lines);
    group->prefetched_share = share_of((double)pattern->prefetched_lines, new_lines);
    group->streams = share_of((double)pattern->streams, (double)pattern->stream_lines);
    for (int i = 0; i < TLB_MODELS; i++)
        group->tlb_misses[i] = scale * (double)pattern->tlb_misses[i];
    double most_conflicts = 0;
    for (int i = 0; i < CONFLICT_MODELS; i++) {
        group->conflict_misses[i] = scale * (double)pattern->conflicts[i];
        most_conflicts = MAX(most_conflicts, (double)pattern->conflicts[i]);
    }
    group->curves->pair_share = share_of((double)pattern->new_pairs, new_lines);
    group->curves->quad_share = share_of((double)pattern->new_quads, new_lines);
    group->curves->line_change_share = share_of(new_lines + most_conflicts, seen);
}
