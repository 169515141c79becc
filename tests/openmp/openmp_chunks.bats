#!/usr/bin/env bats
# The pieces of work that libgomp hands out, on which the advice about schedules rests.
load ../lib/common
load ../lib/merge

@test "a loop has its iterations over the chunk size, rounded up, however many threads ask in vain" {
    local each
    gcc -O1 -fopenmp -o chunks "$PROGRAMS/openmp/chunks.c"
    for each in loop=15 combined=15 short=2 sections=2; do
        spotted SPOT_MODE=time SPOT_DIR="$each" OMP_WAIT_POLICY=passive ./chunks "${each%=*}"
        shows "$each"/run_*.h5 'sum(row.chunks for row in openmp_constructs)' "${each#*=}"
    done
}
