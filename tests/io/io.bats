#!/usr/bin/env bats
# The view io. strace, on a run without spot, gives the truth.
# shellcheck disable=SC2154 # mpi.bash sets program
load ../lib/common
load ../lib/mpi

setup_file() {
    cd "$BATS_FILE_TMPDIR" || return
    cc -O1 -g -U_FORTIFY_SOURCE -o calls "$PROGRAMS/io/calls.c" -pthread -lrt -ldl
    export CALLS=$PWD/calls
}

# like_strace COMMAND...: each file in its folder has the same bytes and calls in the view. LAUNCHER may come first.
# Leaves the list in `traced`, and the profile in this folder.
# shellcheck disable=SC2086 # the launcher is several words
like_strace() {
    need strace
    rm -rf native spotted log.* run_*.h5 spot.h5
    mkdir native spotted
    (cd native && ${LAUNCHER:-} strace -ff -y -s 0 -qq -o ../log \
        -e trace='/^(p?(read|write)(64|v|v2)?|sendfile|splice|copy_file_range)$' "$@" >output)
    (cd spotted && ${LAUNCHER:-} env LD_PRELOAD="$LIBSPOT" SPOT_DIR=.. "$@" >output)
    "$PYTHON" -IS "$PROGRAMS/io/totals.py" "$(realpath native)" log.* | grep -Ev "${LEFT_OUT:-^$}" | some >traced
    view io | "$PYTHON" -IS "$PROGRAMS/io/totals.py" "$(realpath spotted)" | diff traced -
}

# at_line FILE TEXT COLUMN: that column of the site with this text.
at_line() {
    view io --by site | cell "$3" "file=/$1\$" "line=^$(line_of "io/$1" "$2")\$"
}

@test "POSIX calls and stdio have strace's bytes and calls, also with _FORTIFY_SOURCE and at exit" {
    cc -O2 -D_FORTIFY_SOURCE=2 -D_FILE_OFFSET_BITS=64 -o fortified "$PROGRAMS/io/calls.c" -pthread -lrt -ldl
    for command in "$CALLS" "$PWD/fortified"; do
        like_strace "$command" posix
        like_strace "$command" asynchronous
        grep -qx 'later 500 3000 1 1' traced
        like_strace "$command" stdio
        grep -qx 'left-open 0 6000 0 2' traced
    done
    like_strace "$CALLS" wide
    grep -q '^output 0 12 ' traced
}

@test "descriptors that are closed in any way, reused, renamed or deleted keep their bytes apart" {
    like_strace "$CALLS" reuse
    same "$(wc -l <traced)" 11
}

@test "copies by syscall(), a key's destructor and a library with RTLD_DEEPBIND have strace's figures" {
    like_strace "$CALLS" raw
    cc -shared -fPIC -o plugin.so "$PROGRAMS/io/plugin.c"
    like_strace "$CALLS" corners
    same "$(xargs <traced)" 'last-words 0 21 0 1 saved 0 3 0 1'
}

@test "a call that a tool behind spot does by another one is counted once" {
    cc -shared -fPIC -o behind.so "$PROGRAMS/io/behind.c"
    # shellcheck disable=SC2016 # for the inner shell
    like_strace bash -c 'LD_PRELOAD=$LD_PRELOAD:../behind.so exec "$CALLS" posix'
}

@test "C++ streams have strace's figures, at the program's line" {
    need g++
    g++ -O2 -g -o streams "$PROGRAMS/io/streams.cpp"
    like_strace "$PWD/streams"
    # The last part of the text is written as the stream is destroyed.
    within "$(at_line streams.cpp formats written_bytes)" "$(wc -c <spotted/text)" 8192
}

@test "Fortran units have strace's figures, at the program's line" {
    need gfortran
    gfortran -O2 -g -o units "$PROGRAMS/io/units.f90"
    like_strace "$PWD/units"
    within "$(at_line units.f90 formats written_bytes)" 105000 8192
}

@test "HDF5 has strace's figures, at the program's line" {
    # shellcheck disable=SC2046 # the flags are words
    cc -O1 -g -o datasets "$PROGRAMS/io/datasets.c" $(pkg-config --cflags --libs hdf5)
    like_strace "$PWD/datasets"
    same "$(at_line datasets.c writes written_bytes)" 800000
}

# matches_with_mpi FAMILY
matches_with_mpi() {
    build "$1" mpicc shared_file "$PROGRAMS/io/shared_file.c"
    LAUNCHER="mpirun.$1 -n 2" LEFT_OUT='^(\.shared|shared[^ ])' like_strace "$program"
    same "$(view io | cell path kind=file)" "$(realpath spotted)/shared"
    same "$(view io | cell ranks kind=file)" 2
    holds "$(view io | cell metadata_calls kind=mpi) > 0"
    same "$(at_line shared_file.c alone written_bytes)" 2000
    same "$(figure io_written_bytes)" "$(view io --by rank | cell written_bytes kind=file | sum)"
}

@test "Open MPI's MPI-IO has strace's figures, and its own files stay apart" {
    OMPI_MCA_io=ompio matches_with_mpi openmpi
    OMPI_MCA_io=^ompio matches_with_mpi openmpi
}

@test "MPICH's MPI-IO has strace's figures, and its own files stay apart" {
    matches_with_mpi mpich
}

@test "pipes, sockets, devices and /proc are in rows of their own, and not in the summary" {
    spotted "$CALLS" apart
    same "$(view io | cell written_bytes kind=pipe)" 55
    same "$(view io | cell written_bytes kind=socket)" 22
    same "$(view io | cell written_bytes kind=device)" 33
    same "$(view io | cell read_bytes kind=system)" 4
    same "$(figure io_read_bytes) $(figure io_written_bytes)" '0 55'
}

@test "calls that move no bytes are counted by file, and a mapping is said to be unseen" {
    spotted "$CALLS" metadata
    same "$(view io | cell metadata_calls 'path=/data$')" 10
    same "$(view io | cell syncs 'path=/data$') $(view io | cell metadata_calls kind=missing)" '1 1'
    spot-report --view io spot.h5 | grep -q 'also mapped 4 KiB'
}

@test "thousands of numbered or random names fold into families, and others keep theirs" {
    spotted "$CALLS" many 3000
    view io >io.csv
    same "$(rows kind=file <io.csv)" 5
    same "$(cell written_bytes 'path=/out\.\*\.h5$' <io.csv) $(cell opens 'path=/tmp_\*$' <io.csv)" '30000 3000'
    same "$(cell written_bytes 'path=/(before|after[12]).dat$' <io.csv | sort | xargs)" '7 8 9'
    spot-merge --redact -o public.h5 spot.h5
    spot-report --view io --format csv public.h5 >public.csv
    lacks 'out\.|before' redacted <public.csv
    same "$(cell written_bytes <public.csv | sort)" "$(cell written_bytes <io.csv | sort)"
}

@test "a flood of unlike names leaves room for a file that is written, and for its line" {
    spotted "$CALLS" unlike 3000
    same "$(view io | cell written_bytes 'path=/result$') $(at_line calls.c '/* matters' written_bytes)" '99 99'
    same "$(view io | cell reads kind=file | sum)" 3000
    holds "$(view io | cell reads 'path=other files') > 0"
}

@test "files of many ranks fold into a family, which knows its ranks also in a folded run" {
    build openmpi mpicc own_files "$PROGRAMS/io/own_files.c"
    launch 18 SPOT_MODE=time "$program"
    same "$(view io | rows kind=file)" 2
    same "$(view io | cell written_bytes 'path=/part\.\*\.\*\.nc4$')" $((3 * (18 * 100 + 17 * 18 / 2)))
    same "$(view io | cell ranks 'path=/part') $(view io | cell ranks 'path=/log1.txt$')" '18 1'
    same "$(spot-report --view io --format csv run_*_{1,2}.h5 | rows kind=file)" 7
    spot-merge -o half.h5 run_*_1?.h5 2>/dev/null
    spot-merge -o again.h5 run_*_?.h5 half.h5
    same "$(spot-report --view io --format csv again.h5)" "$(view io)"
}

@test "two lines with the same stack below them keep their own calls, in every mode" {
    for mode in time sample count full; do
        rm -f ./*.h5
        spotted SPOT_MODE=$mode "$CALLS" lines 1000
        same "$(at_line calls.c 'one line' written_bytes) $(at_line calls.c 'another line' written_bytes)" '2000 3000'
        same "$(view io | cell write_sizes 'path=/second$')" 1:500
    done
}

@test "formatting is the time of its file and line, and the first screen names both" {
    spotted SPOT_MODE=time "$CALLS" format
    # The program does nothing else for half a second of CPU time.
    holds "$(view io | cell formatting_s 'path=/table$') > 0.25"
    holds "$(at_line calls.c '/* formats' time_s) > 0.4"
    near "$(view io | cell time_s | sum)" "$(view io --by site | cell time_s | sum)" "$CSV_ROUNDING"
    spot-report spot.h5 | tr -s ' \n' ' ' >report
    grep -q "written at .*, in table\. .* of the I/O time is in .*calls.c:$(line_of io/calls.c '/* formats')" report
}

@test "nothing is counted while recording is paused" {
    spotted SPOT_PAUSED=1 "$CALLS" tiny 10
    view io | no_rows
    same "$(figure io_written_bytes)" 0
}

@test "where calls pass spot by, the report says so and gives no total" {
    cc -shared -fPIC -o front.so "$PROGRAMS/io/front.c" -ldl
    LD_PRELOAD=$PWD/front.so:$LIBSPOT "$CALLS" tiny 10
    unmeasured io_written_bytes run_*.h5
    spot-report --view io run_*.h5 | grep -q 'read and write may be missing'
    rm run_*.h5
    cc -w -o linked "$PROGRAMS/io/calls.c" "$PWD/front.so" -pthread -lrt -ldl
    spotted ./linked tiny 10
    unmeasured io_written_bytes run_*.h5
    rm run_*.h5
    cc -shared -fPIC -o taken.so "$PROGRAMS/io/taken_slot.c"
    LD_PRELOAD=$LIBSPOT:$PWD/taken.so "$CALLS" stdio >output
    unmeasured io_written_bytes run_*.h5
    spot-report --view io run_*.h5 | grep -q 'stdio are missing'
}

@test "there is no total either if a thread of libc's writes a file, or a library uses liburing" {
    spotted "$CALLS" timer 0
    same "$(figure io_written_bytes)" 0
    rm ./*.h5
    spotted "$CALLS" timer 1
    unmeasured io_written_bytes run_*.h5
    spot-report --view io run_*.h5 | grep -q 'I/O may be missing'
    echo 'void io_uring_queue_init(void) {}' | cc -shared -fPIC -o libring.so -x c -
    cc -shared -fPIC -DWITH_RING -o plugin.so "$PROGRAMS/io/plugin.c" "$PWD/libring.so"
    mkdir below && cd below
    spotted "$CALLS" corners
    unmeasured io_written_bytes run_*.h5
}

@test "a profile of format 1 says why the view is empty" {
    spot-report --view io "$SOURCE/tests/profiles/format-1.h5" | grep -q 'did not record I/O'
    unmeasured io_read_bytes "$SOURCE/tests/profiles/format-1.h5"
}
