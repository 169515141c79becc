#!/usr/bin/env bats
# Which processes are the ranks of one run, where MPI_Init of a known MPI does not say.
# shellcheck disable=SC2154,SC2016,SC2034 # build sets program and launch reads family; some variables are for inner shells
load ../lib/common
load ../lib/keeper
load ../lib/mpi

setup_file() {
    build_steps mpich
    export SPOT_MODE=time
    cd "$BATS_FILE_TMPDIR" || return
    cc -DLIBRARY -shared -fPIC -o libforeign.so "$MPI_PROGRAMS/foreign.c"
    cc -o foreign "$MPI_PROGRAMS/foreign.c" "$PWD/libforeign.so"
}

# tasks RANK_VARIABLE [VARIABLE=VALUE...] COMMAND...: two tasks, as a launcher would start them.
tasks() {
    for rank in 0 1; do
        env LD_PRELOAD="$LIBSPOT" "$1=$rank" "${@:2}" >/dev/null || true
    done
}

@test "sessions give ranks, bytes and peers, also around MPI_Init and MPI_Finalize" {
    build mpich mpicc sessions "$MPI_PROGRAMS/sessions.c"
    for argument in "" mixed; do
        launch 3 "$program" $argument
        same "$(runs ranks) $(runs complete)" "3 1"
        same "$(view traffic | tail -n +2 | cut -d, -f1-4 | tr -d '\r' | sort | xargs)" "0,1,1,40 1,2,1,40 2,0,1,40"
    done
}

@test "the standard interface and Open MPI 6's own are told apart" {
    cc -DCORE -shared -fPIC -o libopen_mpi.so "$MPI_PROGRAMS/stand_in.c"
    for major in 1 -1; do
        cc -DINTERFACE -DABI_MAJOR=$major -shared -fPIC -o libmpi.so "$MPI_PROGRAMS/stand_in.c" \
            -Wl,--no-as-needed "$PWD/libopen_mpi.so"
        cc -DABI_MAJOR=$major -o sender "$MPI_PROGRAMS/stand_in.c" "$PWD/libmpi.so" "$PWD/libopen_mpi.so"
        spotted ./sender
        files 1 'run_*_1.h5'
        same "$(total bytes_sent MPI_Send)" 24
        rm run_* spot.h5
    done
}

@test "an unknown MPI's ranks come from mpirun, also inside a batch script" {
    need mpirun.openmpi mpirun.mpich
    export SLURM_PROCID=0 SLURM_NTASKS=1
    for family in openmpi mpich; do
        launch 2 foreign
        same "$(runs ranks) $(runs complete) $(total calls MPI_Send)" "2 1 2"
    done
}

@test "or from srun, PALS, or Flux inside a step of Slurm" {
    step=(SLURM_JOB_ID=77 SLURM_STEP_ID=3 SLURM_STEP_NUM_TASKS=2)
    tasks SLURM_PROCID "${step[@]}" PALS_APID=77.3 PALS_RANKID=0 foreign
    files 2 'run_77.3_[01].h5'
    tasks PALS_RANKID SLURM_JOB_ID=77 SLURM_PROCID=0 PALS_APID=5e0f-31c2 foreign
    for job in f2Ab f9Xy; do
        tasks FLUX_TASK_RANK "${step[@]}" SLURM_PROCID=0 FLUX_JOB_SIZE=2 FLUX_JOB_ID=$job foreign
    done
    same "$(runs ranks), $(runs complete)" "2 2 2 2, 1 1 1 1"
}

mpi_time_is_unknown() {
    view summary | cell basis 'metric=_efficiency$|^mpi_share$' | sort -u | diff - <(echo unavailable)
    view threads | blank mpi_s
    same "$(view threads | cell rank | sort | xargs)" "0 1"
}

@test "a job that is killed before MPI_Init is one run, without MPI figures" {
    need steps-mpich
    tasks SLURM_PROCID SLURM_JOB_ID=77 SLURM_STEP_ID=3 SLURM_STEP_NUM_TASKS=2 steps-mpich spin 0.03 raise 15 init
    same "$(runs run) $(runs ranks) $(runs complete)" "77.3 2 0"
    mpi_time_is_unknown
}

@test "so is one whose MPI is linked statically" {
    cc -DLIBRARY -c -o library.o "$MPI_PROGRAMS/foreign.c"
    cc -o static "$MPI_PROGRAMS/foreign.c" library.o -Wl,--defsym=PMPI_Init=MPI_Init
    tasks PALS_RANKID PALS_APID=1 PMI_SIZE=2 ./static
    same "$(runs ranks) $(runs complete)" "2 1"
    mpi_time_is_unknown
}

@test "copies of a serial program stay apart, and so does a program in a batch script" {
    tasks SLURM_PROCID SLURM_JOB_ID=77 SLURM_STEP_ID=3 SLURM_STEP_NUM_TASKS=2 steps raise 15
    spotted SLURM_JOB_ID=77 SLURM_PROCID=0 SLURM_NTASKS=2 foreign
    same "$(runs ranks)" "1 1 1"
}

@test "a helper that is linked to MPI and killed does not take its rank's place" {
    need steps-mpich
    family=mpich launch 2 sh -c '[ "$PMI_RANK" = 1 ] || SPOT_LABEL=helper steps-mpich raise 15; steps-mpich init finalize; :'
    same "$(runs label), $(runs complete)" "helper steps-mpich, 0 1" ||
        same "$(runs label), $(runs complete)" "steps-mpich helper, 1 0"
}
