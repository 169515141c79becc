#!/usr/bin/env bats
# Under limits, spot takes a small share and records less, and the program gets what it would without spot.
load ../../lib/common
load ../../lib/harm
load ../../lib/scenes

setup_file() {
    cd "$BATS_FILE_TMPDIR" || return
    build_scenes limits
}

@test "64 threads whose stacks fill nine tenths of the address space" {
    ulimit -s 8192 -v 590000
    scene limits many-threads
    grep -qx 'all ran' native
}

@test "with a gigabyte, each of them is timed" {
    ulimit -s 8192 -v 1000000
    spotted ./limits many-threads
    [ "$(spot-report --view threads --format csv run_*.h5 | cell thread | sort -u | wc -l)" -eq 65 ]
}

@test "and so is each thread of an OpenMP team" {
    printf 'int main(void) {\n#pragma omp parallel\nfor (volatile int i = 0; i < 100000; i++);\n}\n' | cc -fopenmp -x c -o team -
    ulimit -s 8192 -v 1000000
    spotted OMP_NUM_THREADS=64 OMP_WAIT_POLICY=passive ./team
    [ "$(spot-report --view runs --format csv run_*.h5 | cell threads)" -eq 64 ]
}

@test "a program that runs out of address space or data gets back all but 16 MB, and is still sampled" {
    need_translator
    for limit in --as --data; do
        native=$(prlimit $limit=4000000000 ./limits take-all-memory | tail -n 1)
        holds "$native > 3000"
        rm -rf sample
        got=$(prlimit $limit=4000000000 env SPOT_DIR=sample LD_PRELOAD="$LIBSPOT" ./limits take-all-memory | tail -n 1)
        # The library and its tables keep up to 12 MB, and a thread keeps some more (docs/how-it-works.md).
        holds "$got > $native - 16"
        report_says "gave back what it could"
        holds "$(sampled_s sample) > 0.1"
    done
}

@test "a program lowers its own limit" {
    scene limits lower-own-limit
    grep -qx 'the heap grows: 1' native
    need_translator
    report_says "gave back what it could" count
}

@test "a generous limit, and failures that are not for want of memory, cost nothing" {
    need_translator
    scene limits fail-otherwise
    [ "$(counted_flops)" -ge 1000000 ]
    spot-report count/run_*.h5 | tr -s ' \n' ' ' | lacks "limit on memory" "count mode"
}

@test "mlockall fills the program's memory and not spot's tables" {
    scene limits lock-memory
    grep -qx refused native && skip "locked memory is limited"
    grep -qx 'resident: 1 1, under 30 MB: 1' native
}

@test "an ordinary user's mlockall succeeds and fails as it does without spot" {
    ulimit -l 8192 || skip "locked memory is limited"
    [ "$(id -u)" -ne 0 ] || limited=(setpriv --bounding-set=-ipc_lock --inh-caps=-all)
    unchanged "${limited[@]}" ./limits lock-memory
    grep -qx 'resident: 1 1, under 30 MB: 1' native
    ulimit -l 64
    unchanged "${limited[@]}" ./limits lock-memory
    grep -qx refused native
}

@test "counters leave the program all its descriptors" {
    export SPOT_EVENTS=perf::PAGE-FAULTS,perf::TASK-CLOCK
    spotted SPOT_DIR=trial ./limits lower-own-limit 2>said
    [ ! -s said ] || skip "perf events cannot be counted here"
    for name in open-all-descriptors connect-all-descriptors; do
        rm -rf sample
        unchanged prlimit --nofile=256 ./limits $name
        report_says "needed the descriptors"
    done
}

@test "a wrapper walks a deep stack only while it can afford to" {
    spotted ./limits sleep-deep-down
    spot-report --view paths --format csv run_*.h5 >paths.csv
    whole=$(cell voluntary_switches 'path=main.*descend.*usleep$' <paths.csv | sum)
    short=$(cell voluntary_switches 'path=^.unknown.*descend.*usleep$' <paths.csv | sum)
    holds "$whole > 0 && $short > $whole"
}
