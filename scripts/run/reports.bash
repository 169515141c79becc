# Part of spot-run: from the ranks' files to the reports.
# shellcheck disable=SC2154 # spot-run sets bin, lib, folder, status and the options

report() {
    "$bin/spot-report" ${report_options[@]+"${report_options[@]}"} "$@"
}

# spot-report looks at its options before it opens a profile.
check_report_options() {
    local complaint
    [ ${#report_options[@]} -gt 0 ] || return 0
    complaint=$(report /dev/null/none.h5 2>&1)
    [[ $complaint == */dev/null/none.h5* ]] || fail 2 "${complaint#spot-report: }"
}

# create FILE: from standard input, whole or not at all. The command may have made a file of that name.
create() {
    [[ ! -e $1 && ! -L $1 ]] || return
    cat 2>/dev/null >"$1" && return
    rm -f -- "$1"
    return 1
}

# column NAME OPTION...: a column of text, one row to a line. In CSV, a newline in any cell would make more.
column() {
    report "${@:2}" --format json "$folder/spot.h5" 2>/dev/null | sed -n "s/^   \"$1\": \"\(.*\)\",\$/\1/p"
}

# Each node sums its own ranks, so the shared file system sees one file from each.
merge_on_nodes() {
    local each_node=()
    if [ -n "${SLURM_JOB_NUM_NODES-}" ]; then
        each_node=(srun --overlap --mpi=none --export=ALL --cpus-per-task=1 --ntasks-per-node=1
            "--nodes=$SLURM_JOB_NUM_NODES" "--ntasks=$SLURM_JOB_NUM_NODES")
    fi
    # shellcheck disable=SC2016 # for the shell on each node
    local merge=(sh -c '"$1" --serial -o "$3/node-$(uname -n).h5" "$2" && rm -r "$2"; [ ! -d "$2" ]'
        merge "$bin/spot-merge" "$SPOT_DIR" "$folder/ranks")
    local log=$folder/nodes.log
    create "$log" </dev/null || log=/dev/stderr
    ${each_node[@]+"${each_node[@]}"} "${merge[@]}" >>"$log" 2>&1 && return
    say "some nodes may still hold their files in $SPOT_DIR; see $log"
    # Slurm starts no step in a job that is ending, but this node's files are at hand.
    [ ${#each_node[@]} -eq 0 ] || "${merge[@]}" >>"$log" 2>&1
}

# Where the roofs of this kind of machine are remembered. A part of a node has other roofs than the whole. Only a
# measurement that nothing disturbed gets this name.
roofs_file() {
    local kind
    kind=$(SPOT_EVENTS=none "$lib/spot/spot-write" --check | sed -n 's/^machine\t//p')
    [ -n "$kind" ] && [ -n "${XDG_CACHE_HOME:-${HOME-}}" ] || return
    printf '%s\n' "${XDG_CACHE_HOME:-$HOME/.cache}/spot/roofs-$kind-$(env -u OMP_NUM_THREADS -u OMP_THREAD_LIMIT nproc)-quiet.csv"
}

# Under srun from a login node it did not, and this machine's roofs would be the wrong ones.
ran_on_this_node() {
    column node --view threads | grep -Fx -e "$(uname -n)" >/dev/null
}

# measure_roofs CACHED: writes the folder's platform.csv, and keeps a copy unless the node was busy.
measure_roofs() {
    local measured=$folder/platform.csv
    mkdir -p "${1%/*}" 2>/dev/null && [[ -w ${1%/*} && ! -e $measured && ! -L $measured ]] || return
    say "measuring this kind of machine once, in up to 30 s (--no-roofs skips it); the profile is in $folder"
    (
        # Two at once would each see half of the memory's bandwidth.
        flock --nonblock --conflict-exit-code 75 9 2>/dev/null
        [ $? -ne 75 ] && exec "$bin/spot-roofs" -o "$measured" --if-quiet >/dev/null
    ) 9<"${1%/*}" &
    local measuring=$!
    # Ctrl-C or a time limit gives up the roofs, and not the report.
    trap 'kill "$measuring" 2>/dev/null' INT TERM
    wait "$measuring"
    trap - INT TERM
    if [ ! -s "$measured" ] || grep -q '^disturbed,' "$measured"; then
        say "no roofs are kept; the next run tries again"
    elif create "$1.$$" <"$measured" && mv -f -- "$1.$$" "$1"; then
        say "keeping the roofs in $1; delete it to have them measured again"
    fi
    [ -s "$measured" ]
}

# A driver script, or a child that computed for long, is a run of its own. All are of one job, so the weightiest is reported.
choose_run() {
    local runs
    mapfile -t runs < <(column run --view runs --sort weight:down)
    [ ${#runs[@]} -gt 1 ] || return 0
    report_options+=(--run "${runs[0]}")
    say "reporting the busiest of ${#runs[@]} runs; spot-report --view runs $folder/spot.h5 lists them"
}

# write_quietly NAME OPTION...: the warnings repeat what the page says, so only a failure is passed on.
write_quietly() {
    local said
    said=$(report "${@:2}" "$folder/$1" "$folder/spot.h5" 2>&1) && written+="$1, " && return
    said=${said##*$'\n'}
    say "cannot write $1: ${said#spot-report: }"
}

# Sets `written` to those that could be.
write_reports() {
    written=
    report -o "$folder/report.txt" --format text "$folder/spot.h5" && written='report.txt, '
    write_quietly report.html --format html -o
    write_quietly csv/ --csv
}

use_roofs() {
    local copy=$folder/platform.csv
    create "$copy" <"$1" || copy=$1
    report_options+=(--platform "$copy")
}

# A launcher's status is 0 only if no rank was killed. A plain program's tells that of itself.
merge_ranks() {
    local options=(--quiet -o "$folder/spot.h5")
    if [[ -z $signalled && ($status -eq 0 || ($status -lt 128 && -z $family)) ]]; then
        [ -z "$local_parent" ] || merge_on_nodes
        merge_exited "$folder/ranks" "$program" "$family" "${options[@]}"
    else
        if [ -n "$signalled$family" ] || in_batch_job; then
            await_late_files "$SPOT_DIR"
        fi
        [ -z "$local_parent" ] || merge_on_nodes
        "$bin/spot-merge" --serial "${options[@]}" "$folder/ranks"
    fi
}

make_reports() {
    local roofs='' written said merged=
    said=$(merge_ranks 2>&1) && merged=1
    if is_empty "$folder/ranks"; then
        grep -v ': holds no profiles$' <<<"$said" | grep .
        say "the command left no profile; spot passes over shells, and cannot enter a static or set-user-id program"
        rmdir "$folder/ranks" && [ "$folder" != "$users_folder" ] && rmdir "$folder" 2>/dev/null
        return
    fi
    [ -z "$said" ] || printf '%s\n' "$said"
    if [ -z "$merged" ]; then
        say "there are no reports; the ranks' files are in $folder/ranks"
        return
    fi
    choose_run
    if [[ -n $wants_roofs && ! ${SPOT_MODE-} =~ [Tt][Ii][Mm][Ee] ]] && ran_on_this_node; then
        roofs=$(roofs_file)
        [ ! -s "$roofs" ] || use_roofs "$roofs"
    fi
    write_reports
    # Last, so that a time limit takes nothing else with it.
    if [ -n "$roofs" ] && [ ! -s "$roofs" ] && [ "$status" -eq 0 ] && [ -z "$signalled" ] && measure_roofs "$roofs"; then
        report_options+=(--platform "$folder/platform.csv")
        write_reports 2>/dev/null
    fi
    [[ -n $quiet || $written != report.txt* ]] || printf '\n%s\n\n' "$(<"$folder/report.txt")"
    say "wrote $folder: ${written:+${written%, } and }spot.h5"
}
