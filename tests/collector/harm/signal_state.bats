#!/usr/bin/env bats
# A program reads back the signal masks and actions that it would without spot.
load ../../lib/common
load ../../lib/harm
load ../../lib/scenes

setup_file() {
    cd "$BATS_FILE_TMPDIR" || return
    build_scenes signal_state
}

@test "a mask is added to, taken from, replaced or left, with or without spot's own signal in it" {
    scene signal_state masks
    same "$(grep -c '^change' native)" 36
}

@test "signal, siginterrupt and System V's calls leave the actions that libc's do" {
    scene signal_state actions
    # After siginterrupt(), signal() leaves SA_RESTART out.
    grep -F '10 signal(number, handle) gives own: own, flags 0,' native
}
