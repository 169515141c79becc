# Small versions of bench/accuracy/figures.
load ../../lib/common

setup_file() {
    cd "$BATS_FILE_TMPDIR" || return
    gcc -O2 -o matmul "$SOURCE/examples/matmul/matmul.c"
    gcc -O1 -g -o walks "$PROGRAMS/cache/walks.c"
}

setup() {
    need_translator
    cd "$BATS_TEST_TMPDIR" || return
}

# A fetch figure is meant to be good to a tenth. Here the sample of lines makes up to half of that, and Cachegrind's set
# conflicts and the loader's misses, which spot leaves out, some percent more.
TOLERANCE=0.1

# agrees_with_cachegrind SMALL_BYTES LARGE_BYTES COMMAND...
agrees_with_cachegrind() {
    valgrind --tool=cachegrind --cache-sim=yes --D1="$1,16,64" --LL="$2,16,64" --cachegrind-out-file=/dev/null \
        "${@:3}" 2>&1 >/dev/null | tr -d , >cachegrind.txt
    rm -rf profile
    spotted SPOT_MODE=full SPOT_DIR=profile "${@:3}" >/dev/null
    spot-report --view curves --format csv profile/*.h5 >curve.csv
    near "$(cell fetches "cache_bytes=^$1\$" <curve.csv)" "$(awk '/D1  misses/ { print $4 }' cachegrind.txt)" $TOLERANCE
    near "$(cell fetches "cache_bytes=^$2\$" <curve.csv)" "$(awk '/LLd misses/ { print $4 }' cachegrind.txt)" $TOLERANCE
}

@test "full mode fetches what Cachegrind misses in all six orders of matmul" {
    need valgrind
    # A column has 168 lines and the small cache 128, or five sampled lines against four: an uneven sample fails here.
    for order in ijk ikj jik jki kij kji; do
        agrees_with_cachegrind 8192 131072 "$BATS_FILE_TMPDIR/matmul" $order 168
    done
}

@test "full mode fetches what Cachegrind misses in bzip2" {
    need valgrind bzip2
    awk 'BEGIN { for (i = 1; i < 80000; i++) print i * i % 99991 }' >numbers
    agrees_with_cachegrind 32768 1048576 bzip2 -c numbers
}

@test "the default mode finds the fetch ratio of a loop" {
    spotted SPOT_DIR=profile "$BATS_FILE_TMPDIR/walks" 1500
    for size in 32K 1M; do
        spot-report --view loops --format csv --cache $size profile/*.h5 >loops.csv
        near "$(cell fetch_ratio 'function=^fill$' 'loop=^loop' <loops.csv)" 1/8 $TOLERANCE
    done
    # All its data fits, so one pass in 1,500 fetches. A tenth allows for first touches that windows could not settle.
    holds "$(metric fetches profile/*.h5 --cache 16M) < 0.1 * $(metric fetches profile/*.h5 --cache 1M)"
}

# has_ratio FUNCTION SIZE RATIO: its loop has that fetch ratio. Its range holds the truth too, and not by being wide: one
# that spans a factor of 3 would be no more than what spot assumes of touches that it knows nothing about.
has_ratio() {
    local column figures=()
    spot-report --view loops --format csv --cache "$2" profile/*.h5 >loops.csv
    for column in fetch_ratio fetches_low fetches_high accesses; do
        figures+=("$(cell $column "function=^$1\$" 'loop=^loop' <loops.csv)")
    done
    near "${figures[0]}" "$3" $TOLERANCE
    holds "${figures[1]} <= $3 * ${figures[3]} && $3 * ${figures[3]} <= ${figures[2]}"
    holds "${figures[2]} < 3 * ${figures[1]}"
}

@test "the default mode sees which arrays a last level keeps from one loop to the next" {
    gcc -O1 -g -o steps "$PROGRAMS/cache/steps.c"
    # The first long window has ended by then.
    spotted SPOT_DIR=profile ./steps 10.7
    has_ratio produce 32M 1/8
    has_ratio consume 32M 1/16
    has_ratio flood 32M 1/8
    has_ratio consume 8M 1/8
    has_ratio consume 32K 1/8
}

@test "full mode keeps to its limits on memory and file size with a large array" {
    local mebibytes=256
    spotted SPOT_MODE=full SPOT_DIR=profile "$BATS_FILE_TMPDIR/walks" 8 $mebibytes
    # The limits: 4 MB for the file, and 2 % and 64 MB on top of the program's arrays and its 16 MB of other memory.
    holds "$(stat -c %s profile/*.h5) < 4e6"
    holds "$(spot-report --view threads --format csv profile/*.h5 | cell peak_memory_bytes) \
        < 1.02 * ($mebibytes + 8) * 2^20 + 64e6 + 16e6"
}
