#!/usr/bin/env bats
# A rank that is killed, or leaves by a raw system call, has its last file written after it has gone.
# shellcheck disable=SC2154,SC2016 # start_steps sets rank and keeper; some variables are for inner shells
load ../lib/common
load ../lib/keeper

# The programs spin for 0.2 s, and a file from before their end has none of it. The checks ask for half.

setup_file() {
    build_steps
    export SPOT_MODE=time
}

# Every spot-merge on this machine would wait for a keeper that a failed test had left stopped.
teardown() {
    [ -z "${keeper:-}" ] || kill -CONT "$keeper" 2>/dev/null || true
}

@test "spot-run reports all of a program that leaves by a raw system call, on a kernel that tells nobody how" {
    run -3 deny pidfd_open spot-run -q -o out steps spin 0.2 raw-exit 3
    holds "$(spun_s out/spot.h5) > 0.1"
    same "$(cell complete <out/csv/runs.csv)" 1
    deny pidfd_open spot-run -q -o local --local scratch steps spin 0.2 raw-exit 0
    same "$(cell complete <local/csv/runs.csv)" 1
}

@test "a killed program is reported whole, and as incomplete also behind a script that succeeds" {
    run -137 spot-run -q -o out steps spin 0.2 raise 9
    spot-run -q -o script sh -c 'steps spin 0.2 raise 9; true'
    for folder in out script; do
        holds "$(spun_s $folder/spot.h5) > 0.1"
        same "$(cell complete <$folder/csv/runs.csv)" 0
    done
}

@test "spot-sweep times such a program" {
    deny pidfd_open spot-sweep --format csv -- steps spin 0.2 raw-exit 0 >table
    holds "$(cell elapsed_s <table) >= 0.2"
}

@test "from Linux 6.15 the rank's own file is complete, and its counts are not called exact" {
    [ "$(printf '6.15\n%s\n' "$(uname -r)" | sort -V | head -n 1)" = 6.15 ] || skip "the kernel is older"
    need_translator
    spotted SPOT_MODE=count steps spin 0.05 raw-exit 0
    same "$(runs complete)" 1
    spot-report --view summary --format csv . | cell basis 'metric=^flops$' | lacks exact .
}

@test "spot-merge waits for a keeper on this node, also if the shell found no file yet" {
    SPOT_CHECKPOINT=1h start_steps await go spin 0.2 raw-exit 0
    kill -STOP "$keeper"
    rm run_*.h5
    touch go
    wait "$rank"
    spot-merge run_*.h5 3>&- &
    # Time for a merge that does not wait to go wrong.
    sleep 0.3
    kill -CONT "$keeper"
    wait $!
    holds "$(spun_s spot.h5) > 0.1"
}

@test "spot-merge gives a fresh checkpoint from another node a moment to be replaced" {
    "$PYTHON" -c 'import h5py' || skip "h5py is not installed"
    "$PYTHON" "$PROGRAMS/merge/profiles.py" rank run_1_0.h5 ending=0 written="$(date +%s%N)"
    "$PYTHON" "$PROGRAMS/merge/profiles.py" rank last
    # The pause itself brings the last copy, so nothing here depends on timing.
    echo 'int rename(const char *, const char *); void g_usleep(unsigned long us) { rename("last", "run_1_0.h5"); }' |
        cc -shared -fPIC -x c - -o pause.so
    LD_PRELOAD=$PWD/pause.so spot-merge --strict run_1_0.h5
    same "$(spot-report --view runs --format csv spot.h5 | cell complete)" 1
}

@test "spot-run waits for a file that another node has yet to write" {
    spotted SPOT_DIR=elsewhere steps
    mkdir tools
    printf '#!/bin/sh\n' >tools/srun
    printf '#!/bin/sh\n[ ! -d elsewhere ] || { mv elsewhere/* out/ranks && rmdir elsewhere; }\n' >tools/sleep
    chmod +x tools/*
    PATH=$PWD/tools:$PATH spot-run -q -o out srun steps
    same "$(cell complete <out/csv/runs.csv)" 1
}
