#!/usr/bin/env bats
# A program's alternate stacks are touched by its own signals alone, and just as they are without spot.
load ../../lib/common
load ../../lib/harm
load ../../lib/scenes

setup_file() {
    cd "$BATS_FILE_TMPDIR" || return
    [ "$(uname -m)" = x86_64 ] || skip "signal frames are moved only on x86-64"
    ulimit -c 0
    build_scenes stacks -D_FORTIFY_SOURCE=2
}

@test "the stack is freed and never disabled" { scene stacks unmapped; }
@test "a signal for it then kills the program" { scene stacks signal-without-room 139; }

@test "threads share one" {
    scene stacks shared
    grep -qx '0 bytes were written' native
}

@test "handlers find their stack and mask: nested, together and after sigsuspend" {
    scene stacks handlers
    grep -qx '12: inside 1, flags 1, refused 1, mask 0' native
}

@test "SS_AUTODISARM" { scene stacks disarming; }
@test "vector registers and the rounding mode come back" { scene stacks keep-registers; }
@test "a fortified longjmp goes down from the alternate stack" { scene stacks fortified-jump; }
@test "a handler switches to a coroutine" { scene stacks switch-in-handler; }
@test "a handler forks" { scene stacks fork-in-handler; }
@test "a mask is forgotten once a handler has jumped out of sigsuspend" { scene stacks jump-out-of-suspension; }

@test "a library that is bound straight to libc frees its stack" {
    cc -O1 -shared -fPIC -pthread -o stacks.so "$PROGRAMS/harm/stacks.c" -lm
    cc -o deep "$PROGRAMS/harm/deep.c" -ldl
    scene deep unmapped
    scene deep handlers
}
