#!/usr/bin/env bats
# The compare view on two builds of one program. tests/report/scaling.bats has --fail-on-regression.
load ../lib/common

setup_file() {
    need_translator
    cd "$BATS_FILE_TMPDIR" || return
    gcc -O1 -g -no-pie "$PROGRAMS/scaling/sums.c" -o before
    gcc -O2 -fno-tree-vectorize -g -DFIXED "$PROGRAMS/scaling/sums.c" -o after
    for version in before after; do
        spotted SPOT_MODE=full SPOT_DIR=$version.d "./$version"
        spot-merge --quiet -o $version.h5 $version.d
    done
    spot-report --view compare --format csv --cache 32K before.h5 after.h5 >table
}

# figure COLUMN [COLUMN=REGEX...]
figure() {
    cell "$@" <"$BATS_FILE_TMPDIR/table" | xargs
}

@test "a loop's fetches and utilization are set side by side" {
    inner=(function=^walk "line=^$(line_of scaling/sums.c 'int j = 0')\$")
    # The model follows one line in 32, and a walk down a column does not meet those evenly. In a ratio some of that cancels.
    near "$(figure before "${inner[@]}" metric=^fetches)" '1024 ^ 2' 0.1
    near "$(figure after "${inner[@]}" metric=^fetches)" '1024 ^ 2 / 8' 0.1
    near "$(figure change "${inner[@]}" metric=^fetches)" -0.875 0.03
    near "$(figure before "${inner[@]}" metric=^fetch_utilization)" 0.125 0.05
    near "$(figure after function=^walk loop=^$ metric=^fetch_utilization)" 1 0.05
}

@test "a new loop is not taken for the one that it moved" {
    same "$(figure status function=^sum_up "line=^$(line_of scaling/sums.c 'int first')\$" metric=^fetches)" new
    moved=(function=^sum_up "line=^$(line_of scaling/sums.c 'int each')\$" metric=^fetches)
    holds "$(figure before "${moved[@]}") > 0"
    blank status "${moved[@]}" <"$BATS_FILE_TMPDIR/table"
}

@test "an issue goes, and comes if the runs are swapped" {
    same "$(figure status metric=issue:loop-nesting function=^walk)" gone
    spot-report --view compare --format csv --cache 32K --baseline after "$BATS_FILE_TMPDIR"/*.h5 >swapped
    same "$(cell status metric=issue:loop-nesting <swapped)" new
}
