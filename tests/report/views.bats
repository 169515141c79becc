#!/usr/bin/env bats
# What scripts rely on in every view: its columns in every format, and the options that narrow, split and order it.
# bats file_tags=offline
load ../lib/common

# A run of 2 ranks x 2 threads that is traced in full, and a later one of 1 rank that is only timed.
setup_file() {
    need mpicc mpirun
    cd "$BATS_FILE_TMPDIR" || return
    mpicc -O2 -g -fopenmp "$SOURCE/examples/halo/halo.c" -o halo
    OMP_NUM_THREADS=2 OMP_WAIT_POLICY=passive timeout 200 mpirun --bind-to none -n 2 \
        env LD_PRELOAD="$LIBSPOT" SPOT_DIR=ranks SPOT_MODE=full SPOT_LABEL=traced ./halo unbalanced 20 512
    OMP_NUM_THREADS=1 timeout 200 mpirun --bind-to none -n 1 \
        env LD_PRELOAD="$LIBSPOT" SPOT_DIR=ranks SPOT_MODE=time SPOT_LABEL=timed ./halo balanced 200 512
    spot-merge ranks
    spot-report --run traced --csv whole
}

# check FUNCTION: runs a function of views_test.py.
check() {
    cd "$BATS_FILE_TMPDIR" && "$PYTHON" "$SOURCE/tests/report/views_test.py" "$1"
}

@test "every view has its columns in CSV and JSON, and shows in text and HTML" {
    check formats
}

@test "rank files give the same tables as their merged file" {
    check rank_files
}

@test "a run that was only timed has the same columns, and no cache figure" {
    check timed_run
}

@test "--rank and --thread give parts that add up to the whole" {
    need_translator
    check narrowing
}

@test "--by gives parts that add up to the whole, or is refused" {
    check splitting
}

@test "--sort and --top work in every view" {
    check ordering
}

@test "the target options move the fetches in every view that has them" {
    need_translator
    check targets
}

@test "the reference names every column and metric" {
    check reference
}
