#!/usr/bin/env bats
# The view memory and the issue memory-growth, against programs whose memory is known by construction.
load ../lib/common

MIB=1048576

# Small blocks are sampled: a site with a quarter of them has over 1,000 samples, and is good to 3 %.
SAMPLED=0.1

setup_file() {
    gcc -O2 -g -pthread -o "$BATS_FILE_TMPDIR/holding" "$PROGRAMS/memory/holding.c"
}

# report: merges the rank files, and leaves memory.csv.
report() {
    spot-merge -o spot.h5 ranks
    spot-report --view memory --format csv spot.h5 >memory.csv
    cat memory.csv >&2
}

# profile NAME [VARIABLE=VALUE...]
profile() {
    rm -rf ranks
    spotted SPOT_DIR=ranks "${@:2}" "$BATS_FILE_TMPDIR/holding" "$1"
    report
}

# of OBJECT COLUMN
of() {
    cell "$2" "object=^$1\$" <memory.csv
}

# The kernel's count of the peak is the truth, and the rest must be small.
explains_peak() {
    near "$(cell resident_bytes 'kind=^(?!rest)' 'resident_bytes=.' <memory.csv | sum)" "$(metric peak_memory_bytes spot.h5)" 0.1
}

# A keeper writes the file of a rank that was killed a moment later.
await_file() {
    for _ in $(seq 300); do
        ! spot-merge -o spot.h5 ranks 2>/dev/null || ! spot-report "${@:2}" spot.h5 2>/dev/null | grep -qE -- "$1" || return 0
        sleep 0.1
    done
    fault "no profile with '$1'"
}

@test "the peak is the moment with most in memory, in every mode" {
    for mode in sample time count full; do
        profile phases SPOT_MODE=$mode
        same "$(of grid at_peak_bytes) $(of grid line)" "$((48 * MIB)) $(line_of memory/holding.c 'grid = malloc')"
        same "$(of reserved at_peak_bytes) $(of reserved peak_bytes)" "0 $((2048 * MIB))"
        same "$(of late at_peak_bytes) $(of late at_end_bytes)" "0 $((34 * MIB))"
        same "$(of scratch peak_bytes) $(of scratch allocations)" "$((40 * MIB)) 2"
        same "$(of sparse at_peak_bytes)" $((1024 * MIB))
        # A huge page may be added at each end.
        within "$(of sparse resident_bytes)" $((8 * MIB)) 4194304
        within "$(of unused_table resident_bytes)" 0 4194304
        near "$(of table resident_bytes)" $((16 * MIB)) 0.01
        near "$(of stacks resident_bytes)" $((4 * MIB)) 0.1
        near "$(of node at_peak_bytes)" $((300000 * 104)) $SAMPLED
        same "$(of grid basis) $(of node basis)" "exact sampled"
        holds "$(of "spot's own" resident_bytes) > 0"
        explains_peak
    done
}

@test "page faults go to the memory that they bring in" {
    grep -qv '\[always\]' /sys/kernel/mm/transparent_hugepage/enabled || skip "huge pages take few faults"
    profile phases
    near "$(of scratch page_faults)" "$((76 * MIB)) / $(getconf PAGESIZE)" 0.02
    near "$(of grid page_faults)" "$((48 * MIB)) / $(getconf PAGESIZE)" 0.02
    near "$(cell page_faults 'page_faults=.' <memory.csv | sum)" "$(metric page_faults spot.h5)" "$CSV_ROUNDING"
}

@test "realloc, also when it fails, mremap and a partial munmap" {
    profile moves
    same "$(of log at_peak_bytes) $(of log at_end_bytes)" "$((32 * MIB)) $((32 * MIB))"
    same "$(of holed at_peak_bytes) $(of holed peak_bytes)" "$((12 * MIB)) $((24 * MIB))"
    same "$(of first at_peak_bytes) $(of wider at_peak_bytes)" "0 $((40 * MIB))"
    explains_peak
}

@test "threads that grow their arrays by one element at a time" {
    profile appends
    near "$(of list at_end_bytes)" $((4 * 300000 * 8)) 0.001
    near "$(of list allocations)" $((4 * 300000)) 0.05
}

@test "a terabyte of which only the ends are used" {
    "$BATS_FILE_TMPDIR/holding" arena || skip "so much cannot be reserved here"
    profile arena
    within "$(of arena resident_bytes)" $((64 * MIB)) 4194304
    same "$(of arena basis)" sampled
}

@test "more large blocks than can be named" {
    profile rows
    near "$(of 'matrix..' at_peak_bytes)" $((40000 * 3000)) 0.02
    explains_peak
}

@test "blocks that another thread frees" {
    profile threads
    same "$(of 'parcels.*' peak_bytes) $(of 'parcels.*' at_end_bytes) $(of 'parcels.*' allocations)" "40000000 0 2400"
    near "$(of 'parcels.*' at_peak_bytes)" 40000000 0.03
}

@test "C++ with glibc's allocator, and with others before and after spot" {
    need g++
    g++ -O2 -g -o holding "$PROGRAMS/memory/holding.cpp"
    preloads=("$LIBSPOT")
    for name in libjemalloc.so.2 libtcmalloc_minimal.so.4 libmimalloc.so.2; do
        library=$(gcc -print-file-name=$name)
        [ ! -f "$library" ] || preloads+=("$library $LIBSPOT" "$LIBSPOT $library")
    done
    for preload in "${preloads[@]}"; do
        rm -rf ranks
        SPOT_DIR=ranks LD_PRELOAD=$preload ./holding
        report
        same "$(of field at_peak_bytes) $(of counts at_peak_bytes)" "32000000 20000000"
        same "$(of field line)" "$(line_of memory/holding.cpp 'field(')"
        near "$(of values at_peak_bytes)" 24000000 $SAMPLED
        no_rows kind=mapping <memory.csv
        rm -rf ranks
        SPOT_DIR=ranks LD_PRELOAD=$preload "$BATS_FILE_TMPDIR/holding" moves
        report
        same "$(of log at_end_bytes)" $((32 * MIB))
    done
}

@test "Fortran's allocate, and a module's array" {
    need gfortran
    gfortran -O2 -g -o holding "$PROGRAMS/memory/holding.f90"
    spotted SPOT_DIR=ranks ./holding
    report
    same "$(of density at_peak_bytes) $(of '.*pressure' at_peak_bytes)" "40000000 16000000"
    explains_peak
}

@test "ranks add up, and can be told apart" {
    need mpicc mpirun
    mpicc -O2 -g -o uneven "$PROGRAMS/memory/uneven.c"
    mpirun -n 2 env SPOT_DIR=ranks LD_PRELOAD="$LIBSPOT" ./uneven
    report
    same "$(of slab at_peak_bytes)" $((72 * MIB))
    holds "$(cell at_peak_bytes kind=mpi <memory.csv) > 0"
    same "$(spot-report --view memory --by rank --format csv spot.h5 | cell at_peak_bytes object=slab rank=1)" $((48 * MIB))
    same "$(spot-report --view memory --rank 0 --format csv spot.h5 | cell at_peak_bytes object=slab)" $((24 * MIB))
    spot-report spot.h5 | tr -s ' \n' ' ' | grep -E 'on rank 1 holds .slab.'
    mkdir many
    "$SPOT_BUILD/tests/profile-tool" clone 200 many ranks/*_1.h5
    spot-merge -o folded.h5 many
    spot-report --view memory --format csv folded.h5 >memory.csv
    holds "$(of slab at_peak_bytes) >= 100 * 48 * $MIB"
    spot-report --view memory --by rank --format csv folded.h5 | blank at_peak_bytes object=slab 'rank=^199$' 'resident_bytes=.'
}

@test "a program that is killed says first what filled its memory" {
    run -137 env SPOT_DIR=ranks LD_PRELOAD="$LIBSPOT" "$BATS_FILE_TMPDIR/holding" killed
    await_file 'program was killed'
    report
    near "$(of hoard resident_bytes)" $((128 * MIB)) 0.05
    explains_peak
    spot-report spot.h5 | tr -s ' \n' ' ' | grep -E '^[^*]*\* The run is incomplete[^*]*\* The program was killed[^*]*.hoard.'
}

@test "a block that comes with its pages is named, though the program is killed at once" {
    run -137 env SPOT_DIR=ranks LD_PRELOAD="$LIBSPOT" "$BATS_FILE_TMPDIR/holding" populated
    await_file 'program was killed'
    report
    same "$(of filled resident_bytes)" $((64 * MIB))
    explains_peak
}

@test "pages that are only read pass neither for the peak of a killed program nor for a part of it" {
    run -137 env SPOT_DIR=ranks LD_PRELOAD="$LIBSPOT" "$BATS_FILE_TMPDIR/holding" only_read
    await_file 'program was killed'
    report
    holds "$(metric peak_memory_bytes spot.h5) < 80 * $MIB"
    blank resident_bytes object=zeros <memory.csv
}

# node USED_MIB OOM_KILLS: what the kernel would show of a job with a limit of 1 GiB.
node() {
    mkdir -p proc/self sys/fs/cgroup/job
    put proc/meminfo 'MemTotal: 8388608 kB' 'MemAvailable: 4194304 kB'
    put proc/self/cgroup 0::/job
    put proc/vmstat 'pgfault 1' "oom_kill $2"
    put sys/fs/cgroup/job/memory.max $((1024 * MIB))
    put sys/fs/cgroup/job/memory.current $(($1 * MIB))
}

put() {
    printf '%s\n' "${@:2}" >next
    mv next "$1"
}

start_creeping() {
    node 100 5
    env SPOT_DIR=ranks SPOT_SYSFS="$PWD/sys" SPOT_CHECKPOINT=1h LD_PRELOAD="$LIBSPOT" "$BATS_FILE_TMPDIR/holding" creeping 3>&- &
    program=$!
    await_file '^base' --view memory
}

@test "little growth brings a checkpoint when the memory runs low, and the kernel's kill is told as such" {
    start_creeping
    touch grow
    while [ -e grow ]; do sleep 0.02; done
    node 1000 5
    # The next regular checkpoint would take 7 s or more.
    for _ in $(seq 50); do
        sleep 0.1
        spot-merge -o spot.h5 ranks
        spot-report --view memory --format csv spot.h5 >memory.csv
        [ "$(rows object=straw <memory.csv)" = 0 ] || break
    done
    node 1000 6
    kill -KILL $program
    same "$(of straw peak_bytes)" $((8 * MIB))
    await_file 'program was killed'
    spot-report spot.h5 | tr -s ' \n' ' ' | grep -E "killed as the memory ran out. Its memory had reached [^:]* of the job's 1 GiB: .base."
}

@test "an earlier kill on the node is not blamed for a later one" {
    start_creeping
    # A pipe shows when the keeper reads the count. It compares with the last reading but one.
    for _ in 1 2; do
        mkfifo pipe
        ln pipe proc/next
        mv proc/next proc/vmstat
        timeout 30 bash -c 'exec >pipe; printf "pgfault 1\noom_kill 6\n" | tee next; mv next proc/vmstat'
        rm pipe
    done
    kill -KILL $program
    await_file 'program was killed\.'
}

@test "a checkpoint follows much growth, so that the keeper may be killed too" {
    env SPOT_DIR=ranks SPOT_CHECKPOINT=1h LD_PRELOAD="$LIBSPOT" "$BATS_FILE_TMPDIR/holding" waiting 3>&- &
    program=$!
    await_file '^The peak' --view memory
    touch grow
    # The next regular checkpoint would take 7 s or more.
    for _ in $(seq 50); do
        sleep 0.1
        spot-merge -o spot.h5 ranks
        spot-report --view memory --format csv spot.h5 >memory.csv
        [ "$(rows object=hoard 'resident_bytes=^\d{8}' <memory.csv)" = 0 ] || break
    done
    kill -KILL $program
    holds "$(of hoard resident_bytes) > 50 * $MIB"
    spot-report spot.h5 | tr -s ' \n' ' ' | grep -E 'left only a checkpoint. Its memory.*hoard'
}

@test "what grows is named with its pace, in large blocks and in small ones among 200 times as much churn" {
    profile leaking
    spot-report --view issues --format csv spot.h5 >issues.csv
    same "$(cell object kind=memory-growth <issues.csv | sort | xargs)" "crumb lost"
    same "$(cell line kind=memory-growth object=lost <issues.csv)" "$(line_of memory/holding.c 'lost = malloc')"
    # It follows the clock, but may lag under load.
    near "$(cell evidence kind=memory-growth object=lost 'evidence=would be used up in' <issues.csv |
        sed -E 's/.*grows by ([0-9.]+) MiB a second.*/\1/')" "200000 * 100 / $MIB" 0.3
}

@test "growth among churn of its own size is counted, and has its pace though it begins late and is cleared up" {
    profile hidden
    near "$(of kept at_end_bytes)" $((2000 * 8000)) 0.05
    spot-report --view issues --format csv spot.h5 | cell line kind=memory-growth object=kept
    "$PYTHON" -c 'import h5py' || skip "h5py is not installed"
    "$PYTHON" "$PROGRAMS/memory/set_history.py" spot.h5 0 0 0 0 0 0 0 2 7 12 17 22 27 32 37 42 47 52 57 62 0 0
    spot-report --view issues --format csv spot.h5 | cell evidence kind=memory-growth object=kept | grep -E 'by (about )?50 MiB a second'
}

@test "start-up, churn and an array that grows once are no growth" {
    profile steady
    holds "$(of 'ring.*' allocations) == 200"
    spot-report --view issues --format csv spot.h5 | no_rows kind=memory-growth
}

@test "a profile of format 1 says why the view is empty" {
    spot-report --view memory "$SOURCE/tests/profiles/format-1.h5" | grep 'did not record what fills'
}
