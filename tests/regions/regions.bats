#!/usr/bin/env bats
# spot_begin and spot_end, against counts and against the program's own clock.
# shellcheck disable=SC2154 # mpi.bash sets program
load ../lib/common
load ../lib/mpi

API=$SOURCE/wrappers/api

setup_file() {
    cc -O1 -g -fopenmp -I"$API" -o "$BATS_FILE_TMPDIR/cases" "$PROGRAMS/regions/cases.c" -ldl
}

# record SCENE [VARIABLE=VALUE...]: leaves the view in regions.csv.
record() {
    same "$(spotted "${@:2}" "$BATS_FILE_TMPDIR/cases" "$1")" "$1 done"
    view regions >regions.csv
}

of() { cell "$1" "region=^$2\$" "${@:3}" <regions.csv; }

# The view's text on one line.
prose() { spot-report "$@" spot.h5 | tr -s ' \n' ' '; }

# The two clocks may differ in rate by a part in ten thousand, and in a virtual machine by more.
lies_between() { holds "$1 > $2 * 0.995 && $1 < $3 * 1.005"; }

# agrees_with_program REGION: its time lies between what the program measured inside and around it.
agrees_with_program() {
    # shellcheck disable=SC2046 # two numbers
    lies_between "$(of time_s "$1")" $(awk -v name="$1" '$1 == name { print $2, $3 }' measured | some)
}

@test "times agree with the program's clock, in trace windows too, and I/O is told apart" {
    record times SPOT_OVERHEAD=50
    for name in step compute nap print; do
        agrees_with_program $name
    done
    near "$(of self_s step) + $(of time_s compute) + $(of time_s nap) + $(of time_s print)" "$(of time_s step)" 1e-6
    holds "$(of io_s print) > 0.5 * $(of time_s print) && $(of io_s print) <= $(of time_s print)"
    holds "$(of io_s compute) == 0 && $(of io_s nap) == 0 && $(of io_s step) >= $(of io_s print)"
    prose | grep -E 'Named regions.* print [0-9.]+ m?s'
    prose --view regions | lacks Unbalanced compute
    need_translator
    holds "$(of traced_s step) > 0"
}

@test "any text is a name, a name under two parents is two rows, and recursion is one" {
    record names
    same "$(of calls child 'parent=^parent 0$') $(of calls child 'parent=^parent 1$')" '3 3'
    same "$(of calls '\(unnamed\)') $(of calls itself)" '2 5000'
    same "$(of calls 'x{250}\.\.\.' | xargs)" '1 1'
    no_rows 'region=^=' <regions.csv
    same "$(of calls '.=1\+2')" 1
    spot-report --format html spot.h5 | lacks '<script>alert' 'alert\(1\)'
    prose --view regions | lacks $'\033|Unbalanced' itself
}

@test "a million names make a small file, and no call is lost" {
    record flood SPOT_MODE=time
    same "$(cell calls 'depth=^0$' <regions.csv | sum) $(of calls solve | sum)" '1000000 1000000'
    holds "$(stat -c %s run_*.h5) < 1000000"
    prose --view regions | grep 'too many names'
}

@test "deep nesting is bounded and told" {
    record deep
    same "$(cell depth <regions.csv | sort -n | tail -n 1) $(of depth after)" '127 0'
    prose --view regions | lacks Unbalanced 'nested 128 deep'
}

@test "a pile of regions that never end is cut short by the one around it" {
    record piled
    same "$(of calls after) $(of depth after)" '1 0'
}

@test "a handler on a stack above the thread's leaves the thread's regions alone" {
    record high-stack SPOT_MODE=time
    same "$(of calls loop) $(of parent loop)" '1000000 around'
    prose --view regions | lacks Unbalanced handler
}

@test "unbalanced calls are named, and the other regions keep their places" {
    record unbalanced
    same "$(of parent 'after stray') $(of parent last) $(of calls attempt) $(of calls 'jumped out')" 'outer outer 3 3'
    same "$(of depth 'left open')" 0
    holds "$(of time_s 'left open') > 0.049"
    for options in '--view regions' ''; do
        # shellcheck disable=SC2086 # the options are words
        prose $options >text
        grep "spot_end was called for 'crossed', 'never begun' while" text
        grep "'jumped out' (3 times), 'crossed' had not ended" text
        grep "'left open' began and never ended" text
    done
}

@test "a region that is asleep at a kill has its time" {
    run -137 env LD_PRELOAD="$LIBSPOT" "$BATS_FILE_TMPDIR/cases" killed
    for _ in $(seq 300); do
        compgen -G 'run_*.h5' >/dev/null && break
        sleep 0.1
    done
    view regions >regions.csv
    holds "$(of time_s asleep) > 0.25 && $(of calls 'done') == 1"
    prose --view regions | grep "still open where the profile ends: 'asleep'"
}

@test "threads add up, and an OpenMP team's regions lie in the one around it without lengthening it" {
    record threads
    same "$(of calls 'in thread') $(of calls each 'parent=^team$') $(of calls each 'parent=^again$')" '4000 3 3'
    holds "$(of time_s each 'parent=^team$') > 3 * 0.049"
    agrees_with_program team
    agrees_with_program again
    same "$(view regions --by thread | rows 'region=^each$' 'parent=^team$')" 3
}

@test "a pause leaves out calls and time" {
    record paused
    no_rows 'region=hidden' <regions.csv
    same "$(of parent shown)" around
    holds "$(of time_s around) < $(figure elapsed_s) - 0.99"
}

@test "C++: an exception cuts a region short, in a program that is not position-independent" {
    need c++
    c++ -O1 -no-pie -fno-pie -Wall -Wextra -pedantic -Werror -I"$API" -o thrown "$PROGRAMS/regions/thrown.cpp" -ldl
    cc -std=c89 -Wall -Wextra -pedantic -Werror -fsyntax-only "$API/spot.h"
    silent ./thrown
    spotted ./thrown
    same "$(view regions | cell calls 'region=^throws$' 'parent=^try$')" 4
    prose --view regions | grep "'throws' (2 times) had not ended"
}

@test "Fortran: blanks at the end of a name do not count" {
    need gfortran
    gfortran -std=f2008 -Wall -Werror -fcheck=all -c "$API/spot.f90"
    gfortran -fopenmp -o padded "$PROGRAMS/regions/padded.f90" spot.o -ldl
    same "$(./padded) $(spotted ./padded)" 'done done'
    view regions >regions.csv
    same "$(of calls 'time step') $(of calls time 'parent=^time step$') $(of calls '\(unnamed\)')" '1 10 1'
    prose --view regions | lacks Unbalanced 'time step'
}

@test "ranks: MPI's share is what MPI_Wtime saw, and its file calls are I/O" {
    build openmpi mpicc ranks -I"$API" "$PROGRAMS/regions/ranks.c" -ldl
    launch 2 SPOT_OVERHEAD=50 "$program" >measured
    view regions --by rank >regions.csv
    while read -r rank inside_s outside_s waited_s; do
        lies_between "$(of time_s step "rank=^$rank$")" "$inside_s" "$outside_s"
        holds "$(of mpi_s step "rank=^$rank$") < $waited_s * 1.005"
    done < <(some <measured)
    # The rank may lose its CPU between reading the clock and the call.
    near "$(of mpi_s step rank=0)" "$(awk '$1 == 0 { print $4 }' measured)" 0.1
    late_s=$(of time_s late rank=1)
    view regions >regions.csv
    same "$(of min_rank_s late) $(of max_rank_s late) $(of max_rank late)" "0 $late_s 1"
    holds "$(of io_s write) > 0.8 * $(of time_s write) && $(of mpi_s write) < 0.1 * $(of time_s write)"
}

@test "a folded run keeps the least and the most of a rank" {
    build openmpi mpicc ranks -I"$API" "$PROGRAMS/regions/ranks.c" -ldl
    launch 17 SPOT_MODE=time "$program" briefly
    for file in run_*.h5; do
        spot-report --view regions --format csv "$file" 2>/dev/null | awk -F, '$1 == "outer" { print $4 }'
    done >each
    view regions >regions.csv
    near "$(of time_s outer)" "$(sum <each)" "$CSV_ROUNDING"
    same "$(of calls nap) $(of min_rank_s outer) $(of max_rank_s outer)" "16 0 $(sort -g each | tail -n 1)"
    holds "$(of max_rank_s nap) > 0.29"
    prose --view regions --by rank | grep 'A run of this size'
}

@test "a profile of format 1 says why it has no regions" {
    spot-report --view regions "$SOURCE/tests/profiles/format-1.h5" | tr '\n' ' ' | grep 'no named regions.*older'
}
