#!/usr/bin/env bats
# Accesses that share an entry of the trace give the figures of a hand count.
load ../../lib/common
load ../../lib/groups

@test "short loops use the bytes of just the trips that they ran" {
    groups_of short_rows
    # The 19 lengths add up to 190 elements. Those take 8 + 8 * 2 + 3 * 3 lines as doubles, and 100 as records.
    # A timer signal may lose up to eight trips, which is 2 % of them.
    for object in forwards backwards; do
        near "$(of $object fetches)" '3 * 33' 0.02
        near "$(of $object fetch_utilization)" '190 * 8 / (33 * 64)' 0.02
        near "$(of $object writeback_utilization)" '190 * 8 / (33 * 64)' 0.02
    done
    near "$(of records fetches)" '3 * 100' 0.02
    near "$(of records fetch_utilization)" '190 * 16 / (100 * 64)' 0.02
    near "$(of records writeback_utilization)" '190 * 8 / (100 * 64)' 0.02
    same "$(of forwards stride_bytes) $(of backwards stride_bytes) $(of records stride_bytes)" '8 -8 32'
}
