#!/usr/bin/env bats
# Ways in which MPI profilers go wrong. Those of the Fortran bindings are in mpi_bindings.bats.
# shellcheck disable=SC2154,SC2317 # common.bash sets the variables; each check is called by name
load ../lib/common
load ../lib/mpi

build_cases() {
    build "$1" mpicc cases -pthread "$MPI_PROGRAMS/cases.c" -ldl
}

# in_both_families FUNCTION: each in a folder of its own.
in_both_families() {
    for each in openmpi mpich; do
        mkdir "$BATS_TEST_TMPDIR/$each"
        cd "$BATS_TEST_TMPDIR/$each" || return
        build_cases $each
        "$1"
    done
}

@test "no count is lost under MPI_THREAD_MULTIPLE" {
    check() {
        launch 1 "$program" threads
        [ "$(total calls MPI_Sendrecv)" -eq 8000 ]
        [ "$(view traffic | cell bytes)" -eq 64000 ]
    }
    in_both_families check
}

@test "bad handles raise no further error, and counting goes on after a longjmp out of MPI" {
    check() {
        run -0 --separate-stderr launch 1 "$program" bad-handles
        [ "$output" = "3 refused, 3 errors" ]
        [ "$(total calls MPI_Send)" -eq 3 ]
        [ "$(total bytes_sent MPI_Send)" -eq 0 ]
        [ "$(total calls MPI_Sendrecv)" -eq 2000 ]
    }
    in_both_families check
}

@test "an exception passes through a wrapper" {
    build openmpi mpicxx throw -DOMPI_SKIP_MPICXX "$MPI_PROGRAMS/throw.cpp"
    run -0 --separate-stderr launch 1 SPOT_MODE=count "$program"
    [ "$output" = caught ]
    [ "$(total calls 'MPI_(Send|Barrier)')" -eq 2 ]
    # The sleep after the catch is the program's time.
    holds "$(view threads | cell useful_s role=main) >= 0.05"
}

@test "a call keeps its line and one row when the compiler copies it or makes it a jump" {
    for flag in -fplt -fno-plt; do
        build mpich mpicc "sites$flag" -O2 $flag "$MPI_PROGRAMS/sites.c"
        launch 1 "$program"
        view mpi >mpi.csv
        [ "$(cell calls call=MPI_Barrier "line=^$(line_of mpi/sites.c 'a jump')\$" <mpi.csv)" -eq 2 ]
        [ "$(cell calls call=MPI_Bcast "line=^$(line_of mpi/sites.c 'another jump')\$" <mpi.csv)" -eq 1 ]
        [ "$(cell calls call=MPI_Send <mpi.csv)" -eq 4 ]
        same "$(cell max_rank_s call=MPI_Send <mpi.csv)" "$(cell time_s call=MPI_Send <mpi.csv)"
    done
}

@test "MPI_Finalize from atexit" {
    check() {
        launch 2 "$program" atexit
        [ "$(total calls MPI_Barrier)" -eq 8 ]
        [ "$(total calls MPI_Finalize)" -eq 2 ]
    }
    in_both_families check
}

@test "MPI_Finalize never called" {
    check() {
        run timeout 60 "mpirun.$family" -n 1 "$program" never
        run "-$status" launch 1 "$program" never
        [ "$(total calls MPI_Barrier)" -eq 3 ]
        holds "$(figure parallel_efficiency) > 0"
    }
    in_both_families check
}

@test "MPI_Abort keeps its status and leaves a profile" {
    check() {
        # Without a launcher: MPICH's now and then sees the connection close first, and exits with 1.
        run -7 spotted "$program" abort
        [ "$(total calls 'MPI_(Barrier|Abort)')" -eq 4 ]
        [ "$(view runs | cell complete)" -eq 0 ]
    }
    in_both_families check
}

@test "a launch in which every process believes it is rank 0 loses no file" {
    need mpirun.openmpi
    build_cases mpich
    family=openmpi launch 2 "$program" barriers
    files=(run_*.h5)
    [ ${#files[@]} -eq 2 ]
    for file in "${files[@]}"; do
        [ "$(spot-report --view mpi --format csv "$file" | cell calls call=MPI_Barrier)" -eq 3 ]
    done
}

@test "large counts and persistent collectives of MPI 4" {
    build_cases mpich
    launch 2 "$program" newer-calls
    [ "$(total bytes_sent MPI_Bcast_c)" -eq 10000000000 ]
    [ "$(total bytes_sent MPI_Start)" -eq 48 ]
}

@test "a thousand persistent requests, each started three times" {
    check() {
        launch 1 "$program" many-requests
        [ "$(view traffic | cell bytes)" -eq $((3 * 999 * 1000)) ]
    }
    in_both_families check
}

@test "MPI_Pcontrol, spot.h and SPOT_PAUSED" {
    build_cases openmpi
    launch 1 SPOT_DIR=running "$program" pauses
    launch 1 SPOT_DIR=paused SPOT_PAUSED=1 "$program" pauses
    [ "$(cd running && total calls MPI_Barrier)" -eq 21 ]
    [ "$(cd paused && total calls MPI_Barrier)" -eq 20 ]
    timeout 60 mpirun.openmpi -n 1 "$program" pauses
}

@test "MPI_Pcontrol and the module spot in Fortran" {
    build mpich mpif90 pauses "$SOURCE/wrappers/api/spot.f90" "$MPI_PROGRAMS/pauses.f90" -ldl
    launch 1 "$program"
    [ "$(total calls MPI_Barrier)" -eq 21 ]
    timeout 60 mpirun.mpich -n 1 "$program"
}

@test "a program's own PMPI layer still sees its calls, and so does spot" {
    build openmpi mpicc liblayer.so -shared -fPIC "$MPI_PROGRAMS/layer.c"
    for layer in "$program" "$MPI_PROGRAMS/layer.c"; do
        build openmpi mpicc "with-${layer##*/}" -pthread "$MPI_PROGRAMS/cases.c" "$layer" -ldl
        run -0 --separate-stderr launch 1 "$program" barriers
        [ "$output" = "the layer saw 3 barriers" ]
        [ "$(total calls MPI_Barrier)" -eq 3 ]
    done
}

@test "probes by weak reference and dlsym find what they would without spot" {
    cc -D_GNU_SOURCE -fPIC -o probe "$MPI_PROGRAMS/probe.c" -ldl
    same "$(spotted LD_BIND_NOW=1 ./probe)" "$(./probe)"
    build openmpi mpicc probe -D_GNU_SOURCE -fPIC "$MPI_PROGRAMS/probe.c" -Wl,--no-as-needed -ldl
    "$program" | grep -x 'MPI_Init 1 1 1'
    same "$(spotted "$program")" "$("$program")"
}

@test "so do those of a library that is opened later, with MPI or without" {
    cc -o plugin "$MPI_PROGRAMS/plugin.c" -ldl
    cc -D_GNU_SOURCE -shared -fPIC -o alone.so "$MPI_PROGRAMS/probe.c"
    ./plugin ./alone.so | grep -x 'MPI_Init 0 0 0'
    same "$(spotted ./plugin ./alone.so)" "$(./plugin ./alone.so)"
    build openmpi mpicc probe.so -D_GNU_SOURCE -shared -fPIC -Wl,--no-as-needed "$MPI_PROGRAMS/probe.c"
    ./plugin "$program" | grep -x 'MPI_Init 1 1 1'
    same "$(spotted ./plugin "$program")" "$(./plugin "$program")"
}

@test "an MPI of no known family is timed, and its bytes are unknown" {
    cc -DLIBRARY -shared -fPIC -o libforeign.so "$MPI_PROGRAMS/foreign.c"
    cc -o foreign "$MPI_PROGRAMS/foreign.c" "$PWD/libforeign.so"
    same "$(spotted ./foreign)" "sent 1 2 3 4 5"
    [ "$(total calls MPI_Send)" -eq 1 ]
    view mpi | blank bytes_sent call=MPI_Send
    spot-report run_*.h5 | grep -q neither
}

@test "a rank keeps traffic for its peers alone, and a folded run keeps each site's spread" {
    build openmpi mpicc halo -fopenmp "$SOURCE/examples/halo/halo.c"
    launch 17 SPOT_MODE=time "$program" balanced 2 64
    same "$(spot-report --view traffic --format csv run_*_0.h5 | cell to)" 1
    same "$(view traffic | cell bytes | uniq -c | xargs)" "32 1024"
    view mpi >mpi.csv
    allreduce() { cell "$1" call=MPI_Allreduce <mpi.csv; }
    holds "0 < $(allreduce min_rank_s) && $(allreduce min_rank_s) <= $(allreduce time_s) / 17 && $(allreduce time_s) / 17 <= $(allreduce max_rank_s)"
}
