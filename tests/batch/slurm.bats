#!/usr/bin/env bats
# Every template in jobs/, submitted to a real Slurm cluster of two nodes (tests/batch/slurm-cluster).
load ../lib/common
load ../lib/keeper
# Not in setup_file: common is loaded again for each test, and its transports reach no other node.
export OMPI_MCA_btl=self,tcp

setup_file() {
    export CLUSTER=$BATS_FILE_TMPDIR/cluster OBSTACLE
    build_steps openmpi
    OBSTACLE=$("$SOURCE/tests/batch/slurm-cluster" check) || return 0
    "$SOURCE/tests/batch/slurm-cluster" up "$CLUSTER" $$
    export OMPI_MCA_hwloc_base_binding_policy=none SLURM_MPI_TYPE=pmix
    export SPOT_MODE=time XDG_CACHE_HOME=$BATS_FILE_TMPDIR/cache LOCAL_FOLDER=$CLUSTER/local
    # Slurm looks at time limits only every 30 s, so these sleep beside the other tests.
    cd "$BATS_FILE_TMPDIR" || return
    for launcher in srun mpirun; do
        LAUNCHER=$launcher submit mpi --partition=beside --ntasks-per-node=1 --time=1 -- \
            init spin 0.2 nap 600 >"limit-$launcher"
        LAUNCHER=$launcher submit node-local --partition=beside --ntasks-per-node=1 --time=2 -- \
            init spin 0.2 nap 600 >"local-limit-$launcher"
    done
    # The least limit that sbatch takes would last until its third look.
    for launcher in srun mpirun; do
        job=$(<"limit-$launcher")
        eventually files 2 "spot-$job/ranks/run_*_[01].h5"
        slurm scontrol update job="$job" EndTime=now+10
    done
}

teardown_file() {
    [ ! -d "$CLUSTER" ] || "$SOURCE/tests/batch/slurm-cluster" down "$CLUSTER"
}

setup() {
    [ -z "$OBSTACLE" ] || skip "$OBSTACLE"
    need steps-openmpi
    cd "$BATS_TEST_TMPDIR" || return
}

teardown() {
    [ -n "${BATS_TEST_COMPLETED-}" ] || head -n 15 slurm-*.out || true
}

slurm() {
    timeout 120 "$SOURCE/tests/batch/slurm-cluster" run "$CLUSTER" "$@"
}

# submit TEMPLATE [SBATCH-OPTION...] -- STEP...: prints the job's id. PROGRAM replaces steps.
submit() {
    local template=$1 options=()
    while shift && [ "$1" != -- ]; do
        options+=("$1")
    done
    slurm sbatch --parsable "${options[@]}" "$SOURCE/jobs/$template.sbatch" "${PROGRAM:-steps-openmpi}" "${@:2}"
}

# submit_both ARGUMENT...: once under each launcher, so that the jobs wait for Slurm together. Sets job_of.
submit_both() {
    declare -gA job_of
    for launcher in srun mpirun; do
        job_of[$launcher]=$(LAUNCHER=$launcher submit "$@")
    done
}

# finish SQUEUE-OPTION: waits until no such job is left.
finish() {
    local deadline=$((SECONDS + 180))
    while [ -n "$(slurm squeue -h "$1" 2>&1)" ]; do
        [ $SECONDS -lt $deadline ] || return 1
        sleep 0.3
    done
}

# ended FIELD: of the job in $job, once it has ended.
ended() {
    finish --jobs="$job"
    slurm scontrol show job "$job" | grep -oP "\b$1=\K\S+"
}

# reported RANKS COMPLETE: the job's reports are there, for one run on both nodes.
reported() {
    same "$(cell ranks <"spot-$job/csv/runs.csv") $(cell complete <"spot-$job/csv/runs.csv")" "$1 $2"
    same "$(cell node <"spot-$job/csv/threads.csv" | sort -u | paste -sd ' ')" "n1 n2"
    grep -qF "$(head -n 1 "spot-$job/report.txt" | some)" "slurm-$job.out"
}

@test "mpi: both nodes are in the report, under srun and mpirun" {
    submit_both mpi -- init spin 0.1 finalize
    for launcher in srun mpirun; do
        job=${job_of[$launcher]}
        same "$(ended ExitCode)" 0:0
        reported 4 1
        [ $launcher = mpirun ] || [ -e "spot-$job/ranks/run_$job.0_3.h5" ]
    done
}

@test "mpi: the program's status is the job's, and a crash is still reported" {
    submit_both mpi -- init finalize exit 5
    for job in "${job_of[@]}"; do
        same "$(ended ExitCode)" 5:0
    done
    SLURM_KILL_BAD_EXIT=1 submit_both mpi -- init barrier nap 1.5 rank 3 raise 11 all nap 60
    for job in "${job_of[@]}"; do
        same "$(ended JobState)" FAILED
        reported 4 0
        spot-report "spot-$job"/ranks/run_*_3.h5 | tr -s ' \n' ' ' | grep -q 'rank 3 ended by signal 11'
    done
}

@test "hybrid: each rank has a core for each thread, under srun and mpirun" {
    [ "$(hwloc-calc --number-of core all)" -ge 2 ] || skip "needs two cores"
    mpicc.openmpi -fopenmp "$PROGRAMS/keeper/team.c" -o team
    PROGRAM=./team submit_both hybrid --
    for job in "${job_of[@]}"; do
        same "$(ended ExitCode)" 0:0
        reported 2 1
        for rank in 0 1; do
            [ "$(cell cpus "rank=^$rank" counted=1 <"spot-$job/csv/threads.csv" | sort -u | wc -l)" -eq 2 ]
        done
    done
}

@test "node-local: one file from each node, under srun and mpirun" {
    submit_both node-local -- init spin 0.1 finalize
    for job in "${job_of[@]}"; do
        same "$(ended ExitCode)" 0:0
        reported 4 1
        same "$(echo "spot-$job"/ranks/*)" "spot-$job/ranks/node-n1.h5 spot-$job/ranks/node-n2.h5"
    done
}

@test "scaling: an array and a dependent job give one table, under srun and mpirun" {
    submit_both scaling -- init spin 0.1 finalize
    finish --partition=main
    for job in "${job_of[@]}"; do
        same "$(cell ranks <"spot-$job/csv/scaling.csv" | paste -sd ' ')" "1 2 4"
        same "$(cell nodes <"spot-$job/csv/scaling.csv" | paste -sd ' ')" "1 1 2"
        [ -s "spot-$job/scaling.txt" ]
    done
}

@test "roofline: the node's roofs are measured once and used, under srun and mpirun" {
    need_translator
    for launcher in srun mpirun; do
        job=$(LAUNCHER=$launcher ROOFS=roofs.csv SPOT_MODE=count submit roofline --nodes=2 --ntasks-per-node=1 -- \
            init spin 0.2 finalize)
        same "$(ended ExitCode)" 0:0
        reported 2 1
        holds "$(cell roof_gflops 'function=^spin$' <"spot-$job/csv/roofline.csv" | sort -g | tail -n 1) > 0"
        grep -q spin "spot-$job/roofline.txt"
        # On a busy machine the next job would measure them again.
        sed -i /^disturbed/d roofs.csv
    done
}

@test "spot-merge under srun gives the same file, with PMIx and without" {
    [ -x "$SPOT_BUILD/lib/spot/spot-merge-mpi" ] || skip "built without MPI"
    "$SPOT_BUILD/tests/profile-tool" clone 40 . "$SOURCE/tests/profiles/format-1-rank.h5"
    spot-merge -o alone.h5 run_*.h5
    run -0 slurm srun --nodes=2 --mpi=pmix spot-merge -o pmix.h5 run_*.h5
    lacks 'merges alone' 'wrote pmix.h5' <<<"$output"
    run -0 slurm srun --nodes=2 --mpi=none spot-merge -o none.h5 run_*.h5
    [[ $output == *"merges alone"* ]]
    cmp alone.h5 pmix.h5
    cmp alone.h5 none.h5
}

@test "srun's own --export and an earlier preload are both kept" {
    echo 'int unused;' | cc -shared -fPIC -x c - -o libmine.so
    # shellcheck disable=SC2016 # for the rank's shell
    LD_PRELOAD=$PWD/libmine.so slurm spot-run -q -o out -- srun -N 2 --export=ALL,GREETING=hello steps-openmpi init \
        shell 'test "$GREETING" = hello && grep -q libmine /proc/$PPID/maps' finalize
    same "$(cell nodes <out/csv/runs.csv) $(cell complete <out/csv/runs.csv)" "2 1"
}

@test "node-local: the nodes' files are fetched before the time limit, under srun and mpirun" {
    cd "$BATS_FILE_TMPDIR"
    for launcher in srun mpirun; do
        job=$(<"local-limit-$launcher")
        same "$(ended JobState)" FAILED
        reported 2 0
    done
    grep -q 'ended by signal 15' "spot-$(<local-limit-srun)/report.txt"
    silent find "$CLUSTER"/n?/local -type f
}

@test "a job that runs into its time limit still reports, under srun and mpirun" {
    cd "$BATS_FILE_TMPDIR"
    for launcher in srun mpirun; do
        job=$(<"limit-$launcher")
        same "$(ended JobState)" TIMEOUT
        reported 2 0
        # The launch takes some seconds of the job's time. The last checkpoint is older than that.
        IFS=: read -r _ minutes seconds <<<"$(ended RunTime)"
        holds "$(cell elapsed_s <"spot-$job/csv/runs.csv") > $((10#$minutes * 60 + 10#$seconds)) - 15"
    done
}

@test "taking the cluster down ends all its processes" {
    namespace=$(slurm readlink /proc/self/ns/pid)
    members() { readlink /proc/[0-9]*/ns/pid 2>/dev/null | grep -cF "$namespace"; }
    [ "$(members)" -ge 4 ]
    "$SOURCE/tests/batch/slurm-cluster" down "$CLUSTER"
    is_empty() { [ "$(members)" -le 1 ]; } # its process 1 may wait to be reaped
    eventually is_empty
}
