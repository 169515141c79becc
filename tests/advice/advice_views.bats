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

# issue COLUMN KIND OPTION...
issue() {
    spot-report --view issues --format csv "${@:3}" spot.h5 | cell "$1" "kind=^$2\$"
}

@test "a column that fits one cache is advised against for a smaller or a shared one" {
    profile_case loop-nesting/column-sums.c
    [ -n "$(issue kind loop-nesting --cache 64K)" ]
    [ -z "$(issue kind loop-nesting --cache 512K)" ]
    [ -n "$(issue kind loop-nesting --cache 512K --sharers 8)" ]
    [ -z "$(issue kind '.*' --cache 64M)" ]
    near "$(issue saved_fetches loop-nesting --cache 64K)" "2 * 3000 * 200 * 7 / 8" 0.1
}

@test "longer lines waste more of each fetch" {
    profile_case fetch-utilization/one-field.c
    [[ $(issue evidence fetch-utilization --cache 64K --line 32) == *"8 bytes of each 32-byte line"* ]]
    [[ $(issue evidence fetch-utilization --cache 64K --line 256) == *"32 bytes of each 256-byte line"* ]]
}

@test "conflicts come and go with the ways" {
    profile_case cache-conflict/power-of-two.c
    [ -n "$(issue kind cache-conflict --cache 32K --ways 8)" ]
    [ -z "$(issue kind cache-conflict --cache 32K --ways 512)" ]
    [ -z "$(issue kind cache-conflict --cache 32K)" ]
}

@test "the source view marks both loops of an interchange, and the default page ends with the issue" {
    profile_case loop-nesting/column-sums.c
    spot-report --view source --format csv --cache 64K spot.h5 >source.csv
    [[ $(cell text issues=loop-nesting <source.csv | xargs) == "for (int column"*"sum += matrix[row][column];" ]]
    near "$(cell fetches 'text=sum \+= matrix' <source.csv)" "2 * 3000 * 200" 0.1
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
    done <kinds
    run -2 spot-report --explain loop-nestin
    [[ $output == *"did you mean loop-nesting"* ]]
}
