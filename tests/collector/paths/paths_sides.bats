#!/usr/bin/env bats
# Kernel time, page faults, subnormal numbers and small allocations, against what the program knows of itself.
load ../../lib/common
load ../../lib/merge

setup_file() {
    gcc -O2 -g -pthread -o "$BATS_FILE_TMPDIR/side_work" "$PROGRAMS/paths/side_work.c"
}

# work NAME [MODE]: leaves spot.h5, and sets system_s, cpu_s and faults to what the program measured.
work() {
    rm -rf ranks spot.h5
    spotted SPOT_MODE="${2:-sample}" SPOT_DIR=ranks "$BATS_FILE_TMPDIR/side_work" "$1" >truth
    read -r system_s cpu_s faults <truth
    spot-merge -o spot.h5 ranks
}

share_of_samples() {
    profiles show spot.h5 "sum(row.$1 for row in samples) / sum(row.time_ns for row in samples)"
}

@test "kernel time and page faults are those that the kernel charged" {
    work faults time
    within "$(metric kernel_share spot.h5)" "$system_s / $cpu_s" 0.1
    near "$(metric page_faults spot.h5)" "$faults" 0.03
}

@test "the faults that spot takes in its windows are not the program's" {
    need_translator
    work normal
    holds "$(metric page_faults spot.h5) < $faults / 4"
    holds "$(metric kernel_share spot.h5) < 0.1"
}

@test "subnormal operands are found, and status flags that were set long ago are not taken for them" {
    need_translator
    work subnormal
    holds "$(share_of_samples subnormal_ns) > 0.6"
    work normal
    holds "$(share_of_samples subnormal_ns) == 0"
}

@test "arithmetic that is jumped over takes no time on subnormal numbers" {
    need_translator
    work avoid
    holds "$(share_of_samples subnormal_ns) == 0"
}

@test "a subnormal operand is found in memory, also after the first thread has ended" {
    need_translator
    grep -q '^Seccomp:.0' /proc/self/status || skip "memory is not looked at under a seccomp filter"
    work orphan
    holds "$(share_of_samples subnormal_ns) > 0.1"
}

@test "the small allocations of short threads are counted, each on its line" {
    need_translator
    work tasks
    for bytes in 24 40; do
        near "$(profiles show spot.h5 "sum(row.allocations for row in allocations if row.bytes == $bytes * row.allocations)")" \
            20000 0.3
    done
}

@test "large allocations are all counted, with a name or without" {
    need_translator
    work wide
    within "$(profiles show spot.h5 'sum(row.allocations for row in allocations if not row.is_small)')" 40000 3
}

@test "small allocations are counted from a sample, and those that are made once are no churn" {
    need_translator
    work table
    near "$(profiles show spot.h5 'sum(row.allocations for row in allocations if row.is_small)')" 300000 0.05
    shows spot.h5 'sum(row.repeated_bytes for row in allocations)' 0 \
        '{row.path for row in small_touches} == {max(allocations, key=lambda row: row.allocations).path}' True
    spot-report --view issues --format csv spot.h5 | no_rows kind=memory-churn
}
