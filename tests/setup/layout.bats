#!/usr/bin/env bats
# scripts/check-layout, on a small tree with one fault at a time.
load ../lib/common

setup() {
    cd "$BATS_TEST_TMPDIR" || return
    mkdir -p scripts top/left top/right middle base/arch/one base/arch/two
    printf '%s\n' 'top/: left right > /middle' '/: middle > base > base/arch/*' >scripts/layers.txt
    echo '#include "base/clock.h"' >top/left/sampler.c
    echo '#include "base/arch/one/timer.h"' >base/clock.h
    echo '#ifdef __x86_64__' | tee base/arch/one/timer.h >base/arch/two/timer.h
}

# refused MESSAGE
refused() {
    run -1 "$SOURCE/scripts/check-layout" .
    same "$output" "scripts/check-layout: $1"
}

@test "includes may run down, also through other lines of the table" {
    "$SOURCE/scripts/check-layout" .
}

@test "an include may not run upwards" {
    printf '%s\n' '' '#include "top/left/sampler.h"' >middle/state.c
    refused "middle/state.c:2: middle may not include top/left/sampler.h"
}

@test "nor sideways" {
    echo '#include "top/left/sampler.h"' >top/right/heap.c
    refused "top/right/heap.c:1: top/right may not include top/left/sampler.h"
}

@test "the table may have no circle, and must name every folder" {
    mkdir extra
    echo 'int x;' >extra/new.c
    refused "extra/new.c: its folder is not in scripts/layers.txt"
    echo '/: extra > extra' >>scripts/layers.txt
    refused "scripts/layers.txt puts extra above itself"
}

@test "only arch/ tests the processor" {
    local line
    for line in '#if defined(__aarch64__)' '__asm__ volatile("pause");' 'pc = context->uc_mcontext.pc;' \
        '#define SYS_clone3 435' 'syscall(435);' 'KERNEL(open, path);' 'syscall(SYS_fork);'; do
        echo "$line" >middle/state.c
        refused "middle/state.c:1: only arch/ may know the processor"
    done
}

@test "what every processor has may be named anywhere" {
    printf '%s\n' 'KERNEL(openat, folder, path);' 'syscall(SYS_gettid);' '__asm__(".symver a, b@C");' >middle/state.c
    "$SOURCE/scripts/check-layout" .
}

@test "two folders have no file of one name" {
    echo 'int x;' >middle/clock.c
    refused "middle/clock.c: base has a file of that name too"
}

@test "a folder has at most twenty .c files" {
    echo 'int x;' | tee middle/part{1..20}.c
    "$SOURCE/scripts/check-layout" .
    echo 'int x;' >middle/part21.c
    refused "middle: has more than 20 .c files"
}
