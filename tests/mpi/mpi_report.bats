#!/usr/bin/env bats
# The MPI views and issues.
# bats file_tags=offline,alone
# shellcheck disable=SC2154
load ../lib/common
load ../lib/mpi

@test "small messages are found, and gone once combined" {
    build openmpi mpicc cases -pthread "$MPI_PROGRAMS/cases.c" -ldl
    launch 1 "$program" small-pieces
    same "$(view issues | cell line kind=mpi-small-messages)" "$(line_of mpi/cases.c MPI_Sendrecv_replace)"
    launch 1 "$program" large-pieces
    view issues | no_rows kind=^mpi-
}

@test "halo gives one answer in C and Fortran, balanced or not, and its halos are counted" {
    build openmpi mpicc halo -fopenmp "$SOURCE/examples/halo/halo.c"
    launch 2 OMP_NUM_THREADS=2 OMP_WAIT_POLICY=passive "$program" unbalanced 20 512 >c.out
    same "$(view traffic | cell bytes | xargs)" "$((20 * 512 * 8)) $((20 * 512 * 8))"
    same "$(view threads | cell role counted=1 | sort | xargs)" "main main openmp openmp"
    factors_multiply
    build openmpi mpif90 halo-fortran -fopenmp "$SOURCE/examples/halo/halo.f90"
    launch 2 "$program" balanced 20 512 | some | diff c.out -
}

@test "a program without MPI has no MPI efficiency, and its MPI views say why" {
    spotted awk 'BEGIN { for (i = 0; i < 1e6; i++) sum += i }'
    unmeasured mpi_load_balance run_*.h5
    near "$(figure parallel_efficiency)" 1 "$CSV_ROUNDING"
    run -0 spot-report --view mpi run_*.h5
    [[ $output == *"No MPI call"* ]]
}

@test "a team that mpirun binds to one core is reported, with the option that frees it" {
    [ "$(env -u OMP_NUM_THREADS nproc)" -ge 2 ] || skip "needs two CPUs"
    build openmpi mpicc halo -fopenmp "$SOURCE/examples/halo/halo.c"
    OMPI_MCA_hwloc_base_binding_policy=hwthread PRTE_MCA_hwloc_default_binding_policy=hwthread \
        launch 1 OMP_NUM_THREADS=2 OMP_WAIT_POLICY=passive SPOT_MODE=time "$program" balanced 150 1024
    view issues | cell advice kind=oversubscription | grep -F 'slot:PE=2'
}

@test "threads that wait while their master is in MPI have no imbalance to cure" {
    build openmpi mpicc funneled -fopenmp "$MPI_PROGRAMS/funneled.c"
    launch 2 OMP_WAIT_POLICY=passive SPOT_MODE=time "$program"
    holds "$(view openmp | cell barrier_s) >= 0.15"
    view issues | no_rows 'kind=openmp-(imbalance|serial)' evidence=region
    spot-report spot.h5 | tr -s ' \n' ' ' | grep 'between ranks limits the run'
}
