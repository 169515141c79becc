#!/usr/bin/env bats
# What counts as serial code in the efficiencies, on runs with given times.
# bats file_tags=offline
load ../lib/common
load ../lib/merge
load ../lib/made_up

# shares_are FILE COMPUTE MPI OPENMP_WAIT SERIAL
shares_are() {
    local name
    spot-report --view summary --format csv "$1" >summary.csv
    for name in compute mpi openmp_wait serial; do
        shift
        equals "$(cell value "metric=^${name}_share\$" <summary.csv)" "$1"
    done
}

@test "a nested region's time is parallel once" {
    made_up run.h5 <<'END'
add_rank(0, 1, 10, uses_mpi=1)
add_thread(0, 0, work=9, mpi=1)
add_thread(0, 1, work=6, openmp_idle=4)
add_thread(0, 2, work=2, openmp_idle=8)
add_region(0, code(0x10), 6, {0: 6, 1: 6})
add_region(0, code(0x20), 2, {0: 2, 2: 2}, parent=code(0x10))
END
    # Of 3 x 10 s: two workers idle through 3 s of serial code, and one through 4 s of the outer region.
    shares_are run.h5 17/30 3/30 4/30 6/30
}

@test "MPI inside a region shortens no serial code, also when the ranks are folded" {
    local size
    for size in 2 20; do
        made_up "$size.h5" <<END
for rank in range($size):
    add_rank(rank, $size, 10)
    add_thread(rank, 0, work=8, mpi=2)
    add_thread(rank, 1, work=4, openmp_wait=3, openmp_idle=3)
    add_region(rank, code(0x10), 7, {0: 7, 1: 4}, mpi_s=2)
END
        spot-merge -q -o "merged-$size.h5" "$size.h5"
        # Of 2 x 10 s: the worker idles through 3 s of serial code, 2 s of MPI and 1 s of other work.
        shares_are "merged-$size.h5" 12/20 4/20 1/20 3/20
    done
    shows merged-20.h5 folded 1
}
