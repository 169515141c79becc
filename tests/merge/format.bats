#!/usr/bin/env bats
# The file format stays documented and readable.
# bats file_tags=offline
load ../lib/common
load ../lib/merge

KEPT=$SOURCE/tests/profiles

@test "the reference in docs/file-format.md matches the declarations (make table-docs rewrites it)" {
    "$SPOT_BUILD/tests/profile-tool" tables >expected
    awk -f "$SOURCE/profile/tables/enums.awk" "$SOURCE"/profile/tables/*constants.h >>expected
    sed '1,/^<!-- make table-docs/d' "$SOURCE/docs/file-format.md" | diff - expected
}

@test "the example in docs/file-format.md runs" {
    cp "$KEPT/format-1.h5" spot.h5
    # shellcheck disable=SC2016 # the backquotes are Markdown
    sed -n '/^```python/,/^```$/{/^```/!p}' "$SOURCE/docs/file-format.md" | "$PYTHON" >shown
    grep -q '^main [1-9]' shown
}

@test "every cell of the kept profiles survives reading and writing" {
    local file
    for file in "$KEPT"/format-*.h5; do
        spot-merge -o again.h5 "$file"
        profiles contains again.h5 "$file"
    done
}

@test "the kept profile of format 1 still means what it did" {
    spot-report --csv views "$KEPT/format-1.h5"
    same "$(cell ranks <views/runs.csv) $(cell mode <views/runs.csv) $(cell complete <views/runs.csv)" "2 sample 1"
    # Two ranks took 500 steps. Each step has two exchanges, and one in 50 has a reduction.
    same "$(cell calls call=MPI_Sendrecv <views/mpi.csv | xargs)" "1000 1000"
    same "$(cell calls call=MPI_Allreduce <views/mpi.csv)" 20
    same "$(cell bytes from=0 to=1 <views/traffic.csv)" $((500 * 2048 * 8))
    [[ $(cell file <views/loops.csv | head -n 1) == */halo.c ]]
    # Five FLOPs for each point and step, from the few windows of a short run.
    near "$(metric flops "$KEPT/format-1.h5")" "5 * 500 * 2048 * 2048" 0.3
    holds "$(metric fetches "$KEPT/format-1.h5" --cache 1M) > 0"
    cell text <views/source.csv | grep -q 'now\[j - n\]'
    spot-report -o page.html "$KEPT/format-1.h5"
    spot-report "$KEPT/format-1.h5" | grep -q halo
}

@test "a column that a profile lacks is unknown in reports, and what does not rest on it stays" {
    install -m 644 "$KEPT/format-1.h5" spot.h5
    profiles without spot.h5 instructions.flops mpi_calls.bytes_sent threads.cpu_ns fetches.used_bytes
    spot-report --cache 1M --csv views spot.h5
    same "$(cell basis metric=flops <views/summary.csv)" unavailable
    blank value metric=flops <views/summary.csv
    for each in loops:flops runs:cpu_s mpi:bytes_sent mpi:mean_bytes loops:fetch_utilization; do
        blank "${each#*:}" <"views/${each%:*}.csv"
    done
    same "$(cell calls call=MPI_Allreduce <views/mpi.csv)" 20
    holds "$(cell fetches loop=loop1 <views/loops.csv) > 0"
    spot-report spot.h5 | tr -s ' \n' ' ' | grep -q 'has no column instructions.flops'
    spot-report -o page.html spot.h5
}

@test "a column that one rank lacks is unknown in the merged run, however often that is written" {
    local ranks
    for ranks in 2 17; do
        mkdir $ranks
        "$SPOT_BUILD/tests/profile-tool" clone $ranks $ranks "$KEPT/format-1-rank.h5"
        profiles without $ranks/run_*_1.h5 instructions.flops strides.level
        spot-merge -o once.h5 $ranks
        spot-merge -o twice.h5 once.h5
        shows twice.h5 '"flops" in vars(instructions[0]), "accesses" in vars(instructions[0])' '(False, True)' \
            'len(ranks), "level" in vars(strides[0])' "($ranks, False)"
        unmeasured flops twice.h5
        holds "$(metric accesses twice.h5) > 0"
    done
}

@test "a folded run shows one rank's totals, and says why it has no more of it" {
    "$SPOT_BUILD/tests/profile-tool" clone 20 . "$KEPT/format-1-rank.h5"
    spot-merge run_*.h5
    same "$(metric samples spot.h5 --rank 7)" "$(metric samples run_*_7.h5)"
    same "$(spot-report --view threads --format csv --rank 7 | cell rank | sort -u)" 7
    local view
    for view in loops source openmp; do
        spot-report --view $view --rank 7 | grep -q 'sum over all ranks'
    done
}

@test "a topology that makes hwloc crash is treated as unknown" {
    local word
    for word in ' complete_cpuset=' ' complete_nodeset=' ' cpuset=' '"Machine"' ' os_index='; do
        cp "$KEPT/format-1.h5" odd.h5
        chmod u+w odd.h5
        "$SPOT_BUILD/tests/profile-tool" disguise odd.h5 "$word" " x${word# }"
        spot-report odd.h5 | grep -q halo
    done
}

@test "the kept profiles name nothing of the machine that made them" {
    local file
    for file in "$KEPT"/format-*.h5; do
        shows "$file" '{rank.host for rank in ranks}' "{'node'}" \
            '[text for text in texts if text.startswith("/") and text.split("/")[1] not in
            ("example", "opt", "usr", "lib", "lib64", "*")]' '[]'
    done
}
