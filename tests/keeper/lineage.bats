#!/usr/bin/env bats
# Which processes leave a file, where it goes, and what a bad setting does.
# bats file_tags=offline
# shellcheck disable=SC2154,SC2016 # run sets stderr; some variables are for inner shells
load ../lib/common
load ../lib/keeper

setup_file() {
    build_steps openmpi
    export SPOT_MODE=time
}

@test "shells, wrappers and a script's utilities leave no file, and pass the preload on" {
    need time
    spotted bash -c 'date | cat >/dev/null; env timeout 60 nice "$(type -P time)" -o /dev/null sh -c "steps; :"; :'
    same "$(runs command)" steps
}

@test "no list says what a utility is, and one that works for long leaves a file" {
    spotted bash -c 'timeout 60 md5sum /dev/null; tsort /dev/null; steps; :'
    same "$(runs command)" steps
    spotted bash -c 'ulimit -c 0 -S -t 1; md5sum /dev/zero; :'
    eventually files 2
}

shown() {
    spot-report . 2>/dev/null | head -n 1 | cut -d: -f1
}

@test "the report is about the program that did a job's work, and names the others" {
    mkdir bin
    strip -o bin/packer "$(command -v steps)"
    cp "$(command -v steps)" plotter
    # A tool may take longer than the program.
    spotted sh -c 'bin/packer; steps spin 0.1; bin/packer spin 0.2; ./plotter; :'
    same "$(shown)" steps
    spot-report . | xargs -d '\n' | tr -s ' ' | grep -F 'Not shown: plotter, packer (2 runs).'
    rm run_*
    sh -c 'export LD_PRELOAD=$LIBSPOT; steps spin 0.1; bin/packer spin 0.2; :'
    same "$(shown)" steps
}

@test "the latest still wins as a repeat, under a label of its own, or in another job" {
    cp "$(command -v steps)" other
    spotted steps spin 0.3
    spotted SPOT_LABEL=fast ./other
    same "$(shown)" fast
    spotted steps
    same "$(metric elapsed_s .)" "$(runs elapsed_s | cut -d ' ' -f 3)"
    setsid -w env LD_PRELOAD="$LIBSPOT" ./other
    same "$(shown)" other
}

@test "a preloaded mpirun leaves only its ranks' files" {
    need steps-openmpi
    spotted timeout 60 mpirun.openmpi -n 2 steps-openmpi init finalize
    files 2
    same "$(runs ranks) $(runs complete)" "2 1"
}

@test "a utility that is itself preloaded, and a program named like a launcher, are profiled" {
    spotted sort /dev/null
    for name in flux spot-demo; do
        cp "$(command -v steps)" $name
        spotted ./$name
    done
    same "$(runs label)" "sort flux spot-demo"
}

@test "children that are brief, or only sleep, leave no file" {
    spotted SPOT_CHECKPOINT=100ms steps fork 0.1 shell 'steps spin 0.1 nap 1.1 shell steps'
    files 1
    [[ $(runs command) == "steps fork"* ]]
}

@test "children that compute for over a second leave one each, with their own work alone" {
    spotted steps fork 1.2 shell 'SPOT_LABEL=child steps spin 1.2 exec "$(command -v steps)" say brief'
    same "$(runs label) $(runs complete)" "steps steps child 1 1 1"
    parent=$(runs run | cut -d ' ' -f 1)
    spot-report --view functions --format csv "run_${parent}_0.h5" | no_rows 'function=^spin$'
}

@test "children that call MPI_Init leave their files, as a run of their own" {
    need steps-openmpi
    spotted steps shell 'timeout 60 mpirun.openmpi -n 2 steps-openmpi init finalize'
    same "$(runs ranks) $(runs complete)" "1 2 1 1"
}

@test "programs without MPI that start together each get their own file" {
    need mpirun.openmpi
    timeout 60 mpirun.openmpi -n 3 -x LD_PRELOAD="$LIBSPOT" steps
    files 3 'run_*_0.h5'
}

@test "the file goes where the program started, wherever it went" {
    mkdir elsewhere
    spotted SPOT_DIR= steps cd elsewhere
    spotted SPOT_DIR=near steps cd elsewhere
    files 1
    files 1 'near/run_*'
    silent ls -A elsewhere
}

@test "a bad value is named once, and its default applies" {
    for setting in SPOT_MODE=fast SPOT_OVERHEAD=-1 SPOT_START=soon SPOT_DURATION=0 SPOT_CHECKPOINT=1x SPOT_PAUSED=2; do
        run -0 --separate-stderr spotted $setting steps spin 0.1 shell steps say hello
        [ "$output" = hello ]
        [ "${#stderr_lines[@]}" -eq 1 ]
        [[ $stderr == "spot: $setting is not "* ]]
        [ $setting != SPOT_MODE=fast ] || [ "$(runs mode)" = sample ]
        # Of 0.1 s, some of which may be in windows.
        holds "$(spun_s run_*.h5) > 0.03"
        rm run_*
    done
}

@test "that is once for a whole job, and without the value's control characters" {
    need steps-openmpi
    SPOT_START=$'\e[2J\n' run -0 ranks 3 init finalize
    [[ ${#lines[@]} -eq 1 && $output == 'spot: SPOT_START=?[2J? is not '* ]]
}

@test "values may have blanks, either case and any unit" {
    silent spotted SPOT_MODE=' Time ' SPOT_OVERHEAD='0.5 %' SPOT_START=0 SPOT_DURATION=' 2 MIN' SPOT_CHECKPOINT=1.5h \
        SPOT_PAUSED=$'no\r' SPOT_LABEL='=a, "b"' steps
    same "$(runs mode)" time
    [ "$(spot-report --view runs --format json run_*.h5 | grep -cF '=a, \"b\"')" -ge 1 ]
}
