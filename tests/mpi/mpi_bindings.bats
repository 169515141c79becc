#!/usr/bin/env bats
# Every binding of both families gives the hand-counted calls, bytes and matrix.
# shellcheck disable=SC2154
load ../lib/common
load ../lib/mpi

ring_is_counted() {
    run -0 --separate-stderr launch 3 "$@"
    [ "$output" = "3 3 2 2" ]
    [ "$(wc -c <ring.dat)" -eq 36 ]
    matches_hand_count ring
}

# check_binding FAMILY COMPILER SOURCE [FLAG...]
check_binding() {
    build "$1" "$2" "ring$BATS_TEST_NUMBER" "${@:4}" "$MPI_PROGRAMS/$3"
    ring_is_counted "$program"
    # Every site lies in the program, not in a binding's library.
    same "$(view mpi | cell file | sed 's|.*/||' | sort -u)" "$3"
    same "$(view mpi | cell line 'call=^MPI_Send$' | sort -u)" "$(line_of "mpi/$3" "the ring's send")"
    same "$(view mpi | cell sizes 'call=^MPI_Send$')" 256:15
}

@test "Open MPI: C" {
    check_binding openmpi mpicc ring.c
}

@test "Open MPI: C++" {
    check_binding openmpi mpicxx ring.c -DOMPI_SKIP_MPICXX -DMPICH_SKIP_MPICXX -x c++
}

@test "Open MPI: mpif.h" {
    check_binding openmpi mpif90 ring.F90 -DBINDING=77 -fallow-argument-mismatch -w
}

@test "Open MPI: use mpi" {
    check_binding openmpi mpif90 ring.F90 -DBINDING=90 -w
}

@test "Open MPI: use mpi_f08, without ierror" {
    check_binding openmpi mpif90 ring.F90 -DBINDING=2008
}

@test "Open MPI: every shape of call, with ignored arguments null and sizes past 2 GiB" {
    build openmpi mpicc shapes "$MPI_PROGRAMS/shapes.c"
    launch 3 "$program"
    matches_hand_count shapes
}

@test "MPICH: C" {
    check_binding mpich mpicc ring.c
}

@test "MPICH: C++" {
    check_binding mpich mpicxx ring.c -DOMPI_SKIP_MPICXX -DMPICH_SKIP_MPICXX -x c++
}

@test "MPICH: mpif.h" {
    check_binding mpich mpif90 ring.F90 -DBINDING=77 -fallow-argument-mismatch -w
}

@test "MPICH: use mpi" {
    check_binding mpich mpif90 ring.F90 -DBINDING=90 -w
}

@test "MPICH: use mpi_f08, without ierror" {
    check_binding mpich mpif90 ring.F90 -DBINDING=2008
}

@test "MPICH: every shape of call, with ignored arguments null and sizes past 2 GiB" {
    build mpich mpicc shapes "$MPI_PROGRAMS/shapes.c"
    launch 3 "$program"
    matches_hand_count shapes
}

@test "mpi4py, opened with RTLD_LOCAL" {
    need mpirun.openmpi
    "$PYTHON" -c 'import mpi4py' || skip "mpi4py is not installed"
    family=openmpi ring_is_counted "$PYTHON" "$MPI_PROGRAMS/ring.py"
}

@test "counts do not depend on the mode" {
    need_translator
    build openmpi mpif90 ring-modes -DBINDING=2008 "$MPI_PROGRAMS/ring.F90"
    for mode in count full; do
        ring_is_counted SPOT_MODE=$mode "$program"
    done
}
