#!/usr/bin/env bats
# Counts against hand counts, and results against the native run.
load ../lib/common
load ../lib/openmp

setup_file() {
    export OMP_WAIT_POLICY=passive OMP_CANCELLATION=true OMP_SCHEDULE=dynamic,7
    build_for_runtimes constructs
    export CONSTRUCTS=$BATS_FILE_TMPDIR/constructs
}

@test "regions, barriers, loops and locks are counted once, by their lines, on every runtime" {
    for runtime in $(runtimes constructs llvm mixed); do
        echo "$runtime"
        profile "$CONSTRUCTS.$runtime" counts
        same "$(cat output)" "counts 231"
        same "$(region calls) $(region threads) $(region barriers)" "7 3 35"
        same "$(region line function=counts)" "$(marked_line constructs.c 'counted region')"
        same "$(construct calls construct=barrier "line=^$(marked_line constructs.c barrier)$")" 28
        same "$(construct calls construct=lock "line=^$(marked_line constructs.c lock)$" | sum)" 210
        same "$(construct calls construct=loop | sum)" 21
        same "$(construct calls construct=critical | sum)" 21
        same "$(spot-report --view openmp --by thread --format csv spot.h5 | cell calls | xargs)" "7 7 7"
    done
}

@test "every schedule, ordered loops, sections and hundreds of shared variables give the native results" {
    for runtime in $(runtimes constructs llvm); do
        for mode in time count; do
            echo "$runtime $mode"
            profile SPOT_MODE=$mode "$CONSTRUCTS.$runtime" schedules ordered sections variables
            "$CONSTRUCTS.$runtime" schedules ordered sections variables | diff - output
            grep -x "schedules $((48 * 4950))" output
            grep -x "sections 3333" output
            same "$(region calls | sum)" $((48 + 5 + 2 + 1))
        done
    done
}

@test "recursive, untied and dependent tasks are counted once" {
    for runtime in $(runtimes constructs llvm mixed); do
        echo "$runtime"
        profile "$CONSTRUCTS.$runtime" recursion dependences
        same "$(xargs <output)" "recursion 144 dependences 123456789"
        same "$(region tasks function=recursion) $(region tasks function=dependences)" "464 9"
    done
}

@test "detached tasks and task reductions keep their results" {
    for runtime in $(runtimes constructs llvm); do
        echo "$runtime"
        profile "$CONSTRUCTS.$runtime" detach reductions
        same "$(xargs <output)" "detach 42 reductions 200103"
        same "$(region tasks function=detach)" 2
        same "$(region tasks function=reductions | sum)" $((3 + 10 + 5 + 5))
    done
}

@test "a nested region names its parent, and nesting past the limit is harmless and reported" {
    for runtime in $(runtimes constructs llvm mixed); do
        echo "$runtime"
        profile "$CONSTRUCTS.$runtime" nested
        same "$(cat output)" "nested 6"
        same "$(region calls parent=.) $(region threads parent=.) $(region barriers parent=.)" "2 3 2"
        same "$(region parent parent=.)" "$(region region 'parent=^$')"
        profile "$CONSTRUCTS.$runtime" deep counts
        same "$(xargs <output)" "counts 231 deep 50"
        same "$(region calls "line=^$(marked_line constructs.c descent)$" | sum)" 32
        spot-report spot.h5 | tr -s ' \n' ' ' | grep "nested more than 32"
    done
}

@test "cancellation, and a fork inside a task, behave as without spot" {
    for runtime in $(runtimes constructs llvm); do
        echo "$runtime"
        profile "$CONSTRUCTS.$runtime" cancel
        same "$(cat output)" "cancel 0"
        same "$(region calls | sum)" 2
    done
    profile "$CONSTRUCTS.gomp" forked
    same "$(cat output)" "forked 5"
}

@test "a region or barrier that ends its function keeps its own line" {
    for runtime in $(runtimes constructs llvm mixed); do
        echo "$runtime"
        profile "$CONSTRUCTS.$runtime" endings
        same "$(region line) $(region calls)" "$(marked_line constructs.c 'last region') 2"
        same "$(construct calls construct=barrier "line=^$(marked_line constructs.c 'last barrier')$")" 4
    done
}

@test "gfortran's regions and locks are counted" {
    need gfortran
    gfortran -O2 -g -fopenmp -o counts "$PROGRAMS/openmp/counts.f90"
    profile ./counts
    same "$(cat output)" 1515
    same "$(region calls file=counts.f90) $(region barriers) $(construct calls construct=lock)" "5 10 15"
}

@test "C++ tasks keep their copy constructors and exceptions" {
    need g++
    g++ -O2 -g -fopenmp -o objects "$PROGRAMS/openmp/objects.cpp"
    profile ./objects
    same "$(cat output) $(region tasks)" "2100 20"
}

@test "the calls of GCC before 4.9 are counted" {
    gcc -O2 -g -o legacy "$PROGRAMS/openmp/legacy.c" -lgomp
    profile ./legacy
    same "$(cat output) $(region calls) $(region barriers)" "12 4 4"
}

@test "libraries opened privately each keep their own runtime" {
    gcc -o loader "$PROGRAMS/openmp/loader.c" -ldl
    gcc -O2 -g -fopenmp -fPIC -c "$PROGRAMS/openmp/plugin.c"
    gcc -shared -o first.so plugin.o -fopenmp
    # A second libgomp under another name, as Python wheels carry.
    LC_ALL=C sed 's/libgomp\.so\.1/libgomp-2.so/g' "$(gcc -print-file-name=libgomp.so.1)" >libgomp-2.so
    gcc -shared -o second.so plugin.o ./libgomp-2.so -Wl,-rpath,"$PWD"
    local libraries=(./first.so ./second.so)
    if has_llvm constructs; then
        clang -O2 -g -fopenmp -fPIC -shared -o third.so "$PROGRAMS/openmp/plugin.c"
        libraries+=(./third.so)
    fi
    profile ./loader "${libraries[@]}"
    same "$(sort -u output)" 123
    same "$(region calls | sum)" $((2 * ${#libraries[@]}))
}

@test "a user's own OMPT tool keeps its place, and the report says so" {
    has_llvm constructs || skip "LLVM's OpenMP runtime is not installed"
    gcc -shared -fPIC -o tool.so "$PROGRAMS/openmp/tool.c"
    for setting in "OMP_TOOL_LIBRARIES=missing.so:$PWD/tool.so" "LD_PRELOAD=$LIBSPOT $PWD/tool.so"; do
        profile "$setting" "$CONSTRUCTS.llvm" counts
        same "$(xargs <output)" "own tool started counts 231"
        spot-report spot.h5 | grep "Another OMPT tool"
    done
}

@test "a program without OpenMP has an empty view that says why" {
    gcc -o loader "$PROGRAMS/openmp/loader.c" -ldl
    profile ./loader
    run -0 spot-report --view openmp spot.h5
    [[ $output == *"No OpenMP region"* ]]
}

@test "bodies and tasks are counted exactly, wherever the runtime starts them" {
    need_translator
    build_for_runtimes flops
    for runtime in $(runtimes flops llvm); do
        for mode in count full; do
            echo "$runtime $mode"
            profile SPOT_MODE=$mode "$BATS_FILE_TMPDIR/flops.$runtime"
            same "$(spot-report --view loops --format csv spot.h5 | cell flops 'file=/flops\.c$' flops=. | sum)" $((6 * 600000))
            spot-report --view summary --format csv spot.h5 >summary.csv
            same "$(cell basis 'metric=^flops$' <summary.csv)" exact
            # As it starts, libomp gives strtod the frequency in the processor's name, if that has one. libc rounds it.
            within "$(cell value 'metric=^flops$' <summary.csv)" $((6 * 600000)) 1
        done
    done
}
