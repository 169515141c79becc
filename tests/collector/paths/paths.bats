#!/usr/bin/env bats
# Call paths, their views and their exports.
# bats file_tags=offline
load ../../lib/common
load ../../lib/paths

setup_file() {
    cd "$BATS_FILE_TMPDIR" || return
    local name
    for name in shares stacks; do
        gcc -O2 -g -fomit-frame-pointer -o "$name" "$PROGRAMS/paths/$name.c"
    done
    gcc -O2 -g -fopenmp -o regions "$PROGRAMS/paths/regions.c"
    spotted SPOT_MODE=time SPOT_DIR=shared ./shares >heavy_share
}

# profile PROGRAM [ARGUMENT...]: runs a test program in time mode, and leaves its paths in paths.csv.
profile() {
    spotted SPOT_MODE=time "$BATS_FILE_TMPDIR/$1" "${@:2}" >output
    spot-report --view paths --format csv run_*.h5 >paths.csv
}

# share_of REGEX: the share of all CPU time on and below the matching paths.
# Each scene spends all its time on one path. The bounds leave some of its few dozen samples to the program's start.
share_of() {
    cell total_share "path=$1" <paths.csv | sum
}

@test "a rare, heavy caller and a frequent, light one each get their true share of a callee" {
    spot-report --view callgraph --format csv "$BATS_FILE_TMPDIR/shared" >arcs.csv
    heavy=$(cell time_s caller=^heavy callee=^callee <arcs.csv)
    light=$(cell time_s caller=^light callee=^callee <arcs.csv)
    # Each of the six phases can gain or lose a sample at its ends, of a hundred or more in all.
    within "$heavy / ($heavy + $light)" "$(cat "$BATS_FILE_TMPDIR/heavy_share")" 0.05
}

@test "calls are unknown in time mode, and not zero" {
    spot-report --view functions --format csv "$BATS_FILE_TMPDIR/shared" >functions.csv
    same "$(cell calls_basis function=^callee <functions.csv)" unavailable
    blank calls function=^callee <functions.csv
    [ -d /sys/class/powercap ] || blank energy_j function=^callee <functions.csv
}

@test "count mode gives exact calls for functions, arcs and paths" {
    need_translator
    spotted SPOT_MODE=count "$BATS_FILE_TMPDIR/shares"
    spot-report --view functions --format csv run_*.h5 >functions.csv
    same "$(cell calls function=^callee <functions.csv)" 300003
    same "$(cell calls_basis function=^callee <functions.csv)" exact
    same "$(spot-report --view callgraph --format csv run_*.h5 | cell calls caller=^heavy callee=^callee)" 3
    same "$(spot-report --view paths --format csv run_*.h5 | cell calls 'path=light > callee$')" 300000
}

@test "translated code unwinds, and nothing of spot's shows among paths and calls" {
    need_translator
    for mode in sample count full; do
        spotted SPOT_MODE=$mode SPOT_DIR=$mode "$BATS_FILE_TMPDIR/stacks" signal
        spot-report --view paths --format csv $mode >paths.csv
        holds "$(share_of 'main > signalled > .* > on_signal > leaf$') > 0.7"
        no_rows 'path=> \(spot\)' <paths.csv
        spot-report --view functions --format csv $mode >functions.csv
        no_rows 'module=libspot|Zydis' <functions.csv
        no_rows 'function=spot_|fingerprint|end_at_exit|dl_iterate_phdr' <functions.csv
    done
    same "$(cell calls function=^leaf <functions.csv) $(cell calls function=^sigaction <functions.csv)" "1 1"
}

@test "the default mode estimates calls, and says so" {
    need_translator
    spotted "$BATS_FILE_TMPDIR/shares"
    spot-report --view functions --format csv run_*.h5 >functions.csv
    # Nearly all calls come in three bursts, which only a few windows meet.
    near "$(cell calls function=^callee <functions.csv)" 300003 0.6
    same "$(cell calls_basis function=^callee <functions.csv)" sampled
}

@test "time in the kernel goes to the path that made the call" {
    profile stacks kernel
    holds "$(share_of 'main > read_zeros > read$') > 0.8"
}

@test "time in MPI shows the callers above the program's own wrapper, and MPI can start the recording" {
    need mpicc.openmpi
    mpicc.openmpi -O2 -g -o exchange "$PROGRAMS/paths/exchange.c"
    timeout 100 mpirun.openmpi --bind-to none -n 2 --mca mpi_yield_when_idle 0 \
        env LD_PRELOAD="$LIBSPOT" SPOT_MODE=time SPOT_START_AT=MPI_Barrier ./exchange
    spot-report --view paths --format csv --rank 0 run_*.h5 >paths.csv
    holds "$(cell total_s 'path=main > solve > exchange > MPI_Barrier$' <paths.csv) > 0.05"
    no_rows path=MPI_Init <paths.csv
}

@test "recursion counts once, and its paths stay short" {
    profile stacks recursion 2000
    holds "$(share_of 'main > (ping > pong > ){1,3}ping > leaf$') > 0.9"
    spot-report --view functions --format csv run_*.h5 >functions.csv
    # The recursion itself may get a few samples. Counted at each level, pong would have a multiple.
    near "$(cell total_s function=^pong <functions.csv)" "$(cell total_s function=^leaf <functions.csv)" 0.1
}

@test "a stack too deep to walk keeps its inner end and says that callers are unknown" {
    profile stacks recursion 30000
    holds "$(share_of '^\(unknown calls\) > .*ping > leaf$') > 0.8"
    holds "$(metric complete_paths run_*.h5) < 0.2"
}

@test "paths lead through a signal handler" {
    profile stacks signal
    holds "$(share_of 'main > signalled > .* > on_signal > leaf$') > 0.9"
}

@test "paths lead through the vDSO and linkage stubs" {
    profile stacks vdso
    holds "$(share_of 'main > read_clock$') > 0.9"
    holds "$(metric complete_paths run_*.h5) > 0.95"
}

@test "a coroutine's stack is walked as far as it goes" {
    profile stacks coroutine
    holds "$(share_of 'coroutine_body > leaf$') > 0.9"
}

@test "the callers of assembly without unwind data are found, with the gap marked" {
    [ "$(uname -m)" = x86_64 ] || skip "x86-64 assembly"
    profile stacks undescribed
    cat paths.csv
    holds "$(share_of 'main > call_assembly[^>]* > \(unknown calls\) > undescribed$') > 0.8"
}

@test "wrong unwind data does not harm the program" {
    [ "$(uname -m)" = x86_64 ] || skip "x86-64 assembly"
    profile stacks misdescribed
    same "$(cat output)" "done"
    holds "$(share_of '^\(unknown calls\) > misdescribed$') > 0.8"
}

@test "an OpenMP worker's paths hang under the code that opened the region" {
    export OMP_WAIT_POLICY=passive
    profile regions
    spot-report --view paths --format csv --thread 1 run_*.h5 >worker.csv
    # A phase can gain or lose a tick of up to 10 ms at each end. The other caller would add a third.
    near "$(cell total_s 'path=main > first_caller > region > [^>]* > kernel$' <worker.csv)" 0.15 0.2
    near "$(cell total_s 'path=main > first_caller > region > [^>]* > kernel$' <paths.csv)" 0.3 0.2
    # The program's figure includes the wait for a core after the wake-up.
    near "$(cell total_wait_s 'path=take_lock$' <paths.csv)" "$(cat output)" 0.1
    same "$(spot-report --view functions --format csv --by thread run_*.h5 | cell thread function=^kernel | xargs)" "0 1"
}

@test "folded stacks add up to the CPU time" {
    spot-report --format folded "$BATS_FILE_TMPDIR/shared" >stacks.txt
    grep -q ';main;heavy;callee [0-9]*$' stacks.txt
    total=$(spot-report --view functions --format csv "$BATS_FILE_TMPDIR/shared" | cell self_s | sum)
    # Each stack is rounded to a microsecond.
    near "$(awk '{ sum += $NF } END { print sum / 1e6 }' stacks.txt)" "$total" 0.001
}

@test "callgrind_annotate reads the export and finds the same totals" {
    need callgrind_annotate
    spot-report --format callgrind -o callgrind.out "$BATS_FILE_TMPDIR/shared"
    callgrind_annotate --inclusive=yes --auto=no callgrind.out >annotated 2>errors
    [ ! -s errors ]
    total=$(spot-report --view functions --format csv "$BATS_FILE_TMPDIR/shared" | cell total_s function=^heavy)
    near "$(awk '/:heavy/ { gsub(",", "", $1); printf "%.9f\n", $1 / 1e9; exit }' annotated)" "$total" "$CSV_ROUNDING"
}

@test "over 99 % of the samples in LAMMPS unwind to their root" {
    need lmp
    spotted SPOT_MODE=time lmp -in "$SOURCE/tests/workloads/lammps-lj.in" -log none -screen none
    spot-report --view paths --format csv run_*.h5 >paths.csv
    holds "$(share_of '^[^(>][^>]*$') > 0.99"
}
