#!/usr/bin/env bats
# Real applications run unchanged, and their tables add up.
# shellcheck disable=SC2154
load ../lib/common
load ../lib/mpi

@test "HPC Challenge passes its own checks" {
    need hpcc mpirun.openmpi
    input=/usr/share/doc/hpcc/examples/_hpccinf.txt
    [ -f $input ] || skip "hpcc is installed without its example input"
    sed -E 's/^[0-9]+( +Ps)/1\1/; s/^[0-9]+( +Ns)/200\1/' $input >hpccinf.txt
    family=openmpi launch 2 OPENBLAS_NUM_THREADS=1 hpcc
    grep -x Success=1 hpccoutf.txt
    [ "$(view traffic | rows)" -ge 2 ]
    holds "$(total bytes_sent MPI_Alltoall) > 0"
    factors_multiply
}

@test "GROMACS runs with ranks and threads together" {
    need gmx gmx_mpi mpirun.openmpi
    "$SOURCE/tests/workloads/gromacs-water"
    family=openmpi launch 2 OMP_NUM_THREADS=2 OMP_WAIT_POLICY=passive \
        gmx_mpi -quiet mdrun -s water.tpr -ntomp 2 -nsteps 10 -pin off
    same "$(view threads | cell role counted=1 | sort | xargs)" "main main openmp openmp"
    holds "$(total bytes_sent MPI_Sendrecv) > 0"
    view openmp >regions.csv
    summed() { cell "$@" <regions.csv | sum; }
    holds "$(rows 'threads=^2$' <regions.csv) >= 15"
    holds "$(summed work_s 'parent=^$') <= $(summed time_s 'parent=^$') && $(summed time_s 'parent=^$') <= 4 * $(figure elapsed_s)"
    holds "$(summed imbalance_s) <= $(summed barrier_s)"
    # The library is stripped, so its regions go by the exported functions that open them.
    cell function <regions.csv | grep spread_on_grid
    factors_multiply
}
