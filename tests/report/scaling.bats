#!/usr/bin/env bats
# The scaling view, --fail-on-regression and the export for Extra-P, on runs with given times.
# bats file_tags=offline
load ../lib/common
load ../lib/merge

runs() {
    "$PYTHON" -B "$PROGRAMS/scaling/runs.py" "$@"
}

# table [OPTION...]: writes the scaling view of all runs to the file `table`.
table() {
    spot-report --view scaling --format csv "$@" ./*.h5 >table
}

# figure COLUMN [COLUMN=REGEX...]
figure() {
    cell "$@" <table | xargs
}

# The text view on one line.
prose() {
    spot-report --view scaling ./*.h5 | tr -s ' \n' ' '
}

@test "strong scaling has the figures of Amdahl's law and of an allocation proposal" {
    runs app:8x2:562.5 app:1x1:3600 app:2x1:1980 app:2x2:1170
    table --predict 64
    same "$(figure cores)" '1 2 4 16'
    same "$(figure nodes)" '1 1 1 2'
    near "$(figure speedup cores=16)" 6.4 "$CSV_ROUNDING"
    near "$(figure efficiency cores=16)" 0.4 "$CSV_ROUNDING"
    near "$(figure core_hours cores=16)" 2.5 "$CSV_ROUNDING"
    near "$(figure node_hours cores=16)" 0.3125 "$CSV_ROUNDING"
    for cores in 2 4 16; do
        near "$(figure serial_fraction "cores=^$cores")" 0.1 "$CSV_ROUNDING"
    done
    blank serial_fraction 'cores=^1$' <table
    blank energy_j <table
    near "$(figure modelled_s cores=16)" '360 + 3240 / 64' "$CSV_ROUNDING"
    # The range allows for noise in the timings, so it is no point. But these are exact, so it stays within a quarter.
    low=$(figure modelled_low_s cores=16) high=$(figure modelled_high_s cores=16)
    holds "0.75 * 410 < $low && $low < 410 && 411 < $high && $high < 1.25 * 411"
    [[ $(prose) == *'serial fraction is 10.0 %'*'more than 10.0x'*modelled* ]]
}

@test "the baseline is the smallest run, or the one named" {
    runs app:4x1:100 app:8x1:60 app:16x1:40
    table
    same "$(figure speedup cores=16) $(figure efficiency cores=16)" '2.5 0.625'
    table --baseline r2
    same "$(figure speedup cores=16) $(figure efficiency cores=16)" '1.5 0.75'
    run -2 table --baseline nothing
    [[ $output == *nothing* ]]
}

@test "weak scaling judges by the time alone" {
    runs app:1x1:100:command=small app:4x1:125:command=large
    [[ $(prose) == *'add --weak'* ]]
    table --weak
    same "$(figure speedup cores=4) $(figure efficiency cores=4)" '3.2 0.8'
}

@test "repeats give a median and a spread, and another command is no repeat" {
    runs app:1x1:10 app:1x1:30 app:1x1:11 app:1x1:50:command=other
    table
    same "$(figure elapsed_s) / $(figure repeats)" '11 50 / 3 1'
    near "$(figure spread repeats=3)" '20 / 11' "$CSV_ROUNDING"
}

@test "incomplete and distorted runs are named and left out" {
    runs app:1x1:10 app:2x1:6 app:4x1:1:ending=0 app:4x1:2:size=8 app:4x2:90:mode=3
    run -0 table
    [[ $output == *'Run r3 '*'Run r4 '*'Run r5 '*'Full mode'* ]]
    same "$(figure cores)" '1 2'
    run -2 table --baseline r3
}

@test "versions are measured against the first on one core" {
    runs old:1x1:100 old:2x1:50 new:1x1:40 new:2x1:25
    table
    same "$(figure speedup)" '1 2 2.5 4'
    [[ $(prose) == *'Best setting: new on 2 ranks'*'old 1.00x 2.00x new 2.50x 4.00x'* ]]
}

@test "nothing is clamped, or predicted from times that break the law" {
    runs app:1x1:100 app:2x1:40
    table
    near "$(figure efficiency cores=2)" 1.25 "$CSV_ROUNDING"
    near "$(figure serial_fraction cores=2)" -0.2 "$CSV_ROUNDING"
    blank modelled_s <table
    [[ $(prose) == *'nothing is predicted'* ]]
}

@test "--fail-on-regression judges the medians, and fails when it cannot judge" {
    gate() { spot-report --view compare --fail-on-regression "$@" ./*.h5 >/dev/null; }
    runs old:1x1:100
    run -1 gate 5
    [[ $output == *'needs two runs'* ]]
    runs new:1x1:108 new:1x1:107 new:1x1:300
    run -0 gate 10
    run -1 gate 5%
    [[ $output == *'rose by 8.0 %'* ]]
    run -0 gate 0 --baseline new --run old
    run -2 gate five
    runs new:1x1:1:ending=0
    run -1 gate 10
    [[ $output == *incomplete* ]]
}

@test "Extra-P gets the parameters that vary, and every version at every point" {
    need jq
    runs 'N=10:1x2:8' 'N=10:2x2:5' 'N=10:2x2:6' 'N=20:1x2:16' 'other N=10:1x2:3'
    run -0 --separate-stderr spot-report --format extrap ./*.h5
    # shellcheck disable=SC2154 # run sets stderr
    [[ $stderr == *'other is left out'* && $stderr != *latest* ]]
    [ "$(jq -r '[.params.ranks, .params.N, (.params | length), .callpath, .metric, .value] | join(" ")' <<<"$output" |
        sed 's/\.0\b//g' | xargs -d'\n' printf '%s;')" = \
        '1 10 2 run time 8;2 10 2 run time 5;2 10 2 run time 6;1 20 2 run time 16;' ]
}
