#!/usr/bin/env bats
# Folders, limits and refusals that stand in spot's way: the program finishes, and there is one line at most.
# shellcheck disable=SC2154,SC2016 # run sets stderr; some variables are for inner shells
load ../lib/common
load ../lib/keeper

setup_file() {
    build_steps openmpi mpich
    export SPOT_MODE=time
}

# finishes MESSAGE COMMAND...: the command, which ends in steps, goes on to its end, and spot says only this.
finishes() {
    run -3 --separate-stderr "${@:2}" spin 0.05 say hello exit 3
    echo "$stderr"
    [ "$output" = hello ]
    [ "${#stderr_lines[@]}" -le 1 ]
    # shellcheck disable=SC2053 # a pattern
    [[ $stderr == $1 ]]
}

@test "a missing folder is made, also when it vanishes during the run" {
    SPOT_DIR="a b/c" start_steps await go
    eventually rm -r "a b"
    touch go
    wait "$rank"
    cd "a b/c"
    same "$(runs complete)" 1
}

@test "a folder that cannot be written costs one line, and the program finishes" {
    mkdir -m 555 closed
    touch file
    for folder in closed closed/inner file/inner; do
        finishes "spot: cannot write a profile in $PWD/$folder: *" \
            unprivileged env SPOT_DIR=$folder LD_PRELOAD="$LIBSPOT" steps
    done
}

@test "that is one line for a whole job" {
    need steps-openmpi
    touch file
    SPOT_DIR=file/inner run -0 ranks 3 init finalize
    [ "${#lines[@]}" -eq 1 ]
}

@test "a full disk keeps the last good copy" {
    unshare -rm true || skip "cannot mount a small file system here"
    mkdir small
    run -0 unshare -rm sh -c 'mount -t tmpfs -o size=1m none small &&
        SPOT_DIR=small LD_PRELOAD=$LIBSPOT steps await "small/run_*" shell "! cat /dev/zero >small/filler 2>&-" &&
        ls -A small >listing && cp small/run_* .'
    [[ $output == "spot: cannot write a profile in "*"No space left on device" ]]
    [ "$(wc -l <listing)" -eq 2 ]
    same "$(runs complete)" 0
}

@test "a limit on file size is a failure like any other" {
    run -0 bash -c "ulimit -f 1; LD_PRELOAD=$LIBSPOT steps"
    [[ $output == "spot: cannot write a profile in "*"File too large" ]]
    silent ls -A
}

@test "file locks are not needed" {
    silent deny flock env LD_PRELOAD="$LIBSPOT" steps
    same "$(runs complete)" 1
}

@test "files and folders follow the umask" {
    (umask 027 && spotted SPOT_DIR=group steps)
    (umask 002 && spotted SPOT_DIR=open steps)
    same "$(stat -c %a group group/* open open/* | paste -sd ' ')" "750 640 775 664"
}

@test "nothing is written through a link, planted before the run or during it" {
    need steps-mpich
    echo precious >target
    ln -s target run_1.0_0.h5
    ln -s absent run_1.0-2_0.h5
    spotted SLURM_JOB_ID=1 SLURM_STEP_ID=0 SLURM_STEP_NUM_TASKS=1 SPOT_CHECKPOINT=100ms \
        steps-mpich init await run_1.0-3_0.h5 shell 'ln -sf target run_1.0-3_0.h5' finalize
    same "$(cat target)" precious
    [ ! -e absent ]
    find . -type f -name 'run_*' -exec spot-report --view runs --format csv {} + | cell complete | grep -x 1
}

@test "a profile holds named variables, and no others nor any of the program's data" {
    yes hidden_data | head -c 100000 >input
    spotted SPOT_MODE=full OMP_NUM_THREADS=3 TOKEN=hidden1 SLURM_JWT=hidden2 OMP_SECRET=hidden3 SPOT_SECRET=hidden4 \
        PMIX_SERVER_URI=hidden5 OMPI_MCA_orte_precondition_transports=hidden6 sort -o output input
    "$PYTHON" "$PROGRAMS/keeper/column.py" run_*.h5 >texts
    grep -qx OMP_NUM_THREADS texts
    need h5repack
    h5repack -f NONE run_*.h5 plain.h5
    lacks hidden OMP_NUM_THREADS <plain.h5
    cat texts run_*.h5 | lacks hidden OMP_NUM_THREADS
}

@test "a bad folder is named while the job runs, and can still be mended" {
    touch out
    SPOT_DIR=out/files SPOT_CHECKPOINT=100ms LD_PRELOAD=$LIBSPOT steps spin_until go 2>said 3>&- &
    eventually test -s said
    rm out
    touch go
    wait $!
    [ "$(wc -l <said)" -eq 1 ]
    cd out/files
    same "$(runs complete)" 1
}

@test "the line itself cannot kill the program" {
    touch file
    export SPOT_DIR=file/inner
    run -3 bash -c 'ulimit -f 0; LD_PRELOAD=$LIBSPOT steps exit 3 2>said'
    run -0 bash -c 'LD_PRELOAD=$LIBSPOT steps await closed exit 3 2>&1 | { exec <&-; touch closed; }; echo "$PIPESTATUS"'
    [ "$output" = 3 ]
}

@test "a helper that is missing, or cannot start, costs one line for a whole job" {
    copy_installation prefix
    rm prefix/lib/spot/spot-write
    finishes "spot: cannot run $PWD/prefix/lib/spot/spot-write; *" env LD_PRELOAD="$PWD/prefix/lib/libspot.so" steps
    printf '#!/bin/sh\nexit 127\n' >prefix/lib/spot/spot-write
    chmod +x prefix/lib/spot/spot-write
    finishes "spot: */spot-write has ended early; *" env LD_PRELOAD="$PWD/prefix/lib/libspot.so" steps
    need steps-openmpi
    LIBSPOT=$PWD/prefix/lib/libspot.so run -0 ranks 3 init finalize
    [ "${#lines[@]}" -eq 1 ]
    files 0
}

@test "without shared memory or a process to spare, the program runs natively" {
    finishes "spot: no shared memory *" deny shmget env LD_PRELOAD="$LIBSPOT" steps
    finishes "spot: cannot start *" deny clone env LD_PRELOAD="$LIBSPOT" steps
    files 0
}

@test "a program that uses up all its memory and descriptors still gets its profile" {
    for mode in sample full; do
        finishes '' prlimit --as=1000000000 --nofile=64 env SPOT_MODE=$mode LD_PRELOAD="$LIBSPOT" \
            steps spin 0.02 exhaust memory exhaust descriptors
    done
    same "$(runs complete)" "1 1"
}

@test "limits that leave the helper no room cost one line" {
    finishes "spot: *" prlimit --as=20000000 env LD_PRELOAD="$LIBSPOT" steps
    finishes "spot: *" bash -c 'exec 3>&-; ulimit -n 4; LD_PRELOAD=$LIBSPOT exec "$@"' - steps
    files 0 'core*'
}

@test "without executable memory there are still time samples, and the report says what is missing" {
    need_translator
    for mode in sample count full; do
        finishes "spot: *executable memory*" deny executable env SPOT_MODE=$mode LD_PRELOAD="$LIBSPOT" steps spin 0.1
        unmeasured flops run_*.h5
        run -0 spot-report run_*.h5
        [[ $output == *"executable memory"* ]]
        holds "$(spun_s run_*.h5) > 0"
        rm run_*
    done
}

@test "old kernels and sandboxes that lack a call cost nothing" {
    finishes '' deny perf_event_open deny pidfd_open deny close_range deny renameat2 env LD_PRELOAD="$LIBSPOT" steps
    same "$(runs complete)" 1
}

@test "a full table keeps the totals, and is flagged" {
    need mpicc.mpich
    mpicc.mpich "$PROGRAMS/keeper/sprawl.c" -o sprawl
    spotted ./sprawl
    spot-report --view mpi --format csv run_*.h5 >mpi.csv
    same "$(cell calls <mpi.csv | sum)" 10002
    spot-report run_*.h5 | grep -q 'tables filled up'
}

@test "an ordinary user gets a profile" {
    [ "$(id -u)" -eq 0 ] || skip "every test here runs as one"
    # The test's own folder lies inside one that only root may enter.
    home=$(mktemp -d /tmp/spot-user.XXXXXX)
    copy_installation "$home"
    cp "$(command -v steps)" "$home"
    chown -R 65534:65534 "$home"
    run setpriv --reuid=65534 --regid=65534 --clear-groups env -C "$home" -u SPOT_MODE HOME="$home" \
        bin/spot-run --no-roofs -o out ./steps spin 0.2
    cp -a "$home/out" . || true
    rm -r "$home"
    [ "$status" -eq 0 ]
    [[ $output == *spin* && $output != *"spot: "* ]]
    holds "$(spun_s out/spot.h5) > 0"
    same "$(stat -c %u out/ranks/*) $(cell complete <out/csv/runs.csv)" "65534 1"
}
