#!/usr/bin/env bats
# Compilers and flags in a merged profile, and the names that people read for what compilers made.
load ../lib/common
load ../lib/merge

KERNELS=$PROGRAMS/merge/kernels.cpp

# merged COMPILER ARGUMENT...: makes spot.h5, with a sample at every instruction of the program.
merged() {
    need "$1" objdump
    "$1" -g "${@:2}" -o program
    profiles cover run.h5 program
    spot-merge -q run.h5
}

# build_of FUNCTION FIELDS: an expression for those fields, of `b`, of the function's build.
build_of() {
    echo "[($2) for b in builds for f in functions if f.function == b.function and f.name == '$1']"
}

# line_of TEXT: its first line in the kernels.
line_of() {
    grep -n -m 1 -F "$1" "$KERNELS" | cut -d : -f 1
}

@test "each function has the flags of its own file, also after link-time optimisation" {
    echo 'int slow(int); int main(int n, char **v) { return slow(n); }' >main.c
    echo 'int slow(int n) { return n * n; }' >slow.c
    gcc -g -O0 -ftrapv -flto -c slow.c
    merged gcc -O2 -flto main.c slow.o
    local fields="b.compiler[:5], [flag for flag in b.flags.split() if flag[1] == 'O' or 'trapv' in flag]"
    shows spot.h5 "$(build_of main "$fields")" "[('GNU C', ['-O2'])]" \
        "$(build_of slow "$fields")" "[('GNU C', ['-O0', '-ftrapv'])]"
}

@test "clang shows whether it optimised; recorded flags hold no path or macro, and outlast redaction" {
    need clang
    echo 'int one(void), two(void); int main(void) { return one() + two(); }' >main.c
    echo 'int one(void) { return 1; }' >one.c
    echo 'int two(void) { return 2; }' >two.c
    clang -g -O0 -c one.c
    clang -g -O1 -c two.c
    merged clang -O2 -grecord-command-line -DKEY=hidden -I/hidden -frandom-seed=hidden main.c one.o two.o
    spot-merge -q --redact -o public.h5 spot.h5
    local fields='b.has_flags, b.is_optimized, b.is_unoptimized'
    shows public.h5 "$(build_of one "$fields")" '[(0, 0, 1)]' "$(build_of two "$fields")" '[(0, 1, 0)]' \
        "$(build_of main b.flags)" "['-O2 -frandom-seed']" "[text for text in texts if 'hidden' in text]" '[]'
}

@test "regions, and the lambdas and functors that a library runs, read as in the source; CSV keeps the symbol" {
    local compiler
    for compiler in clang++ g++; do
        merged $compiler -O2 -fopenmp "$KERNELS"
        spot-report --view loops --top 0 spot.h5 >text
        spot-report --view loops -o page.html spot.h5
        grep -qF ">perform_triad, lambda at line $(line_of '(b[i] + scale)')<" page.html
        grep -qF ">Smooth, functor at line $(line_of 'operator()(long i)')<" page.html
        grep -qF ">relax, parallel region at line $(($(line_of '(a[i] + 4)') - 2))<" page.html
        grep -E " perform_both.*line $(line_of '(a[i] + 2)')" text
        grep -E " perform_both.*line $(line_of '(b[i] + 3)')" text
        lacks 'omp_' perform_triad <text
    done
    spot-report --view loops --format csv spot.h5 >table
    cell function <table | grep -Fx 'relax(double)._omp_fn.0'
    shows spot.h5 "{f.name for f in inlined_frames if 'operator()' in f.name and f.name[:5] != 'lib::'} == \
        {'Smooth::operator()', 'perform_triad::{lambda}::operator()', 'perform_both::{lambda}::operator()'}" True
}

@test "Fortran procedures lose the compiler's suffixes" {
    cat >main.f90 <<'END'
program waves
  real :: a(100)
  !$omp parallel do
  do i = 1, 100
    a(i) = i
  end do
  call show
contains
  subroutine show
    print *, a
  end subroutine
end program
END
    merged gfortran -fopenmp main.f90
    spot-report --view loops --top 0 spot.h5 >text
    grep ' waves, parallel region at line 3 ' text
    grep ' show  ' text
}
