#!/usr/bin/env bats
# Newlines and control characters in arguments, labels, paths and names stay text.
load ../lib/common
load ../lib/keeper
load ../lib/report

KEPT=$SOURCE/tests/profiles/format-1.h5
ODD=$'a\n    HIT,1\r\t\e[2J\x7f\xc2\x9b\xe2\x80\xa8z'
# As a user may type it: with a byte that is not UTF-8, and with a newline at its end.
TYPED=$ODD$'\x9b\n'

setup_file() {
    build_steps
    export SPOT_MODE=time
}

# is_text FILE...: valid UTF-8 with no control character but the ends of lines.
is_text() {
    "$PYTHON" - "$@" <<'END'
import re, sys
for name in sys.argv[1:]:
    text = open(name, newline="", encoding="utf-8").read().replace("\r\n", "\n")
    found = re.search(r"[\0-\t\v-\x1f\x7f-\x9f\u2028]", text)
    assert not found, (name, text[max(found.start() - 100, 0):found.end() + 20])
END
}

# reports WORD FOLDER: of a profile and a platform file that have the word in every name.
reports() {
    mkdir "$2" && cd "$2" || return
    "$PYTHON" "$PROGRAMS/outputs/plant.py" "$KEPT" ../odd.h5 "$1" everywhere
    printf 'roof,threads,value,unit\ndp_fma,1,50,GFLOP/s\ndram,1,10,GB/s\n' >"../$1.csv"
    local options=(--platform "../$1.csv" --run "$1" ../odd.h5 "$KEPT")
    for view in $(view_names); do
        spot-report --view "$view" "${options[@]}" >"$view.txt" 2>>../said
    done
    for format in text html callgrind folded; do
        spot-report --format $format -o $format "${options[@]}" 2>>../said
    done
    spot-report --view paths -o paths.svg "${options[@]}"
    cd ..
}

@test "in every view, format and export" {
    "$PYTHON" -c 'import h5py' || skip "h5py is not installed"
    reports "${ODD/$'\n'/ }" blank
    reports "$ODD" odd
    grep -q HIT odd/text
    # A page names each file by a hash of its path.
    sed -i "s/data-file='[0-9a-f]*'//g; s|#source/[0-9a-f]*||g" {blank,odd}/html
    diff -r blank odd
    spot-report -o odd/text odd.h5
    spot-report --view runs -o runs.json odd.h5
    spot-report --format extrap -o extrap odd.h5
    is_text odd/* said runs.json extrap
    same "$(jq -r '.rows[0].label' runs.json)" "${ODD}halo"
    same "$(head -n 1 extrap | jq -r .callpath | tr -d ' ')" "${ODD// /}halo"
    spot-report --csv tables odd.h5 2>/dev/null
    is_text tables/*
    same "$(cell ranks <tables/runs.csv) $(cell rank <tables/threads.csv | sort -u | xargs)" '2 0 1'
}

@test "in messages" {
    for words in spot-{merge,report,roofs,run,sweep}' --' 'spot-'{merge,report,run}' ./' 'spot-roofs -o ./' \
        'spot-sweep --threads '; do
        read -ra command <<<"$words"
        [[ $words == *' ' ]] && command+=('')
        [[ $words == *' -o '* ]] && tail=/file || tail=
        command[-1]+=$TYPED$tail
        LC_ALL=C.UTF-8 "${command[@]}" 2>>said && status=0 || status=$?
        [[ $status == @(1|2|127) ]]
    done
    spotted SPOT_DIR="/dev/null/$TYPED" steps 2>>said
    is_text said
    [ "$(wc -l <said)" -eq 11 ]
}

@test "spot-run passes them on unchanged, and they make no second run" {
    spot-run -o "$TYPED" --label "$TYPED" -- steps say "$TYPED" >printed 2>said
    printf '%s\n' "$TYPED" | cmp - printed
    is_text said "$TYPED"/report.*
    lacks 'busiest|^ *HIT,1 *\?.*: report' '^spot-run: wrote' <said
    same "$(cell complete <"$TYPED/csv/runs.csv")" 1
    spot-run -q --label "$TYPED" steps
    [[ $(echo spot-*) =~ ^[a-zA-Z0-9_-]+$ ]]
}

@test "so does spot-sweep" {
    value=${ODD/,/}
    spot-sweep --dir "$TYPED" --param "P=$value,b" --build 'printf %s {P} >>built' -- steps say "$TYPED{P}" >table 2>said
    is_text table said
    [ "$(wc -l <said)" -eq 3 ]
    same "$(<built)" "${value}b"
    [[ $(cat "$TYPED"/*/output.log) == *"$TYPED$value"$'\n'* ]]
    same "$(spot-report --view runs --format json "$TYPED/spot.h5" | jq '.rows | length')" 2
}
