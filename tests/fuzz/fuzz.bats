#!/usr/bin/env bats
# Short seeded runs of the targets of `make fuzz`. Each starts from its seed alone.
load ../lib/common

setup_file() {
    [ -f "$SPOT_BUILD/Makefile" ] || skip "not a build folder"
    need clang
    echo 'int LLVMFuzzerTestOneInput(void) { return 0; }' |
        clang -fsanitize=fuzzer,address -x c - -o "$BATS_FILE_TMPDIR/probe" || skip "libFuzzer is not installed"
}

# survives TARGET RUNS
survives() {
    MAKEFLAGS='' run make -s -j"$(nproc)" -C "$SPOT_BUILD" "fuzz-$1" FUZZ_CORPUS="$PWD" \
        FUZZ_OPTIONS="-seed=1 -runs=$2 -use_cmp=0 -use_counters=0 -reload=0"
    tail -n 60 <<<"$output"
    [ "$status" -eq 0 ]
    [[ $output == *"Done $2 runs"* ]]
}

@test "fuzzing sizes and times finds nothing" {
    survives quantities 30000
}

@test "fuzzing platform files finds nothing" {
    survives platform 1000
}

@test "fuzzing the tables of a file finds nothing" {
    survives tables 1000
}

@test "fuzzing spot-report over edited tables finds nothing" {
    survives views 150
}
