#!/usr/bin/env bats
# Efficiencies against the formula, and what each mode leaves out.
# shellcheck disable=SC2154
# bats file_tags=alone
load ../lib/common
load ../lib/mpi

# launch_uneven ARGUMENT...: launches uneven.c, and again if it ended 2 % later than it planned, which shows a busy
# machine. The third run counts in any case. Sets the `least`, `mean` and `most` work of a rank, and the run's `span`.
#
# The program works until the clock says so. In a trace window it therefore gets less done, where a real one takes
# longer. Its plain times count that as full work, and spot rightly does not: a window of 32 ms in the first third of a
# step turns 0.36 / 1.08 into 0.328 / 1.048, which is 0.02 less. So the truth is the time that the work that it did get
# done takes at its usual speed, which the program measures too.
launch_uneven() {
    local try late
    for try in 1 2 3; do
        launch "$@" >truth
        same "$(wc -l <truth)" 2
        read -r least mean most span late < <(sort -g truth | awk '{ work[NR] = $1 - $4 } $2 > span { span = $2 }
            END { print work[1], (work[1] + work[2]) / 2, work[2], span - $4, (span > 1.02 * $3) }')
        echo "run $try: $(xargs <truth)"
        [ "$late" = 1 ] || break
    done
}

# within_three_points METRIC EXPECTED: 0.03 is the target for efficiencies. Windows hide the little work that is done in
# them, which makes about a third of that.
within_three_points() {
    within "$(figure "$1")" "$2" 0.03
}

check_imbalance() {
    build "$1" mpicc uneven "$MPI_PROGRAMS/uneven.c"
    launch_uneven 2 "$program" 1 3
    within_three_points mpi_load_balance "$mean / $most"
    within_three_points mpi_communication_efficiency "$most / $span"
    within_three_points parallel_efficiency "$mean / $span"
    factors_multiply
    same "$(figure slowest_rank)" 1
    view issues | cell file kind=mpi-imbalance | grep -q uneven.c
}

@test "Open MPI: a built-in imbalance gives the formula's efficiencies" {
    check_imbalance openmpi
    same "$(view threads | cell role counted=1 | xargs)" "main main"
    view threads | cell role counted=0 | grep -q mpi-helper
}

@test "MPICH: a built-in imbalance gives the formula's efficiencies" {
    check_imbalance mpich
}

@test "even work raises no issue" {
    build openmpi mpicc uneven "$MPI_PROGRAMS/uneven.c"
    launch_uneven 2 SPOT_MODE=time "$program" 1
    view issues | no_rows kind=^mpi-
}

@test "coupled programs get efficiencies each" {
    build openmpi mpicc uneven "$MPI_PROGRAMS/uneven.c"
    cp "$program" ocean
    cp "$program" air
    launch_uneven 1 ./ocean 3 : -n 1 env LD_PRELOAD="$LIBSPOT" ./air 1
    within_three_points parallel_efficiency:air "$least / $span"
    within_three_points parallel_efficiency:ocean "$most / $span"
    within_three_points mpi_load_balance:air 1
    view issues | cell advice kind=mpi-imbalance | grep -q ocean
}

@test "windows take nothing from the wait for a rank that sleeps" {
    build openmpi mpicc uneven "$MPI_PROGRAMS/uneven.c"
    launch 2 UNEVEN_SLEEPS=1 "$program" 1 3 >truth
    # Both time the same calls. Three ticks without a core, between their readings, would make 0.02; windows take twice that.
    near "$(view mpi | cell time_s call=MPI_Barrier)" "$(awk '{ print $2 - $1 }' truth | sum)" 0.02
}

@test "what MPI copies and adds is neither an access nor a FLOP" {
    need_translator
    local cells=$((2 * 8 * 262144))
    for each in "openmpi count" "mpich full"; do
        build "${each% *}" mpicc inside "$MPI_PROGRAMS/inside.c"
        launch 2 SPOT_MODE="${each#* }" "$program" 0
        idle=$(figure accesses)
        launch 2 SPOT_MODE="${each#* }" "$program" 8
        same "$(figure flops)" $cells
        # The rest is the few accesses around each call. One copy by MPI would add a tenth or more.
        near "$(figure accesses) - $idle" "$(view loops | cell accesses 'function=^main$' | sort -g | tail -n 1)" 0.01
    done
}
