#!/usr/bin/env bats
# spot-run, without Slurm.
# shellcheck disable=SC2154,SC2016 # run sets stderr; some variables are for inner shells
load ../lib/common
load ../lib/keeper

setup_file() {
    build_steps openmpi mpich
    export SPOT_MODE=time XDG_CACHE_HOME=$BATS_FILE_TMPDIR/cache
    echo 'int unused;' | cc -shared -fPIC -x c - -o "$BATS_FILE_TMPDIR/libmine.so"
    export MINE=$BATS_FILE_TMPDIR/libmine.so
}

# ran COLUMN FOLDER
ran() {
    cell "$1" <"$2/csv/runs.csv"
}

@test "a plain program keeps its input, output and status, and each run gets a folder with all reports" {
    run -3 --separate-stderr spot-run steps shell cat spin 0.1 say 'a  b' exit 3 <<<typed
    [ "$output" = $'typed\na  b' ]
    [[ $stderr == *"$(cat spot-steps-*/report.txt)"* ]]
    grep -q 'How far to trust' spot-steps-*/report.txt
    grep -q "<html" spot-steps-*/report.html
    same "$(ran complete spot-steps-*)" 1
    for _ in 1 2 3; do
        spot-run -q -o out steps &
    done
    wait
    files 3 'out*/spot.h5'
}

@test "settings and the working folder are options" {
    mkdir 'my work'
    run -0 --separate-stderr spot-run -q -C 'my work' -o out --label='a, b' --start 200ms --duration 0.1 --cache 1M \
        --watts 100,0 -- steps shell pwd spin 0.5
    [ "$output" = "$PWD/my work" ]
    same "$(ran label out)" "a, b"
    # 100 W for 0.1 s. Recording starts and stops at a tick, which comes every 10 ms or sooner.
    near "$(cell value metric=^energy_j <out/csv/summary.csv)" 10 0.1
}

@test "mistakes are refused before anything runs" {
    for mistake in "--mode fast" "--duration 0s" "--start soon" "--overhead -1" "--cache big" "--chdir absent" --frob "--label="; do
        # shellcheck disable=SC2086 # an option and its value
        run -2 spot-run $mistake -- steps mark ran
        [ "${#lines[@]}" -eq 1 ]
    done
    run -2 spot-run
    run -127 spot-run absent
    run -126 spot-run "$PROGRAMS/keeper/steps.c"
    run -1 spot-run -o /dev/null/out steps mark ran
    silent ls -A
}

@test "Open MPI: the ranks get spot and the earlier preload, and mpirun gets no spot" {
    need steps-openmpi
    look='grep -q libmine /proc/$PPID/maps && ! grep -q libspot /proc/$(ps -o ppid= $PPID | tr -d " ")/maps'
    LD_PRELOAD=$MINE spot-run -q -o a -- mpirun.openmpi -n 2 steps-openmpi init shell "$look" finalize
    spot-run -q -o b -- timeout 60 mpirun.openmpi -x LD_PRELOAD="$MINE" -n 1 steps-openmpi init shell "$look" finalize \
        : -n 2 steps-openmpi init finalize
    OMPI_MCA_mca_base_env_list=A=1 spot-run -q -o c -- mpirun.openmpi -n 2 steps-openmpi init finalize
    same "$(ran ranks a) $(ran ranks b) $(ran ranks c)" "2 3 2"
    same "$(ran complete a) $(ran complete b) $(ran complete c)" "1 1 1"
}

@test "MPICH: the same" {
    need steps-mpich
    look='grep -q libmine /proc/$PPID/maps && ! grep -q libspot /proc/$(ps -o ppid= $PPID | tr -d " ")/maps'
    spot-run -q -o a -- mpirun.mpich -genv LD_PRELOAD "$MINE" -n 2 steps-mpich init shell "$look" finalize
    same "$(ran ranks a) $(ran complete a)" "2 1"
}

@test "the program's own arguments are left alone" {
    need mpirun.openmpi
    run -0 --separate-stderr spot-run -q -- mpirun.openmpi -n 1 printf '%s|' -x LD_PRELOAD=a '' '*'
    [ "$output" = "-x|LD_PRELOAD=a||*|" ]
}

@test "an option's value is not taken for the program, nor a setting behind env for the last word" {
    need steps-openmpi
    mkdir tools
    ln -s "$(type -P true)" tools/slot
    cp "$(command -v steps-openmpi)" solver
    look='grep -q libmine /proc/$PPID/maps'
    PATH=$PWD/tools:$PATH spot-run -q mpirun.openmpi --map-by slot -x LD_PRELOAD="$MINE" -n 2 solver init shell "$look" finalize
    spot-run -q -o plain env A=1 LD_PRELOAD="$MINE" steps shell "$look"
    spot-run -q -o before env LD_PRELOAD="$MINE" mpirun.openmpi -n 1 solver init shell "$look" finalize
    same "$(ran ranks spot-solver-*) $(ran complete plain) $(ran complete before)" "2 1 1"
}

@test "a folder with other files is used, and nothing in it is replaced" {
    mkdir out taken
    echo mine | tee out/input >taken/report.txt
    for folder in out out/ taken . .; do
        spot-run -q -o $folder steps
    done
    ls {out,out-2,taken-2,.,spot-2}/spot.h5
    same "$(cat out/input taken/report.txt)" $'mine\nmine'
}

@test "of several programs, the one that worked most is reported" {
    run -0 spot-run -q -o out sh -c 'SPOT_LABEL=prepare steps; SPOT_LABEL=solve steps spin 0.3; SPOT_LABEL=tidy steps'
    [[ $output == *"busiest of 3 runs"* && $(<out/report.txt) == solve:* ]]
    same "$(ran label out | paste -sd ' ')" "prepare solve tidy"
}

@test "behind a launcher it says once that it belongs in front" {
    need mpirun.openmpi
    run -0 timeout 60 mpirun.openmpi -n 2 spot-run -q -o out steps
    [ "$(grep -c 'put spot-run before the launcher' <<<"$output")" -eq 1 ]
}

@test "signals are forwarded, and the report is still written" {
    for signal in TERM INT; do
        setsid env --default-signal spot-run -q -o $signal steps mark $signal.up await never 3>&- &
        eventually test -e $signal.up
        kill -s $signal $!
        wait $! && status=0 || status=$?
        same "$(kill -l "$status")" $signal
        same "$(ran complete $signal)" 0
    done
}

@test "in a batch job, a SIGTERM that comes after the command's end does not cost the report" {
    SLURM_JOB_ID=1 env spot-run -q --no-roofs -o out steps shell 'echo $PPID >pid' 3>&- &
    eventually test -s pid
    while kill -0 "$(<pid)" 2>/dev/null; do sleep 0.001; done
    kill -TERM $! || true # on a busy machine it may be done already
    wait $!
    same "$(ran complete out)" 1
}

@test "a crash is reported, and a program that leaves no profile is explained" {
    run -139 spot-run -o out steps spin 0.05 raise 11
    [[ $output == *incomplete* ]]
    run -4 spot-run -o none sh -c 'exit 4'
    [[ $output == "spot-run: the command left no profile"* ]]
    [ ! -e none ]
}

@test "--local leaves one file for the node, and nothing behind" {
    need steps-openmpi
    spot-run -q -o out --local scratch -- mpirun.openmpi -n 2 steps-openmpi init finalize
    same "$(ls out/ranks)" "node-$(uname -n).h5"
    same "$(ran ranks out) $(ran complete out)" "2 1"
    silent ls scratch
}

@test "it works from a moved installation, through a link, with a space in the path" {
    need steps-openmpi
    copy_installation 'moved here'
    ln -s 'moved here/bin/spot-run' link
    ./link -q -o out -- mpirun.openmpi -n 2 steps-openmpi init shell 'grep -q "moved here" /proc/$PPID/maps' finalize
    same "$(ran complete out)" 1
}

@test "roofs are measured once, and not after a failure" {
    copy_installation prefix
    cat >prefix/bin/spot-roofs <<'END'
#!/bin/sh
echo measured >>"$BATS_TEST_TMPDIR/calls"
printf 'roof,threads,value,unit\ndp_fma,1,50,GFLOP/s\ndram,1,10,GB/s\n' >"$2"
END
    export SPOT_MODE=sample XDG_CACHE_HOME=$PWD/cache
    run -1 prefix/bin/spot-run steps exit 1
    prefix/bin/spot-run -q --no-roofs steps
    [ ! -e calls ]
    prefix/bin/spot-run -q -o first steps spin 0.05
    prefix/bin/spot-run -q -o second steps spin 0.05
    same "$(cat calls)" measured
    cmp cache/spot/roofs-*.csv first/platform.csv
    cmp first/platform.csv second/platform.csv
}

@test "disturbed roofs serve one report and are not kept, and roofs of unknown quiet are measured again" {
    copy_installation prefix
    printf '#!/bin/sh\ncp "$BATS_TEST_TMPDIR/next.csv" "$2"\n' >prefix/bin/spot-roofs
    mkdir -p cache/spot
    kind=$(prefix/lib/spot/spot-write --check | sed -n 's/^machine\t//p')
    printf '%s\n' roof,threads,value,unit dp_fma,1,1,GFLOP/s >"cache/spot/roofs-$kind-$(nproc).csv"
    printf '%s\n' roof,threads,value,unit dp_fma,1,20,GFLOP/s disturbed,1,1, >next.csv
    SPOT_MODE=sample XDG_CACHE_HOME=$PWD/cache prefix/bin/spot-run -q -o busy steps spin 0.05
    cmp next.csv busy/platform.csv
    printf '%s\n' roof,threads,value,unit dp_fma,1,50,GFLOP/s >next.csv
    SPOT_MODE=sample XDG_CACHE_HOME=$PWD/cache prefix/bin/spot-run -q -o quiet steps spin 0.05
    cmp next.csv quiet/platform.csv
}

@test "a signal while the roofs are measured gives up only them" {
    copy_installation prefix
    printf '#!/bin/sh\nexec steps mark measuring await never\n' >prefix/bin/spot-roofs
    SPOT_MODE=sample XDG_CACHE_HOME=$PWD/cache prefix/bin/spot-run -o out steps spin 0.05 2>said 3>&- &
    eventually test -e measuring
    kill -TERM $!
    wait $!
    grep -q '^spot-run: wrote' said
    eventually has_ended "$(<measuring)"
    silent ls cache/spot
}

@test "--check says what the node offers" {
    mkdir -p sys/cray/pm_counters
    echo '5 J' >sys/cray/pm_counters/energy
    SPOT_SYSFS=sys run -0 spot-run --check
    for line in '^MPI ' '^OpenMP .*libgomp' '^Counters ' '^Energy .*Cray' '^Translator ' '^Trial .*was profiled'; do
        grep -q "$line" <<<"$output"
    done
}

@test "files that the program makes in the run's folder are kept, and the reports that cannot be written are named" {
    run -0 spot-run -o . --local scratch steps shell 'echo mine | tee report.txt nodes.log >/dev/null'
    same "$(cat report.txt nodes.log)" $'mine\nmine'
    [[ $output == *'report.txt: the output would replace'* && $output == *': report.html, csv/ and spot.h5' ]]
    run -0 spot-run -o out steps shell 'echo mine >out/spot.h5'
    [[ $(<out/spot.h5) == mine && $output == *'there are no reports'* ]]
    mkdir empty
    spot-run -o empty sh -c :
    [ -d empty ]
}
