#!/usr/bin/env bats
# Times against what the program measured itself, and the issues that follow from them.
# bats file_tags=alone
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

# profile_steady [VARIABLE=VALUE...] PROGRAM: runs its ten unequal rounds, and again if they took a tenth longer than the
# planned 0.3 s, which shows that the threads lacked a core each. The fifth run counts in any case.
profile_steady() {
    local try
    for try in 1 2 3 4 5; do
        profile "$@" steady
        echo "run $try: $(tail -n 1 output)"
        if holds "$(truth elapsed_s) - $(truth setup_s) < 0.33"; then break; fi
    done
}

# In time mode the program and spot time the same stretches. They differ when a thread loses its core between their
# readings, for about a tick of 4 ms. These allow for that in five of the ten rounds, and for twice as much where a figure
# has more readings: an imbalance compares two threads, and tasks are handed from one to the other.
FIVE_TICKS_S=0.02
TEN_TICKS_S=0.04

# No single run this short can promise the target of 0.03. About ten windows of 8 ms hide a part of its 0.3 s, each at
# random either the third of a round in which both threads work or the rest. The balanced share of what is left is thus
# uncertain by about 0.02, and the efficiency by half that. So one run may be five such errors off, and the mean of four,
# which shows a bias, must meet the target.
@test "a built-in imbalance gives the efficiency of the formula within 0.03, in default mode" {
    local runtime errors
    for runtime in $(runtimes timed llvm mixed); do
        echo "$runtime"
        errors=0
        for _ in 1 2 3 4; do
            profile_steady "$TIMED.$runtime"
            within "$(metric openmp_efficiency spot.h5)" "$(truth efficiency)" 0.05
            errors+=" + $(metric openmp_efficiency spot.h5) - $(truth efficiency)"
            same "$(issue function kind=openmp-imbalance | grep -c unequal)" 1
        done
        within "($errors) / 4" 0 0.03
    done
}

@test "a thread that sleeps through its work leaves out the same windows as one that computes" {
    need_translator
    profile OMP_WAIT_POLICY=passive "$TIMED.gomp" sleeping
    # Windows take 0.03 s or more from the one that computes. The other may start a tick or three late.
    within "$(region imbalance_s)" 0 0.015
    holds "$(region work_s) < 2 * $(truth elapsed_s) - 0.03"
}

@test "waiting in a static libgomp is no work, spun or slept, with symbols or without" {
    need_two_cpus
    archive=$(gcc -print-file-name=libgomp.a)
    [ -f "$archive" ] || skip "libgomp.a is not installed"
    gcc -o named "$TIMED.o" "$archive" -pthread -ldl
    strip -o stripped named
    for case in "active ./named" "passive ./stripped"; do
        profile_steady SPOT_MODE=time OMP_WAIT_POLICY="${case% *}" "${case#* }"
        # These waits come from samples, which may be nearly a tick of 4 ms off for each thread and round of 30 ms.
        # Waiting that counted as work would add 0.33.
        within "$(metric openmp_efficiency spot.h5)" "$(truth efficiency)" 0.12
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
        within "$(region work_s)" "$(truth work_s)" $FIVE_TICKS_S
        within "$(region imbalance_s)" "$(truth imbalance_s)" $TEN_TICKS_S
        profile SPOT_MODE=time "$TIMED.$runtime" inner
        within "$(construct imbalance_s "line=^$(marked_line timed.c barrier)$" | sum)" "$(truth imbalance_s)" $TEN_TICKS_S
    done
}

@test "tasks that run at a barrier are work, under the code that opened the region" {
    for runtime in $(runtimes timed llvm); do
        echo "$runtime"
        profile SPOT_MODE=time "$TIMED.$runtime" tasks
        within "$(region work_s)" "$(truth work_s)" $TEN_TICKS_S
        within "$(construct work_s 'construct=^task$')" "$(truth work_s)" $TEN_TICKS_S
        spot-report --view functions --format csv spot.h5 >functions.csv
        # A tenth is for samples that meet a worker as it starts a task. Without its path, main would have half.
        holds "$(cell total_s 'function=^main$' <functions.csv) >= 0.9 * $(cell self_s module=timed <functions.csv | sum)"
    done
}

@test "waiting for a task's dependences is not work" {
    for runtime in $(runtimes timed llvm mixed); do
        echo "$runtime"
        profile SPOT_MODE=time "$TIMED.$runtime" dependence
        within "$(region work_s)" "$(truth work_s)" $TEN_TICKS_S
    done
}

@test "waiting at a critical section is timed and reported" {
    for runtime in $(runtimes timed llvm); do
        echo "$runtime"
        profile SPOT_MODE=time "$TIMED.$runtime" critical
        within "$(region lock_s)" "$(truth lock_s)" $FIVE_TICKS_S
        issue evidence kind=lock-contention | grep "critical section"
        no_issue kind=openmp-barriers
    done
}

@test "contended atomic updates are reported at their line" {
    need_translator
    for mode in count full; do
        profile SPOT_MODE=$mode OMP_WAIT_POLICY=passive "$TIMED.gomp" atomics
        # Compilers give the update the line of the directive, or that of the statement below it.
        within "$(issue line kind=lock-contention evidence=atomic)" "$(marked_line timed.c atomic)" 1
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
        no_issue 'kind=openmp-(serial|barriers)|lock-contention'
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
    no_issue kind=oversubscription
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
    no_issue 'kind=openmp-(barriers|imbalance)'
}
