#!/usr/bin/env bats
# The examples, at small sizes, get the advice that they exist to show, and lose it once it is taken.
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

# kinds VERSION FUNCTION [OPTION...]: the kinds of the cache issues in that function, worst first, on one line.
kinds() {
    spot-report --view issues --format csv "${@:3}" "$1.h5" | tee issues.csv |
        cell kind "function=^$2" 'class=slowspot|opportunity' 'kind=^(?!not-vectorized)' | xargs
    cat issues.csv >&2
}

# figure COLUMN VERSION FUNCTION [OPTION...]: of that function's loop with most fetches.
figure() {
    spot-report --view loops --format csv "${@:4}" "$2.h5" >loops.csv
    paste <(cell fetches "function=^$3" <loops.csv) <(cell "$1" "function=^$3" <loops.csv) | sort -gr | awk '{ print $2; exit }'
}

@test "array-init fetches a line for every 16th store by rows, and for every store by columns" {
    profile array-init rows 20000
    profile array-init columns 20000
    near "$(figure fetch_ratio rows fill --cache 64K)" 1/16 0.1
    near "$(figure fetch_ratio columns fill --cache 64K)" 1 0.1
    [ -z "$(kinds rows fill --cache 64K)" ]
    [ -z "$(kinds rows fill)" ]
    [[ $(kinds columns fill) == loop-nesting* ]]
    [ "$(kinds columns fill --cache 64K)" = loop-nesting ]
    near "$(cell saved_fetches kind=nesting <issues.csv)" "20000 * 112 * 15 / 16" 0.1
    [ -n "$(cell kind 'line=^16$' 'other_line=^14$' 'object=array-init.c:24' 'evidence=448 B' <issues.csv)" ]
    [ -z "$(kinds columns fill --cache 64M)" ]
}

@test "matmul's loop orders rank as their strides say, and the advised block is near the best" {
    local order block best
    local -A fetches
    for order in ijk ikj jik jki kij kji; do
        profile matmul $order 200
        fetches[$order]=$(metric fetches $order.h5 --cache 8K)
    done
    holds "3 * ${fetches[ikj]} < ${fetches[ijk]} && 3 * ${fetches[kij]} < ${fetches[jik]}"
    # The strides give 16 fetches to 9, and so small a cache's estimates can be a fifth off.
    holds "1.3 * ${fetches[ijk]} < ${fetches[jki]} && 1.3 * ${fetches[jik]} < ${fetches[kji]}"
    for order in ijk jik jki kji; do
        [[ $(kinds $order multiply --cache 8K) == loop-nesting* ]]
    done
    [ "$(kinds kij multiply --cache 64K)" = temporal-blocking ]
    [ "$(kinds ikj multiply --cache 64K)" = temporal-blocking ]

    for block in 16 32 80 128 "$(sed -n 's/.*blocks of \([0-9]*\) x.*/\1/p' issues.csv)"; do
        profile matmul blocked 200 "$block"
        metric fetches blocked.h5 --cache 64K >>sweep
    done
    best=$(sort -g sweep | head -n 1)
    holds "$(tail -n 1 sweep) < 2 * $best && 5 * $(tail -n 1 sweep) < $(metric fetches ikj.h5 --cache 64K)"
    [ -z "$(kinds blocked multiply --cache 64K)" ]
}

@test "quantum-register needs its field split out, as the corrected fetch ratio predicts, and then fusion" {
    local version
    for version in structures split fused; do
        profile quantum-register $version 131072 10
    done
    [[ $(kinds structures gates --cache 256K) == fetch-utilization\ fetch-utilization* ]]
    [[ $(kinds split gates --cache 256K) == loop-fusion* ]]
    [ -n "$(cell kind kind=fusion 'line=^41$' 'other_line=^38$' <issues.csv)" ]
    [[ $(kinds fused gates --cache 256K) != *@(fusion|utilization)* ]]
    spot-report --view curves --format csv --loop loop1 structures.h5 >curves.csv
    near "$(cell corrected_fetch_ratio 'cache_bytes=^262144$' <curves.csv)" "$(figure fetch_ratio split gates --cache 256K)" 0.15
}

@test "car-database shows random access, poor utilization and missing blocks in turn" {
    local version
    for version in list prefetched array fields blocked; do
        profile car-database $version 40000 60 2048
    done
    [[ $(kinds list ask --cache 64K) == random-access* ]]
    grep -q 'chasing pointers' issues.csv
    [[ $(kinds prefetched ask --cache 64K) != *@(random|prefetch-)* ]]
    [[ $(kinds array ask --cache 64K) == fetch-utilization* ]]
    [ "$(kinds fields ask --cache 64K)" = temporal-blocking ]
    grep -qE 'blocks of (2048|4096) elements' issues.csv
    [ -z "$(kinds blocked ask --cache 64K)" ]
}

@test "gauss needs panels of pivots" {
    profile gauss plain 400
    profile gauss blocked 400
    # The search for a pivot walks down a column, which costs about as much as the least that spot reports.
    [[ $(kinds plain eliminate --cache 128K) == temporal-blocking?( loop-nesting) ]]
    grep -qE 'blocks of (16|32) pivots' issues.csv
    [[ $(kinds blocked '' --cache 128K) != *blocking* ]]
}

@test "nbody's positions are falsely shared and written back until they leave the forces" {
    local version
    for version in structure split private; do
        profile nbody $version 1500 3
    done
    [[ $(kinds structure forces --cache 32K) == *writeback-utilization* ]]
    [[ $(kinds structure forces --cache 1M) == false-sharing* ]]
    [[ $(kinds split forces --cache 32K) != *@(false-sharing|utilization)* ]]
    [ -z "$(kinds private forces --cache 1M)" ]
}

@test "default mode finds the causes in data that is larger than its windows" {
    MODE=sample profile quantum-register structures 4194304 100
    [[ $(kinds structures gates --cache 1M) == fetch-utilization* ]]
    MODE=sample profile car-database fields 4000000 1500
    [[ $(kinds fields ask --cache 1M) == *temporal-blocking* ]]
}
