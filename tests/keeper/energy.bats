#!/usr/bin/env bats
# Energy, from replayed sysfs trees whose counters the test advances by known amounts.
# shellcheck disable=SC2154 # run sets stderr
load ../lib/common
load ../lib/keeper

RANGE_J=262143

setup_file() {
    build_steps openmpi
    build_fake_papi
    export SPOT_MODE=time SPOT_CHECKPOINT=200ms SPOT_SYSFS=sys
}

# zone ZONE NAME [JOULES]: a powercap zone as the kernel shows it: inside its parent, and linked from the class.
zone() {
    local folder=$PWD/sys/devices/$1
    [[ $1 != *:*:* ]] || folder=$PWD/sys/devices/${1%:*}/$1
    mkdir -p "$folder" sys/class/powercap/"${1%%:*}"
    ln -s "$folder" sys/class/powercap/"$1"
    echo "$2" >"$folder/name"
    echo "${RANGE_J}000000" >"$folder/max_energy_range_uj"
    echo $((${3:-1000} * 1000000)) >"$folder/energy_uj"
}

# draw ZONE=JOULES...
draw() {
    local each file
    for each; do
        file=sys/class/powercap/${each%=*}/energy_uj
        echo $((($(<"$file") + ${each#*=} * 1000000) % (RANGE_J * 1000000))) >next
        mv next "$file"
    done
}

two_sockets() {
    zone intel-rapl:0 package-0
    zone intel-rapl:0:0 core
    zone intel-rapl:0:1 uncore
    zone intel-rapl:0:2 dram
    zone intel-rapl:1 package-1
    zone intel-rapl:1:0 dram
    zone intel-rapl-mmio:0 package-0
    zone intel-rapl-mmio:0:0 dram
}

draw_on_two_sockets() {
    draw intel-rapl:0=100 intel-rapl:0:0=70 intel-rapl:0:1=5 intel-rapl:0:2=20 intel-rapl:1=90 intel-rapl:1:0=15 \
        intel-rapl-mmio:0=100 intel-rapl-mmio:0:0=20
}

# during RANKS COMMAND...: runs the command while a job of that size is alive.
during() {
    if [ "$1" -eq 1 ]; then
        unprivileged env LD_PRELOAD="$LIBSPOT" steps await over 3>&- &
    else
        unprivileged timeout 100 mpirun.openmpi --bind-to none -n "$1" -x LD_PRELOAD="$LIBSPOT" \
            steps-openmpi init await over finalize 3>&- &
    fi
    local job=$!
    eventually files 1 "run_*_$(($1 - 1)).h5"
    "${@:2}"
    touch over
    wait $job
}

# A checkpoint comes at most once between two readings, so after two of them the counters have been read.
await_reading() {
    for _ in 1 2; do
        cp run_*.h5 seen
        eventually has_checkpoint
    done
}

has_checkpoint() {
    ! cmp -s seen run_*.h5
}

set_joules() {
    echo 40 >next && mv next joules
}

# energy COLUMN [COLUMN=REGEX...]
energy() {
    spot-report --view energy --format csv run_*.h5 | cell "$@" | paste -sd ' '
}

@test "two Intel sockets: cores, graphics and the mmio copy are not added again" {
    two_sockets
    during 1 draw_on_two_sockets
    same "$(metric energy_j run_*.h5)" 225
    [ "$(energy energy_j kind=package)" = "100 90" ] || [ "$(energy energy_j kind=package)" = "90 100" ]
    same "$(energy energy_j kind=graphics) $(energy in_total kind=graphics)" "5 0"
    [ "$(energy domain | wc -w)" -eq 6 ]
}

# The energy in the timeline's intervals.
timeline_j() {
    spot-report --view timeline --format csv run_*.h5 | "$PYTHON" -c '
import csv, sys
print(sum(float(row["mean_w"] or 0) * (float(row["end_s"]) - float(row["start_s"])) for row in csv.DictReader(sys.stdin)))'
}

draw_between_readings() {
    draw_on_two_sockets
    sleep 0.5
}

@test "the timeline has a node's power once, however many ranks it has" {
    need steps-openmpi
    two_sockets
    during 2 draw_between_readings
    # An interval's mean is that of its measured part, and the first and the last are measured only in part.
    near "$(timeline_j)" 225 0.25
}

@test "four ranks on a node count its counters once" {
    need steps-openmpi
    two_sockets
    during 4 draw_on_two_sockets
    spot-merge run_*.h5
    same "$(metric energy_j spot.h5)" 225
}

@test "psys contains the packages, unless it shows less than they do" {
    two_sockets
    zone intel-rapl:2 psys
    with_psys() { draw_on_two_sockets && draw "intel-rapl:2=$1"; }
    during 1 with_psys 300
    same "$(metric energy_j run_*.h5)" 300
    rm run_* over
    during 1 with_psys 10
    same "$(metric energy_j run_*.h5)" 225
}

@test "AMD: a counter that wraps several times" {
    zone intel-rapl:0 package-0 262000
    zone intel-rapl:0:0 core
    thrice() {
        for _ in 1 2 3; do
            draw intel-rapl:0=200000 intel-rapl:0:0=7
            await_reading
        done
    }
    during 1 thrice
    same "$(metric energy_j run_*.h5)" 600000
}

@test "four ranks agree on a wrapping counter, and on one that they may not read" {
    need steps-openmpi
    zone intel-rapl:0 package-0 262100
    during 4 draw intel-rapl:0=500
    same "$(metric energy_j run_*.h5)" 500
    rm run_* over
    chmod 000 sys/class/powercap/*/energy_uj
    during 4 true
    same "$(energy basis)" unavailable
}

@test "what the program draws in its first instant is counted" {
    zone intel-rapl:0 package-0 0
    spotted steps shell "echo 9000000 >sys/class/powercap/intel-rapl:0/energy_uj"
    same "$(metric energy_j run_*.h5)" 9
}

@test "Cray: the node's counter is the total, with one rank or four" {
    need steps-openmpi
    mkdir -p sys/cray/pm_counters
    set_counters() {
        echo "$1 J 1700000000000000 us" >sys/cray/pm_counters/energy
        echo "$2 J" >sys/cray/pm_counters/cpu_energy
        echo "$3 J" >sys/cray/pm_counters/memory_energy
        echo "$4 J" >sys/cray/pm_counters/accel0_energy
        echo "400 W" >sys/cray/pm_counters/power
    }
    for size in 1 4; do
        set_counters 5000000000 1000 2000 3000
        during $size set_counters 5000000900 1300 2100 3400
        same "$(metric energy_j run_*.h5)" 900
        same "$(energy energy_j domain=memory) $(energy energy_j kind=accelerator)" "100 400"
        rm run_* over
    done
}

@test "PAPI's rapl component serves where no file is readable" {
    mkdir -p sys/class/msr
    echo 0 >joules
    LD_LIBRARY_PATH=$FAKE_PAPI during 1 set_joules
    same "$(metric energy_j run_*.h5)" 120
    same "$(energy source domain=package-1)" PAPI
}

@test "perf's power events are read on each CPU of a mask with ranges" {
    mkdir -p sys/bus/event_source/devices/power
    echo 0-2,8 >sys/bus/event_source/devices/power/cpumask
    echo 0 1 2 8 >cpus
    echo 0 >joules
    LD_LIBRARY_PATH=$FAKE_PAPI during 1 set_joules
    # The kernel counts in steps of 2^-32 J.
    near "$(metric energy_j run_*.h5)" "4 * 40e9 / 2 ^ 32" "$CSV_ROUNDING"
}

@test "a node's reading is never the run's exact energy" {
    zone intel-rapl:0 package-0 0
    spotted steps nap 1.5 shell "echo 9000000 >sys/class/powercap/intel-rapl:0/energy_uj"
    spot-report --view summary --format csv run_*.h5 | cell basis 'metric=^(energy_|mean_w)' >bases
    spot-report --view energy --format csv run_*.h5 | cell basis >>bases
    same "$(grep -cx 'sampled\|weak' bases)" 4
    [[ $(spot-report run_*.h5 | tr -s ' \n' ' ') == *"any other jobs"* ]]
}

@test "energy is weak if another program computed on the node" {
    zone intel-rapl:0 package-0
    neighbour() { steps spin 0.5 && draw intel-rapl:0=50; }
    during 1 neighbour
    same "$(energy basis)" weak
    [[ $(spot-report --view energy run_*.h5 | tr -s ' \n' ' ') == *"Other programs used"* ]]
}

@test "a counter that only root may read is unavailable, with the remedy, and never 0 J" {
    zone intel-rapl:0 package-0
    chmod 000 sys/class/powercap/*/energy_uj
    during 1 true
    unmeasured energy_j run_*.h5
    same "$(energy basis)" unavailable
    run -0 --separate-stderr spot-report --view energy --format csv run_*.h5
    [[ $stderr == *"energy_uj is readable by root alone; an administrator can"* ]]
}

@test "one unreadable socket makes the total weak" {
    zone intel-rapl:0 package-0
    zone intel-rapl:1 package-1
    chmod 000 sys/class/powercap/intel-rapl:1/energy_uj
    during 1 draw intel-rapl:0=50
    same "$(energy basis domain=package-1)" unavailable
    same "$(spot-report --view summary --format csv run_*.h5 | cell basis metric=^energy_j)" weak
}

@test "a counter that stands still is not 0 J" {
    zone intel-rapl:0 package-0
    during 1 true
    unmeasured energy_j run_*.h5
    [[ $(spot-report --view energy run_*.h5) == *"did not advance"* ]]
}

@test "hot code gets more than its share of time, and ranks do not multiply the shares" {
    need steps-openmpi
    zone intel-rapl:0 package-0 0
    counter=sys/class/powercap/intel-rapl:0/energy_uj
    ranks 2 init await 'run_*_1.h5' await 'run_*_0.h5' barrier rank 0 hot $counter cool $counter mark drawn \
        rank 1 await drawn all finalize
    same "$(metric energy_j run_*.h5)" 250
    spot-report --view functions --format csv run_*.h5 >functions.csv
    # The counter is read every 0.1 s, and a reading that spans a change of phase is shared out by time. That is up to
    # 20 J at each end. Shared out by time alone, each function would have 125 J.
    near "$(cell energy_j 'function=^hot$' <functions.csv)" 200 0.25
    near "$(cell energy_j 'function=^cool$' <functions.csv)" 50 0.4
    near "$(energy peak_w)" 200 0.25
    near "$(metric energy_delay_js run_*.h5)" "250 * $(metric elapsed_s run_*.h5)" 0.05 # 0.1 s, a reading, of 2 s

    rm run_* drawn
    echo 0 >$counter
    ranks 2 init await 'run_*_1.h5' await 'run_*_0.h5' barrier rank 0 hot $counter all barrier finalize
    # The first and the last reading, of up to 20 J each, may have no samples to go to. Counted for each rank, it would be 400 J.
    near "$(spot-report --view functions --format csv run_*.h5 | cell energy_j | sum)" 200 0.2
}

@test "energy is not counted while recording is paused" {
    zone intel-rapl:0 package-0
    SPOT_PAUSED=1 during 1 draw intel-rapl:0=50
    unmeasured energy_j run_*.h5
}

@test "without a sensor, --watts gives a modelled figure" {
    spotted steps spin 0.3 nap 0.2
    [[ $(spot-report --view energy run_*.h5) == *"--watts"* ]]
    # The CPU time is 0.3 s, and the program's start and its last round add some. Without it the figure is 6 % lower.
    near "$(metric energy_j --watts 100,10 run_*.h5)" "100 * $(metric elapsed_s run_*.h5) + 10 * 0.3" 0.02
    same "$(spot-report --view energy --format csv --watts '100 W, 10W' run_*.h5 | cell basis)" modelled
    for bad in 100 1,2,3 a,b -1,5 0,0 nan,1 ','; do
        run -2 spot-report --watts "$bad" run_*.h5
    done
}

@test "Slurm's figure is shown as that of the whole nodes" {
    spotted SLURM_JOB_ID=77 steps
    printf '#!/bin/sh\necho "77|4200"\n' >sacct
    chmod +x sacct
    PATH=$PWD:$PATH spot-merge --slurm-energy run_*.h5
    same "$(metric energy_j spot.h5)" 4200
    same "$(spot-report --view energy --format csv spot.h5 | cell energy_j 'domain=whole nodes')" 4200
    same "$(spot-report --view summary --format csv spot.h5 | cell basis metric=^energy_j)" weak
}
