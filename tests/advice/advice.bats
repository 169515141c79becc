#!/usr/bin/env bats
# Every kind of cache issue is found in each of its cases, and is gone from the fixed version.
# shellcheck disable=SC2016 # the backquotes are those around names in the advice
load ../lib/common
load ../lib/advice

setup_file() {
    gcc -O2 -c "$CASES/driver.c" -o "$BATS_FILE_TMPDIR/driver.o"
}

setup() {
    need_translator
    need gcc g++ gfortran clang clang++
    cd "$BATS_TEST_TMPDIR" || return
    ln -s "$BATS_FILE_TMPDIR/driver.o" .
}

# Not -march=native: the code, and so the advice, must be the same on every processor that can run it.
VECTORS="-march=x86-64-v3 -mtune=znver3"
grep -qsw avx2 /proc/cpuinfo || VECTORS=

# The cases of a kind take turns with these builds. bench/accuracy/advice/score can try them all.
BUILDS=("gcc -O2" "clang -O3 $VECTORS" "gcc -O3 $VECTORS" "clang -O2")

# figure_of COLUMN KIND: of its first issue in the flawed version.
figure_of() {
    cell "$1" "kind=^$2\$" <flawed.csv | head -n 1
}

# check_kind KIND [COLUMN=REGEX...]: the patterns must hold for the issue in every case.
check_kind() {
    local kind=$1 turn=$((${#1} % 2 * 2)) file
    shift
    for file in "$CASES/$kind"/*; do
        echo "${file##*/} with ${BUILDS[turn % 4]}"
        # shellcheck disable=SC2086 # a build is a compiler and its flags
        build_case "$file" ${BUILDS[turn++ % 4]}
        case_issues "$file" flawed
        case_issues "$file" fixed
        cat flawed.csv fixed.csv
        is_found "$kind"
        is_gone "$kind"
        cell kind "kind=^$kind\$" 'file=programs/advice/' 'line=^[1-9]' 'object=.' 'evidence=[0-9]' \
            'advice=\n +[0-9]+  ' "$@" <flawed.csv
        no_rows "kind=^$kind\$" 'file=.' 'advice=before:|use\(' <flawed.csv
        holds "0 < $(figure_of severity "$kind") && $(figure_of severity_high "$kind") <= 1"
        holds "$(figure_of severity_low "$kind") <= $(figure_of severity "$kind")"
        holds "$(figure_of severity "$kind") <= $(figure_of severity_high "$kind")"
        holds "$(cell severity 'class=slowspot|opportunity' <flawed.csv | paste -sd+) <= 1"
    done
}

@test "fetch-utilization" {
    check_kind fetch-utilization 'object=particles|state'
}

@test "writeback-utilization" {
    check_kind writeback-utilization 'object=records|cells'
}

@test "communication-utilization" {
    check_kind communication-utilization 'other_line=^[1-9]'
}

@test "loop-nesting" {
    check_kind loop-nesting 'other_line=^[1-9]' 'advice=^Interchange the (`\w+` loop .* and the `\w+` loop|loops: move the `\w+` loop)'
}

@test "random-access" {
    check_kind random-access 'evidence=chasing pointers through `|indexing `values`'
}

@test "prefetch-too-close" {
    check_kind prefetch-too-close 'advice=Prefetch (16|32|64) iterations'
}

@test "prefetch-too-distant" {
    check_kind prefetch-too-distant 'advice=only (16|32|64) iterations'
}

@test "prefetch-unnecessary" {
    check_kind prefetch-unnecessary
}

@test "false-sharing" {
    check_kind false-sharing 'other_line=^[1-9]'
}

@test "spatial-blocking" {
    check_kind spatial-blocking 'advice=tiles of [0-9]+ x [0-9]+'
}

@test "temporal-blocking" {
    check_kind temporal-blocking 'advice=blocks of [0-9]+ elements' 'other_line=^[1-9]'
}

@test "spatial-temporal-blocking" {
    check_kind spatial-temporal-blocking 'advice=tiles of [0-9]+ x [0-9]+'
}

@test "loop-fusion" {
    check_kind loop-fusion 'other_line=^[1-9]'
}

@test "non-temporal-data" {
    check_kind non-temporal-data 'object=keys|entries' 'evidence=evicts `(table|model)`'
}

@test "non-temporal-store" {
    check_kind non-temporal-store 'object=ramp|colour'
}

@test "fetch-hot-spot" {
    check_kind fetch-hot-spot 'saved_fetches=^$'
}

@test "writeback-hot-spot" {
    check_kind writeback-hot-spot 'saved_fetches=^$'
}

@test "communication-hot-spot" {
    check_kind communication-hot-spot 'other_line=^[1-9]'
}

@test "cache-conflict" {
    check_kind cache-conflict 'advice=by 64 bytes'
}

@test "tlb-pressure" {
    check_kind tlb-pressure 'object=buffers|sparse'
}

@test "prefetcher-defeated" {
    check_kind prefetcher-defeated
}

@test "well-behaved and cache-resident programs get no advice" {
    local turn=0 file
    for file in "$CASES"/none/*; do
        # shellcheck disable=SC2086 # a build is a compiler and its flags
        build_case "$file" ${BUILDS[turn++ % 4]}
        case_issues "$file" flawed
        cat flawed.csv
        no_rows "${CACHE_ISSUE[@]}" <flawed.csv
    done
}
