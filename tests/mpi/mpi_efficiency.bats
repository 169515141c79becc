#!/usr/bin/env bats
# Efficiencies against the formula, and what each mode leaves out.
# shellcheck disable=SC2154
load ../lib/common
load ../lib/mpi

# Reads what the program measured. `late` is the share of the run that a busy machine added to its schedule.
read_truth() {
    read -r mean most span late < <(awk '{ sum += $1; if ($1 > most) most = $1; if ($2 > span) span = $2 }
        $3 > planned { planned = $3 } END { print sum / NR, most, span, span / planned - 1 }' truth)
}

# within_three_points METRIC EXPECTED: delays that fell into trace windows are in the truth but not in the figure.
within_three_points() {
    holds "($(figure "$1") - ($2)) ^ 2 <= (0.03 + $late) ^ 2"
}

check_imbalance() {
    build "$1" mpicc uneven "$MPI_PROGRAMS/uneven.c"
    launch 2 "$program" 1 3 >truth
    read_truth
    within_three_points mpi_load_balance "$mean / $most"
    within_three_points mpi_communication_efficiency "$most / $span"
    within_three_points parallel_efficiency "$mean / $span"
    factors_multiply
    [ "$(figure slowest_rank)" -eq 1 ]
    view issues | cell file kind=mpi-imbalance | grep -q uneven.c
}

@test "Open MPI: a built-in imbalance gives the formula's efficiencies" {
    check_imbalance openmpi
    [ "$(view threads | cell role counted=1 | xargs)" = "main main" ]
    view threads | cell role counted=0 | grep -q mpi-helper
}

@test "MPICH: a built-in imbalance gives the formula's efficiencies" {
    check_imbalance mpich
}

@test "even work raises no issue" {
    build openmpi mpicc uneven "$MPI_PROGRAMS/uneven.c"
    launch 2 SPOT_MODE=time "$program" 1 >truth
    read_truth
    # A busy machine can slow one rank more than the other.
    [ -z "$(view issues | cell kind kind=^mpi-)" ] || holds "$mean / $most < 0.91"
}

@test "coupled programs get efficiencies each" {
    build openmpi mpicc uneven "$MPI_PROGRAMS/uneven.c"
    cp "$program" ocean
    cp "$program" air
    launch 1 ./ocean 3 : -n 1 env LD_PRELOAD="$LIBSPOT" ./air 1 >truth
    read_truth
    within_three_points parallel_efficiency:air "$(sort -n truth | awk 'NR == 1 { print $1 / $2 }')"
    within_three_points parallel_efficiency:ocean "$(sort -n truth | awk 'NR == 2 { print $1 / $2 }')"
    within_three_points mpi_load_balance:air 1
    view issues | cell advice kind=mpi-imbalance | grep -q ocean
}

@test "windows take nothing from the wait for a rank that sleeps" {
    build openmpi mpicc uneven "$MPI_PROGRAMS/uneven.c"
    launch 2 UNEVEN_SLEEPS=1 "$program" 1 3 >truth
    read_truth
    near "$(view mpi | cell time_s call=MPI_Barrier)" "$(awk '{ sum += $2 - $1 } END { print sum }' truth)" "0.05 + $late"
}

@test "what MPI copies and adds is neither an access nor a FLOP" {
    need_translator
    local cells=$((2 * 8 * 262144))
    for each in "openmpi count" "mpich full"; do
        build "${each% *}" mpicc inside "$MPI_PROGRAMS/inside.c"
        launch 2 SPOT_MODE="${each#* }" "$program" 0
        idle=$(figure accesses)
        launch 2 SPOT_MODE="${each#* }" "$program" 8
        [ "$(figure flops)" -eq $cells ]
        near "$(figure accesses) - $idle" "$(view loops | cell accesses 'function=^main$' | sort -g | tail -n 1)" 0.01
    done
}
