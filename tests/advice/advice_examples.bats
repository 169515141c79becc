#!/usr/bin/env bats
# The examples, at small sizes, get the advice that they exist to show, and lose it once it is taken.
# shellcheck disable=SC2016 # the backquotes are those around names in the advice
load ../lib/common

export OMP_NUM_THREADS=2 OMP_WAIT_POLICY=passive

# profile EXAMPLE VERSION [SIZE...]: builds it, runs it in the mode $MODE or else in full, and leaves VERSION.h5.
profile() {
    need_translator
    need make cc
    make -s -f "$SOURCE/examples/Makefile" "$1/$1"
    rm -rf ranks "$2.h5"
    spotted SPOT_MODE="${MODE:-full}" SPOT_DIR=ranks timeout 120 "./$1/$1" "${@:2}"
    spot-merge -o "$2.h5" ranks
}

CACHE_ISSUES=('class=slowspot|opportunity' 'kind=^(?!not-vectorized)')

# A fetch figure is meant to be good to a tenth; cache_accuracy.bats holds it to that.
TOLERANCE=0.1

# list_issues VERSION [OPTION...]: leaves them in issues.csv.
list_issues() {
    spot-report --view issues --format csv "${@:2}" "$1.h5" >issues.csv
    cat issues.csv >&2
}

# kinds VERSION FUNCTION [OPTION...]: the kinds of the cache issues in that function, worst first, on one line.
kinds() {
    list_issues "$1" "${@:3}"
    cell kind "function=^$2" "${CACHE_ISSUES[@]}" <issues.csv | xargs
}

# is_free_of KINDS VERSION FUNCTION [OPTION...]: that function has no cache issue whose kind matches.
is_free_of() {
    list_issues "$2" "${@:4}"
    no_rows "kind=$1" "function=^$3" "${CACHE_ISSUES[@]}" <issues.csv
}

# figure COLUMN VERSION FUNCTION [OPTION...]: of that function's loop with most fetches.
figure() {
    spot-report --view loops --format csv "${@:4}" "$2.h5" >loops.csv
    paste <(cell fetches "function=^$3" <loops.csv) <(cell "$1" "function=^$3" <loops.csv) | sort -gr | awk '{ print $2; exit }'
}

@test "array-init fetches a line for every 16th store by rows, and for every store by columns" {
    profile array-init rows 20000
    profile array-init columns 20000
    near "$(figure fetch_ratio rows fill --cache 64K)" 1/16 $TOLERANCE
    near "$(figure fetch_ratio columns fill --cache 64K)" 1 $TOLERANCE
    is_free_of . rows fill --cache 64K
    is_free_of . rows fill
    [[ $(kinds columns fill) == loop-nesting* ]]
    same "$(kinds columns fill --cache 64K)" loop-nesting
    near "$(cell saved_fetches kind=nesting <issues.csv)" "20000 * 112 * 15 / 16" $TOLERANCE
    cell kind 'line=^16$' 'other_line=^14$' 'object=^table$' 'evidence=448 B' <issues.csv
    is_free_of . columns fill --cache 64M
}

@test "matmul's loop orders rank as their strides say, and the advised block is near the best" {
    local order block best
    local -A fetches
    for order in ijk ikj jik jki kij kji; do
        profile matmul $order 200
        fetches[$order]=$(metric fetches $order.h5 --cache 8K)
    done
    # The strides give 1, 9 and 16 fetches for every 8 trips. The factors leave the last two figures 8 % each.
    holds "3 * ${fetches[ikj]} < ${fetches[ijk]} && 3 * ${fetches[kij]} < ${fetches[jik]}"
    holds "1.5 * ${fetches[ijk]} < ${fetches[jki]} && 1.5 * ${fetches[jik]} < ${fetches[kji]}"
    for order in ijk jik jki kji; do
        [[ $(kinds $order multiply --cache 8K) == loop-nesting* ]]
    done
    same "$(kinds kij multiply --cache 64K)" temporal-blocking
    same "$(kinds ikj multiply --cache 64K)" temporal-blocking

    for block in 16 32 80 128 "$(sed -n 's/.*blocks of \([0-9]*\) x.*/\1/p' issues.csv)"; do
        profile matmul blocked 200 "$block"
        metric fetches blocked.h5 --cache 64K >>sweep
    done
    best=$(sort -g sweep | head -n 1)
    # Fetches fall with the side of a block while it fits, so the advice may be one halving short of the best. A side
    # of 32 or more saves far over 5 times.
    holds "$(tail -n 1 sweep) < 2 * $best && 5 * $(tail -n 1 sweep) < $(metric fetches ikj.h5 --cache 64K)"
    is_free_of . blocked multiply --cache 64K
}

@test "quantum-register needs its field split out, as the corrected fetch ratio predicts, and then fusion" {
    local version
    for version in structures split fused; do
        profile quantum-register $version 131072 10
    done
    [[ $(kinds structures gates --cache 256K) == fetch-utilization?( loop-fusion) ]]
    cell kind kind=utilization 'evidence=only `state` of `struct node`.*also helps in 2 more places' <issues.csv
    [[ $(kinds split gates --cache 256K) == loop-fusion* ]]
    cell kind kind=fusion 'line=^41$' 'other_line=^38$' <issues.csv
    is_free_of 'fusion|utilization' fused gates --cache 256K
    spot-report --view curves --format csv --loop loop1 structures.h5 >curves.csv
    # Both sides are estimates, and their errors of a tenth add as squares.
    near "$(cell corrected_fetch_ratio 'cache_bytes=^262144$' <curves.csv)" "$(figure fetch_ratio split gates --cache 256K)" 0.15
}

@test "car-database shows random access, poor utilization and missing blocks in turn" {
    local version
    for version in list prefetched array fields blocked; do
        profile car-database $version 40000 60 2048
    done
    [[ $(kinds list ask --cache 64K) == random-access* ]]
    grep -q 'chasing pointers' issues.csv
    is_free_of 'random|prefetch-' prefetched ask --cache 64K
    [[ $(kinds array ask --cache 64K) == fetch-utilization* ]]
    same "$(kinds fields ask --cache 64K)" temporal-blocking
    grep -qE 'blocks of (2048|4096) elements' issues.csv
    is_free_of . blocked ask --cache 64K
}

@test "gauss needs panels of pivots" {
    profile gauss plain 400
    profile gauss blocked 400
    # The search for a pivot walks down a column, which costs about as much as the least that spot reports.
    [[ $(kinds plain eliminate --cache 128K) == temporal-blocking?( loop-nesting) ]]
    grep -qE 'blocks of (16|32) pivots' issues.csv
    is_free_of blocking blocked '' --cache 128K
}

@test "nbody's positions are falsely shared and written back until they leave the forces" {
    local version
    for version in structure split private; do
        profile nbody $version 1500 3
    done
    [[ $(kinds structure forces --cache 32K) == *writeback-utilization* ]]
    [[ $(kinds structure forces --cache 1M) == false-sharing* ]]
    is_free_of 'false-sharing|utilization' split forces --cache 32K
    is_free_of . private forces --cache 1M
}

@test "default mode finds the causes in data that is larger than its windows" {
    MODE=sample profile quantum-register structures 4194304 100
    [[ $(kinds structures gates --cache 1M) == fetch-utilization* ]]
    MODE=sample profile car-database fields 4000000 1500
    [[ $(kinds fields ask --cache 1M) == *temporal-blocking* ]]
}
