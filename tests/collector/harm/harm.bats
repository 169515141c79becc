#!/usr/bin/env bats
# The program's output, exit status and fatal signal are the same with spot as without.
# shellcheck disable=SC2016 # some variables are for inner shells
load ../../lib/common
load ../../lib/harm
load ../../lib/scenes

setup_file() {
    cd "$BATS_FILE_TMPDIR" || return
    [ "$(uname -m)" = x86_64 ] || skip "the programs are written for x86-64"
    ulimit -c 0
    for name in signals processes threads code; do
        build_scenes $name
    done
    cc -O1 -shared -fPIC -DANSWER=1 -o one.so "$PROGRAMS/harm/plugin.c"
    cc -O1 -shared -fPIC -DANSWER=2 -o two.so "$PROGRAMS/harm/plugin.c"
    cc -O1 -shared -fPIC -DANSWER=0 -o broken.so "$PROGRAMS/harm/plugin.c"
    c++ -O1 -pthread -o throw "$PROGRAMS/harm/throw.cpp" -ldl
}

@test "a shell, its children and Python run with LD_BIND_NOW" {
    LD_BIND_NOW=1 unchanged bash -c 'seq 3000 | sort -r | tail -n 1; $PYTHON -Sc "print(sum(range(10**5)))"'
    grep -qx 4999950000 native
}

@test "a library takes the address of one that was unloaded" { scene code swap-libraries; }
@test "two threads load and unload libraries" { scene code swap-in-threads; }
@test "a library takes the address of one that failed to load" { scene code fail-to-open; }
@test "libraries are closed behind the wrapper's back" { scene code swap-unseen; }
@test "libc unloads its own converters" { scene code convert-text; }

@test "the program has its own HDF5, PAPI, hwloc and libunwind" {
    # shellcheck disable=SC2046 # the flags are words
    cc -O1 -o libraries "$PROGRAMS/harm/libraries.c" $(pkg-config --cflags --libs hdf5 hwloc) -lpapi -lunwind ||
        skip "one of the four libraries is missing"
    SPOT_EVENTS='' scene libraries all
}

@test "samples land in malloc, dlopen and throw" { scene throw all; }

@test "another allocator is preloaded before or after spot" {
    allocator=$(cc -print-file-name=libjemalloc.so.2)
    [ -f "$allocator" ] || skip "jemalloc is not installed"
    PRELOAD=$allocator:$LIBSPOT scene throw all
    PRELOAD=$LIBSPOT:$allocator scene throw all
}

@test "fork with another thread running and a large heap" { scene processes fork-among-threads; }
@test "vfork, system, popen, posix_spawn and raw clones" { scene processes start-children; }
@test "exec fails, and then succeeds with a timer pending" {
    ENDS=154 unchanged ./processes exec-with-timer
}

@test "all descriptors are reused, in another folder and a decimal-comma locale, before _exit" {
    localedef -i de_DE -f UTF-8 "$PWD/de_DE.UTF-8" || skip "the locale's source is not installed"
    LOCPATH=$PWD LC_NUMERIC=de_DE.UTF-8 LC_ALL='' scene processes reuse-descriptors 7
    grep -q '^4,0 bytes' native
    same "$(cat own)" mine
}

@test "waiting for any child finds none" { scene processes wait-for-any-child; }
@test "waiting for children of every kind finds none" {
    scene processes wait-for-every-kind
    grep -qx 'found 1, then -1 10' native
    cc -O1 -shared -fPIC -pthread -o early.so "$PROGRAMS/harm/early.c"
    for EARLY in child subreaper; do
        EARLY=$EARLY PRELOAD=$LIBSPOT:$PWD/early.so scene processes wait-for-every-kind
    done
    report_says "written only at its end"
}

@test "the program forbids nearly all system calls" {
    for name in filter-by-prctl filter-by-seccomp filter-among-threads; do
        scene processes $name
        grep -qx confined native
        report_says "The profile ends there"
    done
}

@test "a child asks to be traced" { scene processes trace-child; }

@test "man's confined children print nothing, and leave no shared memory behind" {
    need man
    unchanged man -l "$SOURCE/man/spot-merge.1"
    unshare -ri true || skip "cannot have System V IPC to itself here"
    unshare -ri sh -c 'LD_PRELOAD=$LIBSPOT man -l "$SOURCE/man/spot-merge.1" >page && cat /proc/sysvipc/shm' >segments
    grep -q spot-merge page
    # The seventh field is the number of processes that have the segment.
    lacks '^( +[^ ]+){6} +0 ' nattch <segments
}

@test "a child starts a session" { scene processes become-daemon; }
@test "there is no extra thread, and no change of pinning" { scene processes count-threads; }

@test "quick_exit leaves a complete profile" {
    scene processes leave-quickly 4
    same "$(spot-report --view runs --format csv count/run_*.h5 | cell complete)" 1
}

@test "the program owns SIGPROF" { scene signals own-profiler; }
@test "all handlers are reset, and then set" { scene signals reset-handlers; }
@test "all signals are blocked and waited for" { scene signals block-all; }
@test "faults show their own address and program counter on a small stack" { scene signals faults; }
@test "an instruction is retried after its fault" { scene signals retry-after-fault; }
@test "the program recovers from a stack overflow" { scene signals overflow-stack; }
@test "poll, select and nanosleep are never interrupted" { scene signals never-interrupted; }
@test "a tick that finds a thread asleep does not wake it" { scene signals tick-while-asleep; }

@test "nor does it break into sockets, System V IPC or long writes, on an old kernel" {
    unchanged setarch --uname-2.6 ./signals tick-while-blocked
    grep -qx 'write: 1000000' native
}

@test "a handler that is set through syscall() sees native addresses, and counting goes on" {
    scene signals handler-through-syscall
    grep -qx '0 faults were described wrongly' native
    need_translator
    [ "$(counted_flops)" -ge 1000000 ]
}

@test "so does one that is set without libc, and the report says what that cost" {
    scene signals handler-without-libc
    grep -qx '0 faults were described wrongly' native
    need_translator
    report_says "behind libc's back"
    SPOT_START=20ms scene signals handler-without-libc
}

@test "a handler jumps away and keeps its mask" { scene signals jump-without-mask; }

@test "counting goes on after a handler has jumped out of system, a sleep or another handler" {
    need_translator
    for name in jump-out-of-system jump-out-of-sleeps jump-over-handler; do
        scene signals $name
        [ "$(counted_flops)" -ge 1000000 ]
    done
}

@test "the program's own signals restart calls or not, as it chose" { scene signals restart-or-not; }
@test "a crash has the same signal" { scene signals crash 139; }
@test "a handler for one delivery is reset" { scene signals die-by-second-signal 143; }
@test "a thread aborts" { scene signals abort-in-thread 134; }

@test "a thread has the smallest stack" { scene threads smallest-stack; }
@test "thousands of short threads" { scene threads thousands; }
@test "threads are cancelled asleep and at work" { scene threads cancel; }
@test "longjmp" { scene threads jump; }
@test "coroutines on tiny stacks" { scene threads coroutines; }
@test "a coroutine's stack and guard page lie within the thread's" { scene threads guarded-coroutine; }
@test "the main thread ends first" { scene threads main-leaves-first; }
@test "exit while other threads compute" { scene threads exit-among-threads 3; }

@test "generated code runs natively, and the count is no longer called exact" {
    need_translator
    scene code generate
    [[ $(spot-report --view summary --format csv count/run_*.h5 | cell basis 'metric=^accesses$') == @(sampled|weak) ]]
}

@test "the program rewrites its own code" { scene code rewrite; }

@test "code changes through /proc/self/mem, syscall(), a second mapping or a new one" {
    for name in rewrite-through-proc rewrite-through-syscall rewrite-through-mapping rewrite-by-remapping; do
        scene code $name
        grep -qx '0 stale calls' native
    done
}

@test "restartable sequences restart, and the code around them is counted" {
    build_scenes sequences || skip "libc has no rseq"
    build_scenes sequences -no-pie -DPLACE='".rodata"' && mv sequences constant
    build_scenes sequences
    ./sequences restart | grep -qx '20 of 20 restarted' || skip "the kernel has no rseq"
    scene constant restart
    scene sequences restart
    need_translator
    report_says "restartable sequences" count
    [ "$(counted_flops)" -ge 1000000 ]
}

@test "a library whose program headers have moved keeps its names" {
    cc -O1 -g -shared -fPIC -DANSWER=1 -o plain.so "$PROGRAMS/harm/plugin.c"
    for place in mapped unmapped; do
        "$PYTHON" "$PROGRAMS/harm/move_headers.py" $place plain.so moved.so
        scene code use-moved-library
        spot-report --view functions --format csv sample/run_*.h5 | cell module 'function=^add_up$' | grep -x moved.so
    done
}

@test "a library lies in a gap between the executable's segments, as in older loaders'" {
    cc -O1 -g -shared -fPIC -DANSWER=1 -Wl,-Ttext-segment=0x5000000 -o moved.so "$PROGRAMS/harm/plugin.c"
    rm code
    build_scenes code -no-pie -Wl,-Ttext-segment=0x4000000,-z,max-page-size=0x4000000,-z,noseparate-code
    scene code use-moved-library
    spot-report --view paths --format csv sample/run_*.h5 | grep -q 'use_moved_library > add_up'
}

@test "code that was patched once is translated again" {
    need_translator
    scene code patch-once
    [ "$(counted_flops)" -ge 1000000 ]
}

@test "code may be executed but not read" { scene code hide-code; }

@test "the operand of an instruction that is jumped over stays untouched" {
    scene code leave-pages-alone
    grep -qx '0 pages present' native
}

@test "errno, the rounding mode and x87 state survive" { scene code keep-state; }
@test "no floating-point exception is raised" { scene code trap-inexact; }
@test "the flag for checking alignment is set" { scene code check-alignment; }
@test "the direction flag survives" { scene code copy-backwards; }
