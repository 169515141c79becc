#!/usr/bin/env bats
# spot-sweep, and the scaling view on real runs.
load ../lib/common

setup_file() {
    export AMDAHL=$BATS_FILE_TMPDIR/amdahl OMP_WAIT_POLICY=passive
    gcc -O2 -g -fopenmp "$PROGRAMS/scaling/amdahl.c" -o "$AMDAHL"
}

@test "a known serial fraction is recovered" {
    spot-sweep --threads 1,4 --format csv -- "$AMDAHL" 0.25 2 sleep >table
    one=$(head -n 1 spot-sweep/1x1-*/output.log) four=$(head -n 1 spot-sweep/1x4-*/output.log)
    # The program's own clock misses its start and its end, of up to 0.07 s.
    within "$(cell serial_fraction threads=4 <table)" "(4 * $four / $one - 1) / 3" 0.05
    # The start and the end are serial too, and a sleep ends late on a busy machine.
    near "$(cell openmp_serial_fraction threads=4 <table)" 0.25 0.4
    spot-report --view scaling spot-sweep/spot.h5 | grep -E '^blocked +.*nanosleep from serial_part'
}

@test "the serial function is named as a loss, and Extra-P gets every path at every size" {
    need jq
    spot-sweep --threads 1,4 -- "$AMDAHL" 0.5 0.6 >text
    [[ $(grep -m 1 '^serial code' text) =~ code\ +serial_part ]]
    grep -E '^serial_part .* [0-9.]+x$' text
    spot-report --format extrap spot-sweep/spot.h5 >lines
    same "$(jq -s -c 'group_by(.callpath) | map(length) | unique' lines)" '[2]'
    # 0.3 s are 30 to 75 samples, less those in windows.
    near "$(jq 'select(.params.threads == 1 and (.callpath | endswith("->main->serial_part"))).value' lines)" 0.3 0.3
}

@test "the best setting is named, and a second sweep runs only what is missing" {
    run -0 spot-sweep --param T=0.9,0.01 -- "$AMDAHL" 0 '{T}' sleep
    [[ $output == *'[2/2] T=0.01'*'Best setting: T=0.01 '* ]]
    run -0 spot-sweep --param T=0.9,0.01,0.02 -- "$AMDAHL" 0 '{T}' sleep
    same "$(grep -c 'done before' <<<"$output") $(grep -c 'done after' <<<"$output")" '2 1'
    run -0 spot-sweep --fresh --repeat 2 --param T=0.01 --format csv -- "$AMDAHL" 0 '{T}' sleep
    lacks 'done before' 'done after' <<<"$output"
    same "$(spot-report --view scaling --format csv spot-sweep/spot.h5 | cell repeats)" 2
}

@test "an interrupted sweep ends its program at once, and goes on where it stopped" {
    cat >launcher <<'END'
#!/bin/sh
if [ "$1" = second ] && [ ! -e pid ]; then
    echo $$ >pid.new && mv pid.new pid && exec sleep 60
fi
shift
exec "$@"
END
    chmod +x launcher
    sweep=(spot-sweep --param 'P=first,second' --launcher './launcher {P}' -- "$AMDAHL" 0 0.01)
    env "${sweep[@]}" >log 2>&1 3>&- &
    until [ -e pid ]; do
        kill -0 $!
        sleep 0.05
    done
    began=$SECONDS status=0
    kill -TERM $!
    wait $! || status=$?
    [ "$status" -eq 130 ]
    # Left alone, the program sleeps for 60 s.
    holds "$SECONDS - $began < 40"
    run -1 kill -0 "$(cat pid)"
    run -0 "${sweep[@]}"
    [[ $output == *'first, ranks 1: done before'*'second, ranks 1: done after'* ]]
}

@test "each setting is built once, values stay text, and a failure loses no other run" {
    # shellcheck disable=SC2016 # it must reach the build as it stands
    odd='$(touch hit); "a b"'
    run -1 spot-sweep --threads 1,2 --param "V=$odd,bad" --build 'printf "%s\n" {V} >>built; [ "{V}" != bad ]' \
        -- "$AMDAHL" 0 0.01
    [[ $output == *'the build failed'*'2 of 4 runs failed'* ]]
    [ ! -e hit ]
    same "$(cat built)" "$odd"$'\nbad'
    same "$(spot-report --view scaling --format csv spot-sweep/spot.h5 | cell threads | xargs)" '1 2'
}

@test "ranks go through mpirun, and a program without MPI is not taken for a parallel one" {
    need mpicc mpirun
    mpicc -O2 -fopenmp "$SOURCE/examples/halo/halo.c" -o halo
    spot-sweep --ranks 2 --threads 1,2 --format csv -- ./halo balanced 2 64 >table
    same "$(cell ranks <table | xargs) / $(cell cores <table | xargs)" '2 2 / 2 4'
    run -1 spot-sweep --ranks 2 -- "$AMDAHL" 0 0.01
    [[ $output == *'no profile of rank 1'* ]]
}

@test "bad usage is refused before anything runs" {
    for arguments in '--ranks 0' '--threads 1,,2' '--param B' '--param B=1,2' '--repeat x' '--format pdf' --thread; do
        read -ra words <<<"$arguments"
        run -2 spot-sweep "${words[@]}" -- true
        [[ $output == *"${words[0]}"* ]]
    done
    run -2 spot-sweep --threads 1
    [ ! -e spot-sweep ]
}

@test "the user's files in the sweep's folders are kept" {
    echo mine | tee profiles >merge.log
    spot-sweep --dir . -- "$AMDAHL" 0 0.01
    folder=$(echo 1x1-*)
    echo mine >"$folder/notes"
    spot-sweep --dir . --fresh -- "$AMDAHL" 0 0.01
    same "$(cat profiles merge.log "$folder/notes" | xargs)" 'mine mine mine'
}
