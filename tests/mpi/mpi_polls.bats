#!/usr/bin/env bats
# Polls that come too often to be timed are still counted exactly, and their time comes from samples.
# shellcheck disable=SC2154 # build sets program
# bats file_tags=alone
load ../lib/common
load ../lib/mpi

check_polls() {
    local calls polling computing had_core timed
    build "$1" mpicc polls "$MPI_PROGRAMS/polls.c"
    OMPI_MCA_mpi_yield_when_idle=0 launch 1 SPOT_MODE=time "$program" >truth
    read -r calls polling computing had_core <truth
    same "$(total calls MPI_Test) $(total calls MPI_Iprobe)" "$calls $calls"
    same "$(view mpi | cell comm_size call=MPI_Iprobe)" 1
    ((had_core)) || skip "polls are sampled only on a core of their own"
    holds "$(total sampled_calls MPI_Test) > 0 && $(total sampled_calls MPI_Test) < $calls"
    same "$(total sampled_calls MPI_Wait)" 0
    # The program's own figure includes its loop, and the ways into and out of the wrappers.
    timed=$(total time_s 'MPI_(Test|Iprobe)')
    holds "$timed > 0.4 * $polling && $timed < 1.2 * $polling"
    # The thread's time in MPI also has calls that take next to none.
    near "$(view threads | cell mpi_s role=main)" "$(total time_s 'MPI_(Test|Iprobe|Irecv|Send|Wait)')" 0.01
    # The program times only its turns, and spot the whole run.
    near "$(view threads | cell mpi_s role=main) + $(view threads | cell useful_s role=main)" "$polling + $computing" 0.05
    same "$(view summary | cell basis 'metric=^mpi_efficiency$')" sampled
    spot-report --view mpi spot.h5 | grep -q 'too often to be timed'
}

@test "Open MPI: frequent polls have exact counts and sampled times" {
    check_polls openmpi
}

@test "MPICH: frequent polls have exact counts and sampled times" {
    check_polls mpich
}
