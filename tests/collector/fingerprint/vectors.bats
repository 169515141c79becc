#!/usr/bin/env bats
# Wide vectors and deep unrolling give the figures of a hand count.
load ../../lib/common
load ../../lib/groups

# The model follows a sample of the lines, which blurs a figure by 2 % (docs/cache-model.md). A loop's ends add a little.
SAMPLED=0.03
# Both sides of a ratio come from the same sample, so most of that cancels.
RATIO=0.02

@test "AVX-512 masks, compressed stores, gathers and scatters touch just their lanes" {
    grep -qw avx512f /proc/cpuinfo || skip "this processor has no AVX-512"
    groups_of wide_vectors -mavx512f
    for object in masked packed scattered; do
        near "$(of $object fetches)" 65536 $SAMPLED
    done
    # The sample is spread evenly over an array, but not over the lines that a mask picks.
    near "$(of gathered fetches)" '65536 * 6 / 8' 0.05
    near "$(of masked fetch_utilization)" 0.5 $RATIO
    near "$(of packed writeback_utilization)" 1 $RATIO
    near "$(of gathered fetch_utilization)" 0.125 $RATIO
    near "$(of scattered writeback_utilization)" 0.125 $RATIO
}

@test "a loop that is unrolled 64 times has the stride of its source" {
    groups_of unrolled
    holds "$(of records instructions) >= 64"
    same "$(of records pattern) $(of records stride_bytes)" 'strided 128'
    near "$(of records fetches)" '3 * 524288' $SAMPLED
}
