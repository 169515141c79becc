#!/usr/bin/env bats
# What the commands replace, and what they leave when they cannot write.
# shellcheck disable=SC2016 # some variables are for inner shells
# bats file_tags=offline
load ../lib/common
load ../lib/keeper
load ../lib/report

KEPT=$SOURCE/tests/profiles/format-1.h5
RANK=$SOURCE/tests/profiles/format-1-rank.h5

# state: the names, kinds and contents of all that is here.
state() {
    find . -printf '%p %y %m %l\n' -type f -exec cksum {} \; | sort
}

# harmless STATUS PATTERN COMMAND...: it fails, says why, and changes nothing.
harmless() {
    local before
    before=$(state)
    run "-$1" "${@:3}"
    echo "$output"
    [[ ${lines[-1]} =~ $2 ]]
    same "$(state)" "$before"
}

@test "no command replaces a file of the user's, nor one behind a link, and it says so before reading" {
    printf 'Summary\n\nThe run went well.\n' >notes.txt
    printf 'loop,time_s\r\nloop1,2\r\n' >table.csv
    printf 'roof,threads,value,unit\ndram,1,20,GB/s\n' >typed.csv
    printf 'small 1\nlarge;wide 2\n' >counts
    printf '{"params": {"p": 2}, "callpath": "main", "metric": "time", "value": 1}\n' >own.jsonl
    printf '<!DOCTYPE html>\n<html>\n</html>\n' >index.html
    printf '\211HDF\r\n\032\n' >data.h5
    spot-report --view runs --format csv "$KEPT" | sed '1s/\r/,remark\r/' >annotated.csv
    install -m 644 "$RANK" renamed.h5
    ln -s notes.txt link
    for file in *; do
        harmless 2 "^spot-report: $file: .* not a report" spot-report -o "$file" absent.h5
        harmless 2 "^spot-merge: $file: .* not a merged profile" spot-merge -o "$file" absent.h5
        harmless 2 "^spot-roofs: $file: .* not a measurement" spot-roofs -o "$file"
    done
    mv data.h5 spot.h5
    harmless 2 'spot.h5: ' spot-merge "$KEPT"
    harmless 2 'spot.h5: .*--dir' spot-sweep --dir . -- touch ran
    mv table.csv loops.csv
    harmless 2 'loops.csv: ' spot-report --csv . "$KEPT"
}

@test "an input is not replaced under any name" {
    install -m 644 "$KEPT" in.h5
    printf 'roof,threads,value,unit\ndram,1,20,GB/s\n' >node.csv
    : >list
    ln in.h5 hard
    ln -s in.h5 soft
    for name in in.h5 hard soft list; do
        harmless 2 "$name: .* an input" spot-merge -o $name in.h5 @list
        harmless 2 "$name: .* an input" spot-report -o $name in.h5 @list
    done
    harmless 2 'an input' spot-report --view roofline --platform node.csv -o ./node.csv in.h5
}

@test "every kind of report can be replaced by the next" {
    "$SPOT_BUILD/tests/profile-tool" clone 20 . "$RANK"
    spot-merge -q run_*.h5
    for view in $(view_names); do
        spot-report --view "$view" -o out "$KEPT"
        spot-report --view "$view" --rank 7 -o out spot.h5
        spot-report --view "$view" -o out "$SOURCE/tests/profiles/format-1.h5"
        spot-report --view "$view" --from 1 -o out "$SOURCE/tests/profiles/format-2.h5"
    done
    for options in '--format '{text,json,html,callgrind,folded,extrap} '--view curves --format svg' \
        '--view '{loops,functions,counters,openmp}' --by thread --format csv' '--format csv --csv-dialect semicolon' \
        '--view '{io,modules}' --by site --format csv' \
        '--explain '{list,loop-nesting} ''; do
        # shellcheck disable=SC2086 # they are words
        spot-report $options -o out "$KEPT"
    done
    spot-report --csv tables "$KEPT"
    spot-report --csv tables spot.h5
    same "$(cell ranks <tables/runs.csv)" 20
}

@test "a replaced file keeps its permissions and its links, and a read-only one stays" {
    mkdir store
    ln -s store/page.txt page
    ln -s store/merged.h5 spot.h5
    for mode in 600 664; do
        spot-report -o page "$KEPT"
        spot-merge "$KEPT"
        chmod $mode store/*
        spot-report --view runs -o page "$KEPT"
        spot-merge "$RANK"
        same "$(stat -c %a store/* | xargs) $(head -n 1 store/page.txt)" "$mode $mode Runs"
        same "$(stat -c %F page spot.h5 | sort -u)" 'symbolic link'
    done
    chmod a-w store
    unprivileged spot-report --view summary -o page "$KEPT"
    chmod u+w store
    spot-report --view summary "$KEPT" | cmp - page
    chmod a-w store/*
    harmless 1 'page: Permission denied' unprivileged spot-report -o page "$KEPT"
}

@test "another user's link is not followed" {
    ln -s target spot.h5
    chown -h 12345 spot.h5 || skip "only root can give a link away"
    harmless 2 "another user's" spot-merge "$KEPT"
}

@test "empty files, devices, pipes and descriptors take output" {
    spot-merge "$KEPT"
    spot-report -o page "$KEPT"
    mkfifo pipe
    for pair in spot-merge:spot.h5 spot-report:page; do
        command=${pair%:*} expected=${pair#*:}
        : >empty
        # shellcheck disable=SC2094 # a caller may be holding the file open
        { $command -o empty "$KEPT" && cmp - "$expected"; } <empty
        $command -o /dev/null "$KEPT"
        $command -o /dev/stdout "$KEPT" | cmp - "$expected"
        $command -o >(cat >copy) "$KEPT"
        wait $!
        cmp copy "$expected"
        $command -o pipe "$KEPT" 3>&- &
        cmp pipe "$expected"
        echo earlier >log
        $command -o /dev/stdout "$KEPT" >>log
        cat <(echo earlier) "$expected" | cmp - log
    done
}

# fails_whole PATTERN WRAPPER...: behind the wrapper, every kind of output fails and leaves all as it was.
fails_whole() {
    harmless 1 "old.txt: $1" "${@:2}" spot-report --format html -o old.txt "$KEPT"
    harmless 1 "new.html: $1" "${@:2}" spot-report -o new.html "$KEPT"
    harmless 1 "empty: $1" "${@:2}" spot-report --format html -o empty "$KEPT"
    harmless 1 "old.h5: $1" "${@:2}" spot-merge -o old.h5 "$KEPT"
    harmless 1 "old/.*: $1" env SPARED=5 "${@:2}" spot-report --csv old "$KEPT"
    harmless 1 "new/.*: $1" env SPARED=5 "${@:2}" spot-report --csv new "$KEPT"
    harmless 1 "standard output: $1" sh -c '"$@" >>old.txt' sh "${@:2}" spot-report --format html "$KEPT"
}

make_old_outputs() {
    spot-merge -o old.h5 "$RANK"
    spot-report --view runs -o old.txt old.h5
    spot-report --csv old --top 1 old.h5
    : >empty
}

@test "past ulimit -f an output is absent, the old one survives, and the status says so" {
    make_old_outputs
    fails_whole 'File too large' prlimit --fsize=8192
}

@test "so it is when only closing tells of the full disk" {
    cc -shared -fPIC "$PROGRAMS/outputs/late_failure.c" -o late.so
    make_old_outputs
    fails_whole 'No space' env ASAN_OPTIONS=verify_asan_link_order=0 LD_PRELOAD="$PWD/late.so"
}

@test "whatever a command prints, a full standard output fails it" {
    for command in spot-{merge,report,roofs,run,sweep}; do
        for option in --help --version; do
            run -1 sh -c '"$@" >/dev/full' sh "$command" $option
            [[ $output == *'No space'* ]]
        done
    done
    run -1 spot-merge -o /dev/full "$KEPT"
}
