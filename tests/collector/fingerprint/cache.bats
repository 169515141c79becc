# The cache figures of whole programs, against hand counts.
# bats file_tags=offline
load ../../lib/common

PASSES=8
LINES_PER_ARRAY=32768
# The model follows a sample of the lines, which blurs a figure by 2 % (docs/cache-model.md). A loop's ends add a little.
SAMPLED=0.03
# More for the smallest caches, for the sparser sample of large ones, and for line sizes and ways, which are modelled.
DERIVED=0.05

setup_file() {
    cd "$BATS_FILE_TMPDIR" || return
    gcc -O1 -g -o walks "$PROGRAMS/cache/walks.c"
    spotted SPOT_MODE=full SPOT_DIR=full ./walks $PASSES >/dev/null
    spot-merge -o full.h5 full 2>/dev/null
}

setup() {
    need_translator
    cd "$BATS_FILE_TMPDIR" || return
}

# view NAME [OPTION...]
view() {
    spot-report --view "$1" --format csv "${@:2}" full.h5
}

# of_loop FUNCTION COLUMN CSV: a figure of the function's busiest loop.
of_loop() {
    cell "$2" "function=^$1\$" 'loop=^loop' 'accesses=^[0-9]{6}' <"$3"
}

@test "loops: fetches, utilization and write-backs match a hand count" {
    view loops --cache 256K >loops.csv
    near "$(of_loop fill fetches loops.csv)" "$PASSES * $LINES_PER_ARRAY" $SAMPLED
    near "$(of_loop fill fetch_ratio loops.csv)" 1/8 $SAMPLED
    near "$(of_loop fill fetch_utilization loops.csv)" 1 $SAMPLED
    near "$(of_loop fill writebacks loops.csv)" "$PASSES * $LINES_PER_ARRAY" $SAMPLED
    # A prefetcher hides all but the first misses of a stream, whose fetch ratio is 0.125.
    holds "$(of_loop fill miss_ratio loops.csv) < 0.01"
    near "$(of_loop raise_keys fetch_ratio loops.csv)" 1 $SAMPLED
    near "$(of_loop raise_keys fetch_utilization loops.csv)" 1/8 $SAMPLED
    near "$(of_loop raise_keys writeback_utilization loops.csv)" 1/8 $SAMPLED
    near "$(of_loop sum_columns fetch_ratio loops.csv)" 1/8 $DERIVED
}

@test "curves: a loop fetches its array in every pass until all data fits, and then once" {
    view loops >loops.csv
    view curves --loop "$(of_loop raise_keys loop loops.csv)" >curve.csv
    local each_pass=$((PASSES * LINES_PER_ARRAY / 2))
    for bytes in 8192 1048576 4194304; do
        near "$(cell fetches "cache_bytes=^$bytes\$" <curve.csv)" $each_pass $DERIVED
        low=$(cell fetches_low "cache_bytes=^$bytes\$" <curve.csv) high=$(cell fetches_high "cache_bytes=^$bytes\$" <curve.csv)
        # A range must hold the truth, and one whose ends are a factor of 2 apart would say nothing.
        holds "$low <= $each_pass && $each_pass <= $high && $high < 2 * $low"
    done
    # This is an eighth as many fetches, of which one in 128 is sampled.
    near "$(cell fetches 'cache_bytes=^16777216$' <curve.csv)" "$each_pass / $PASSES" 0.1
    near "$(cell corrected_fetch_ratio 'cache_bytes=^32768$' <curve.csv)" 1/8 $DERIVED
    view curves | cell fetches | sort -c -s -n -r
}

@test "groups: strides at two levels, and the program's line for library code" {
    view groups --cache 256K >groups.csv
    same "$(cell stride_bytes 'function=^raise_keys$' 'object=^allocation' <groups.csv)" 128
    same "$(cell stride_bytes 'object=^grid$' <groups.csv)" 32768
    same "$(cell outer_stride_bytes 'object=^grid$' <groups.csv)" 8
    near "$(cell fetches 'caller=^count_bytes' "line=^$(line_of cache/walks.c "library call's line")\$" <groups.csv | sum)" \
        "$PASSES * $LINES_PER_ARRAY" $SAMPLED
}

@test "objects: globals by name, and arrays from one helper by the line that asked for them" {
    view objects --cache 256K >objects.csv
    local helper
    helper="allocation at walks.c:$(line_of cache/walks.c "helper's line") from walks.c"
    same "$(cell bytes 'object=^grid$' <objects.csv)" 2097152
    near "$(cell fetches "object=^$helper:$(line_of cache/walks.c 'line of values')\$" <objects.csv)" \
        "2 * $PASSES * $LINES_PER_ARRAY" $SAMPLED
    near "$(cell fetch_utilization "object=^$helper:$(line_of cache/walks.c 'line of records')\$" <objects.csv)" 1/8 $SAMPLED
}

@test "--line: dense data takes fewer long lines, and a lone field wastes more of each" {
    for line in 32 128; do
        view loops --cache 256K --line $line >loops.csv
        near "$(of_loop fill fetch_ratio loops.csv)" "8 / $line" $DERIVED
        near "$(of_loop raise_keys fetch_ratio loops.csv)" 1 $DERIVED
        near "$(of_loop raise_keys fetch_utilization loops.csv)" "8 / $line" $DERIVED
        same "$(of_loop fill basis loops.csv)" modelled
    done
}

@test "--ways: a column in one set is fetched at every access, and a row is not" {
    for target in '--cache 32K --ways 8' '--cache 256K --ways 16'; do
        # shellcheck disable=SC2086 # several words
        view loops $target >loops.csv
        near "$(of_loop sum_columns fetch_ratio loops.csv)" 1 $DERIVED
        near "$(of_loop fill fetch_ratio loops.csv)" 1/8 $DERIVED
    done
}

@test "--sharers: data that fits a cache alone does not fit an eighth of it" {
    # The totals have the loader's and libc's fetches too.
    near "$(metric fetches full.h5 --cache 8M)" "2.5 * $LINES_PER_ARRAY" 0.15
    near "$(metric fetches full.h5 --cache 8M --sharers 8)" "3.5 * $PASSES * $LINES_PER_ARRAY" 0.15
}

@test "a bad target gets one line that names it, and status 2" {
    for option in '--cache 4K' '--cache lots' '--line 48' '--ways 0' '--sharers -1' '--level 9' '--loop loop99999'; do
        # shellcheck disable=SC2086 # several words
        run -2 --separate-stderr spot-report --view loops $option full.h5
        # shellcheck disable=SC2154 # run sets it
        [[ $stderr == *"$option"* && $stderr != *$'\n'* ]]
    done
}
