# What spot-run and spot-sweep share.
# shellcheck disable=SC2154 # they set tool and bin

# printable TEXT: prints it as one line, with a question mark for each byte that a terminal could act on.
printable() {
    local LC_ALL=C
    local rest=${1//$'\xe2\x80'[$'\xa8'-$'\xae']/?} more=$'[\x80-\xbf]' letters
    letters=$'^([ -~]|\xc2[\xa0-\xbf]|[\xc3-\xdf]'$more$'|[\xe0-\xef]'$more$more$'|[\xf0-\xf4]'$more$more$more')+'
    while [ -n "$rest" ]; do
        if [[ $rest =~ $letters ]]; then
            printf %s "${BASH_REMATCH[0]}"
            rest=${rest:${#BASH_REMATCH[0]}}
        else
            printf '?'
            rest=${rest:1}
        fi
    done
}

say() {
    printf '%s: %s\n' "$tool" "$(printable "$1")" >&2
}

# set_path VARIABLE [OPTION...] PATH: to what realpath makes of it. $(...) would lose a newline at its end.
set_path() {
    IFS= read -rd '' "$1" < <(realpath --zero "${@:2:$#-2}" -- "${!#}")
}

# await_late_files FOLDER: a rank that was killed, or left by a raw system call, could not wait for its file.
# spot-merge waits for those of this node. Of other nodes only the folder tells, so this waits until it has stood
# still for two seconds, or for ten in all.
await_late_files() {
    local listing before='' turn still=0
    for ((turn = 0; turn < 50 && still < 10; turn++)); do
        listing=$(ls -Ai -- "$1" 2>&1)
        [ "$listing" = "$before" ] && still=$((still + 1)) || still=0
        before=$listing
        sleep 0.2
    done
}

in_batch_job() {
    [ -n "${SLURM_JOB_ID-}${PBS_JOBID-}${LSB_JOBID-}${FLUX_JOB_ID-}" ]
}

# merge_exited FOLDER PROGRAM LAUNCHER OPTION...: runs spot-merge on the ranks of a command that ended by itself.
# LAUNCHER is empty if it had none. In the usual case every rank has waited for its file, and nothing waits here.
merge_exited() {
    local said program merge=("$bin/spot-merge" --serial "${@:4}")
    if said=$("${merge[@]}" --strict "$1" 2>&1); then
        [ -z "$said" ] || printf '%s\n' "$said" >&2
        return 0
    fi
    if [ -n "$3" ] || in_batch_job; then
        await_late_files "$1"
    fi
    program=$(type -P -- "$2") || program=$2
    set_path program --canonicalize-missing "$program"
    "${merge[@]}" --exited "$program" "$1"
}
