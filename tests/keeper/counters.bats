#!/usr/bin/env bats
# PAPI events: the kernel's software events for real, hardware events where there are any.
# shellcheck disable=SC2154 # run sets stderr and stderr_lines
load ../lib/common
load ../lib/keeper

# A total has the faults of the program's start too, which are a few hundred at most.
TOTAL=0.05
# Counters are read at ticks, so a function gains or loses a tick's events at each end, of the dozen or more that it lasts.
BY_TICKS=0.25
# The stand-in derives both sides of a ratio from one counter, and reads them an instant apart.
RATIO=0.002

setup_file() {
    build_steps openmpi
    build_fake_papi
    cc -O1 -D_GNU_SOURCE "$PROGRAMS/keeper/rotate.c" -o "$BATS_FILE_TMPDIR/rotate" -pthread -lm
    export SPOT_MODE=time
}

setup() {
    cd "$BATS_TEST_TMPDIR" || return
    if SPOT_EVENTS=perf::TASK-CLOCK "$SPOT_BUILD/lib/spot/spot-write" --check | grep -q 'is denied'; then
        skip "perf_event_open is denied"
    fi
}

has_hardware() {
    "$SPOT_BUILD/lib/spot/spot-write" --check | grep -q PAPI_TOT_INS
}

# counted COLUMN [COLUMN=REGEX...]: that column of the rows that match, joined by +.
counted() {
    spot-report --view counters --format csv "${options[@]}" run_*.h5 | cell "$@" | paste -sd +
}

@test "events go to the functions that caused them" {
    spotted SPOT_EVENTS=perf::PAGE-FAULTS,perf::TASK-CLOCK steps touch 60000 spin 0.3 touch_too 30000
    near "$(counted value event=FAULTS)" 90000 0.02 # as TOTAL, of more
    near "$(counted value event=FAULTS 'function=^touch$')" 60000 $BY_TICKS
    near "$(counted value event=FAULTS function=touch_too)" 30000 $BY_TICKS
    # This clock runs on while a hypervisor has taken the CPU away, and the program's own does not. That may add 0.1 s.
    spin_s="($(counted value event=CLOCK function=spin)) / 1e9"
    holds "$spin_s > (1 - $BY_TICKS) * 0.3 && $spin_s < (1 + $BY_TICKS) * 0.3 + 0.1"
    holds "($(counted value event=CLOCK)) / 1e9 < (1 + $TOTAL) * $(metric elapsed_s run_*.h5)"
    options=(--by path)
    near "$(counted value event=FAULTS 'path=main > touch_too$')" 30000 $BY_TICKS
    options=(--by loop)
    near "$(counted value event=FAULTS function=touch_too loop=^loop)" 30000 $BY_TICKS
}

@test "page faults inside trace windows are kept" {
    spotted SPOT_MODE=sample SPOT_EVENTS=perf::PAGE-FAULTS steps touch 100000
    # As BY_TICKS, of a longer run.
    near "$(counted value 'function=^touch$')" 100000 0.2
}

@test "EVENT@PERIOD samples on overflow, so that it sees what is far shorter than a tick" {
    # shellcheck disable=SC2046 # steps and their arguments
    spotted SPOT_EVENTS=perf::PAGE-FAULTS@7 steps $(printf 'touch 100 spin 0.001 %.0s' {1..50})
    near "$(counted value 'function=^touch$')" 5000 $TOTAL
    same "$(counted basis 'function=^touch$')" sampled
}

@test "overflows disturb neither sleeps nor an exec" {
    run -3 spotted SPOT_EVENTS=perf::TASK-CLOCK@20000,perf::PAGE-FAULTS@1 steps spin 0.1 touch 1000 nap 0.1 \
        shell 'steps spin 0.02' exec "$(command -v steps)" spin 0.1 say fine exit 3
    [ "$output" = fine ]
}

@test "a fault that the kernel takes again after each signal still gets through" {
    cc -x c -o shared - <<<'#include <sys/shm.h>
int main(void) {
    int id = shmget(IPC_PRIVATE, 1 << 22, 0600);
    char *pages = shmat(id, 0, 0);
    shmctl(id, IPC_RMID, 0);
    for (int i = 0; i < 1 << 22; i += 4096) pages[i] = 1;
    return 3;
}'
    run -3 timeout -s KILL 60 env LD_PRELOAD="$LIBSPOT" SPOT_EVENTS=perf::PAGE-FAULTS@1 ./shared
}

@test "ranks are told apart" {
    need steps-openmpi
    SPOT_EVENTS=perf::PAGE-FAULTS@10 ranks 2 init rank 0 touch 2000 rank 1 touch 6000 all finalize
    options=(--by rank)
    near "$(counted value rank=0 'function=^touch$')" 2000 $TOTAL
    near "$(counted value rank=1 'function=^touch$')" 6000 $TOTAL
}

@test "many threads are counted, in a program that uses PAPI itself" {
    cc -O1 -g "$PROGRAMS/keeper/threads.c" -o threads -pthread -lpapi
    ./threads || skip "PAPI does not count here"
    run -0 spotted SPOT_EVENTS=perf::PAGE-FAULTS ./threads
    # Each thread touches 500 pages. Its stack, its tables and PAPI's add some.
    holds "$output >= 500 && $output < 700"
    options=(--by thread)
    near "$(counted value 'thread=^[1-9]')" "64 * 500" 0.1
}

@test "a program that closes and reuses the descriptors is unharmed, and counting goes on" {
    seq 1000 >input
    ulimit -n 1024
    for events in perf::PAGE-FAULTS perf::PAGE-FAULTS@10; do
        run -0 spotted SPOT_EVENTS=$events steps spin 0.02 reuse input touch 50000
        [ "$output" = "descriptor 3 offset 0 next 4" ]
        near "$(counted value)" 50000 $TOTAL
        rm run_*
    done
}

@test "a paused run counts nothing" {
    spotted SPOT_PAUSED=1 SPOT_EVENTS=perf::PAGE-FAULTS steps touch 20000
    same "$(counted basis)" unavailable
}

@test "each unusable event gets a line, and the others are counted" {
    run -0 --separate-stderr spotted SPOT_EVENTS='NO_SUCH, perf::PAGE-FAULTS,perf::CPU-CLOCK@x,perf::TASK-CLOCK@5' \
        steps touch 5000
    [ "${#stderr_lines[@]}" -eq 3 ]
    [[ ${stderr_lines[0]} == "spot: SPOT_EVENTS: NO_SUCH is not counted: PAPI knows no such event"* ]]
    near "$(counted value)" 5000 $TOTAL
    [[ $(spot-report --view counters run_*.h5) == *NO_SUCH* ]]
}

@test "with perf_event_open denied there is one line, and the view says why" {
    run -0 deny perf_event_open env SPOT_EVENTS=perf::PAGE-FAULTS,PAPI_TOT_CYC LD_PRELOAD="$LIBSPOT" steps spin 0.05
    [ "${#lines[@]}" -eq 1 ]
    [[ $output == *"perf_event_open is denied"* ]]
    [[ $(spot-report --view counters run_*.h5) == *perf_event_paranoid* ]]
}

@test "presets follow their formulas, and one that is listed but never advances is not zero" {
    run -0 spotted LD_LIBRARY_PATH="$FAKE_PAPI" SPOT_MODE=full \
        SPOT_EVENTS=PAPI_TOT_CYC,PAPI_TOT_INS,PAPI_L1_DCM,PAPI_BR_MSP,PAPI_FLOPS steps touch 20000
    [[ $output == *"PAPI_FLOPS is not counted: it is a rate"* ]]
    near "$(metric ipc run_*.h5)" 2 $RATIO
    near "$(counted value event=ipc 'function=^touch$')" 2 $RATIO
    same "$(counted basis event=PAPI_BR_MSP)" unavailable
    need_translator
    # One line of each page. The model follows one line in 32, and so about 30 of these thousand.
    near "$(counted modelled_fetches event=PAPI_L1_DCM 'function=^touch$')" 20000 0.5
}

# on_core COUNTERS HELD EVENTS STEP...: a cycle is a nanosecond there, and each page fault misses L3 once, L2 twice
# and L1 eight times.
on_core() {
    rotate 1 0 true || skip "this kernel cannot hand system calls to a stand-in"
    LD_LIBRARY_PATH=$FAKE_PAPI SPOT_EVENTS=$3 rotate "$1" "$2" env LD_PRELOAD="$LIBSPOT" steps "${@:4}"
}

MANY_EVENTS=PAPI_TOT_CYC,PAPI_TOT_INS,PAPI_L1_DCM,PAPI_L2_DCM,PAPI_L3_TCM,PAPI_BR_MSP,PAPI_BR_INS

@test "the default takes what the free counters hold, and no turns" {
    on_core 6 1 '' spin 0.3 touch 20000
    same "$(counted event event=^PAPI 'function=^touch$')" PAPI_TOT_CYC+PAPI_TOT_INS+PAPI_L3_TCM+PAPI_L2_DCM
    near "$(metric ipc run_*.h5)" 2 $RATIO
    report=$(spot-report --view counters run_*.h5 | tr -s ' \n' ' ')
    [[ $report == *'no room for PAPI_L1_DCM, PAPI_BR_MSP'* && $report != *'took turns'* ]]
}

@test "events that take turns are right for each function, and their ratios come from one group" {
    on_core 4 1 "$MANY_EVENTS,PAPI_DP_OPS" spin 0.6 touch 150000 spin 0.2 2>said
    grep -q 'PAPI_DP_OPS is not counted: it needs more counters' said
    spot-report --view counters --format csv run_*.h5 >table
    for expected in L3_TCM=1 L2_DCM=2 L1_DCM=8 BR_INS=10; do
        near "$(cell value "event=${expected%=*}" 'function=^touch$' <table)" "${expected#*=} * 150000" $BY_TICKS
    done
    # As BY_TICKS: the spins are longer, but each group has only a share of their ticks.
    near "$(cell value event=TOT_CYC 'function=^spin$' <table)" 0.8e9 0.15
    near "$(cell value event=TOT_INS 'function=^spin$' <table)" 1.6e9 0.15
    for expected in ipc=2 l2_miss_ratio=0.25 branch_miss_ratio=0.1; do
        near "$(cell value "event=${expected%=*}" 'function=^touch$' <table)" "${expected#*=}" $RATIO
    done
    # With all its repeats the list would be longer than twelve.
    same "$(cell basis event=l3_miss_ratio 'function=^touch$' <table)" weak
    no_rows basis=exact <table
    [[ $(spot-report --view counters run_*.h5) == *'took turns'* ]]
}

@test "an event with few turns is weak, and one with none is unavailable" {
    # Enough samples for a time, but each group runs in a fraction of them.
    on_core 3 1 "$MANY_EVENTS" spin 0.12
    same "$(counted basis event=TOT_CYC 'function=^spin$')" weak
    rm run_*
    on_core 4 4 PAPI_TOT_CYC,PAPI_TOT_INS spin 0.05
    same "$(counted basis)/$(counted value)" unavailable+unavailable/+
    [[ $(spot-report --view counters run_*.h5 2>&1) == *'never had a turn'* ]]
}

@test "without hardware counters the standard set is silent, and the view says why" {
    ! has_hardware || skip "this machine has hardware counters"
    silent spotted steps spin 0.05
    [[ $(spot-report --view counters run_*.h5) == *"no hardware counters"* ]]
}

@test "with hardware counters the standard set counts instructions" {
    has_hardware || skip "this machine has no hardware counters"
    spotted steps spin 1
    # Far less than any processor does.
    holds "$(counted value event=PAPI_TOT_INS function=spin) > 1e8"
    holds "$(metric ipc run_*.h5) > 0.05"
}
