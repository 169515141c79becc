#!/usr/bin/env bats
# Kokkos's labels, from a mock that loads tools as Kokkos does. Each run prints what it would without spot: its
# environment, its fences and the events of its own tool.
load ../lib/common
load ../lib/mpi

MOCK=$PROGRAMS/regions

setup_file() {
    need c++
    cd "$BATS_FILE_TMPDIR" || return
    local version
    c++ -O2 -g -fPIC -fopenmp -c -o user.o "$MOCK/kokkos_user.cpp"
    for version in 33 34 35 40; do
        c++ -O1 -fPIC -DVERSION=$version -c -o $version.o "$MOCK/mock_kokkos.cpp"
        c++ -shared -o libkokkos$version.so $version.o -ldl
        c++ -fopenmp -o shared$version user.o "$PWD/libkokkos$version.so"
    done
    c++ -fopenmp -o static user.o 40.o -ldl
    c++ -fopenmp -no-pie -s -Wl,-z,now -o stripped user.o 40.o -ldl
    c++ -fopenmp -o static34 user.o 34.o -ldl
    cc -shared -fPIC -o tool.so "$MOCK/kokkos_tool.c"
}

# same_output [VARIABLE=VALUE...] COMMAND...
same_output() {
    rm -f run_*.h5 spot.h5
    env "$@" >native
    spotted "$@" | diff native -
}

# labelled [VARIABLE=VALUE...] COMMAND...: the same, and each kernel is counted.
labelled() {
    same_output "$@"
    same "$(view regions | cell calls 'region=^(advect|equation of state)$' 'parent=^time loop$' | xargs)" '2 2'
}

prose() { spot-report "$@" spot.h5 | tr -s ' \n' ' '; }

@test "labels come with no setting, from Kokkos 3.4 and 4, linked in any way" {
    for linked in shared34 shared35 static34 shared40 static stripped; do
        labelled "$BATS_FILE_TMPDIR/$linked"
        grep -x 'tool unset unset' native
        grep -x '0 fences' native
    done
    labelled KOKKOS_TOOLS_LIBS= "$BATS_FILE_TMPDIR/static"
}

@test "Kokkos may be opened, closed and opened again" {
    # libgomp's threads would not survive its unloading.
    cc -o opener "$MOCK/opener.c" -ldl -Wl,--no-as-needed -lgomp
    c++ -shared -fopenmp -o plugin.so "$BATS_FILE_TMPDIR"/{user,40}.o -ldl
    same_output ./opener ./plugin.so
    same "$(view regions | cell calls 'region=^advect$')" 4
}

@test "the user's tool keeps its events and its fences, however it is named" {
    tool=$BATS_FILE_TMPDIR/tool.so
    labelled KOKKOS_TOOLS_LIBS="$tool" "$BATS_FILE_TMPDIR/static"
    grep -x 'tool sees the end of 4' native
    grep -x '8 fences' native
    for linked in shared34 shared35 shared40; do
        labelled TOOL="$tool" "$BATS_FILE_TMPDIR/$linked"
        grep -x 'tool ends' native
        labelled KOKKOS_PROFILE_LIBRARY="$tool" "$BATS_FILE_TMPDIR/$linked"
        labelled "$BATS_FILE_TMPDIR/$linked" --kokkos-tools-libs="$tool"
        grep -x 'tool ends' native
    done
    same_output KOKKOS_TOOLS_LIBS=missing.so "$BATS_FILE_TMPDIR/static"
    grep -x 'cannot load missing.so' native
}

@test "the program's own callbacks stay" {
    for linked in shared34 shared35 shared40 stripped; do
        labelled CALLBACKS=before "$BATS_FILE_TMPDIR/$linked"
        same "$(grep -c '^own end' native)" 4
    done
    grep -x '5 fences' native
}

@test "spot gives way to callbacks that the program sets later, which get their fences" {
    for linked in shared34 stripped; do
        same_output CALLBACKS=after "$BATS_FILE_TMPDIR/$linked"
        view regions | no_rows
        prose | grep 'labels stop where the program sets callbacks'
    done
    grep -x '5 fences' native
}

@test "a Kokkos that a tool would change is left alone, and the report says why" {
    same_output "$BATS_FILE_TMPDIR/shared33"
    view regions | no_rows
    prose | grep 'before version 3.4'
    c++ -O1 -fopenmp -DVERSION=40 -DPRINTS_LOADING -o printing "$MOCK/mock_kokkos.cpp" "$BATS_FILE_TMPDIR/user.o" -ldl
    same_output ./printing
    view regions | no_rows
    prose | grep 'would print a line'
    c++ -O1 -fopenmp -DVERSION=40 -DNO_LIBDL -o warning "$MOCK/mock_kokkos.cpp" "$BATS_FILE_TMPDIR/user.o" -ldl
    same_output ./warning
    strip -o stripped34 "$BATS_FILE_TMPDIR/static34"
    same_output ./stripped34
    view regions | no_rows
    prose | grep 'no labels from a stripped file'
    labelled TOOL="$BATS_FILE_TMPDIR/tool.so" ./stripped34
}

@test "functions, loops and OpenMP regions go by their kernels' labels" {
    spotted ROUNDS=300 SPOT_MODE=time "$BATS_FILE_TMPDIR/static"
    for name in functions loops openmp; do
        same "$(view $name | cell kernel 'kernel=.' | sort -u | paste -sd ,)" 'advect,equation of state'
        prose --view $name | grep advect | grep 'equation of state'
    done
    view functions | blank kernel 'function=^run$'
    prose | grep -E 'Hottest functions.*advect'
}

@test "Views go by their labels" {
    spotted SPOT_MODE=full "$BATS_FILE_TMPDIR/stripped"
    # Each has 2^19 doubles, and 128 bytes in front.
    for label in density pressure; do
        near "$(view memory | cell peak_bytes "object=^$label$")" '2^22 + 128' 0.01
    done
    need_translator
    same "$(view objects | rows 'object=^(density|pressure)$')" 2
}
