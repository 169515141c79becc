#!/usr/bin/env bats
# Other tools and libraries in the same process: those that look up, patch or replace what spot wraps.
# shellcheck disable=SC2154 # mpi.bash sets program
load ../../lib/common
load ../../lib/harm
load ../../lib/scenes

setup_file() {
    cd "$BATS_FILE_TMPDIR" || return
    [ "$(uname -m)" = x86_64 ] || skip "the programs are written for x86-64"
    ulimit -c 0
    build_scenes lookups
    build_scenes checked
}

# library NAME: prints the path of an installed one.
library() {
    compgen -G "/usr/lib/*/$1" || compgen -G "/usr/lib64/$1"
}

# A new export needs a look at who else uses its name: docs/contributing.md says how.
@test "libspot exports what is listed, and dlsym can see only what is listed so" {
    nm -D --defined-only --with-symbol-versions "$LIBSPOT" | awk '$2 != "A" { print $3 }' |
        sed -E 's/^(P?MPI|mpi|GOMP)_[A-Za-z0-9_]+/\1_*/; s/@@.*//; s/@.*/ hidden/' | LC_ALL=C sort -u >exported
    grep -v '^#' "$PROGRAMS/harm/exports.txt" | diff - exported
}

@test "a library that patches the munmap that dlsym finds hears of free" {
    scene lookups hook-munmap
    grep -qx '2 unmappings' native
    scene lookups name-libraries
    grep -qx 'GOMP_parallel: none' native
}

@test "spot's own calls reach libc, whatever replaces its functions" {
    cc -shared -fPIC -fno-builtin -w -o traps.so "$PROGRAMS/harm/traps.c"
    PRELOAD=$LIBSPOT:$PWD/traps.so scene lookups hook-munmap
    PRELOAD=$PWD/traps.so:$LIBSPOT scene checked clean
}

@test "a faked clock does not reach the profile" {
    faker=$(library faketime/libfaketimeMT.so.1) || skip "libfaketime is not installed"
    export FAKETIME='+0 x1000'
    PRELOAD=$LIBSPOT:$faker scene lookups name-libraries
    SECONDS=0
    LD_PRELOAD=$LIBSPOT:$faker timeout -s KILL 60 ./checked leak
    # The shell counts whole seconds. The faked clock would show a thousand times as many.
    holds "$(metric elapsed_s run_*.h5) < $SECONDS + 1"
}

@test "tcmalloc is preloaded before or after spot" {
    allocator=$(library libtcmalloc_minimal.so.4) || skip "tcmalloc is not installed"
    PRELOAD=$allocator:$LIBSPOT scene checked clean
    PRELOAD=$LIBSPOT:$allocator scene checked clean
}

# arrays_have MARK...: each of those lines of arrays.cpp has made one object that was used, of 80 kB.
# Alignment adds up to 255 bytes.
arrays_have() {
    spot-report --view objects --format csv run_*.h5 >objects.csv
    for mark; do
        near "$(cell bytes "object=arrays.cpp:$(line_of harm/arrays.cpp "// $mark")\$" 'accesses=^[1-9]' <objects.csv | sum)" 80000 0.01
    done
    rm run_*.h5
}

@test "C++ arrays have their sites whatever allocator has operator new, and its failures stay its own" {
    need_translator
    g++ -std=c++17 -O1 -g -w -o lazy "$PROGRAMS/harm/arrays.cpp"
    g++ -std=c++17 -O1 -g -w -Wl,-z,now -o now "$PROGRAMS/harm/arrays.cpp"
    for name in libstdc++.so.6 libjemalloc.so.2 libtcmalloc_minimal.so.4; do
        allocator=$(library $name) || continue
        for order in "$LIBSPOT:$allocator ./lazy" "$allocator:$LIBSPOT ./now"; do
            same "$(SPOT_MODE=full LD_PRELOAD=${order% *} "${order##* }" | xargs)" "handler thrown"
            arrays_have plain again aligned quiet
        done
    done
    g++ -DPOOL -shared -fPIC -o pool.so "$PROGRAMS/harm/arrays.cpp"
    SPOT_MODE=full LD_PRELOAD=$LIBSPOT:$PWD/pool.so ./now arrays
    arrays_have plain again
}

# sanitized COMPILER SANITIZER BUG FINDING [FLAG...]: a clean run is unchanged and timed, and a bug is still found.
sanitized() {
    rm -f checked
    "$1" -O1 -g -pthread -fsanitize="$2" "${@:5}" -o checked "$PROGRAMS/harm/checked.c" -ldl || skip "$1 lacks it"
    ./checked clean || skip "it does not run on this kernel"
    scene checked clean
    # Several samples, even at a tick of 10 ms.
    holds "$(sampled_s sample) > 0.03"
    need_translator
    report_says "built with a sanitizer"
    unmeasured flops count/run_*.h5
    outcome ./checked "$3" >native
    outcome env LD_PRELOAD="$LIBSPOT" ./checked "$3" >spotted
    grep -q "$4" spotted
    same "$(tail -n 1 spotted)" "$(tail -n 1 native)"
}

@test "gcc's AddressSanitizer" { sanitized gcc address leak "detected memory leaks"; }
@test "gcc's AddressSanitizer, linked statically" { sanitized gcc address leak "detected memory leaks" -static-libasan; }
@test "gcc's LeakSanitizer" { sanitized gcc leak leak "detected memory leaks"; }
@test "gcc's ThreadSanitizer" { sanitized gcc thread race "data race"; }
@test "clang's AddressSanitizer" { sanitized clang address leak "detected memory leaks"; }
@test "clang's MemorySanitizer" { sanitized clang memory read-unset "use-of-uninitialized-value"; }
@test "clang's ThreadSanitizer" { sanitized clang thread race "data race"; }

@test "what the loader allocates is no leak" {
    echo '__thread char large[100000]; void touch(void) { large[0] = 1; }' | cc -shared -fPIC -x c -o storage.so -
    rm checked
    build_scenes checked -fsanitize=leak || skip "cc lacks LeakSanitizer"
    scene checked load-storage
}

@test "an AddressSanitizer build has its MPI figures" {
    load ../../lib/mpi
    build openmpi mpicc ring -fsanitize=address "$MPI_PROGRAMS/ring.c"
    launch 3 ASAN_OPTIONS=detect_leaks=0 "$program"
    matches_hand_count ring
}

@test "gdb runs the program to its end, and stops at its breakpoints" {
    need gdb
    gdb -q -batch -ex run --args ./lookups name-libraries 2>&1 | grep -q 'exited normally' || skip "gdb cannot trace here"
    run -0 spotted SPOT_DIR=sample SPOT_MODE=count gdb -q -batch -ex 'break run_threads' -ex run -ex continue \
        --args ./checked clean
    [[ $output == *"Breakpoint 1, run_threads"*"exited normally"* ]]
    report_says "under a debugger"
    lacks "too briefly" "under a debugger" <report
}

@test "under strace there are samples" {
    need strace
    strace -o /dev/null true || skip "strace cannot trace here"
    spotted strace -o /dev/null ./checked leak
    holds "$(sampled_s .) > 0"
}

@test "Valgrind runs the program to its end" {
    need valgrind
    unchanged valgrind -q --tool=none ./checked leak
    same "$(cat native)" "status 0"
}

@test "gprof's own samples find the program" {
    need gprof
    cc -O1 -pg -pthread -o profiled "$PROGRAMS/harm/limits.c"
    spotted SPOT_MODE=count ./profiled compute
    holds "$(gprof -b -p profiled | awk '$1 + 0 > 0 { print $3 }' | sum) > 0.05" # five of its ticks
}

@test "a program without libc takes the thread pointer for itself" {
    cc -O1 -nostdlib -fno-stack-protector -pie -fPIE -o bare "$PROGRAMS/harm/bare.c"
    scene bare all 5
    report_says "does not use libc"
}
