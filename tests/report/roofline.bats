#!/usr/bin/env bats
# FLOPs against formulas, the roofline view and the issue not-vectorized. The platforms are typed, and so far
# from any real machine that the speed of this one does not decide a test.
load ../lib/common

# profile NAME MODE COMMAND...: makes $BATS_FILE_TMPDIR/NAME.h5.
profile() {
    spotted SPOT_DIR="$1.d" SPOT_LABEL="$1" SPOT_MODE="$2" "${@:3}" >/dev/null
    spot-merge --quiet -o "$BATS_FILE_TMPDIR/$1.h5" "$1.d"
}

setup_file() {
    need_translator
    cd "$BATS_FILE_TMPDIR" || return
    export OMP_NUM_THREADS=1 OMP_WAIT_POLICY=passive
    make -s -f "$SOURCE/examples/Makefile" cholesky3/cholesky3
    gcc -O3 -g -fopenmp "$PROGRAMS/roofline/kernels.c" -o kernels
    profile scalar sample cholesky3/cholesky3 scalar 1000 40000
    profile vector sample cholesky3/cholesky3 vector 1000 60000
    profile triad full ./kernels triad 500000 4
}

setup() {
    cd "$BATS_TEST_TMPDIR" || return
    ln -s "$BATS_FILE_TMPDIR"/{*.h5,kernels,cholesky3} .
}

# platform NAME ROW...
platform() {
    printf '%s\n' roof,threads,value,unit "${@:2}" >"$1.csv"
}

# table ARGUMENT...: writes the view to the file `table`.
table() {
    spot-report --view roofline --format csv "$@" >table
}

# figure COLUMN FUNCTION LEVEL [COLUMN=REGEX...]: of the function's hottest loop.
figure() {
    cell "$1" scope=loop "function=^$2" "level=^$3" "${@:4}" <table | head -n 1
}

prose() {
    spot-report --view roofline "$@" | tr -s ' \n' ' '
}

@test "count mode has the FLOPs and bytes of cholesky3 and of a threaded triad" {
    for version in scalar vector; do
        profile "$version-count" count cholesky3/cholesky3 $version 1000 200
        table "$BATS_FILE_TMPDIR/$version-count.h5"
        # Counts are exact. The code around the loop adds a few FLOPs, and its spills and constants some bytes.
        near "$(figure flops factor l1)" '14 * 1000 * 200' 0.001
        near "$(figure bytes factor l1)" '96 * 1000 * 200' 0.01
        same "$(figure precision factor l1)/$(figure bytes factor dram)" dp/
    done
    profile threaded count OMP_NUM_THREADS=2 ./kernels triad 100000 10
    near "$(metric flops "$BATS_FILE_TMPDIR/threaded.h5")" 2e6 0.001
}

@test "count mode has the FLOPs of OpenBLAS's dgemm" {
    gcc -O2 "$PROGRAMS/roofline/dgemm.c" -o dgemm -lopenblas || skip "OpenBLAS is not installed"
    profile dgemm count OPENBLAS_NUM_THREADS=1 ./dgemm 960 1
    # Scaling by alpha adds 2 FLOPs to an element for each panel of some hundred columns.
    near "$(metric flops "$BATS_FILE_TMPDIR/dgemm.h5")" '2 * 960 ^ 3' 0.01
}

@test "threads that share a CPU have the speed and the roofs of one" {
    cpu=$(sed -n 's/^Cpus_allowed_list:\s*\([0-9]*\).*/\1/p' /proc/self/status)
    profile crowded count OMP_NUM_THREADS=4 taskset -c "$cpu" ./kernels triad 100000 4000
    platform node dp_fma,1,0.5,GFLOP/s l1,1,1000,GB/s
    table --platform node.csv "$BATS_FILE_TMPDIR/crowded.h5"
    same "$(figure roof_gflops triad l1)" 0.5
    # Taken for four CPUs, it would be four times that.
    near "$(figure gflops triad l1)" "$(figure flops triad l1) / $(figure time_s triad l1) / 1e9" 0.01
}

@test "what rests on disturbed roofs is weak" {
    platform quiet dp_fma,1,100,GFLOP/s l1,1,100,GB/s
    platform busy dp_fma,1,100,GFLOP/s l1,1,100,GB/s disturbed,1,1,
    table --platform quiet.csv --platform busy.csv triad.h5
    same "$(figure basis triad l1 platform=quiet) $(figure basis triad l1 platform=busy)" "exact weak"
    [[ $(prose --platform busy.csv triad.h5) == *'measured on a busy node'* ]]
}

@test "each platform brings its own caches and roofs" {
    platform small dp_fma,1,100,GFLOP/s dram,1,16,GB/s l1_size,1,32,KiB l2_size,1,256,KiB
    platform large dp_fma,1,0.1,GFLOP/s dram,1,16,GB/s l1_size,1,32,KiB l2_size,1,1,MiB l3_size,1,128,MiB
    table --platform small.csv --platform large.csv triad.h5
    # Two arrays are read, and the third is fetched and written back. The bytes at L1 are counted, with those of the loop's
    # start. Those from memory are modelled from a sample of the lines, and the last write-backs never happen.
    near "$(figure intensity triad l1)" '2 / 24' 0.01
    near "$(figure intensity triad dram platform=small)" '2 / 32' 0.15
    near "$(figure roof_gflops triad dram platform=small)" "16 * $(figure intensity triad dram platform=small)" "$CSV_ROUNDING"
    near "$(figure ridge triad dram platform=small)" '100 / 16' "$CSV_ROUNDING"
    same "$(figure bound triad dram platform=small) $(figure binding_roof triad dram platform=small)" 'memory dram'
    [[ $(figure advice triad dram platform=small) == 'Raise the intensity'* ]]
    no_rows level=^l3 platform=small bytes=. <table
    holds "$(figure bytes triad dram platform=large) < 0.5 * $(figure bytes triad dram platform=small)"
    same "$(figure bound triad dram platform=large) $(figure roof_gflops triad dram platform=large)" 'compute 0.1'
}

@test "full mode shows no speeds, and no platform shows no roofs" {
    table triad.h5
    blank gflops <table
    blank roof_gflops <table
    [[ $(prose triad.h5) == *'spot-roofs -o'*'Full mode distorts'* ]]
}

@test "the speed is the FLOPs over the time, and a point above its roof is flagged and not moved" {
    platform slow dp_fma,1,0.001,GFLOP/s
    table --platform slow.csv scalar.h5
    # The FLOPs in trace windows are in the count, but neither they nor their time are in the speed.
    near "$(figure gflops factor l1)" "$(figure flops factor l1) / $(figure time_s factor l1) / 1e9" 0.3
    same "$(figure above_roof factor l1)" 1
    holds "$(figure of_binding_roof factor l1) > 10"
    [[ $(prose --platform slow.csv scalar.h5) == *'ran above its roof on slow'* ]]
}

@test "the next step follows from the instructions, and several runs show a path" {
    platform fast dp_scalar,1,1000 dp_vector,1,4000 dp_fma,1,8000 dp_fma,8,64000 dp_scalar_divide,1,50 \
        dp_vector_divide,1,200 l1,1,1e6 dram,1,1e6
    table --platform fast.csv scalar.h5 vector.h5
    [[ $(figure advice factor_scalar l1) == Vectorise*'Use more cores'*8.00x* ]]
    [[ $(figure advice factor_vector l1) == 'Use wider vectors and FMA'* ]]
    # 6 of its 14 operations go through the divider. Windows that end inside a trip blur that a little.
    same "$(figure binding_roof factor_scalar l1)" dp_scalar_divide
    near "$(figure binding_gflops factor_scalar l1)" '50 * 14 / 6' 0.01
    [[ $(prose --platform fast.csv scalar.h5 vector.h5) == *'FLOPs per byte'*'from run to run'*' in scalar at '* ]]
}

@test "the model is said not to apply to integer code and to chasing pointers" {
    platform fast dp_fma,1,1e5 l1,1,1e5 l2,1,1e3 l1_size,1,32,KiB l2_size,1,1,MiB
    profile hash count ./kernels hash 1000 20000
    profile chase sample ./kernels chase 20000 4000
    table --platform fast.csv "$BATS_FILE_TMPDIR"/{hash,chase}.h5
    same "$(figure bound hash l1) $(figure bound chase l1)" 'integer latency'
    [[ $(figure advice chase l1) == *'does not apply'* ]]
}

@test "not-vectorized is reported for the scalar version alone" {
    spot-report --view issues --format csv scalar.h5 >found
    same "$(cell function kind=not-vectorized <found)" factor_scalar
    for fixed in vector triad; do
        spot-report --view issues --format csv $fixed.h5 >found
        no_rows kind=not-vectorized <found
    done
}
