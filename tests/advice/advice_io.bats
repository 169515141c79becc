#!/usr/bin/env bats
# Time in I/O is told from computing, and gets the advice that fits its cause.
# bats file_tags=alone
# shellcheck disable=SC2154
load ../lib/common
load ../lib/mpi

# profile COMPILER SOURCE MODE ARGUMENT...: leaves the program's output in out, and its issues in issues.csv.
profile() {
    need "$1"
    [ "$3" = time ] || need_translator
    # -O2 would make one call of the like statements on two lines.
    [ -x program ] || "$1" -O1 -g -o program "$PROGRAMS/habits/$2"
    rm -rf ranks spot.h5
    spotted SPOT_DIR=ranks SPOT_MODE="$3" ./program "${@:4}" >out
    spot-merge -o spot.h5 ranks
    spot-report --view issues --format csv spot.h5 | tee issues.csv >&2
}

verdict() {
    spot-report "$@" | tr -s ' \n' ' '
}

# 300 samples place a share within 0.1, at over three standard deviations.
SHARE_MARGIN=0.1

@test "formatting is I/O for as long as the program says, and the verdict names its line" {
    profile cc habits.c time text
    within "$(metric io_share spot.h5)" "$(cat out)" $SHARE_MARGIN
    near "$(metric compute_share spot.h5) + $(metric io_share spot.h5) + $(metric kernel_share spot.h5)" 1 0.001
    line=$(line_of habits/habits.c ' fprintf')
    same "$(cell line kind=io-formatted object=values.dat <issues.csv)" "$line"
    no_rows kind=io-small-requests <issues.csv
    verdict spot.h5 | grep -iE "formatted (text|I/O) takes [0-9.]+ % of the time, mostly from text \(habits.c:$line\)"
    profile cc habits.c time binary
    no_rows kind=^io- <issues.csv
}

@test "text in a buffer is I/O only if it goes to a file" {
    profile cc habits.c time buffered-text
    within "$(metric io_share spot.h5)" "$(cat out)" $SHARE_MARGIN
    cell line kind=io-formatted <issues.csv
    profile cc habits.c time keys
    holds "$(cat out) > 0.2 && $(metric io_share spot.h5) < 0.03"
    no_rows kind=^io- <issues.csv
}

@test "a pipe and page faults are the kernel's time, and no I/O" {
    for scene in pipe faults; do
        profile cc habits.c time $scene
        holds "$(metric io_share spot.h5) < 0.03 && $(metric kernel_share spot.h5) > $(cat out) / 4"
        no_rows kind=^io- <issues.csv
    done
    verdict spot.h5 | grep -iE 'page faults and system calls take .* mostly from faults'
}

@test "tiny writes, and a file that is opened for each, are small requests" {
    profile cc habits.c time tiny-writes
    same "$(cell line kind=io-small-requests 'evidence=for 8 B on average' <issues.csv)" "$(line_of habits/habits.c 'fileno')"
    no_rows kind=io-formatted <issues.csv
    profile cc habits.c time reopening
    cell line kind=io-small-requests 'evidence=opens a file .* for 4 KiB each' 'advice=Keep the file open' <issues.csv
}

@test "Fortran's statements are text only if they have a format" {
    profile gfortran records.f90 time text
    same "$(cell line kind=io-formatted <issues.csv)" "$(line_of habits/records.f90 es24)"
    profile gfortran records.f90 sample integers
    same "$(cell line kind=io-formatted <issues.csv)" "$(line_of habits/records.f90 "'(i8)'")"
    profile gfortran records.f90 sample items
    same "$(cell line kind=io-small-requests <issues.csv)" "$(line_of habits/records.f90 'write (u) a(i)')"
    no_rows kind=io-formatted <issues.csv
    profile gfortran records.f90 sample whole
    no_rows kind=^io- <issues.csv
}

@test "a C++ stream's numbers are text, and its flushes small requests" {
    profile c++ streams.cpp time
    same "$(cell kind <issues.csv | head -n 1)" io-formatted
    holds "$(metric io_share spot.h5) > 0.9"
    profile c++ streams.cpp time flushing
    same "$(cell kind <issues.csv | head -n 1)" io-small-requests
    cell line kind=io-small-requests 'advice=std::endl' <issues.csv
}

@test "one rank that writes for all is named, and is no imbalance; ranks that write their own are not" {
    build openmpi mpicc funnel "$PROGRAMS/habits/funnel.c"
    launch 2 SPOT_MODE=time "$program" one
    view issues | tee issues.csv
    same "$(cell line kind=io-one-rank 'evidence=^Rank 0 alone' <issues.csv)" "$(line_of habits/funnel.c ' fprintf')"
    holds "$(cell severity kind=^io- <issues.csv | sum) < 1"
    launch 2 SPOT_MODE=time "$program" each
    view issues | tee issues.csv
    cell line kind=io-formatted <issues.csv
    no_rows kind=io-one-rank <issues.csv
}

@test "MPI's file calls are I/O, and are not counted as MPI too" {
    build openmpi mpicc funnel "$PROGRAMS/habits/funnel.c"
    launch 1 SPOT_MODE=time "$program" shared
    factors_multiply
    holds "$(figure io_share) > 0.5 && $(figure mpi_share) < 0.1"
    same "$(view issues | cell line kind=io-small-requests)" "$(line_of habits/funnel.c MPI_File_write_at)"
}

@test "a profile of format 1 keeps its shares, and has none for I/O" {
    old=$SOURCE/tests/profiles/format-1.h5
    same "$(metric compute_share "$old")" "$(metric parallel_efficiency "$old")"
    unmeasured io_share "$old"
    unmeasured kernel_share "$old"
}
