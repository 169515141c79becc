#!/usr/bin/env bats
# The command line and the formats of spot-report.
load ../lib/common
load ../lib/report

setup_file() {
    profile_awkward_program
    export TWO_RUNS=$BATS_FILE_TMPDIR/two.h5
    cd "$BATS_FILE_TMPDIR" || return
    spotted SPOT_MODE=time SPOT_LABEL=second awkward/awkward 0.1 >/dev/null
    spot-merge -o "$TWO_RUNS" "$AWKWARD" run_*.h5
}

# refused STATUS PATTERN ARGUMENT...: one line on standard error, and nothing on standard output.
refused() {
    local status=0
    spot-report "${@:3}" >out 2>err || status=$?
    cat err
    [[ $status -eq $1 && ! -s out && $(wc -l <err) -eq 1 ]]
    grep -q "^spot-report: .*$2" err
}

@test "the summary has the metrics that scripts rely on, and leaves unmeasured ones empty" {
    spot-report --view summary --format csv --run second "$TWO_RUNS" >summary.csv
    for name in elapsed_s ranks threads flops accesses fetches parallel_efficiency mpi_load_balance \
        mpi_communication_efficiency openmp_efficiency energy_j; do
        same "$(cell metric "metric=^$name\$" <summary.csv)" "$name"
    done
    same "$(cell value 'metric=^ranks$' <summary.csv)" 1
    # It runs until the process has had 0.1 s of CPU time, some of which came before the recording.
    holds "$(cell value 'metric=^elapsed_s$' <summary.csv) >= 0.08"
    blank value 'metric=^fetches$' <summary.csv
    same "$(cell basis 'metric=^fetches$' <summary.csv)" unavailable
}

@test "text fits 100 columns and passes on no terminal escape" {
    spot-report "$AWKWARD" >all.txt
    for view in $(view_names); do
        spot-report --view "$view" --run "$AWKWARD_LABEL" "$TWO_RUNS" >>all.txt
    done
    LC_ALL=C.UTF-8 lacks $'.{101}|[\e\a]' 'operator<<' <all.txt
}

@test "the default report is one page that reads spot.h5" {
    cp "$AWKWARD" spot.h5
    run -0 spot-report
    [ "${#lines[@]}" -le 80 ]
    [[ $output == *'How far to trust this'*'Full mode slows the program'* ]]
}

@test "the default report leads with the verdict and the cache, and ends with the issues" {
    need_translator
    spot-report "$AWKWARD" | tr -s ' \n' ' ' >page
    grep -E '\* The loops are nested the wrong way round.*\* The L[1-4] of .* matters most.*Traffic into each cache' page
    grep -E 'How far to trust this.*What to fix first.* 1\. The loops are nested.*Kind: loop-nesting.*Fix: ' page
}

@test "a very short run gets no verdict on its code, and a killed one says so first" {
    spotted SPOT_DIR=short "$BATS_FILE_TMPDIR/awkward/awkward" 0 1 >/dev/null
    run -0 spot-report short
    [[ $output == *'computed too briefly'* && $output != *Hottest* && $output != *'matters most'* ]]
    run -143 spotted SPOT_DIR=killed SPOT_MODE=time "$BATS_FILE_TMPDIR/awkward/awkward" 0.2 100 kill
    spot-report killed | sed -n 4p | grep '^\* The run is incomplete: rank 0 ended by signal 15'
}

@test "--run picks by label or id, and the default is the latest" {
    id=$(spot-report --view runs --format csv "$TWO_RUNS" | cell run mode=full)
    spot-report "$TWO_RUNS" | head -n 1 | grep '^second: .*time mode'
    spot-report --run "$id" "$TWO_RUNS" | head -n 2 | grep 'full mode'
    same "$(metric samples "$TWO_RUNS" --run "$AWKWARD_LABEL")" "$(metric samples "$AWKWARD")"
    refused 2 "no run has the id or label 'third'.*second" --run third "$TWO_RUNS"
}

@test "--sort and --top order and cut the rows" {
    need_translator
    spot-report --view curves --format csv "$AWKWARD" | cell cache_bytes | sort -rn | head -n 3 >expected
    same "$(wc -l <expected)" 3
    spot-report --view curves --format csv --sort cache_bytes --top 3 "$AWKWARD" | cell cache_bytes | diff expected -
    same "$(spot-report --view runs --format csv --sort label:down --top 1 "$TWO_RUNS" | cell label)" second
    spot-report --view summary --top 2 "$AWKWARD" | grep 'more; --top 0 shows all'
}

@test "-o takes the format from the file's ending, and spares profiles" {
    spot-report --view runs -o runs.json "$AWKWARD"
    same "$(jq -r '.rows[0].label' runs.json)" "$AWKWARD_LABEL"
    cp "$AWKWARD" copy.h5
    refused 2 'copy.h5: the output would replace a file that is not a report' -o copy.h5 "$AWKWARD"
    cmp copy.h5 "$AWKWARD"
}

@test "a chart can be written alone as SVG" {
    need_translator
    spot-report --view curves -o curves.svg "$AWKWARD"
    "$PYTHON" -c 'import sys, xml.etree.ElementTree as tree; print(*tree.parse(sys.argv[1]).getroot().itertext())' \
        curves.svg | grep MiB
    refused 2 'no chart 99' --view curves --format svg --chart 99 "$AWKWARD"
}

@test "bad usage gets one line with a suggestion, and status 2" {
    refused 2 "did you mean 'loops'" --view lopos
    refused 2 "did you mean 'functions'" --view func
    refused 2 'choose from summary' --view xyzzy
    refused 2 "did you mean 'json'" --format jsno
    refused 2 'did you mean --view' --veiw loops
    refused 2 'did you mean --cache' --cahce=1M
    refused 2 "--top .*'-3'" --top -3
    refused 2 '--view' --view
    refused 2 'needs a --view' --sort time_s
    refused 2 'cannot be split' --view runs --by rank
    refused 2 "did you mean 'elapsed_s'" --view runs --sort elapsed "$AWKWARD"
    refused 2 'no such rank' --rank 1 "$AWKWARD"
    refused 2 'no such thread' --thread 9 "$AWKWARD"
}

@test "bad input gets one line that names the file, and status 1" {
    echo 'not a profile' >foreign.h5
    head -c 3000 "$AWKWARD" >cut.h5
    refused 1 'spot.h5: no such file'
    refused 1 missing.h5 missing.h5
    refused 1 foreign.h5 foreign.h5
    refused 1 cut.h5 cut.h5
    refused 1 'nowhere/page.html' -o nowhere/page.html "$AWKWARD"
    refused 1 'foreign.h5' --csv foreign.h5 "$AWKWARD"
}

@test "a closed pipe is quiet, and a full disk is not" {
    "$PYTHON" - "$AWKWARD" <<'EOF'
import os, subprocess, sys
reader, writer = os.pipe()
os.close(reader)
done = subprocess.run(["spot-report", sys.argv[1]], stdout=writer, stderr=subprocess.PIPE)
assert (done.returncode, done.stderr) == (0, b""), done
EOF
    # shellcheck disable=SC2016 # the inner shell expands it
    run -1 bash -c 'spot-report "$1" >/dev/full' - "$AWKWARD"
    [[ $output == 'spot-report: standard output: No space'* ]]
}

# on_terminal VARIABLE=VALUE...: the default report as a terminal gets it.
on_terminal() {
    env -u NO_COLOR TERM=xterm "$@" "$PYTHON" -c 'import pty, sys; pty.spawn(sys.argv[1:])' spot-report "$AWKWARD" </dev/null
}

@test "colour is for terminals, unless NO_COLOR is set" {
    [[ $(on_terminal) == *$'\e[1;36m'* ]]
    plain=$(on_terminal NO_COLOR=1)
    [[ $plain == *'How far to trust'* && $plain != *$'\e'* ]]
}

@test "--help fits 100 columns and has examples, and --version names the release" {
    spot-report --help | lacks '.{101}' '^Examples:'
    spot-report --help | grep -A1 '^Examples:' | grep spot-report
    [[ $(spot-report --version) =~ ^spot-report\ [0-9]+\.[0-9]+ ]]
}

@test "the man pages and the reference have every option and view of --help" {
    need man
    for command in spot-merge spot-report spot-roofs spot-run spot-sweep; do
        MANWIDTH=200 LC_ALL=C man --warnings -l "$SOURCE/man/$command.1" >manual
        sed -n "/^## $command\$/,/^## /p" "$SOURCE/docs/reference.md" >reference
        for option in $($command --help | sed -nE 's/^  (-., )?(--[a-z-]+).*/\2/p' | some); do
            grep -qE -- "$option\b" manual || echo "man/$command.1 lacks $option"
            [[ $option == --@(help|version) ]] || grep -q -- "\`${option}[ \`]" reference ||
                echo "docs/reference.md lacks $command $option"
        done
    done >missing 2>&1
    for view in $(view_names); do
        grep -qx ".B $view" "$SOURCE/man/spot-report.1" || echo "man/spot-report.1 lacks $view"
    done >>missing
    diff /dev/null missing
}

@test "the man page of libspot and the reference have every variable that it reads" {
    need man nm strings
    LC_ALL=C man --warnings -l "$SOURCE/man/libspot.7" >manual 2>missing
    strings "$LIBSPOT" "$SPOT_BUILD/lib/spot/spot-write" | grep -xE 'SPOT_[A-Z_]+' | sort -u >names
    # Symbol versions have such names too.
    nm -D "$LIBSPOT" | awk '$2 == "A" { sub(/@.*/, ""); print $3 }' | sort | comm -23 names - >variables
    grep -x SPOT_MODE variables
    while read -r variable; do
        grep -qw "$variable" manual || echo "man/libspot.7 lacks $variable"
        grep -q "^| .$variable. |" "$SOURCE/docs/reference.md" || echo "docs/reference.md lacks $variable"
    done < <(some <variables) >>missing
    diff /dev/null missing
}

# completions WORD...: what bash offers for the last word.
completions() {
    # shellcheck source=/dev/null
    source "$SOURCE/scripts/completion/spot.bash"
    COMP_WORDS=("$@") COMP_CWORD=$(($# - 1))
    _spot "$1"
    echo "${COMPREPLY[*]}"
}

@test "bash completes options, views, formats and profiles" {
    touch a.h5 a.txt
    same "$(completions spot-report --vi)" --view
    same "$(completions spot-report --view lo)" loops
    same "$(completions spot-report --view = su)" summary
    same "$(completions spot-report --format fo)" folded
    same "$(completions spot-report --explain loop-n)" loop-nesting
    same "$(completions spot-report a)" a.h5
    same "$(completions spot-sweep --format e)" extrap
    same "$(completions spot-roofs --thr)" --threads
    same "$(completions spot-run --mode f)" full
    same "$(completions spot-merge --stri)" --strict
    [[ " $(completions spot-run -- spot-rep) " == *' spot-report '* ]]
}
