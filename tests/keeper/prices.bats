#!/usr/bin/env bats
# What the keeper learns of the processor.
load ../lib/common
load ../lib/keeper

setup_file() {
    build_steps openmpi
}

# stored FILE TABLE COLUMN
stored() {
    "$PYTHON" "$PROGRAMS/keeper/column.py" "$@"
}

# The names of the prices are among the texts of a file that has them.
has_no_prices() {
    stored "$1" | lacks '^add_latency$' steps
}

@test "a long run in the default mode gets prices, and no other" {
    spotted SPOT_DIR=short steps nap 0.1
    spotted SPOT_DIR=time SPOT_MODE=time steps nap 2.5 3>&- &
    spotted SPOT_DIR=long steps nap 2.5
    wait $!
    has_no_prices short/*.h5
    has_no_prices time/*.h5
    (echo price,ps && paste -d, <(stored long/*.h5 prices price) <(stored long/*.h5 prices time_ps)) >prices.csv
    cycle=$(cell ps 'price=^cycle$' <prices.csv)
    # By the makers' manuals, an addition takes 2 to 9 cycles, at 0.4 to 8 GHz.
    holds "125 < $cycle && $cycle < 2500"
    cycles=$(cell ps 'price=^add_latency$' <prices.csv)/$cycle
    holds "1.5 < $cycles && $cycles < 10"
}

@test "only rank 0 measures" {
    need steps-openmpi
    ranks 2 init nap 2.5 finalize
    stored run_*_0.h5 prices price | grep -x add_latency
    has_no_prices run_*_1.h5
}

@test "under a tight limit on memory, only what needs none is measured" {
    (ulimit -v 250000 && spotted steps nap 2.5)
    stored run_*.h5 prices price | lacks 'l2_|l3_|dram_|page_fault' add_latency
}

@test "the widest vectors are those that the kernel lists" {
    grep -qw sse2 /proc/cpuinfo || skip "only known on x86-64"
    bytes=16
    ! grep -qw avx /proc/cpuinfo || bytes=32
    ! grep -qw avx512f /proc/cpuinfo || bytes=64
    spotted steps
    same "$(stored run_*.h5 processors vector_bytes)" $bytes
}
