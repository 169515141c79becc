#!/usr/bin/env bats
# SPOT_START_AT and SPOT_STOP_AT.
load ../../lib/common
load ../../lib/paths

setup_file() {
    [ "$(uname -m)" = x86_64 ] || skip "x86-64 only"
    cd "$BATS_FILE_TMPDIR" || return
    g++ -O2 -g -o phases "$PROGRAMS/paths/phases.cpp"
    ./phases >phases.expected
}

# phases_with VARIABLE=VALUE...: prints the phases that were recorded.
phases_with() {
    rm -f run_*.h5
    spotted "$@" "$BATS_FILE_TMPDIR/phases" >output 2>errors
    cmp output "$BATS_FILE_TMPDIR/phases.expected" || return
    spot-report --view functions --format csv run_*.h5 | cell function | grep -oE 'prepare|iterate|finish' |
        sort -u | xargs
}

@test "recording starts and stops at functions named in C++ style, static ones too" {
    same "$(phases_with SPOT_MODE=time SPOT_START_AT=solver::Grid::iterate SPOT_STOP_AT=finish)" iterate
    [ ! -s errors ]
    # A tick of up to 10 ms at each end. A second phase would double it.
    near "$(spot-report --view functions --format csv run_*.h5 | cell total_s function=^main)" 0.1 0.2
    same "$(phases_with SPOT_MODE=time SPOT_STOP_AT='Grid<double>::iterate')" prepare
    same "$(phases_with SPOT_START_AT='finish(double)')" finish
}

@test "a call of the stop function before the start does not count" {
    same "$(phases_with SPOT_MODE=time SPOT_START_AT=iterate SPOT_STOP_AT=checkpoint)" iterate
}

@test "starting at a function works in count mode" {
    need_translator
    same "$(phases_with SPOT_MODE=count SPOT_START_AT=iterate SPOT_STOP_AT=checkpoint)" iterate
    spot-report --view functions --format csv run_*.h5 >functions.csv
    same "$(cell calls_basis function=^clock_gettime <functions.csv)" exact
}

@test "an unknown function is named, and the whole run is recorded" {
    same "$(phases_with SPOT_MODE=time SPOT_START_AT=iterat)" "finish iterate prepare"
    [ "$(grep -c 'SPOT_START_AT=iterat is ignored' errors)" -eq 1 ]
}

@test "a function of the C library is refused, since spot calls it too" {
    same "$(phases_with SPOT_MODE=time SPOT_STOP_AT=clock_gettime)" "finish iterate prepare"
    grep -q 'SPOT_STOP_AT=clock_gettime is ignored: it is part of the C library' errors
}

@test "a library's function is found although libspot has one of that name" {
    build_namesakes
    same "$(spotted SPOT_MODE=time SPOT_START_AT=update ./namesakes 2>&1)" "$(./namesakes)"
    holds "$(spot-report --view functions --format csv run_*.h5 | cell self_s function=^select) > 0"
}

@test "eight threads may reach a Fortran procedure at once" {
    need gfortran
    gfortran -O1 -fno-inline -g -fopenmp -o stampede "$PROGRAMS/paths/stampede.f90"
    export OMP_WAIT_POLICY=passive
    for mode in time count; do
        same "$(spotted SPOT_MODE=$mode SPOT_DIR=$mode SPOT_START_AT=Grid::RELAX ./stampede 2>&1)" "$(./stampede)"
        holds "$(spot-report --view functions --format csv $mode | cell self_s function=relax) > 0"
    done
}
