# Threads that read the same data through a cache that they share, against hand counts.
# bats file_tags=offline
load ../../lib/common

KIB=5120
PASSES=16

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
    near "$(arrays fetches 8 2)" 1 0.1
    holds "$(arrays fetches_high 8 2) < 1.3"
    near "$(arrays fetches 2 2)" "1 + $PASSES" 0.1
    # Private caches fetch it for each thread, and so do two ranks with a cache between them.
    near "$(arrays fetches 8 1)" 2 0.1
    near "$(arrays fetches 2 1)" "1 + 2 * $PASSES" 0.05
    near "$(arrays fetches 8 4)" "1 + $PASSES" 0.1
}

@test "four threads, in two caches or one" {
    profile sweep 4
    near "$(arrays fetches 8 4)" 1 0.1
    near "$(arrays fetches 8 2)" 2 0.1
    near "$(arrays fetches 2 4)" "1 + $PASSES" 0.15
    near "$(arrays fetches 2 2)" "1 + 2 * $PASSES" 0.15
}

@test "the range holds threads that are half an array apart" {
    profile apart 2
    holds "$(arrays fetches_low 2 2) < 1 + 2 * $PASSES && 1 + 2 * $PASSES < $(arrays fetches_high 2 2)"
}

@test "threads that take pieces in turn do not fetch for each other" {
    profile pieces 2
    near "$(arrays fetches 2 2)" "1 + $PASSES" 0.1
    holds "$(arrays fetches 8 2) < 1.5"
}

@test "private data takes room for each thread, beside common data too" {
    profile own 2
    near "$(arrays fetches 8 2)" "2 + 2 * $PASSES" 0.05
    near "$(arrays fetches_low 8 2)" "2 + 2 * $PASSES" 0.1
    profile both 2
    near "$(arrays fetches 12 2)" "3 + 3 * $PASSES" 0.1
    holds "$(arrays fetches 16 2) < 7"
}

@test "random reads of a common table miss the part that does not fit" {
    profile draw 2
    near "$(arrays fetches 3 2)" "1 + 2 * $PASSES * (1 - 3 / 5)" 0.1
}
