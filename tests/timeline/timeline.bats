#!/usr/bin/env bats
# The timeline, and --from and --to, against the times that a program printed of its own phases.
# Phases last for a wall time, so a busy machine changes none of them.
# shellcheck disable=SC2154 # run sets stderr
load ../lib/common

FLAGS=(-O1 -g -fopenmp -D_GNU_SOURCE "$PROGRAMS/timeline/phases.c" -ldl -lrt)
GROWN_BYTES=$((96 << 20))

# The runs `serial` and `long` outlast 128 of the narrowest intervals.
setup_file() {
    "$PYTHON" -c 'import h5py' || skip "h5py is not installed"
    need mpicc mpirun
    cd "$BATS_FILE_TMPDIR" || return
    cc "${FLAGS[@]}" -o phases
    mpicc -DWITH_MPI "${FLAGS[@]}" -o phases-mpi
    export PATH=$PWD:$PATH OMP_WAIT_POLICY=passive
    mkdir serial
    spotted SPOT_DIR=short phases sleep 1 >/dev/null 3>&- &
    (sleep 0.4 && spotted SPOT_DIR=long phases sleep 4.4 >/dev/null) 3>&- &
    (cd serial && record phases text 0.7 sleep 1.5 grow 0 flops 1.7 integers 0.7)
    wait
}

# record [VARIABLE=VALUE...] COMMAND...: profiles it into spot.h5.
record() {
    spotted "$@" >truth
    merge
}

# hdf5 SCRIPT: runs it with spot.h5's run as `run`.
hdf5() {
    OPENBLAS_NUM_THREADS=1 "$PYTHON" -c "import collections, glob, h5py; run = h5py.File('spot.h5')['run_0']; $1"
}

merge() {
    spot-merge .
    hdf5 'print(min(run["ranks"]["start_ns"]))' >origin
}

# table VIEW [OPTION...]
table() {
    spot-report --view "$1" --format csv "${@:2}"
}

# pick WHERE PHASE [OPTION...]: see phase_rows.py.
pick() {
    table timeline "${@:3}" | "$PYTHON" -IS "$BATS_TEST_DIRNAME/phase_rows.py" "$1" "$2"
}

# total COLUMN [FILTER...]: of the cells on standard input that are known.
total() {
    cell "$1" "$1=." "${@:2}" | sum
}

# fills COLUMN FILE: the column has nearly all the time of the file's intervals. The host may take some away.
fills() {
    holds "$(total "$1" <"$2") > 0.8 * ($(total end_s <"$2") - $(total start_s <"$2"))"
}

# leads FUNCTION FILE: it is the top function, but for an interval in which the thread hardly got a CPU.
leads() {
    holds "$(rows "top_function=$1" <"$2") >= 0.8 * $(rows <"$2") && $(rows <"$2") > 0"
}

# truth PHASE FIELD: 1 for its start, 2 for its end.
truth() {
    pick span "$1" | cut -d ' ' -f "$2"
}

@test "intervals have one width, a power of two, and cover the run without a gap" {
    cd "$BATS_FILE_TMPDIR/serial"
    table timeline >"$BATS_TEST_TMPDIR/all"
    local elapsed_s starts ends
    elapsed_s=$(metric elapsed_s spot.h5)
    cd "$BATS_TEST_TMPDIR"
    mapfile -t starts < <(cell start_s <all)
    mapfile -t ends < <(cell end_s <all)
    holds "${#starts[@]} > 64 && ${#starts[@]} <= 128 && ${starts[0]} == 0"
    same "${starts[*]:1}" "${ends[*]:0:${#ends[@]}-1}"
    near "${ends[-1]}" "$elapsed_s" "$CSV_ROUNDING"
    near "(${ends[64]} - ${ends[0]}) / 64" "2 ^ 26 / 1e9" "$CSV_ROUNDING"
}

@test "formatted output, a long sleep and two computations are placed within an interval" {
    cd "$BATS_FILE_TMPDIR/serial"
    local rows=$BATS_TEST_TMPDIR/rows
    pick inside text >"$rows"
    fills io_s "$rows"
    leads '^text$' "$rows"
    holds "$(pick outside text | total io_s) < 0.1"
    pick inside sleep >"$rows"
    fills blocked_s "$rows"
    leads nanosleep "$rows"
    holds "$(total compute_s <"$rows") < 0.1 && $(cell blocked_s <"$rows" | sort -g | tail -n 1) < 0.07"
    holds "$(pick outside sleep | total blocked_s) < 0.2"
    for phase in flops integers; do
        pick inside $phase >"$rows"
        fills compute_s "$rows"
        leads "^$phase\$" "$rows"
        pick outside $phase | no_rows "top_function=^$phase\$"
    done
}

@test "resident memory rises when the program fills it, and power is unknown without a sensor" {
    cd "$BATS_FILE_TMPDIR/serial"
    holds "$(pick inside sleep | cell resident_bytes | sort -g | tail -n 1) < $GROWN_BYTES"
    holds "$(pick inside integers | cell resident_bytes | sort -g | head -n 1) > $GROWN_BYTES"
    holds "$(table timeline | cell peak_rank_bytes peak_rank_bytes=. | sort -g | tail -n 1) < 1.02 * $(metric peak_memory_bytes)"
    cd "$BATS_TEST_TMPDIR"
    record SPOT_SYSFS=none SPOT_MODE=time phases integers 0.2
    table timeline | blank mean_w
    table timeline | blank flops
}

@test "estimated FLOPs lie in their phase and add up to the summary's" {
    need_translator
    cd "$BATS_FILE_TMPDIR/serial"
    local flops
    flops=$(metric flops)
    # An interval for which no window stands keeps its share of the total.
    near "$(table timeline | total flops)" "$flops" 0.1
    holds "$(pick outside flops | total flops) < 0.02 * $flops"
}

@test "the exact modes count the program's FLOPs in their phase" {
    need_translator
    for mode in count full; do
        rm -f ./*.h5
        record SPOT_MODE=$mode phases integers 0.15 flops 0.1 sleep 0.1 integers 0.15
        near "$(table timeline | total flops)" "$(awk '$2 == "flops" { print $5 }' truth)" 0.001
        same "$(table timeline | total flops)" "$(metric flops)"
        holds "$(pick outside flops | total flops) < 1000"
    done
}

@test "a wait in MPI is spread over its intervals, in the rank that waits" {
    timeout 100 mpirun --bind-to none -n 2 env LD_PRELOAD="$LIBSPOT" phases-mpi late 0.8 sleep 0.2 >truth
    merge
    pick inside late --rank 1 >waiting
    fills mpi_s waiting
    leads '^MPI_Barrier$' waiting
    pick inside late --rank 0 >working
    fills compute_s working
    near "$(table timeline --by rank | total mpi_s)" "$(table timeline | total mpi_s)" "$CSV_ROUNDING"
    near "$(table timeline --by rank | total mpi_s rank=1)" "$(table timeline --rank 1 | total mpi_s)" "$CSV_ROUNDING"
    # One of two ranks waits. The limits are rounded, and a rank may leave MPI_Init late.
    within "$(metric mpi_share --from "$(truth late 1)" --to "$(truth late 2)")" 0.5 0.15
}

@test "a Fortran program's MPI calls are spelt as in C, and its own routines are not taken for them" {
    need mpif90
    mpif90 -g -o late "$PROGRAMS/timeline/late.f90"
    timeout 100 mpirun --bind-to none -n 2 env SPOT_MODE=time LD_PRELOAD="$LIBSPOT" ./late
    spot-merge .
    table timeline --rank 1 | cell top_function top_function=. | lacks 'MPI_[A-Z]{2}|MPI_Exchange' '^MPI_Allreduce$'
}

@test "a thread that waits for a CPU between its rare samples has that time where it waited" {
    record SPOT_MODE=time phases crowded 0.4 sleep 0.2
    holds "$(pick inside sleep --thread 0 | total compute_s) < 0.05"
}

@test "after SIGKILL, the last sleep is unknown and no phase to keep" {
    env LD_PRELOAD="$LIBSPOT" SPOT_MODE=time phases integers 0.3 killed 0.5 >/dev/null || same $? 137
    for _ in $(seq 300); do
        compgen -G 'run_*.h5' >/dev/null && break
        sleep 0.1
    done
    merge
    table timeline | sed -n '1p;$p' | blank blocked_s
    spot-report --view timeline | tr -s '\n ' ' ' | lacks 'leaves out' 'unrecorded.*was waiting then has no times'
}

@test "ranks of different starts and widths merge alike in any order and in stages" {
    local ranks=(short.h5 long.h5)
    cp "$BATS_FILE_TMPDIR"/short/*.h5 short.h5
    cp "$BATS_FILE_TMPDIR"/long/*.h5 long.h5
    # MPI would make two ranks start and end together, so two processes are declared to be one run.
    "$PYTHON" -c '
import h5py
short, long = (h5py.File(name, "r+")["run_0"] for name in ("short.h5", "long.h5"))
long.attrs.update(short.attrs)
for table in long.values():
    if "rank" in (table.dtype.names or ()):
        table["rank"] = 1'
    spot-merge -o forwards.h5 "${ranks[@]}"
    spot-merge -o stage.h5 "${ranks[1]}"
    spot-merge -o backwards.h5 stage.h5 "${ranks[0]}"
    table timeline --by rank forwards.h5 >forwards
    table timeline --by rank backwards.h5 | cmp - forwards
    for rank in 0 1; do
        near "$(total blocked_s rank=$rank <forwards)" "$(table timeline "${ranks[rank]}" | total blocked_s)" "$CSV_ROUNDING"
    done
    holds "$(table timeline "${ranks[0]}" | rows) > 1.8 * $(rows rank=0 top_function=. <forwards) - 4"
    holds "$(cell start_s rank=1 top_function=nanosleep <forwards | head -n 1) > 0.1"
}

@test "a folded run keeps the sum, and says that it lacks single ranks" {
    mkdir many
    "$SPOT_BUILD/tests/profile-tool" clone 20 many "$BATS_FILE_TMPDIR"/serial/run_*.h5
    spot-merge many
    same "$(hdf5 'print(set(run["timeline_times"]["rank"]) & set(range(20)))')" 'set()'
    near "$(table timeline | total samples)" \
        "$(hdf5 'print(sum(int(h5py.File(name)["run_0/timeline_times"]["samples"].sum()) for name in glob.glob("many/*")))')" 0
    run -0 --separate-stderr table timeline --by rank
    [[ $stderr == *'only as a sum over all ranks'* ]]
    table functions --from 2.5 | no_rows function=nanosleep
    run -1 spot-report --from 2.5 --rank 3
}

@test "many threads in many functions keep a bounded number of rows, and all their time" {
    record SPOT_MODE=time OMP_NUM_THREADS=16 phases team 0.6 sleep 0.2
    hdf5 'rows = run["timeline_times"][:]
assert set(rows["thread"]) == {0, 1000000}, set(rows["thread"])
assert max(collections.Counter(zip(rows["thread"], rows["interval"])).values()) <= 64
assert rows["samples"].sum() == run["samples"]["samples"].sum()
kept, whole = (int(table["blocked_ns"].sum() + table["preempted_ns"].sum()) for table in (rows, run["waits"]))
assert abs(kept - whole) <= 0.001 * whole, (kept, whole)'
    holds "$(pick inside sleep | total openmp_wait_s) > 10 * $(pick inside sleep | total blocked_s)"
    within "$(metric compute_share --from 0)" "$(metric compute_share)" 0.05
    holds "$(metric serial_share --from "$(truth sleep 1)") > 0.7"
    run -1 spot-report --view functions --by thread --from 0.1
    [[ $output == *'only as a sum'* ]]
}

@test "a pause has no times, and a sleep that began before SPOT_START lies after it" {
    record SPOT_START=0.3s phases sleep 0.6 paused 0.3 integers 0.2
    pick inside paused | blank compute_s
    pick inside paused | blank flops
    table timeline >all
    holds "$(cell start_s top_function=nanosleep <all | head -n 1) > 0.25"
    near "$(total blocked_s <all)" "$(truth sleep 2) - 0.3" 0.3
}

@test "--from and --to limit the summary, the functions, the modules and the timeline" {
    cd "$BATS_FILE_TMPDIR/serial"
    local from to
    from=$(truth flops 1) to=$(truth flops 2)
    within "$(metric from_s --from "$from")" "$from" 0.034
    within "$(metric to_s --to "$to")" "$to" 0.034
    same "$(table timeline --from "$from" | cell start_s | head -n 1)" "$(metric from_s --from "$from")"
    holds "$(metric io_share --to 500ms) > 0.8 && $(metric io_share --from "$from") < 0.05"
    table functions --from 1 --to 2 | no_rows 'function=^(flops|integers)$'
    near "$(table functions --from 1 --to 2 | total wait_s)" 1 0.1
    table functions --from 1 --to 2 | blank voluntary_switches
    near "$(table functions --from 2 | cell self_s 'function=^flops$')" "$(table functions | cell self_s 'function=^flops$')" 0.01
    table modules --to 500ms | cell module | head -n 1 | grep -q libc
    table modules --from "$from" | cell module | head -n 1 | grep -q phases
    spot-report --view functions --from 1 | grep -q 'rounded to the'
}

@test "no figure of the whole run passes for one of the part" {
    cd "$BATS_FILE_TMPDIR/serial"
    for name in flops page_faults peak_memory_bytes parallel_efficiency; do
        unmeasured $name --from 1
    done
    table functions --from 1 | blank calls
    run -0 --separate-stderr table loops --from 1
    no_rows <<<"$output"
    [[ $stderr == *'cannot be limited'* ]]
    spot-report --from 1 | lacks 'Hottest loops|What to fix' 'Only the part from'
    spot-report --from 1 --format html | lacks "data-view='loops'" "data-view='timeline'"
    run -2 spot-report --from 1 --format folded
}

@test "bad ranges are refused" {
    cd "$BATS_FILE_TMPDIR/serial"
    run -2 spot-report --from soon
    [[ $output == *'give a time'* ]]
    run -2 spot-report --from -1
    run -2 spot-report --from 2 --to 1s
    [[ $output == *'--to 1s is not after --from 2' ]]
    run -2 spot-report --to 0
    run -2 spot-report --from 1h
    [[ $output == *'ended after'* ]]
    same "$(table timeline --from 1.001 --to 1.002 | rows)" 1
    same "$(metric to_s --to 1h)" "$(metric elapsed_s)"
}

@test "the first screen names phases, with the --from that leaves out the start-up" {
    cd "$BATS_FILE_TMPDIR/serial"
    spot-report | tr -s '\n ' ' ' >"$BATS_TEST_TMPDIR/page"
    grep -Eq 'has [45] phases: [0-9]+ ms of I/O in text, [0-9.]+ s blocked in' "$BATS_TEST_TMPDIR/page"
    within "$(grep -Po '(?<=--from )[0-9.]+' "$BATS_TEST_TMPDIR/page")" "$(truth flops 1)" 0.4
    cd "$BATS_TEST_TMPDIR"
    # On a busy CPU each of the few samples leads an interval, and still they make no phases.
    local cpu rivals=()
    cpu=$(grep -Po 'Cpus_allowed_list:\s*\K\d+' /proc/self/status)
    for _ in 1 2 3 4; do
        taskset -c "$cpu" phases integers 0.9 >/dev/null 3>&- &
        rivals+=($!)
    done
    taskset -c "$cpu" env LD_PRELOAD="$LIBSPOT" phases many 0.8 >/dev/null
    wait "${rivals[@]}"
    merge
    spot-report | lacks 'has . phases' 'sample mode'
}

@test "a profile without a timeline says so" {
    run -0 spot-report --view timeline "$SOURCE/tests/profiles/format-1.h5"
    [[ $output == *'has no timeline'* ]]
    run -1 spot-report --from 0.1 "$SOURCE/tests/profiles/format-1.h5"
    [[ $output == *'has no timeline'* ]]
}
