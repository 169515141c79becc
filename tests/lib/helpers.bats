#!/usr/bin/env bats
# The checks of checks.bash fail on a command that is silent or crashes, and scripts/check-tests refuses the raw forms.
# shellcheck disable=SC2016 # the checks are for an inner bats
load common

# Stand-ins for spot-report: each is a build folder.
setup_file() {
    local each
    for each in 'sound:printf "name,time_s,calls\r\nmain,2,\r\nsolve,3,\r\n"' silent: \
        'crashing:printf "name,time_s,calls\r\nmain,2,\r\nsolve,3,\r\n"; ulimit -c 0; kill -SEGV $$'; do
        printf '#!/bin/sh\n%s\n' "${each#*:}" | install -D /dev/stdin "$BATS_FILE_TMPDIR/${each%%:*}/bin/spot-report"
    done
}

# verdicts STAND_IN VERDICT: makes a test of each line of standard input. Bats must give all of them that verdict.
verdicts() {
    {
        echo "load '$SOURCE/tests/lib/common'"
        awk '{ printf "@%s \"%d\" {\n%s\ntrue\n}\n", "test", NR, $0 }'
    } >inner.bats
    env -i PATH="${PATH//$BATS_LIBEXEC:/}" SPOT_BUILD="$BATS_FILE_TMPDIR/$1" bats --tap inner.bats >told 3>&- || true
    cat inner.bats told
    same "1..$(grep -c "^$2 " told)" "$(head -n 1 told)"
}

TRUE_CHECKS='same "$(spot-report | cell time_s name=main)" 2
same "$(spot-report | cell name)" "$(spot-report | cell name)"
same "$(spot-report)" "$(spot-report)"
same "$(spot-report | rows name=other)" 0
spot-report 2>/dev/null | no_rows name=other
spot-report | blank calls name=solve
spot-report | lacks other ^name
holds "$(spot-report | cell time_s | sum) == 5"
holds "$(spot-report | tail -n +2 | cut -d, -f2 | sum) < 6"
holds "$(spot-report | grep main | cut -d, -f2) - 2 < 1"
near "$(spot-report | grep main | cut -d, -f2) - 3" -1.05 0.1
within "$(spot-report | grep main | cut -d, -f2)" 1 1
for word in $(spot-report | some); do true; done
if [ "$(spot-report | cell name)" = other ]; then false; fi
cat <(spotted spot-report 2>/dev/null | cell name) || true'

@test "true checks pass" {
    verdicts sound ok <<<"$TRUE_CHECKS"
}

@test "each of them fails if the command prints nothing" {
    verdicts silent 'not ok' <<<"$TRUE_CHECKS"
}

@test "each of them fails if the command prints everything and then crashes" {
    verdicts crashing 'not ok' <<<"$TRUE_CHECKS"$'\nsilent eval "spot-report >/dev/null 2>&1"'
}

@test "run takes a status that is expected" {
    verdicts crashing ok <<<'run -139 spot-report'
}

@test "false checks fail, and so do those with a missing column, row or number, or a margin that is computed" {
    verdicts sound 'not ok' <<'END'
same 1 2
holds "1 < 2 && 2 ^ 3 < 8"
near 1.11 1 0.1
within -1 1 1.9
spot-report | no_rows name=main
spot-report | blank time_s
spot-report | lacks main ^name
silent spot-report
spot-report | no_rows nmae=other
spot-report | cell nmae || true
spot-report | cell name name=other || true
spot-report | blank calls name=other
spot-report | head -c 22 | no_rows name=other
spot-report | lacks other
spot-report | cell calls | sum || true
holds "$(spot-report | cell time_s) > 0"
holds "nan <= 1"
holds "0 / 0 <= 1"
holds "2-1 > 0"
holds "1 + 1"
near 1 1 "0.1 + 2"
within 1 1 "0.1 + 2"
END
}

@test "scripts/check-tests names each raw form, and accepts the true checks" {
    cat >raw <<'END'
[ -z "$(spot-report)" ]
[ "$(spot-report)" = "" ]
[ "$(spot-report | wc -l)" -eq 0 ]
same "$(spot-report | grep -c other)" 0
! spot-report | grep other
! spot-report
run ! grep other page
run spot-report
[[ $(spot-report) != *other* ]]
[ "$(spot-report)" = "$(spot-report --top 0)" ]
diff <(spot-report) <(spot-report --top 0)
for word in $(spot-report); do false; done
while read -r word; do false; done <list
[ -e one ] && [ -e two ]
END
    printf '@%s "raw" {\n%s\n}\n' test "$(<raw)" >raw.bats
    run -1 "$SOURCE/scripts/check-tests" raw.bats
    same "$(cut -d: -f2 <<<"$output" | uniq | xargs)" "$(seq 2 15 | xargs)"
    printf '@%s "sound" {\n%s\n}\n' test "$TRUE_CHECKS" >sound.bats
    silent "$SOURCE/scripts/check-tests" sound.bats
}
