#!/usr/bin/env bats
# The causes that the scaling view gives for lost core time, on runs with given times.
# bats file_tags=offline
load ../lib/common
load ../lib/merge
load ../lib/made_up

# two_runs SECONDS: one core takes that long, a fifth of it in serial code. 2 ranks of 4 threads take 30 s.
two_runs() {
    made_up small.h5 <<END
add_rank(0, 1, $1)
add_thread(0, 0, work=$1)
add("samples", code=code(0x10), samples=8000, time_s=0.8 * $1)
add("samples", code=code(0x20), samples=2000, time_s=0.2 * $1)
END
    made_up large.h5 <<'END'
for rank in range(2):
    add_rank(rank, 2, 30)
    # The main thread computes alone for 10 s, sleeps for 2.5 and is in MPI for 3.
    add_thread(rank, 0, work=25.5, mpi=3, openmp_wait=1.5)
    add("samples", rank=rank, code=code(0x20), samples=1000, time_s=10)
    add("waits", rank=rank, code=code(0x30), blocked_s=2.5)
    add("mpi_calls", rank=rank, call="MPI_Barrier", site=code(0x40), calls=1, time_s=3)
    # In the region each thread computes for 12 s, lacks a CPU for 1 and waits for 1.5.
    add_region(rank, code(0x50), 14.5, dict.fromkeys(range(4), 13))
    for thread in range(4):
        if thread:
            add_thread(rank, thread, work=13, openmp_wait=1.5, openmp_idle=15.5)
        add("samples", rank=rank, thread=thread, code=code(0x10), samples=1200, time_s=12)
        add("waits", rank=rank, thread=thread, code=code(0x10), preempted_s=1)
END
}

# losses_are_listed [OPTION...]: they add up to 8 x 30 s less the 100 s of one core.
losses_are_listed() {
    spot-report --view scaling "$@" small.h5 large.h5 >text
    sed -n '/^Cause  /,/^$/p' text | tr -s ' ' | diff - <(
        cat <<'END'
Cause Where Core time lost Share
serial code app+0x20 60.0 s 25.0 %
MPI MPI_Barrier in app+0x40 24.0 s 10.0 %
blocked app+0x30 20.0 s 8.3 %
more work app+0x10 16.0 s 6.7 %
OpenMP waits app+0x50 12.0 s 5.0 %
no free CPU (anywhere) 8.00 s 3.3 %

END
    )
}

@test "each cause has the core time of all the threads that it holds up" {
    two_runs 100
    losses_are_listed
}

@test "in weak scaling the small run's work is first grown with the cores" {
    two_runs 12.5
    losses_are_listed --weak
}
