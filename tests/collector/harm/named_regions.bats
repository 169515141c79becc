#!/usr/bin/env bats
# Programs that name regions, or whose Kokkos does, run as they do without spot.
load ../../lib/common
load ../../lib/harm

@test "regions in signal handlers, across a fork, with odd names and unbalanced" {
    cc -O1 -fopenmp -I"$SOURCE/wrappers/api" -o cases "$PROGRAMS/regions/cases.c" -ldl
    for scene in hostile names unbalanced; do
        unchanged ./cases $scene
    done
}

@test "Kokkos with callbacks of the program's" {
    need c++
    c++ -O1 -fopenmp -DVERSION=40 -o user "$PROGRAMS"/regions/{kokkos_user,mock_kokkos}.cpp -ldl
    CALLBACKS=before ROUNDS=1 unchanged ./user
}
