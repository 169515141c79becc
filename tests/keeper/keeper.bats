#!/usr/bin/env bats
# The rank's file: its name, its checkpoints, and what is left when the program is cut short.
# shellcheck disable=SC2154,SC2016,SC2034 # start_steps reads wrappers and sets rank; some variables are for inner shells
load ../lib/common
load ../lib/keeper

setup_file() {
    build_steps openmpi mpich
    export SPOT_MODE=time
}

@test "a program leaves one complete file, and no temporary one" {
    spotted steps say 'two words'
    [[ $(ls -A) =~ ^run_[0-9a-f.]+_0\.h5$ ]]
    same "$(runs complete)" 1
    same "$(runs command)" "steps say 'two words'"
}

@test "the caches are those that hwloc reports, and the topology does not name the node" {
    need lstopo-no-graphics
    spotted steps
    "$PYTHON" "$PROGRAMS/keeper/column.py" run_*.h5 ranks topology >topology.xml
    same "$(lstopo-no-graphics -i topology.xml --only pu)" "$(lstopo-no-graphics --whole-system --only pu)"
    lacks 'HostName|local_memory' '<topology' <topology.xml
    "$PYTHON" "$PROGRAMS/keeper/column.py" run_*.h5 caches bytes |
        grep -x "$(hwloc-info l1cache:0 | awk '/attr cache size/ { print $NF }' | some)"
}

@test "Open MPI's ranks agree on a name, and two launches differ" {
    need steps-openmpi
    ranks 3 init finalize
    ranks 2 init finalize
    same "$(runs ranks)" "3 2"
    same "$(runs complete)" "1 1"
}

@test "MPICH's ranks agree on a name, also under a shell each" {
    need steps-mpich
    for _ in 1 2; do
        timeout 60 mpirun.mpich -n 2 -genv LD_PRELOAD "$LIBSPOT" sh -c 'steps-mpich init finalize; true'
    done
    same "$(runs ranks)" "2 2"
    same "$(runs complete)" "1 1"
}

@test "a broken launch, in which every process is rank 0, loses no file" {
    need steps-mpich mpirun.openmpi
    timeout 60 mpirun.openmpi -n 3 -x LD_PRELOAD="$LIBSPOT" steps-mpich init finalize
    files 3 'run_*_0.h5'
    same "$(runs ranks)" "1 1 1"
}

@test "a repeated name gets a suffix, and a requeued job a name of its own" {
    need steps-mpich
    export SLURM_JOB_ID=8812 SLURM_STEP_ID=0 SLURM_STEP_NUM_TASKS=1
    spotted steps-mpich init finalize
    cp run_8812.0_0.h5 first
    deny renameat2 env LD_PRELOAD="$LIBSPOT" steps-mpich init finalize
    deny renameat2 deny link env LD_PRELOAD="$LIBSPOT" steps-mpich init finalize
    spotted SLURM_RESTART_COUNT=1 steps-mpich init finalize
    cmp first run_8812.0_0.h5
    same "$(runs run)" "8812.0 8812.0-2 8812.0-3 8812r1.0"
}

@test "launches of several sizes that the launcher does not tell apart stay whole" {
    need steps-mpich
    for size in 2 3 2; do
        timeout 60 mpirun.mpich -n $size env LD_PRELOAD="$LIBSPOT" PBS_JOBID=1.server \
            sh -c 'exec env -u PMI_RANK -u PMI_SIZE steps-mpich setenv "PMI_RANK=$PMI_RANK" \
                setenv "PMI_SIZE=$PMI_SIZE" init finalize'
    done
    same "$(runs ranks) $(runs complete)" "2 3 2 1 1 1"
}

@test "a checkpoint from before MPI_Init goes when the rank has its name" {
    need steps-openmpi
    SPOT_CHECKPOINT=100ms ranks 2 await 'run_*' nap 0.2 init finalize
    files 2
    same "$(runs complete)" 1
}

@test "a wrapper that waits and then execs leaves no checkpoint" {
    spotted SPOT_CHECKPOINT=100ms steps await 'run_*' exec "$(command -v steps)" say last
    same "$(runs command | cut -d ' ' -f 2-)" "say last"
}

@test "after SIGKILL the keeper writes what there is, and ends" {
    for how in env "deny pidfd_open"; do
        read -ra wrappers <<<"$how"
        SPOT_CHECKPOINT=1h start_steps await go spin 0.3 mark spun await never
        touch go
        eventually test -e spun
        kill -KILL "$rank"
        eventually has_ended "$keeper"
        same "$(runs complete)" 0
        # Of 0.3 s. The checkpoint before has none of it.
        holds "$(spun_s run_*.h5) > 0.2"
        rm go spun run_*
    done
}

@test "the keeper outlasts SIGTERM, writes at once, and then still serves the rank" {
    SPOT_CHECKPOINT=1h start_steps await go
    cp run_*.h5 first
    kill -TERM "$keeper"
    differs() { ! cmp -s first run_*.h5; }
    SECONDS=0
    eventually differs
    # The next checkpoint is due after 7.5 s at the soonest.
    [ $SECONDS -lt 7 ]
    kill -INT "$keeper"
    kill -HUP "$keeper"
    touch go
    wait "$rank"
    same "$(runs complete)" 1
}

@test "a sleeping rank's keeper sleeps too, and its checkpoints say that all was recorded" {
    SPOT_CHECKPOINT=1h start_steps await go
    before=$(cut -d ' ' -f 1 "/proc/$keeper/schedstat")
    sleep 1
    after=$(cut -d ' ' -f 1 "/proc/$keeper/schedstat")
    run -0 spot-report run_*.h5
    touch go
    # 2 % of that second, in nanoseconds. A keeper that polled would take far more.
    holds "$after - $before < 20e6"
    [[ $output == *"left only a checkpoint"* && $output != *"Recording was limited"* ]]
}

@test "killing rank, keeper or both at any instant leaves a valid file" {
    "$SOURCE/bench/cost/kill" "$SPOT_BUILD" 12 7
}

@test "a keeper that dies in the middle of a write destroys nothing" {
    # The first copy gets its name from another call, so this one strikes when the second is about to replace it.
    run -0 deny rename env SPOT_CHECKPOINT=100ms LD_PRELOAD="$LIBSPOT" steps await 'run_*' say finished
    [ "${#lines[@]}" -eq 2 ]
    [[ $output == *finished* && $output == *"spot: "*"has ended early"* ]]
    same "$(runs complete)" 0
    spot-merge . 2>&1 | grep -v spot-write | grep -q 'incomplete'
    files 0 'core*'
}

@test "a fatal signal leaves the file before the program is seen to have ended, in every mode" {
    set -- sample 15 count 11 full 6 time 2
    while [ $# -gt 0 ]; do
        SPOT_MODE=$1 run -$((128 + $2)) env --default-signal LD_PRELOAD="$LIBSPOT" steps spin 0.1 raise "$2"
        run -0 spot-report run_*.h5
        [[ $output == *"rank 0 ended by signal $2 "* ]]
        holds "$(spun_s run_*.h5) > 0"
        rm run_*
        shift 2
    done
}

@test "SIGTERM to mpirun leaves every rank's work, though SIGKILL follows at once" {
    need steps-openmpi
    SPOT_CHECKPOINT=1h mpirun.openmpi --bind-to none -n 3 -x LD_PRELOAD="$LIBSPOT" \
        steps-openmpi init spin 0.2 barrier rank 0 mark up all await never 3>&- &
    eventually test -e up
    kill -TERM $!
    wait $! || true
    all_have_spun() {
        [ "$(spot-report --view functions --by rank --format csv run_*.h5 | rows 'function=^spin$' 'self_s=^0\.[1-9]')" -eq 3 ]
    }
    eventually files 3
    eventually all_have_spun
    same "$(runs ranks) $(runs complete)" "3 0"
}

@test "MPI_Abort marks even a single rank incomplete" {
    need steps-openmpi steps-mpich
    run -7 ranks 1 init abort
    run -7 spotted steps-mpich init abort
    same "$(runs complete)" "0 0"
}

@test "the program has no child, descriptor or variable of spot's, and its output ends with it" {
    look='ps -o comm= --ppid $PPID; ls /proc/$PPID/fd | awk "\$1 < 256"; env | grep -v "^_=\|^LD_PRELOAD=" | sort'
    steps shell "$look" >native
    spotted steps shell "$look" >profiled
    diff native profiled
    start_steps await go
    same "$(readlink "/proc/$keeper"/fd/[012] | sort -u)" /dev/null
    [ "$(ps -o sid= "$keeper")" -ne "$(ps -o sid= "$rank")" ]
    touch go
    wait "$rank"
    eventually has_ended "$keeper"
}

@test "it works for a container's first process, which adopts the keeper" {
    unshare -rpf true || skip "cannot make a PID namespace here"
    unshare -rpf env LD_PRELOAD="$LIBSPOT" steps spin 0.05
    same "$(runs complete)" 1
}

@test "MPI_Abort and a crash leave every rank's file, marked incomplete" {
    need steps-openmpi
    for ending in 7:abort "139:raise 11"; do
        # shellcheck disable=SC2086 # a step and its argument
        run "-${ending%:*}" ranks 2 init barrier rank 1 ${ending#*:} all await never
        eventually files 2
        same "$(runs ranks) $(runs complete)" "2 0"
        export SPOT_DIR=$PWD/next
        mkdir next && cd next
    done
}

@test "spot-write refuses what is no segment of spot's" {
    run -2 "$SPOT_BUILD/lib/spot/spot-write"
    segment=$(ipcmk -M 100000 | tr -dc 0-9)
    run "$SPOT_BUILD/lib/spot/spot-write" --keep "$segment"
    ipcrm -m "$segment"
    [ "$status" -eq 1 ]
    [ "$output" = "spot-write: segment $segment: not made by libspot.so" ]
}

@test "a file that the user has put in the place of a checkpoint is kept" {
    SPOT_CHECKPOINT=1h start_steps await go
    name=$(echo run_*.h5)
    echo mine >"$name"
    touch go
    wait "$rank"
    same "$(<"$name")" mine
    files 1 'run_*-2_0.h5'
}
