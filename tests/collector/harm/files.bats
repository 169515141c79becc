#!/usr/bin/env bats
# The wrappers of calls on files, and the slots of stdio.
load ../../lib/common
load ../../lib/harm
load ../../lib/scenes

setup_file() {
    cd "$BATS_FILE_TMPDIR" || return
    build_scenes files
}

written() {
    spot-report --view io --format csv sample | cell "${2:-written_bytes}" "path=/$1\$"
}

@test "calls on files keep their results and errno, also with bad arguments" {
    scene files errors
    grep -qx 'stat(wild, &status): -1, errno 14' native
}

@test "a thread is cancelled inside stdio's read" {
    scene files cancel
    grep -qx 'cleaned up' native
}

@test "a handler writes, and jumps out of other calls, and no byte goes to the wrong file" {
    scene files handlers
    same "$(written handler)" "$(written handler writes)"
    holds "$(written main) > 0 && $(written handler) >= 200"
    within "$(written main)" "2 * $(written main writes)" 200 # a jump may come between the two sums
}

@test "threads on small stacks reuse each other's descriptors while the program forks" {
    scene files threads
    same "$(written a) $(written b) $(written c) $(written d)" '2000 4000 6000 8000'
}

@test "what _exit leaves in a buffer is neither written nor counted" {
    scene files unflushed
    same "$(cat native)" 'status 0'
    same "$(spot-report --view io --format csv sample | cell written_bytes | sum)" 0
}

@test "streams are flushed at exit in libc's order" {
    scene files last_output
    same "$(xargs <native)" 'cookie wide status 0'
}

@test "a library keeps functions of its own that have the names of calls on files" {
    for name in sendfile fallocate tmpfile stat remove access; do
        echo "double $name(double *a, double b) { return *a * b; }" >>own.c
        echo "double $name(double *, double); double use_$name(void) { double a = 2; return $name(&a, 3); }" >>user.c
        sum="${sum:-0} + use_$name()"
    done
    echo "int main(void) { return $sum; }" >>user.c
    cc -w -fno-builtin -shared -fPIC -o own.so own.c
    cc -w -fno-builtin -o user user.c "$PWD/own.so"
    ENDS=36 unchanged ./user
}
