#!/usr/bin/env bats
# The energy of a run on several nodes, from given readings.
# bats file_tags=offline
load ../lib/common
load ../lib/merge
load ../lib/made_up

# two_nodes [SIZE] <MORE: ranks 0 and 1 use 16 s of CPU time on node a, and rank 2 uses 5 s on b, within 10 s.
two_nodes() {
    made_up run.h5 <<END
for rank, host, seconds, cpu_s in (0, "a", 10, 9), (1, "a", 8, 7), (2, "b", 10, 5):
    add_rank(rank, ${1:-3}, seconds, host=host)
    add_thread(rank, 0, work=seconds, cpu_s=cpu_s)

def reading(host, joules, measured_s=10, **cells):
    add("energy", host=host, domain="package-0", kind=energy_kind.package, energy_uj=joules * 1e6,
        measured_s=measured_s, **cells)

$(cat)
END
}

# total [OPTION...]: the run's joules and their basis.
total() {
    spot-report --view summary --format csv "$@" run.h5 >summary.csv
    echo "$(cell value 'metric=^energy_j$' <summary.csv) $(cell basis 'metric=^energy_j$' <summary.csv)"
}

# of_nodes COLUMN [OPTION...]
of_nodes() {
    spot-report --view energy --format csv "${@:2}" run.h5 | cell "$1" | xargs
}

@test "nodes add up, and --rank gives the node of that rank" {
    two_nodes <<<'reading("a", 1000, peak_uw=130e6); reading("b", 600, peak_uw=70e6)'
    same "$(total), $(of_nodes mean_w), $(of_nodes peak_w)" '1600 sampled, 100 60, 130 70'
    same "$(total --rank 1), $(of_nodes node --rank 1)" '1000 sampled, a'
    same "$(total --rank 2), $(of_nodes node --rank 2)" '600 sampled, b'
}

@test "--watts takes a node's longest rank and all its CPU time, and leaves a measured node alone" {
    two_nodes <<<'reading("b", 600)'
    same "$(total)" ' unavailable'
    same "$(total --watts 100,10)" "$((100 * 10 + 10 * 16 + 600)) modelled"
}

@test "a reading that covers too little of the run is weak, and its power is over the time that it covers" {
    two_nodes <<<'reading("a", 700, measured_s=7); reading("b", 540, measured_s=9)'
    same "$(total), $(of_nodes basis), $(of_nodes mean_w)" '1240 weak, weak sampled, 100 60'
}

@test "with a rank missing the total is weak, but not one rank's node" {
    two_nodes 4 <<<'reading("a", 1000); reading("b", 600)'
    same "$(total), $(total --rank 2)" '1600 weak, 600 sampled'
}

@test "other programs' share of a node is its CPU time less that of all the run's ranks there" {
    two_nodes <<<'reading("a", 1000, busy_s=20.5); reading("b", 600, busy_s=5.5)'
    same "$(of_nodes basis)" 'weak sampled'
    # 4.5 s of 20.5
    [[ $(spot-report --view energy run.h5 | tr -s ' \n' ' ') == *'Other programs used 22.0 % '* ]]
}
