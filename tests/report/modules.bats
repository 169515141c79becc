#!/usr/bin/env bats
# The view modules and the first screen's words on libraries, against what a program measured in its own libraries.
load ../lib/common
load ../lib/merge
load ../lib/made_up

LAYERS=$PROGRAMS/paths/layers.c
# Each stretch of work can be off by a tick at either end, of 10 ms at most, and a library has two stretches.
MARGIN_S=0.05

# build_layers FOLDER FLAG...
build_layers() {
    local folder=$PWD/$1
    shift
    mkdir "$folder"
    set -- -O2 -fPIC "$@" "$LAYERS" -L"$folder" -Wl,-rpath,"$folder"
    gcc "$@" -shared -DINNER -o "$folder/libinner-1.2.so.3"
    gcc "$@" -shared -DOUTER -o "$folder/libouter.so" -l:libinner-1.2.so.3
    gcc "$@" -o "$folder/layers" -louter -l:libinner-1.2.so.3
    gcc "$@" -DLAUNCHER -o "$folder/launcher" -louter -l:libinner-1.2.so.3
}

# record NAME MODE PROGRAM: leaves NAME.h5, and in NAME.out what the program printed.
record() {
    spotted SPOT_MODE="$2" SPOT_DIR="$1.ranks" "$3" >"$1.out"
    spot-merge -o "$1.h5" "$1.ranks"
}

setup_file() {
    cd "$BATS_FILE_TMPDIR" || return
    build_layers named -g
    build_layers stripped -s
    record named time named/layers
    record stripped time stripped/layers
}

# modules NAME [OPTION...]
modules() {
    spot-report --view modules --format csv "${@:2}" "$BATS_FILE_TMPDIR/$1.h5"
}

@test "each file has the time that the program measured there, stripped or not; a callback is the program's" {
    for build in named stripped; do
        read -r program_s outer_s inner_s <"$BATS_FILE_TMPDIR/$build.out"
        modules $build >table
        within "$(cell self_s module=layers <table)" "$program_s" $MARGIN_S
        within "$(cell self_s module=libouter.so <table)" "$outer_s" $MARGIN_S
        within "$(cell self_s module=libinner-1.2.so.3 library=libinner <table)" "$inner_s" $MARGIN_S
        within "$(cell total_s module=libouter.so <table)" "$outer_s + 0.4" $MARGIN_S
        blank top_caller module=layers <table
    done
}

@test "the top caller is the program's costliest call, also through another library" {
    modules named >table
    same "$(cell top_caller library=libinner <table)" advance
    same "$(cell through library=libinner <table)" libouter
    same "$(cell line library=libinner <table)" "$(grep -n 'through outer' "$LAYERS" | cut -d: -f1)"
    within "$(cell caller_share library=libinner <table)" 0.8 0.1
    same "$(cell entry library=libouter <table)" outer_solve
    blank through library=libouter <table
    within "$(modules named --by site | cell self_s library=libinner top_caller=filter | sum)" 0.1 $MARGIN_S
    modules stripped | cell top_caller library=libinner | grep '^layers+0x'
}

@test "a stripped library is named by its entry, even one that ends in a jump, and the first screen has no offsets" {
    need_translator
    cd "$BATS_FILE_TMPDIR"
    record counted count stripped/layers
    same "$(modules counted | cell entry library=libinner)" inner_transform
    spot-report counted.h5 | tr -s ' \n' ' ' >page
    grep -E 'Libraries take [0-9.]+ % of the CPU time: libinner [0-9.]+ % \(inner_transform\), libouter [0-9.]+ % \(outer_solve\)' page
    sed 's/What to fix first.*//' page | lacks 'so[.0-9]*\+0x' 'inner_transform > \(no name\) libinner'
}

@test "a library that holds the application is the caller, and is no library on the first screen" {
    cd "$BATS_FILE_TMPDIR"
    record launched time named/launcher
    modules launched >table
    same "$(cell top_caller library=libinner <table)" outer_solve
    same "$(cell line library=libinner <table)" "$(grep -n 'from the application' "$LAYERS" | cut -d: -f1)"
    same "$(cell top_caller library=libouter <table)" main
    spot-report launched.h5 | grep '^\* Libraries' | lacks 'libouter [0-9]' 'libinner [0-9]'
}

@test "the times add up to those of the functions, in profiles of format 1 too" {
    for file in "$BATS_FILE_TMPDIR/named.h5" "$SOURCE"/tests/profiles/format-{1,1-rank,2}.h5; do
        equals "$(spot-report --view modules --format csv "$file" | cell self_s | sum)" \
            "$(spot-report --view functions --format csv "$file" | cell self_s | sum)"
    done
}

# with_files PATH:KIND...: a run of two ranks, of which rank r has r + 1 seconds in the program and in each file.
with_files() {
    made_up spot.h5 <<EOF
places = [code(16)]
for number, file in enumerate("$*".split(), 100):
    add("modules", module=number, path=file.split(":")[0], kind=getattr(module_kind, file.split(":")[1]))
    places.append(number << 32 | 16)
for rank in 0, 1:
    add_rank(rank, 2, 20)
    add_thread(rank, 0, work=len(places) * (rank + 1))
    for place in places:
        add("samples", rank=rank, code=place, samples=250 * (rank + 1), time_s=rank + 1)
EOF
    spot-report --view modules --format csv spot.h5 >table
}

@test "the files of one library share its familiar name, and a plain BLAS has that of its provider" {
    with_files /l/libblas.so.3:library /l/libopenblas.so.0:library /l/libmpi.so.40:mpi /l/libopen-pal.so.40:mpi \
        /l/libhdf5_serial.so.103:library /l/libzoo.so.2:program
    same "$(cell library <table | LC_ALL=C sort | uniq -c | xargs)" "1 HDF5 2 Open MPI 2 OpenBLAS 1 app 1 libzoo"
    spot-report --view modules spot.h5 | grep 'OpenBLAS 28.6 %'
    equals "$(spot-report --view modules --by rank --format csv spot.h5 | cell self_s rank=1 module=libblas.so.3)" 2
    with_files /l/libblas.so.3:library
    same "$(cell library module=libblas.so.3 <table)" BLAS
}

@test "time in a file that the profile does not list has a row too" {
    made_up spot.h5 <<'EOF'
add_rank(0, 1, 3)
add_thread(0, 0, work=3)
add("samples", code=code(16), samples=250, time_s=1)
add("samples", code=99 << 32 | 16, samples=500, time_s=2)
EOF
    equals "$(spot-report --view modules --format csv spot.h5 | cell self_s 'module=.*unknown file.*')" 2
}
