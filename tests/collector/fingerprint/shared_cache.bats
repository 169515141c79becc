# Threads that read the same data through a cache that they share, against hand counts.
# bats file_tags=offline
load ../../lib/common

KIB=5120
PASSES=16
# Caches of this size are modelled from one line in 128, which makes 640 of an array.
SAMPLED=0.05
# What threads fetch for each other is estimated on top of that. Taking none of it would double a figure.
SHARED=0.1
# With four threads, each is seen in step with three others, so more lines are missed.
FOUR_THREADS=0.15

setup_file() {
    cd "$BATS_FILE_TMPDIR" || return
    gcc -O1 -g -fopenmp -o readers "$PROGRAMS/cache/readers.c"
}

setup() {
    need_translator
    cd "$BATS_TEST_TMPDIR" || return
}

# profile SCENE THREADS [LAUNCHER...]
profile() {
    rm -rf ranks
    spotted SPOT_MODE=full SPOT_DIR=ranks OMP_NUM_THREADS="$2" OMP_WAIT_POLICY=passive "${@:3}" \
        "$BATS_FILE_TMPDIR/readers" "$1" $KIB $PASSES >/dev/null
}

# arrays COLUMN MIB SHARERS: the program's fetches, in arrays. Filling an array fetches it once.
arrays() {
    spot-report --view curves --format csv --sharers "$3" ranks/*.h5 | cell "$1" "cache_bytes=^$(($2 << 20))\$" |
        awk -v lines=$((KIB * 16)) '{ print $1 / lines }'
}

@test "a common array is fetched once if it fits, and else once in each pass, even on one core" {
    profile sweep 2 taskset -c "$(awk '/^Cpus_allowed_list/ { print $2 + 0 }' /proc/self/status)"
    near "$(arrays fetches 8 2)" 1 $SHARED
    # The range too is far from a fetch for each thread.
    holds "$(arrays fetches_high 8 2) < 1.3"
    near "$(arrays fetches 2 2)" "1 + $PASSES" $SHARED
    # Private caches fetch it for each thread, and so do two ranks with a cache between them.
    near "$(arrays fetches 8 1)" 2 $SHARED
    near "$(arrays fetches 2 1)" "1 + 2 * $PASSES" $SAMPLED
    near "$(arrays fetches 8 4)" "1 + $PASSES" $SHARED
}

@test "four threads, in two caches or one" {
    profile sweep 4
    near "$(arrays fetches 8 4)" 1 $SHARED
    near "$(arrays fetches 8 2)" 2 $SHARED
    near "$(arrays fetches 2 4)" "1 + $PASSES" $FOUR_THREADS
    near "$(arrays fetches 2 2)" "1 + 2 * $PASSES" $FOUR_THREADS
}

@test "the range holds threads that are half an array apart" {
    profile apart 2
    low=$(arrays fetches_low 2 2) high=$(arrays fetches_high 2 2)
    holds "$low < 1 + 2 * $PASSES && 1 + 2 * $PASSES < $high"
    # Nor is it much wider than from threads in step to threads that share nothing.
    holds "$low > (1 - $FOUR_THREADS) * (1 + $PASSES) && $high < (1 + $FOUR_THREADS) * (1 + 2 * $PASSES)"
}

@test "threads that take pieces in turn do not fetch for each other" {
    profile pieces 2
    near "$(arrays fetches 2 2)" "1 + $PASSES" $SHARED
    # Nearer to once than to once for each thread.
    holds "$(arrays fetches 8 2) < 1.5"
}

@test "private data takes room for each thread, beside common data too" {
    profile own 2
    near "$(arrays fetches 8 2)" "2 + 2 * $PASSES" $SAMPLED
    near "$(arrays fetches_low 8 2)" "2 + 2 * $PASSES" $SHARED
    profile both 2
    near "$(arrays fetches 12 2)" "3 + 3 * $PASSES" $SHARED
    # The three arrays only just fit. If they did not, they would be fetched 51 times.
    holds "$(arrays fetches 16 2) < 7"
}

@test "random reads of a common table miss the part that does not fit" {
    profile draw 2
    near "$(arrays fetches 3 2)" "1 + 2 * $PASSES * (1 - 3 / 5)" $SHARED
}
