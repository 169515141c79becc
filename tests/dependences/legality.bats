#!/usr/bin/env bats
# What may be reordered, in nests whose dependences can be read off their source, at three levels of optimisation.
# bats file_tags=offline
load ../lib/common

PROBE=$SPOT_BUILD/tests/dependences/legality_probe
LEVELS="O0 O1 O3"

setup_file() {
    local level part
    need_translator
    [ -x "$PROBE" ] || skip "an installation has no probe"
    cd "$BATS_FILE_TMPDIR" || return
    for level in $LEVELS; do
        gcc "-$level" -g -o nests "$PROGRAMS/cache/dependences.c" -lm
        for part in 0 1 2; do
            spotted SPOT_MODE=full SPOT_DIR="$level-$part" ./nests $part
            spot-merge -q -o "$level-$part.h5" "$level-$part"
            "$PROBE" "$level-$part.h5" | tail -n +$((part ? 2 : 1)) >>"$level.csv"
        done
    done
}

# answers FUNCTION COLUMN=VALUE...: for the function's first innermost loop, at each level of ONLY_AT, or else at all.
answers() {
    local level pair line
    for level in ${ONLY_AT:-$LEVELS}; do
        line=$(cell line "function=^$1\$" <"$BATS_FILE_TMPDIR/$level.csv" | sort -n | head -n 1)
        for pair in "${@:2}"; do
            same "$1 $level ${pair%=*}=$(cell "${pair%=*}" "function=^$1\$" "line=^$line\$" <"$BATS_FILE_TMPDIR/$level.csv")" \
                "$1 $level $pair"
        done
    done
}

line_of() {
    grep -n -F "/* $1 */" "$PROGRAMS/cache/dependences.c" | cut -d: -f1
}

@test "a load is traced to the execution of the store that wrote its value" {
    ONLY_AT=O1 answers three_back forwarded=1.00 back=2
    ONLY_AT=O1 answers independent forwarded=0.00
    # One of 16 keys comes twice in a row.
    within "$(cell forwarded 'function=^histogram$' <"$BATS_FILE_TMPDIR/O1.csv")" 0.0625 0.02
    # The counter is on the stack.
    ONLY_AT=O0 answers independent forwarded=1.00 back=0
}

@test "vectors are refused for recurrences, repeated indexes and calls with effects" {
    answers three_back vectors=not
    ONLY_AT=O1 answers three_back distance=3
    answers running_sum vectors=not distance=1
    answers wavefront vectors=not distance=1
    answers histogram vectors=not
    answers draws_numbers vectors=not
}

@test "vectors are allowed where no trip needs an earlier one" {
    local name
    for name in independent reads_ahead takes_cosines whole_sum row_pointers; do
        answers $name vectors=seemingly invariant=0 accumulator=0
    done
    ONLY_AT=O1 answers product vectors=seemingly accumulator=1
    answers own_element vectors=adapted invariant=1
}

@test "an interchange is refused where it reverses a dependence" {
    answers skewed interchange=not
    answers substitution interchange=not
    answers draws_numbers interchange=not
    answers own_element interchange=not
}

@test "an interchange is refused where one state runs through all trips" {
    answers draws_inline interchange=not
    answers checksum interchange=not
    answers draws_own_numbers interchange=not
}

@test "an interchange is allowed for products, transposes, rows apart and arrays in one block" {
    local name
    for name in transpose product wavefront carved earlier_rows row_pointers takes_cosines; do
        answers $name interchange=seemingly reorders=0
    done
    answers product third=seemingly
    answers whole_sum interchange=seemingly reorders=1
    answers column_sums interchange=adapted "before=$(line_of clears)" "after=$(line_of scales)" reorders=0
}

@test "rows advance together if they trail by what they need of the row before" {
    answers transpose rows=seemingly
    answers wavefront rows=adapted rows_lag=1
    answers skewed rows=adapted rows_lag=3
    answers whole_sum rows=not
}

@test "a fusion gets the lag that it needs" {
    answers fuses fusion=seemingly
    answers needs_next fusion=adapted lag=2 in_rows=0
    answers overwrites_last fusion=adapted lag=1 in_rows=0
    answers needs_next_row fusion=adapted lag=1 in_rows=1
    answers normalizes fusion=not
}

@test "passes may be blocked unless each needs all of the one before" {
    answers product blocking=seemingly
    answers diffuses blocking=adapted reach=16
    answers iterates blocking=not
    answers rescales blocking=not
}

@test "passes stay whole if the next one loads their result outside its innermost loop" {
    need gfortran
    for level in O1 O3; do
        gfortran -$level -g -o bounces "$PROGRAMS/cache/bounces.f90"
        spotted SPOT_MODE=full SPOT_DIR=$level ./bounces
        spot-merge -q -o $level.h5 $level
        same "$("$PROBE" $level.h5 | cell blocking function=bounces 'line=^14$')" not
    done
}

@test "passes that are too long for a window are not called free if each reads a gauge of the one before" {
    gcc -O2 -g -o gauged "$PROGRAMS/cache/gauged.c"
    spotted ./gauged
    spot-merge -q run_*.h5
    "$PROBE" spot.h5 | cell blocking function=main 'line=^12$' | lacks 'seemingly|adapted' 'not|unseen'
}

@test "a copy goes stale if the loop writes what it holds" {
    answers product copy=seemingly
    answers carved copy=seemingly
    answers skewed copy=not
}

@test "a profile without addresses gives no verdict" {
    gcc -O1 -g -o nests "$PROGRAMS/cache/dependences.c" -lm
    spotted SPOT_MODE=count ./nests
    spot-merge -q run_*.h5
    "$PROBE" spot.h5 | lacks 'seemingly|adapted' 'wavefront'
}
