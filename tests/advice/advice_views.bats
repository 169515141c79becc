#!/usr/bin/env bats
# One profile gives other advice for other targets; the source view and --explain show it.
# bats file_tags=offline
load ../lib/common
load ../lib/advice

# profile_case KIND/FILE: leaves the flawed version's profile as spot.h5.
profile_case() {
    need_translator
    need gcc
    build_case "$CASES/$1" gcc -O2
    spotted SPOT_MODE=full SPOT_DIR=profile ./case flawed 2
    spot-merge profile
}

# issues OPTION...
issues() {
    spot-report --view issues --format csv "$@" spot.h5
}

# issue COLUMN KIND OPTION...
issue() {
    issues "${@:3}" | cell "$1" "kind=^$2\$"
}

# The model follows one line in 32, and a walk down a column does not meet those evenly.
FEW_LINES=0.1

@test "a column that fits one cache is advised against for a smaller or a shared one" {
    profile_case loop-nesting/column-sums.c
    issue kind loop-nesting --cache 64K
    issues --cache 512K | no_rows kind=loop-nesting
    issue kind loop-nesting --cache 512K --sharers 8
    issues --cache 64M | no_rows
    near "$(issue saved_fetches loop-nesting --cache 64K)" "2 * 3000 * 200 * 7 / 8" $FEW_LINES
}

@test "longer lines waste more of each fetch" {
    profile_case fetch-utilization/one-field.c
    [[ $(issue evidence fetch-utilization --cache 64K --line 32) == *"8 bytes of each 32-byte line"* ]]
    [[ $(issue evidence fetch-utilization --cache 64K --line 256) == *"32 bytes of each 256-byte line"* ]]
}

@test "conflicts come and go with the ways" {
    profile_case cache-conflict/power-of-two.c
    issue kind cache-conflict --cache 32K --ways 8
    issues --cache 32K --ways 512 | no_rows kind=cache-conflict
    issues --cache 32K | no_rows kind=cache-conflict
}

@test "the source view marks both loops of an interchange, and the default page ends with the issue" {
    profile_case loop-nesting/column-sums.c
    spot-report --view source --format csv --cache 64K spot.h5 >source.csv
    [[ $(cell text issues=loop-nesting <source.csv | xargs) == "for (int column"*"sum += matrix[row][column];" ]]
    near "$(cell fetches 'text=sum \+= matrix' <source.csv)" "2 * 3000 * 200" $FEW_LINES
    spot-report --cache 64K spot.h5 | tail -n 25 | grep -q Interchange
}

@test "--explain teaches every kind in a screenful, and the manual lists it" {
    local kind
    spot-report --explain list | awk '$2 ~ /^(slowspot|opportunity|parallel)$/ { print $1 }' >kinds
    [ "$(wc -l <kinds)" -ge 29 ]
    while read -r kind; do
        spot-report --explain "$kind" >lesson
        holds "$(wc -l <lesson) >= 8 && $(wc -l <lesson) <= 40"
        grep -q "^| $kind |" "$SOURCE/docs/issue-kinds.md"
    done < <(some <kinds)
    run -2 spot-report --explain loop-nestin
    [[ $output == *"did you mean loop-nesting"* ]]
}
