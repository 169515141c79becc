#!/usr/bin/env bats
# The program's own names for its arrays, fields and indices, against the marks in the programs.
load ../lib/common
load ../lib/merge

NAMES=$PROGRAMS/merge/names

# profile COMPILER ENDING FLAG...: leaves names.ENDING, its program, the folder run and spot.h5.
profile() {
    need_translator
    need "$1"
    cp "$NAMES.$2" .
    "$1" -g -fopenmp "${@:3}" "names.$2" -o program
    rm -rf run spot.h5
    spotted OMP_NUM_THREADS=1 SPOT_MODE=full SPOT_DIR=run ./program >/dev/null
    spot-merge -q run
}

view() {
    spot-report --view "$1" --format csv spot.h5
}

# marks ENDING: "LINE NAME" for each allocation that says what it is called.
marks() {
    grep -n '' "$NAMES.$1" | sed -nE 's,^([0-9]+): .*[ )](/\* ([^ ]+) \*/|! ([^ ]+))$,\1 \3\4,p' |
        sed -E 's/^([0-9]+) (.*),/\1 \2\n\1 /' | some
}

# names_groups ENDING FUNCTIONS: in those functions, the groups on each marked allocation have its name and no other.
names_groups() {
    same "$(view groups | cell data "function=.*($2).*" 'object=allocation at names.*' |
        sed -nE 's/^(.*) \(names\.[a-z0-9]+:([0-9]+).*/\2 \1/p' | sort -u)" "$(marks "$1" | sort -u)"
}

# indices: "LINE INDEX" for each loop that has one.
indices() {
    profiles show spot.h5 "'\n'.join({f'{a.line} {b.name}' for a in loops for b in loop_indices if a.loop == b.loop})"
}

# has_indices ENDING INDEX...: those loops have their index, and every index is that of the last head up to its line.
has_indices() {
    local found line index
    found=$(indices)
    while read -r line index; do
        head -n "$line" "$NAMES.$1" | grep -E '^ *(for|do) ' | tail -n 1 | grep -E "(for \(\w+|do) &?$index [=:]"
    done <<<"$(some <<<"$found")"
    for index in "${@:2}"; do
        grep -w "$index" <<<"$found"
    done
}

check_c() {
    profile "$1" c "${@:2}"
    names_groups c 'multiply|advance|omp_outlined|count_red|shift|filter'
    same "$(view groups | cell fields function=count_red variable=cars | sort -u)" 'model, colour of struct car'
    has_indices c b cell row
}

check_cxx() {
    profile "$1" cpp "${@:2}"
    names_groups cpp 'move|omp_outlined|dot|scale|drift'
    same "$(view groups | cell fields 'function=drift.*' 'object=allocation at.*' | sed 's/.* of //' | sort -u)" 'struct Body'
    has_indices cpp node k
}

check_fortran() {
    profile gfortran f90 "$@"
    names_groups f90 'advance|weigh|names'
    same "$(view groups | cell fields line="$(grep -n 'weigh + cells' names.f90 | cut -d : -f 1)" variable=cells | sort -u)" 'charge of type(cell)'
    has_indices f90 i k
}

@test "gcc: arrays, members, rows and fields have the names that their lines use" {
    check_c gcc -O2
    check_c gcc -O3 -funroll-loops
    same "$(view groups | cell variable 'function=advance.*' object=weights | sort -u)" weights
    shows spot.h5 "{'kin[a][b]', 'score[b][t]', 'order[column]', 'cars[i].model'} - {a.text for a in access_names}" 'set()'
}

@test "clang: the same" {
    check_c clang -O3
}

@test "g++: vectors, accessors, smart pointers and lambdas" {
    check_cxx g++ -O3
    same "$(view objects | cell variable 'data=m_.*' | sort | xargs)" 'm_mass m_speed m_x'
}

@test "clang++: the same" {
    check_cxx clang++ -O2
}

@test "gfortran: descriptors, module variables and derived types" {
    check_fortran -O2
    check_fortran -O3 -funroll-loops
    # One statement allocates both.
    same "$(view objects | cell variable bytes=8512)" first
    same "$(view objects | cell variable bytes=16512)" second
}

@test "an allocation is named above its wrappers, and text shows the name first" {
    profile gcc c -O2
    local line name
    while read -r line name; do
        same "$(view objects | cell variable "data=.* \(names.c:$line\)")" "${name/%table/table[row]}"
    done <<<"$(marks c | some)"
    same "$(view objects | cell object variable=cars | sed 's/[0-9]\+/N/g')" 'allocation at names.c:N from names.c:N'
    spot-report --view objects spot.h5 | grep -F "cars (names.c:$(marks c | sed -n 's/ cars$//p'))"
}

@test "without the source file, the debug data still gives the names" {
    profile gcc c -O2
    rm names.c spot.h5
    spot-merge -q run
    same "$(view groups | cell variable 'function=multiply|advance.*|count_red|shift|filter' 'object=allocation (at|in) .*' | sort -u)" \
        "$(marks c | cut -d ' ' -f 2 | sort -u)"
    has_indices c b row
}

@test "without debug data, no allocation has a name" {
    profile gcc c -O2 -g0
    view groups | blank variable 'object=allocation (at|in) .*'
}

@test "--redact and --no-source leave the names, but no piece of a line" {
    profile gcc c -O2
    shows spot.h5 "{'score[b][t]', 'table[row]'} <= set(texts)" True
    local option
    for option in --redact --no-source; do
        spot-merge -q "$option" -o "public$option.h5" spot.h5
        shows "public$option.h5" "[text for text in texts if any(f'[{i}]' in text for i in ('b', 'i', 'row'))]" '[]' \
            "{'score', 'table[]'} <= set(texts)" True
    done
}
