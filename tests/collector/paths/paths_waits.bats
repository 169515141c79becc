#!/usr/bin/env bats
# Time off the CPU, and the wrappers of blocking calls.
# bats file_tags=alone
load ../../lib/common
load ../../lib/paths

setup_file() {
    cd "$BATS_FILE_TMPDIR" || return
    local name
    for name in waits crowd stuck guest; do
        gcc -O2 -g -pthread -fexceptions -o "$name" "$PROGRAMS/paths/$name.c"
    done
    gcc -o deny "$PROGRAMS/keeper/deny.c"
}

check_waits() {
    spotted "$@" "$BATS_FILE_TMPDIR/waits" >truth
    spot-report --view paths --format csv --thread 0 run_*.h5 >paths.csv
    [ "$(wc -l <truth)" -eq 8 ]
    while read -r name seconds; do
        path="main > ${name}[^>]*\$"
        [ "$name" != in_system_call ] || path='^\(unattributed\)$'
        blocked=$(cell total_wait_s "path=$path" <paths.csv | sum)
        echo "$name: $blocked of $seconds"
        # Of 0.15 s. Losing the core next to a call is in the program's figure and not in spot's, and next to a sleep
        # that no wrapper saw it is the other way round. This leaves room for a few time slices of that.
        within "$blocked" "$seconds" 0.02
    done < <(some <truth)
    # Of 30 sleeps, one or two may be over before the thread has left its core.
    holds "$(cell voluntary_switches 'path=in_sleeps.* > usleep$' <paths.csv) >= 28"
}

@test "sleeps, polls, locks, conditions, reads and joins land on their paths, and the rest is unattributed" {
    check_waits SPOT_MODE=time
}

@test "waits land on the same paths in the default mode, with perf_event_open denied" {
    check_waits "$BATS_FILE_TMPDIR/deny" perf_event_open
}

@test "losing the core is told from blocking" {
    queued=$(spotted SPOT_MODE=time "$BATS_FILE_TMPDIR/crowd")
    spot-report --view paths --format csv run_*.h5 >paths.csv
    # The truth is the kernel's queue time. Preemption goes to the next sample, which at the ends is on another path.
    near "$(cell preempted_s 'path=compete' <paths.csv | sum)" "$queued" 0.25
    holds "$(cell involuntary_switches 'path=compete' <paths.csv | sum) >= 10"
    holds "$(cell wait_s 'path=compete' <paths.csv | sum) < 0.1 * $queued"
}

@test "preemption is still found among sleeps that no wrapper sees" {
    queued=$(spotted SPOT_MODE=time "$BATS_FILE_TMPDIR/crowd" sleeps)
    spot-report --view functions --format csv --by thread run_*.h5 >functions.csv
    preempted=$(cell preempted_s 'thread=[12]' <functions.csv | sum)
    blocked=$(cell wait_s 'thread=[12]' <functions.csv | sum)
    # The kernel's queue time includes the delay after each wake-up, which counts as blocked here.
    holds "$preempted > 0.3 * $queued && $preempted < 1.25 * $queued && $blocked > 0.9 * 60 * 0.003"
}

@test "waiting for a thread in a trace window is left out, and a sleep beside it is not" {
    need_translator
    slept=$(spotted SPOT_OVERHEAD=50 "$BATS_FILE_TMPDIR/stuck")
    spot-report --view paths --format csv run_*.h5 >paths.csv
    # It computes for 1 s, so some of that was in windows.
    holds "$(cell total_s 'path=main > holder$' <paths.csv) < 0.95"
    held=$(for column in self_s preempted_s; do cell $column 'path=main > holder' <paths.csv; done | sum)
    # Of a run of 1 s. Each window's ends may be a tick apart for the two threads.
    within "$(cell total_wait_s 'path=waiter$' <paths.csv)" "$held" 0.15
    # The sleep is 0.3 s, and the program's own figure for it can only be longer than spot's.
    holds "$(cell total_wait_s 'path=sleeper$' <paths.csv) > 0.29"
    holds "$(cell total_wait_s 'path=sleeper$' <paths.csv) <= $slept + 0.02"
}

@test "a job that hangs shows where each thread was blocked when the signal came" {
    run -142 spotted "$BATS_FILE_TMPDIR/stuck" deadlock
    spot-report --view paths --format csv run_*.h5 >paths.csv
    # The alarm comes after 1 s, of which starting the thread takes some.
    holds "$(cell wait_s 'path=main > deadlock > pthread_join$' <paths.csv) > 0.7"
    holds "$(cell wait_s 'path=waiter > pthread_mutex_lock$' <paths.csv) > 0.7"
}

@test "results, errno, cancellation and vfork are as without spot" {
    for case in results cancel vfork; do
        expected=$(watched "$BATS_FILE_TMPDIR/guest" $case)
        for mode in sample count; do
            same "$(spotted SPOT_MODE=$mode "$BATS_FILE_TMPDIR/guest" $case)" "$expected"
        done
    done
}

@test "signal handlers may block, and may jump out of a blocking call" {
    same "$(spotted SPOT_MODE=time "$BATS_FILE_TMPDIR/guest" interrupt)" "done"
    same "$(spotted SPOT_MODE=count "$BATS_FILE_TMPDIR/guest" interrupt)" "done"
}

@test "a blocking call takes less than 2 KiB more stack" {
    holds "$(spotted "$BATS_FILE_TMPDIR/guest" stack) - $("$BATS_FILE_TMPDIR/guest" stack) < 2048"
}

@test "a library keeps its own select and wait, and its old kind of condition variable" {
    build_namesakes
    same "$(spotted ./namesakes)" "$(./namesakes)"
}
