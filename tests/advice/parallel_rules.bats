#!/usr/bin/env bats
# The gains of the parallel kinds, and both sides of their limits in docs/issue-kinds.md, on runs of 10 s with given times.
# bats file_tags=offline
load ../lib/common
load ../lib/merge
load ../lib/made_up

# advises KIND GAIN: that is the only issue of run.h5.
advises() {
    spot-report --view issues --format csv run.h5 >issues.csv
    same "$(cell kind <issues.csv)" "$1"
    equals "$(cell severity <issues.csv)" "$2"
}

advises_nothing() {
    spot-report --view issues --format csv run.h5 | no_rows
}

# says TEXT: the last issue does.
says() {
    grep -F -- "$1" issues.csv
}

# transfers COUNT BYTES [CLASS CALL COLUMN]: each of two ranks makes them, in 2 s.
transfers() {
    made_up run.h5 <<END
for rank in range(2):
    add_rank(rank, 2, 10)
    add_thread(rank, 0, work=8, mpi=2)
    add("mpi_calls", rank=rank, call="${4:-MPI_Send}", site=code(0x10), call_class=call_class.${3:-point_to_point},
        calls=$1, time_s=2, ${5:-bytes_sent}=$1 * $2, messages={(($2).bit_length() + 1) // 2: $1})
END
}

@test "mpi-small-messages: under 1 KiB, with a start counted as 8 KiB" {
    transfers 1000000 1023
    advises mpi-small-messages '2 / 10 * 8192 / (8192 + 1023)'
    transfers 1000000 1024
    advises_nothing
}

@test "mpi-small-messages: a start takes 20 us at most, and all must take 5 % of the run" {
    transfers 26000 8
    advises mpi-small-messages '26000 * 20e-6 / 10'
    transfers 24000 8
    advises_nothing
}

@test "mpi-small-messages: the remedy fits the call, and a write to a file is no message" {
    transfers 40000 8 collective MPI_Allreduce
    advises mpi-small-messages 0.08
    says 'neighbouring collectives'
    transfers 40000 8 one_sided MPI_Get bytes_fetched
    advises mpi-small-messages 0.08
    says 'mean size is 8 B'
    says 'synchronise once'
    transfers 40000 8 file MPI_File_write file_bytes
    advises_nothing
}

# ranks_work SECONDS,...: and then wait in a barrier.
ranks_work() {
    made_up run.h5 <<END
for rank, work_s in enumerate([$1]):
    add_rank(rank, len([$1]), 10)
    add_thread(rank, 0, work=work_s, mpi=10 - work_s)
    add("samples", rank=rank, code=code(0x10), samples=1000, time_s=work_s)
    add("mpi_calls", rank=rank, call="MPI_Barrier", site=code(0x20), calls=1, time_s=10 - work_s)
END
}

@test "mpi-imbalance: under 90 %, with the largest less the mean to gain" {
    ranks_work 8.7,10,8
    advises mpi-imbalance '(10 - 8.9) / 10'
    says 'takes 10.0 s of CPU time on rank 1 and 8.00 s on rank 2'
    says 'wait mostly at MPI_Barrier'
    says 'away from rank 1'
    ranks_work 9.3,10,8
    advises_nothing
}

# team_works SERIAL_S SECONDS,...: the main thread works alone, and the rest of the run is one region.
team_works() {
    made_up run.h5 <<END
add_rank(0, 1, 10)
for thread, work_s in enumerate([$2]):
    alone_s = 0 if thread else $1
    add_thread(0, thread, work=alone_s + work_s, openmp_wait=10 - $1 - work_s, openmp_idle=$1 - alone_s)
add_region(0, code(0x10), 10 - $1, dict(enumerate([$2])))
END
}

@test "openmp-serial: from a tenth of the run, of which one thread's part stays" {
    team_works 4 6,6,6,6
    advises openmp-serial '4 / 10 * 3 / 4'
    says 'more than 2.50x faster'
    team_works 1.125 8.875,8.875
    advises openmp-serial '1.125 / 10 / 2'
    team_works 0.875 9.125,9.125
    advises_nothing
}

@test "openmp-imbalance: from a tenth of the team's time" {
    team_works 0 8.5,10,8.5,8.5
    advises openmp-imbalance '3 * 1.5 / 40'
    says 'The same threads are slow each time'
    team_works 0 8.75,10,8.75,8.75
    advises_nothing
}

# team_waits KIND CALLS SECONDS: two threads each wait that long at one construct, and otherwise work.
team_waits() {
    made_up run.h5 <<END
add_rank(0, 1, 10)
for thread in range(2):
    place = dict(thread=thread, region=code(0x10))
    opened = {} if thread else dict(threads=2, calls=1, time_s=10, team_s=20)
    add_thread(0, thread, work=10 - $3, openmp_wait=$3)
    add("openmp_regions", **place, **opened, entries=1, inside_s=10, work_s=10 - $3)
    phases = dict(led=0 if thread else $2, work_s=10 - $3) if "$1" == "barrier" else {}
    add("openmp_constructs", **place, **phases, code=code(0x20), kind=construct_kind.$1, calls=$2, wait_s=$3)
END
}

@test "openmp-barriers: from a tenth of the time, with under 0.5 ms of work in between" {
    team_waits barrier 20000 1.1
    # The rule takes a quarter of the barriers to be needed.
    advises openmp-barriers '1.1 / 10 * 3 / 4'
    says 'only 445 us of work'
    team_waits barrier 20000 0.9
    advises_nothing
    team_waits barrier 17000 1.1
    advises_nothing
}

@test "lock-contention: from 3 % of the run" {
    team_waits critical 1000 0.31
    advises lock-contention 0.031
    says 'for 310 us each'
    team_waits critical 1000 0.29
    advises_nothing
}

# bound_to CPUS CORES CPU_S [PREEMPTED_S]: four threads are, on a node whose cores have two CPUs each.
bound_to() {
    need lstopo-no-graphics
    lstopo-no-graphics --force --input "numa:1 core:$2 pu:2" node.xml
    made_up run.h5 <<END
add_rank(0, 1, 10, cpus="$1", topology=open("node.xml").read())
for thread in range(4):
    add_thread(0, thread, work=10, cpu_s=$3)
    add("waits", thread=thread, preempted_s=${4:-0})
END
}

@test "oversubscription: threads that take turns lose the time in which they wait for a CPU" {
    bound_to 0,2 4 6 4
    advises oversubscription 0.4
    says '4 threads run on 2 cores (CPUs 0,2); the node has 4'
    says 'Widen the binding'
    bound_to 0-1 1 6 4
    advises oversubscription 0.4
    says 'their product is at most 1'
    bound_to 0,2 4 4 0.4
    advises_nothing
}

@test "oversubscription: hardware threads of one core are an issue only if they are busy and could have a core each" {
    bound_to 0-3 4 10
    # The rule takes a shared core to cost 30 %.
    advises oversubscription 0.3
    says 'leaves 2 cores unused'
    bound_to 0-3 3 10
    advises_nothing
    bound_to 0-3 4 4
    advises_nothing
    bound_to 0,2,4,6 8 10
    advises_nothing
}
