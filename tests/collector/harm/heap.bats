#!/usr/bin/env bats
# Keeping books of the memory changes nothing for the program.
load ../../lib/common
load ../../lib/harm

setup_file() {
    gcc -O2 -g -pthread -o "$BATS_FILE_TMPDIR/heap" "$PROGRAMS/harm/heap.c"
}

@test "threads, signal handlers and forked children allocate, move and free each other's blocks" {
    unchanged "$BATS_FILE_TMPDIR/heap"
    spot-merge -o spot.h5 sample
    # The program keeps 64 blocks of under 256 KiB, so more would be blocks whose release was missed.
    holds "$(spot-report --view memory --format csv spot.h5 | cell at_end_bytes kind=allocation | sum) < 64 * 262144"
}

@test "likewise with an allocator that is loaded before spot" {
    library=$(gcc -print-file-name=libjemalloc.so.2)
    [ -f "$library" ] || skip "jemalloc is not installed"
    PRELOAD="$library $LIBSPOT" unchanged "$BATS_FILE_TMPDIR/heap"
}

@test "an inherited seccomp filter that kills for mincore() costs only the resident sizes" {
    same "$("$BATS_FILE_TMPDIR/heap" env SPOT_DIR=ranks LD_PRELOAD="$LIBSPOT" "$BATS_FILE_TMPDIR/heap")" "faults: 0"
    spot-merge -o spot.h5 ranks
    spot-report --view memory spot.h5 | grep 'could not be asked which pages'
}
