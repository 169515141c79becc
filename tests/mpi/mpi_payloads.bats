#!/usr/bin/env bats
# The bytes of the rarer calls, and of every way to read or write a file.
# shellcheck disable=SC2154 # build sets program
load ../lib/common
load ../lib/mpi

payloads_are_counted() {
    build "$1" mpicc payloads "$MPI_PROGRAMS/payloads.c"
    launch 2 SPOT_MODE=time "$program"
    view mpi --rank 1 | python3 "$MPI_PROGRAMS/totals.py" | awk '$3 == 1 { print $1, $4, $5, $6 }' | sort >counted
    same "$(wc -l <1.expected)" 46
    sort 1.expected | comm -23 - counted | diff /dev/null -
}

@test "Open MPI" {
    payloads_are_counted openmpi
}

@test "MPICH" {
    payloads_are_counted mpich
}
