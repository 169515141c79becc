#!/usr/bin/env bats
# Times against what the program measured itself, and the issues that follow from them.
load ../lib/common
load ../lib/openmp

setup_file() {
    build_for_runtimes timed
    export TIMED=$BATS_FILE_TMPDIR/timed
    # The waiting threads spin, which must not count as work.
    export OMP_WAIT_POLICY=active
}

truth() {
    cell "$1" <output
}

need_two_cpus() {
    [ "$(nproc)" -ge 2 ] || skip "needs two CPUs"
}

@test "a built-in imbalance gives the efficiency of the formula within 0.03, in default mode" {
    for runtime in $(runtimes timed llvm mixed); do
        echo "$runtime"
        profile "$TIMED.$runtime" steady
        # What a busy machine adds to the planned 0.6 s is in the truth, even where it fell into a trace window.
        holds "($(metric openmp_efficiency spot.h5) - $(truth efficiency)) ^ 2 <= (0.03 + $(truth elapsed_s) / 0.6 - 1) ^ 2"
        same "$(issue function kind=openmp-imbalance | grep -c unequal)" 1
    done
}

@test "waiting in a static libgomp is no work, spun or slept, with symbols or without" {
    need_two_cpus
    archive=$(gcc -print-file-name=libgomp.a)
    [ -f "$archive" ] || skip "libgomp.a is not installed"
    gcc -o named "$TIMED.o" "$archive" -pthread -ldl
    strip -o stripped named
    for case in "active ./named" "passive ./stripped"; do
        profile SPOT_MODE=time OMP_WAIT_POLICY="${case% *}" "${case#* }" steady
        # The program plans 0.6 s, and its truth is blurred by what a busy machine adds.
        holds "($(metric openmp_efficiency spot.h5) - $(truth efficiency)) ^ 2 <= (0.12 + $(truth elapsed_s) / 0.6 - 1) ^ 2"
        spot-report spot.h5 | tr -s " \n" " " >page
        [[ $(<page) == *"statically linked"* && $(<page) != *gomp_*barrier* ]]
        spot-report --view summary --format csv spot.h5 >summary.csv
        same "$(cell basis 'metric=^openmp(_serial)?_efficiency$' <summary.csv | xargs)" "weak unavailable"
    done
}

@test "imbalance is found where the slow thread changes, at a region's end and at a barrier's line" {
    for runtime in $(runtimes timed llvm); do
        echo "$runtime"
        profile SPOT_MODE=time "$TIMED.$runtime" swapping
        near "$(region work_s)" "$(truth work_s)" 0.05
        near "$(region imbalance_s)" "$(truth imbalance_s)" 0.25
        profile SPOT_MODE=time "$TIMED.$runtime" inner
        near "$(construct imbalance_s "line=^$(marked_line timed.c barrier)$" | sum)" "$(truth imbalance_s)" 0.25
    done
}

@test "tasks that run at a barrier are work, under the code that opened the region" {
    for runtime in $(runtimes timed llvm); do
        echo "$runtime"
        profile SPOT_MODE=time "$TIMED.$runtime" tasks
        near "$(region work_s)" "$(truth work_s)" 0.1
        near "$(construct work_s 'construct=^task$')" "$(truth work_s)" 0.1
        spot-report --view functions --format csv spot.h5 >functions.csv
        holds "$(cell total_s 'function=^main$' <functions.csv) >= 0.9 * $(cell self_s module=timed <functions.csv | sum)"
    done
}

@test "waiting for a task's dependences is not work" {
    for runtime in $(runtimes timed llvm mixed); do
        echo "$runtime"
        profile SPOT_MODE=time "$TIMED.$runtime" dependence
        near "$(region work_s)" "$(truth work_s)" 0.25
    done
}

@test "waiting at a critical section is timed and reported" {
    for runtime in $(runtimes timed llvm); do
        echo "$runtime"
        profile SPOT_MODE=time "$TIMED.$runtime" critical
        near "$(region lock_s)" "$(truth lock_s)" 0.1
        issue evidence kind=lock-contention | grep "critical section"
        same "$(issue kind kind=openmp-barriers)" ""
    done
}

@test "contended atomic updates are reported at their line" {
    need_translator
    for mode in count full; do
        profile SPOT_MODE=$mode OMP_WAIT_POLICY=passive "$TIMED.gomp" atomics
        near "$(issue line kind=lock-contention evidence=atomic)" "$(marked_line timed.c atomic)" 0.02
    done
}

@test "serial code and a long single construct are named, and equal work raises no issue" {
    for runtime in $(runtimes timed llvm); do
        echo "$runtime"
        profile SPOT_MODE=time "$TIMED.$runtime" serial
        same "$(issue function kind=openmp-serial)" prepare
        profile SPOT_MODE=time "$TIMED.$runtime" single
        issue evidence kind=openmp-serial | grep "single construct"
        profile SPOT_MODE=time "$TIMED.$runtime" balanced
        same "$(issue kind 'kind=openmp-(serial|barriers)|lock-contention')" ""
    done
}

@test "a team bound to one CPU is reported, and a team with a CPU each is not" {
    need_two_cpus
    need taskset
    local cpu
    cpu=$(awk '/^Cpus_allowed_list/ { print $2 + 0 }' /proc/self/status)
    profile SPOT_MODE=time taskset -c "$cpu" "$TIMED.gomp" balanced
    issue evidence kind=oversubscription | grep "2 threads run on 1 core (CPU $cpu)"
    profile SPOT_MODE=time "$TIMED.gomp" balanced
    same "$(issue kind kind=oversubscription)" ""
}

@test "the barriers example: each flaw is found, and gone in the next version" {
    need_two_cpus
    make -s -f "$SOURCE/examples/Makefile" barriers/barriers
    export OMP_NUM_THREADS=2 OMP_WAIT_POLICY=passive SPOT_MODE=time
    profile barriers/barriers regions 2000
    same "$(region calls | sum)" 6000
    issue evidence kind=openmp-barriers function=regions | grep "lose"
    barriers/barriers dynamic 2000 | diff - output
    profile barriers/barriers nowait
    same "$(issue kind 'kind=openmp-(barriers|imbalance)')" openmp-imbalance
    profile barriers/barriers dynamic
    same "$(issue kind 'kind=openmp-(barriers|imbalance)')" ""
}
