#!/usr/bin/env bats
# Translated against native execution, on generated instruction sequences and whole programs.
# SPOT_TEST_SEEDS chooses other sequences.
load ../../lib/common
load ../../lib/harm

# build SEED: makes `near`, whose cases are in a library beside their translations, and `far`, which holds them.
build() {
    need_translator
    "$PYTHON" "$PROGRAMS/translator/generate.py" "$1" 40 >cases.s
    cc -c cases.s
    cc -O2 -mno-red-zone -c "$PROGRAMS/translator/driver.c"
    cc -shared -nostdlib -o libcases.so cases.o
    cc -o near driver.o ./libcases.so -ldl
    cc -no-pie -o far driver.o cases.o -ldl
}

# totals FOLDER: prints the instructions, accesses and FLOPs of the cases.
totals() {
    "$PYTHON" "$PROGRAMS/translator/totals.py" "$1"/run_*.h5 libcases.so
}

@test "random instruction sequences leave the same registers, flags, red zone and memory" {
    for seed in ${SPOT_TEST_SEEDS:-1 2}; do
        build "$seed"
        unchanged ./near 100
        unchanged ./far 100
        same "$(grep -c '^case' native)" 40
    done
}

@test "a signal anywhere in translated code finds the native state" {
    for seed in ${SPOT_TEST_SEEDS:-3}; do
        build "$seed"
        unchanged ./near 200 storm
        unchanged ./far 200 storm
        grep -q '^0 signals showed a foreign address' native
    done
}

@test "counts equal those of single-stepping, even in a storm of signals" {
    for seed in ${SPOT_TEST_SEEDS:-4}; do
        build "$seed"
        read -r instructions accesses flops < <(./near 10 step)
        holds "$flops > 0"
        for mode in count full; do
            for how in calm storm; do
                spotted SPOT_MODE=$mode SPOT_DIR="$seed$mode$how" ./near 10 $how >/dev/null
                same "$(totals "$seed$mode$how")" "$instructions $accesses $flops"
            done
        done
    done
}

@test "compressors, a compiler and an interpreter give the same results" {
    need bzip2 gzip
    cat "$PROGRAMS"/harm/*.c >text
    unchanged sh -c 'bzip2 <text | cksum; gzip <text | cksum; sort text | cksum'
    unchanged cc -O2 -S -o - "$PROGRAMS/harm/plugin.c"
    unchanged "$PYTHON" -Sc 'import json, math; print(len(json.dumps([math.sin(i) for i in range(20000)])))'
}
