#!/usr/bin/env bats
# Wide vectors and deep unrolling give the figures of a hand count.
load ../../lib/common
load ../../lib/groups

@test "AVX-512 masks, compressed stores, gathers and scatters touch just their lanes" {
    grep -qw avx512f /proc/cpuinfo || skip "this processor has no AVX-512"
    groups_of wide_vectors -mavx512f
    for object in masked packed scattered; do
        near "$(of $object fetches)" 65536 0.03
    done
    near "$(of gathered fetches)" '65536 * 6 / 8' 0.05
    near "$(of masked fetch_utilization)" 0.5 0.02
    near "$(of packed writeback_utilization)" 1 0.02
    near "$(of gathered fetch_utilization)" 0.125 0.02
    near "$(of scattered writeback_utilization)" 0.125 0.02
}

@test "a loop that is unrolled 64 times has the stride of its source" {
    groups_of unrolled
    holds "$(of records instructions) >= 64"
    same "$(of records pattern) $(of records stride_bytes)" 'strided 128'
    near "$(of records fetches)" '3 * 524288' 0.03
}
