#!/usr/bin/env bats
# spot-merge on rank files that h5py has written from the description of the format.
# shellcheck disable=SC2154 # bats sets stderr and stderr_lines
# bats file_tags=offline
load ../lib/common
load ../lib/merge

setup_file() {
    cd "$BATS_FILE_TMPDIR" || return
    local rank
    mkdir four many
    for rank in 0 1 2 3; do
        profiles rank "four/run_1_$rank.h5" "rank=$rank" size=4 "time=$((10 ** rank))" || return 0 # setup skips
    done
    "$SPOT_BUILD/tests/profile-tool" clone 100 many four/run_1_3.h5
    export FOUR=$PWD/four MANY=$PWD/many
}

TOTAL='sum(sample.time_ns for sample in samples)'

# refuses STATUS PATTERN ARGUMENT...: one line, that status, and no output file.
refuses() {
    run "-$1" --separate-stderr spot-merge "${@:3}"
    echo "$stderr"
    [[ ${#stderr_lines[@]} -eq 1 && $stderr =~ $2 && ! -e spot.h5 ]]
}

# edit FILE STATEMENT: changes a copy of rank 0 through h5py, with f the file and g its run.
edit() {
    cp "$FOUR/run_1_0.h5" "$1"
    "$PYTHON" -c "import h5py, numpy; f = h5py.File('$1', 'a'); g = f['run_0']; $2; f.close()"
}

@test "files, folders, lists, repeats and merges of merges give the same bytes" {
    spot-merge "$FOUR"/*.h5
    shows spot.h5 "$TOTAL, len(ranks), complete" '(1111, 4, 1)'
    spot-merge -o folder.h5 "$FOUR"
    printf '\xef\xbb\xbf%s\r\n\r\n# a remark\n  %s \n%s\n%s' "$FOUR"/run_1_{3,1,2,0}.h5 >list
    spot-merge -o list.h5 @list "$FOUR/run_1_2.h5"
    spot-merge -o a.h5 "$FOUR"/run_1_[02].h5
    spot-merge -o b.h5 "$FOUR"/run_1_[13].h5
    spot-merge -o halves.h5 b.h5 a.h5 "$FOUR/run_1_1.h5"
    spot-merge -o again.h5 a.h5 spot.h5 spot.h5
    for other in folder list halves again; do cmp spot.h5 $other.h5; done
}

@test "h5dump reads a merged file, with the meaning of its columns" {
    need h5dump
    spot-merge "$MANY"
    h5dump spot.h5 | grep -q 'time_ns (sum, number): CPU time'
}

@test "the latest copy of a rank counts, also against a merged file, unless it is damaged" {
    profiles rank late.h5 rank=0 size=4 time=5 written=9
    spot-merge -o old.h5 "$FOUR"
    spot-merge late.h5 "$FOUR"
    shows spot.h5 "$TOTAL" 1115
    spot-merge -o other.h5 old.h5 late.h5
    cmp spot.h5 other.h5
    "$PYTHON" -c "import h5py; g = h5py.File('late.h5', 'a')['run_0']; del g['samples']; g['samples'] = 1.5"
    spot-merge late.h5 "$FOUR"
    cmp spot.h5 old.h5
}

@test "merged files that partly overlap are refused by name" {
    spot-merge -o a.h5 "$FOUR"/run_1_[01].h5
    spot-merge -o b.h5 "$FOUR"/run_1_[12].h5
    refuses 1 'b.h5 and a.h5 partly overlap .*rank 1' a.h5 b.h5
}

@test "runs stay apart: another id, a requeue, and a second process with the same rank" {
    profiles rank a.h5 time=1
    profiles rank b.h5 time=2 start=2 run=2
    profiles rank c.h5 time=3 start=3 launch=1
    profiles rank d.h5 time=4 start=4
    run -0 spot-merge d.h5 c.h5 b.h5 a.h5
    [[ $output == *"4 runs, kept apart"* ]]
    shows spot.h5 '[run.samples[0].time_ns for run in runs]' '[1, 2, 3, 4]'
    spot-merge -o again.h5 spot.h5 d.h5
    cmp spot.h5 again.h5
}

@test "a damaged file and a missing rank are named, and the rest is merged" {
    cp "$FOUR"/run_1_[02].h5 .
    head -c 3000 "$MANY/run_1_1.h5" >run_1_1.h5
    run -0 spot-merge run_*.h5
    [ "${lines[0]}" = "spot-merge: run_1_1.h5: file is truncated; merging the other 2 ranks" ]
    [[ ${lines[1]} == *"ranks 1, 3 of 4 are missing" ]]
    shows spot.h5 "$TOTAL, complete" '(101, 0)'
    run -1 spot-merge --strict run_1_[02].h5
    spot-merge --strict "$FOUR"
    profiles rank killed.h5 ending=1
    run -1 spot-merge --strict killed.h5
    [[ $output == *"1 of 1 ranks did not finish"* ]]
}

@test "missing and foreign inputs and bad usage get one line" {
    refuses 1 'nothing.h5: No such file' nothing.h5
    echo "plain text" >text.h5
    refuses 1 'text.h5: not a spot profile' text.h5
    : >empty.h5
    refuses 1 'empty.h5: file is empty' empty.h5
    mkfifo pipe
    refuses 1 'pipe: not a regular file' pipe
    mkdir folder
    refuses 1 'folder: holds no profiles' folder
    refuses 1 'not a list' "@$FOUR/run_1_0.h5"
    refuses 1 'no/spot.h5: No such file' -o no/spot.h5 "$FOUR"
    refuses 1 '^spot-merge: \?\[2J: No such' $'\e[2J'
    refuses 2 'no input'
    refuses 2 'frobnicate' --frobnicate "$FOUR"
    spot-merge --help | grep -q Examples
    spot-merge --version | grep -q '^spot-merge [0-9]'
}

@test "the program's own HDF5 files in a folder are passed over" {
    cp "$FOUR"/* .
    edit results.h5 'del f.attrs["spot_format"]'
    refuses 1 'results.h5: an HDF5 file, but not a spot profile' results.h5
    spot-merge --strict .
    spot-merge --strict .
    shows spot.h5 "$TOTAL" 1111
}

@test "a newer format is refused by name; unknown tables and columns are passed over" {
    edit newer.h5 'f.attrs["spot_format"] = 7'
    refuses 1 'newer.h5: profile format 7 needs a newer spot' newer.h5
    edit wider.h5 'g["novel"] = [1.5]; del g["samples"]; g["samples"] = numpy.array([(2.5, 42)], [("x", "f8"), ("time_ns", "u2")])'
    spot-merge wider.h5
    shows spot.h5 "$TOTAL" 42
}

@test "cycles, stray ranks, links to other files and absurd sizes are refused" {
    edit cycle.h5 'g["paths"] = numpy.array([(1, 3), (3, 1)], [("path", "u8"), ("parent", "u8")])'
    refuses 1 'cycle.h5: .*cycle' cycle.h5
    edit stray.h5 'g["threads"] = numpy.array([(9,)], [("rank", "u8")])'
    refuses 1 'stray.h5: .*rank 9' stray.h5
    edit link.h5 "g['threads'] = h5py.ExternalLink('$FOUR/run_1_0.h5', 'run_0/samples')"
    refuses 1 'link.h5: .*threads' link.h5
    edit huge.h5 'g.create_dataset("threads", (2**40,), [("rank", "u8")], chunks=(1024,))'
    edit narrow.h5 'g.create_dataset("fetches", data=numpy.zeros(10**6, [("tier", "u1")]), compression="gzip")'
    refuses 1 'narrow.h5: table fetches is too large' narrow.h5
    ldd "$(type -P spot-merge)" | grep -q libasan || ulimit -v 500000
    refuses 1 'huge.h5: table threads is too large' huge.h5
}

@test "a flipped byte anywhere is either noticed or harmless" {
    "$PYTHON" - "$MANY/run_1_0.h5" <<'END'
import sys
sound = open(sys.argv[1], "rb").read()
for at in range(0, len(sound), 13):
    open(f"run_{at}.h5", "wb").write(sound[:at] + bytes([sound[at] ^ 0x55]) + sound[at + 1:])
END
    spot-merge -o sound.h5 "$MANY/run_1_0.h5"
    run -0 spot-merge run_*.h5 "$MANY/run_1_0.h5"
    [ "${#lines[@]}" -gt 100 ]
    cmp spot.h5 sound.h5
}

@test "damage to a file without checksums never crashes the tool" {
    "$PYTHON" - "$FOUR/run_1_0.h5" <<'END'
import random, sys
random.seed(1)
for number in range(300):
    damaged = bytearray(open(sys.argv[1], "rb").read())
    for at in random.sample([at for at, byte in enumerate(damaged) if byte], 2):
        damaged[at] = random.randrange(256)
    open(f"run_{number}.h5", "wb").write(damaged)
END
    run -0 spot-merge run_*.h5 "$FOUR"
    [[ $output == *"file is damaged"* ]]
}

@test "inputs are never changed, and the output respects umask and planted links" {
    cp "$FOUR"/* .
    ln run_1_0.h5 alias.h5
    refuses 2 'would replace an input' -o alias.h5 run_*.h5
    refuses 2 'run_1_0.h5: .* not a merged profile' -o run_*.h5
    for file in run_*.h5; do cmp "$file" "$FOUR/$file"; done
    echo precious >victim
    ln -s victim link.h5
    refuses 2 'link.h5: the output would replace' -o link.h5 run_*.h5
    same "$(cat victim)" precious
    (umask 027 && spot-merge run_*.h5)
    same "$(stat -c %a spot.h5)" 640
}

@test "a failed write keeps the earlier result and leaves nothing behind" {
    spot-merge "$FOUR"
    cp spot.h5 before
    run -1 bash -c "ulimit -f 1; spot-merge '$MANY'"
    cmp spot.h5 before
    [ "$(find . -type f | wc -l)" -eq 2 ]
}

@test "a lock on an input is no obstacle" {
    need flock
    HDF5_USE_FILE_LOCKING=TRUE flock "$FOUR/run_1_0.h5" spot-merge --strict "$FOUR"
    [ -s spot.h5 ]
}

@test "a large run folds with few descriptors, and keeps totals for each rank" {
    (ulimit -n 16 && spot-merge --strict "$MANY")
    shows spot.h5 'folded, len(ranks), len(samples)' '(1, 100, 1)' \
        "$TOTAL == sum(row.total for row in rank_totals if row.column == 'samples.time_ns')" True
    spot-merge -o a.h5 "$MANY"/run_1_?.h5
    spot-merge -o b.h5 "$MANY"/run_1_??.h5
    spot-merge -o both.h5 b.h5 a.h5
    cmp spot.h5 both.h5
}

@test "under mpirun it merges in parallel, to the same bytes" {
    need mpirun
    [ -x "$SPOT_BUILD/lib/spot/spot-merge-mpi" ] || skip "built without MPI"
    echo junk >run_9.h5
    spot-merge "$MANY" run_9.h5 "$MANY/run_1_5.h5"
    run -0 timeout 120 mpirun -n 3 spot-merge -o parallel.h5 "$MANY" run_9.h5 "$MANY/run_1_5.h5"
    [ "$(grep -c 'spot-merge: ' <<<"$output")" -eq 2 ]
    cmp spot.h5 parallel.h5
    ldd "$(type -P spot-merge)" | lacks libmpi libhdf5
}

@test "under a launcher without MPI the first task merges alone" {
    SLURM_STEP_NUM_TASKS=2 SLURM_PROCID=1 spot-merge "$FOUR"
    [ ! -e spot.h5 ]
    SLURM_STEP_NUM_TASKS=2 SLURM_PROCID=1 spot-merge --serial -o own.h5 "$FOUR"
    SLURM_STEP_NUM_TASKS=2 SLURM_PROCID=0 spot-merge "$FOUR"
    cmp spot.h5 own.h5
    SLURM_PTY_PORT=1 PMIX_RANK=0 SLURM_STEP_NUM_TASKS=2 SLURM_PROCID=0 run -0 spot-merge "$FOUR"
    [ "$output" = "spot-merge: wrote spot.h5: 4 ranks" ]
}

@test "--slurm-energy takes the job's figure from sacct, and never a zero" {
    mkdir bin
    printf '#!/bin/sh\nprintf "812|%%s\\n812.batch|7\\n" "$%s"\n' JOULES >bin/sacct
    chmod +x bin/sacct
    PATH=$PWD/bin:$PATH JOULES=4500 spot-merge --slurm-energy "$FOUR"
    shows spot.h5 '[(row.job, row.energy_j) for row in job_energy]' "[('812', 4500)]"
    PATH=$PWD/bin:$PATH JOULES=0 run -0 spot-merge --slurm-energy "$FOUR"
    [[ $output == *"no ConsumedEnergyRaw for job 812"* ]]
}
