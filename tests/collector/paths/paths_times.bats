#!/usr/bin/env bats
# All CPU time has a row, a time that is not weak is right, and a suspension is in no time.
# bats file_tags=alone
load ../../lib/common
load ../../lib/keeper

# The program's figure for its CPU time has the loader's and spot's start, which come before the recording.
WHOLE=0.05

setup_file() {
    gcc -O2 -g -pthread -o "$BATS_FILE_TMPDIR/rhythms" "$PROGRAMS/paths/rhythms.c" -ldl
}

# play MODE ARGUMENT...: sets early_s, late_s and cpu_s to what the program measured.
play() {
    rm -f run_*.h5
    spotted SPOT_MODE="$1" "$BATS_FILE_TMPDIR/rhythms" "${@:2}" >truth
    read -r early_s late_s cpu_s <truth
    spot-report --view functions --format csv run_*.h5 >functions.csv
    spot-report run_*.h5 | tr -s ' \n' ' ' >page
    cat truth functions.csv
}

of() {
    cell "$1" "function=^$2\$" <functions.csv
}

# The margin is wider than that of `sampled`, which chance may pass once in a hundred times. A function that no tick has
# met has no row; its time then shows in the other's.
right_or_weak() {
    [ "$(rows 'function=^early$' 'basis=^sampled$' <functions.csv)" -eq 0 ] ||
        near "$(of self_s early)" "$early_s" 0.3
    [ "$(rows 'function=^late$' 'basis=^sampled$' <functions.csv)" -eq 0 ] ||
        near "$(of self_s late)" "$late_s" 0.3
}

@test "the time of short threads is all there, and in proportion unless it is weak" {
    play sample threads 600 1 1
    near "$(cell self_s <functions.csv | sum)" "$cpu_s" 0.04 # as WHOLE, of a longer run
    right_or_weak
}

@test "threads that were started behind spot's back have a row, and make the other times weak" {
    play time hidden 150 2 2
    holds "$(of self_s '\(other threads\)') >= $late_s"
    near "$(cell self_s <functions.csv | sum)" "$cpu_s" $WHOLE
    same "$(of basis early)" weak
    grep -q 'Threads that spot does not follow' page
}

@test "a loop that sleeps until the clock says so is right or weak, whether the sleep is wrapped or not" {
    for kind in paced paced-unseen; do
        play time "$kind" 150 1.3 3.3 8
        near "$(cell self_s <functions.csv | sum)" "$cpu_s" $WHOLE
        right_or_weak
    done
}

@test "functions that spin until a deadline a tick away are weak" {
    need_translator
    play sample deadlines 250 2 2
    grep -q 'keeps step with the kernel' page
    same "$(cell total_basis 'function=^poll_(early|late)$' <functions.csv | sort -u)" weak
}

@test "a steady loop is sampled, a function of a few dozen samples is not, and sleep is no suspension" {
    play time plain 5 20 200
    same "$(of basis late)" sampled
    same "$(of basis early)" weak
    right_or_weak
    lacks 'keeps step' 'How far to trust' <page
    rm run_*.h5
    spotted sleep 0.7
    spot-report --view summary --format csv run_*.h5 | no_rows 'metric=^suspended_s$' value=.
}

# halt COMMAND: runs halted.c, which the command stops for 1.5 s.
halt() {
    need mpicc mpirun
    mpicc -O2 -g -o halted "$PROGRAMS/paths/halted.c"
    mpirun -n 2 --bind-to none -x LD_PRELOAD="$LIBSPOT" -x SPOT_MODE=time ./halted "$1"
    suspended=$(metric suspended_s .)
    # The keeper looks ten times a second, so each end may be 0.1 s off. The shell that makes the stop may be late.
    holds "$suspended > 1.3 && $suspended < 2.5"
}

@test "a job that is stopped, one rank computing and one in MPI, loses that time from both" {
    # shellcheck disable=SC2016
    halt 'kill -STOP $0 $1; sleep 1.5; kill -CONT $0 $1'
    running="$(metric elapsed_s .) - 1.3"
    holds "$(metric recorded_s .) < $running"
    holds "$(spot-report --view mpi --format csv . | cell time_s 'call=^MPI_Barrier$' | sum) < $running"
    same "$(spot-report --format csv . | cell basis 'metric=^parallel_efficiency$')" sampled
    spot-report . | grep -q 'job was suspended for'
}

@test "if one rank alone is stopped, efficiencies are weak" {
    # shellcheck disable=SC2016
    halt 'kill -STOP $0; sleep 1.5; kill -CONT $0'
    same "$(spot-report --format csv . | cell basis 'metric=^parallel_efficiency$')" weak
}

# shellcheck disable=SC2154 # start_steps sets rank and keeper
@test "a stop is found when the keeper is stopped too" {
    build_steps
    start_steps await go spin 0.05
    kill -STOP "$keeper" "$rank"
    sleep 1.5
    kill -CONT "$rank" "$keeper"
    touch go
    wait "$rank"
    holds "$(metric suspended_s run_*.h5) > 1.3" # as in halt
}
