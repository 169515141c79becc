#!/usr/bin/env bats
# The default mode's counts against formulas, on code that counting slows much or that it sees little of.
load ../../lib/common

# Counts are to be called weak from an error of 20 %. A run of a second or two has few windows, and gets a little more.
ESTIMATED=0.25

setup_file() {
    need_translator
    cc -O2 -g -pthread -o "$BATS_FILE_TMPDIR/estimates" "$PROGRAMS/estimates.c"
}

# profile MODE SCENE FLOPS: sets `flops` and `basis` to what the report says.
profile() {
    spotted SPOT_MODE="$1" "$BATS_FILE_TMPDIR/estimates" "${@:2}"
    spot-report --view summary --format csv run_*.h5 >summary.csv
    flops=$(cell value 'metric=^flops$' <summary.csv) basis=$(cell basis 'metric=^flops$' <summary.csv)
}

@test "a code of thousands of functions has its FLOPs" {
    profile sample large 480000000
    near "$flops" 480000000 $ESTIMATED
}

@test "count mode stays exact when a translator grows" {
    profile count large 9600000
    same "$flops $basis" '9600000 exact'
}

@test "a straight run of 60,000 instructions has its FLOPs" {
    profile sample long-block 2000000000
    near "$flops" 2000000000 $ESTIMATED
    # The table has no room for all of its instructions.
    same "$(spot-report --view loops --format csv run_*.h5 | cell counts_basis | sort -u | grep -vx unavailable)" weak
}

@test "a kernel on globals has its FLOPs" {
    profile sample globals 4000000000
    near "$flops" 4000000000 $ESTIMATED
    near "$(spot-report --view loops --format csv run_*.h5 | cell flops function=update_globals)" 4000000000 $ESTIMATED
}

@test "threads that live for less than a tick have their FLOPs" {
    profile sample short-threads 1000000000
    near "$flops" 1000000000 $ESTIMATED
}

@test "counts are weak if the work is in code that was made at run time, and the report says why" {
    profile sample made-at-run-time 500000000
    same "$basis" weak
    spot-report run_*.h5 | tr -s ' \n' ' ' | grep -F 'made at run time'
}
