#!/usr/bin/env bats
# Time in the allocator, the kernel and the mathematical library gets its advice, and loses it once that is taken.
load ../lib/common

# profile EXAMPLE VERSION [SIZE...]: builds it, runs it in the default mode, and leaves issues.csv.
profile() {
    need_translator
    need make cc
    make -s -f "$SOURCE/examples/Makefile" "$1/$1"
    rm -rf ranks spot.h5
    spotted SPOT_DIR=ranks "./$1/$1" "${@:2}"
    spot-merge -o spot.h5 ranks
    spot-report --view issues --format csv spot.h5 >issues.csv
    cat issues.csv >&2
}

example_line() {
    line_of "../../examples/$1/$1.c" "$2"
}

@test "an array that every step allocates is churn, and one that is touched once is not" {
    profile scratch fresh 30
    same "$(cell line kind=memory-churn <issues.csv)" "$(example_line scratch 'flux = NEW_ARRAY')"
    cell evidence kind=memory-churn 'object=^flux$' 'evidence= 30 times, 38.1 MiB each' 'advice=MALLOC_MMAP_MAX_=0' <issues.csv
    holds "$(cell severity kind=memory-churn <issues.csv) <= 1.1 * $(metric kernel_share spot.h5)"
    profile scratch kept 4 30000000
    no_rows kind=memory-churn <issues.csv
}

@test "many small allocations are churn that no setting of glibc cures" {
    profile scratch small 200 300000
    same "$(cell line kind=memory-churn <issues.csv)" "$(example_line scratch 'near = NEW_ARRAY')"
    near "$(cell evidence kind=memory-churn <issues.csv | sed -E 's/.* about ([0-9.]+) M times, 24 B each.*/\1/')" 20 0.05
    cell advice kind=memory-churn 'object=^near$' <issues.csv | lacks MALLOC_ 'local array'
}

@test "a constant power and an unchanged argument in one loop are one issue" {
    profile powers calls 3000
    same "$(cell line kind=math-calls <issues.csv)" "$(example_line powers 'pow(distance')"
    cell advice kind=math-calls 'object=^speed$' 'advice=.x\*x\*x.' 'advice=Compute .exp\(-0.001 \* time\). once' <issues.csv
    profile powers products 20000
    no_rows kind=math-calls <issues.csv
}

@test "an argument that the loop changes is not hoisted, and flags that the build has are not advised" {
    need_translator
    gcc -O3 -g -o waves "$PROGRAMS/advice/waves.c" -lm
    spotted SPOT_DIR=ranks ./waves
    spot-merge -o spot.h5 ranks
    spot-report --view issues --format csv spot.h5 | cell advice kind=math-calls | lacks 'Compute `|-O3' -ffast-math
}

@test "values that every step computes again get a table, from vector calls too, unless their array changes" {
    need_translator
    for flags in -O2 "-O3 -ffast-math"; do
        # shellcheck disable=SC2086 # they are words
        gcc $flags -g -o decays "$PROGRAMS/advice/decays.c" -lm
        rm -rf ranks
        spotted SPOT_DIR=ranks ./decays
        spot-report --view issues --format csv ranks/*.h5 |
            cell advice kind=math-calls 'advice=Compute .exp\(-rate\[i\]\). for each .i. once'
    done
    gcc -O2 -g -o decays "$PROGRAMS/advice/decays.c" -lm
    spotted SPOT_DIR=changing ./decays warming
    spot-report --view issues --format csv changing/*.h5 | cell advice kind=math-calls | lacks 'Compute `' -ffast-math
}

@test "what a Fortran read allocates is no churn of the program's" {
    need_translator
    need gfortran
    gfortran -O2 -g -o reads "$PROGRAMS/advice/reads_numbers.f90"
    spotted SPOT_DIR=ranks ./reads
    spot-report --view functions --format csv ranks/*.h5 | grep -E 'calloc|free'
    spot-report --view issues --format csv ranks/*.h5 | no_rows kind=memory-churn
}

@test "the variable of a range-based loop is no index of a table" {
    need_translator
    need g++
    g++ -O2 -g -o decays "$PROGRAMS/advice/decays_by_range.cpp"
    spotted SPOT_DIR=ranks ./decays
    spot-report --view issues --format csv ranks/*.h5 | cell advice kind=math-calls | lacks 'Compute `' 'arguments'
}
