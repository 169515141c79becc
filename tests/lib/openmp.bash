# shellcheck shell=bash
# What the OpenMP tests share. The runtimes are gomp (GCC's), llvm (clang's code on LLVM's runtime, through OMPT) and
# mixed (GCC's code on LLVM's runtime).

has_llvm() {
    grep -qs '^#define OMPT_HEADER' "$SPOT_BUILD/config.h" && [ -x "$BATS_FILE_TMPDIR/$1.llvm" ]
}

# build_for_runtimes NAME
build_for_runtimes() {
    local source=$PROGRAMS/openmp/$1.c program=$BATS_FILE_TMPDIR/$1
    gcc -O2 -g -fopenmp -c -o "$program.o" "$source"
    gcc -fopenmp -o "$program.gomp" "$program.o"
    if clang -fopenmp -o "$program.mixed" "$program.o" -latomic 2>/dev/null; then
        clang -O2 -g -fopenmp -o "$program.llvm" "$source" -latomic
    fi
}

# runtimes NAME [RUNTIME...]: prints gomp, and those of the others that this machine has.
runtimes() {
    echo gomp
    if has_llvm "$1"; then echo "${@:2}"; fi
}

# profile [VARIABLE=VALUE...] COMMAND...: leaves the output in the file `output` and the profile in spot.h5.
profile() {
    rm -f run_*.h5 spot.h5
    timeout 120 env LD_PRELOAD="$LIBSPOT" "$@" >output
    spot-merge run_*.h5 2>/dev/null
}

# region COLUMN [FILTER...], and the same for a construct and an issue.
region() {
    spot-report --view openmp --format csv spot.h5 | cell "$@"
}

construct() {
    spot-report --view openmp --by loop --format csv spot.h5 | cell "$@"
}

issue() {
    spot-report --view issues --format csv spot.h5 | cell "$@"
}

# no_issue FILTER...
no_issue() {
    spot-report --view issues --format csv spot.h5 | no_rows "$@"
}

# marked_line FILE MARK: the line that ends in the comment "line: MARK".
marked_line() {
    line_of "openmp/$1" "line: $2 "
}
