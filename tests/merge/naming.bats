#!/usr/bin/env bats
# Names, lines and loops, from profiles with a sample at every instruction of a binary.
load ../lib/common
load ../lib/merge

NAMED='{each.name: each for each in functions}'
LOOPS=$PROGRAMS/merge/loops

# build COMPILER SOURCE [FLAG...]: makes the program and its rank file.
build() {
    need "$1" objdump
    "$1" -g -fopenmp "${@:3}" "$2" -o program
    profiles cover run.h5 program
}

# finds_loops COMPILER SOURCE: at each level of optimization, exactly the marked loops.
finds_loops() {
    need_translator
    local flags
    for flags in -O2 "-O3 -march=x86-64-v3" "-Ofast -march=x86-64-v4 -funroll-loops -fno-pie -no-pie"; do
        echo "$1 $flags"
        # shellcheck disable=SC2086 # the flags are words
        build "$1" "$2" $flags
        spot-merge -q run.h5
        profiles loops spot.h5 "$2"
    done
}

@test "gcc: each source loop is found once, at its line and depth" {
    finds_loops gcc "$LOOPS.c"
    shows spot.h5 "{loop.inlined for loop in loops} == {'', 'dot'}" True \
        "${NAMED}['parallel._omp_fn.0'].parent == ${NAMED}['parallel'].function" True
    # The unrolled remainder of a vector loop belongs to it too.
    shows spot.h5 "any(code.loop != code.repeating_loop for code in codes if code.line == 15)" True
}

@test "gcc: a vectorizer's test leaves a loop in its inlined function" {
    need_translator
    build gcc "$PROGRAMS/merge/inlined_nest.c" -O3
    spot-merge -q run.h5
    profiles loops spot.h5 "$PROGRAMS/merge/inlined_nest.c"
}

@test "clang: the same, and outlined functions get their parent's name" {
    finds_loops clang "$LOOPS.c"
    shows spot.h5 "{each.name.split('.')[0] for each in functions if each.is_outlined}" "{'parallel'}"
}

@test "gfortran: the same, with module procedures and variables as written" {
    finds_loops gfortran "$LOOPS.f90"
    shows spot.h5 "{'kernels::stencil', 'multiply'} <= set($NAMED)" True \
        "[(each.line, each.bytes) for each in globals if each.name == 'kernels::field']" '[(3, 32768)]'
}

@test "g++: the same, with lines outside system headers" {
    finds_loops g++ "$LOOPS.cpp"
    shows spot.h5 "'physics::Grid::smooth(physics::Grid&)' in $NAMED" True \
        "{code.line for code in codes if code.inlined.startswith('std::accumulate')}" '{36}' \
        "any('cold' in each.name for each in functions)" False
}

@test "a stripped binary has functions as module+offset, and its loops" {
    need_translator
    build gcc "$LOOPS.c" -O2
    spot-merge -o named.h5 run.h5
    cp program whole
    strip program
    spot-merge run.h5
    local address
    address=$(nm whole | sed -n 's/^0*\(.*\) T multiply$/\1/p')
    shows spot.h5 "[loop.depth for loop in loops if loop.function == ${NAMED}['program+0x$address'].function]" '[1, 2, 3]' \
        "hex(${NAMED}['main'].function & 0xffffffff)" "0x$(nm whole | sed -n 's/^0*\(.*\) T main$/\1/p')"
    # Without lines, a copy of a loop may stand alone, but no loop is lost.
    shows spot.h5 "$(profiles show named.h5 '{loop.loop for loop in loops}') - {loop.loop for loop in loops}" 'set()'
}

@test "without lines, a vector loop and its remainder are still one loop" {
    need_translator
    build clang "$LOOPS.c" -O2 -g0
    spot-merge run.h5
    shows spot.h5 "[loop.copies for loop in loops if loop.function == ${NAMED}['triad'].function]" '[2]'
}

@test "separate debug files are found by debuglink and by build-id" {
    local link id
    for link in -Wl,--build-id=none -Wl,--build-id; do
        build gcc "$LOOPS.c" -O2 -gz "$link"
        objcopy --only-keep-debug program program.debug
        objcopy --strip-all --add-gnu-debuglink=program.debug program
        profiles cover run.h5 program
        spot-merge run.h5
        shows spot.h5 "${NAMED}['triad'].line" 12
    done
    id=$(readelf -n program | sed -n 's/.*Build ID: //p')
    mkdir -p "store/.build-id/${id:0:2}"
    mv program.debug "store/.build-id/${id:0:2}/${id:2}.debug"
    spot-merge --search store run.h5
    shows spot.h5 "${NAMED}['triad'].line" 12
}

# split_off_debug_data BINARY DEBUG_FILE [OBJCOPY_OPTION...]
split_off_debug_data() {
    objcopy --only-keep-debug "${@:3}" "$1" "$2"
    objcopy --strip-all --add-gnu-debuglink="$2" "$1"
}

@test "a debug file is found beside the file that a link leads to, also under the binary's own name" {
    build gcc "$LOOPS.c" -O2
    mkdir -p store/.debug
    mv program store/real
    split_off_debug_data store/real store/.debug/real
    ln -s store/real program
    spot-merge run.h5
    shows spot.h5 "${NAMED}['triad'].line" 12
}

@test "debug sections that zstd compressed are read: in the binary, a debug file and split DWARF" {
    local zstd=--compress-debug-sections=zstd
    build gcc "$LOOPS.c" -O2
    objcopy $zstd program packed || skip "binutils lacks zstd"
    grep -q 'define HAVE_LIBZSTD' "$SPOT_BUILD/config.h" || skip "built without libzstd"
    spot-merge -o plain.h5 run.h5
    mv packed program
    spot-merge run.h5
    cmp plain.h5 spot.h5
    split_off_debug_data program program.debug $zstd
    readelf -t program.debug 2>&1 | grep -q ZSTD
    spot-merge run.h5
    cmp plain.h5 spot.h5

    build gcc "$LOOPS.c" -O2 -gsplit-dwarf
    objcopy $zstd ./*.dwo
    readelf -t ./*.dwo 2>&1 | grep -q ZSTD
    spot-merge run.h5
    shows spot.h5 "{loop.inlined for loop in loops} == {'', 'dot'}" True
}

@test "only a program that was built without -g is told to build with it" {
    advice() {
        spot-merge -q run_*.h5
        { spot-report && spot-report --view source; } | tr -s ' \n' ' ' >said
    }
    gcc -O1 -g "$PROGRAMS/merge/busy.c" -o whole
    cp whole busy
    SPOT_MODE=time LD_PRELOAD=$SPOT_BUILD/lib/libspot.so ./busy
    objcopy --strip-debug whole busy
    advice
    grep -q 'Build it with -g' said

    echo garbage >section
    objcopy --update-section .debug_info=section whole busy
    advice
    lacks 'with -g' 'debug information that cannot be read' <said

    cp whole busy
    split_off_debug_data busy busy.debug
    rm busy.debug
    advice
    lacks 'with -g' 'separate debug file was not found' <said
}

@test "a program that the loader is told to run keeps its name, command and functions" {
    gcc -O1 -g "$PROGRAMS/merge/busy.c" -o busy
    local loader options
    loader=$(readelf -l busy | sed -n 's/.*interpreter: \(.*\)]/\1/p')
    options=(--inhibit-cache --library-path "$PWD")
    ! "$loader" --help | grep -q -e --argv0 || options+=(--argv0 other)
    SPOT_MODE=time LD_PRELOAD=$SPOT_BUILD/lib/libspot.so "$loader" "${options[@]}" ./busy --size 3
    spot-merge run_*.h5
    shows spot.h5 '[(rank.label, rank.command, rank.program) for rank in ranks]' \
        "[('busy', './busy --size 3', '$(realpath busy)')]" \
        "${NAMED}['churn'].line" 4
}

TRIAD_TEXT='[line.text.strip() for line in source_lines if line.line == 15]'
TRIAD="['a[i] = b[i] + 3 * c[i];']"

@test "with a prefix map, the file that fits the debug data is the source, and a namesake never is" {
    local prefix
    mkdir -p hidden/src mapped/src src
    cp "$LOOPS.c" hidden/src/kernel.c
    tac "$LOOPS.c" | tee src/kernel.c >mapped/src/kernel.c
    for prefix in . "$PWD/mapped"; do
        (cd hidden && gcc -O2 -g -fopenmp "-ffile-prefix-map=$PWD=$prefix" src/kernel.c -o ../program)
        profiles cover run.h5 program
        spot-merge run.h5
        shows spot.h5 source_lines '[]'
        spot-merge --search hidden -o better.h5 spot.h5
        shows better.h5 "$TRIAD_TEXT" "$TRIAD"
    done
}

@test "a checksum tells a source file from a copy that differs in one digit" {
    cp "$LOOPS.c" kernel.c
    build clang kernel.c -O2 -gdwarf-5
    mkdir kept
    cp kernel.c kept
    sed -i 's/3 \* c/4 * c/' kernel.c
    spot-merge run.h5
    shows spot.h5 'source_lines, ["not the text" in note.message for note in notes]' '([], [True])'
    spot-merge --search kept -o better.h5 spot.h5
    shows better.h5 "$TRIAD_TEXT, notes" "($TRIAD, [])"
}

@test "where two source files have one relative name, neither's text is shown for the other" {
    mkdir one two
    echo 'int first(int size) { return size + 1; }' >one/util.c
    echo 'int main(int count, char **words) { return count; }' >two/util.c
    (cd one && gcc -g -c "-ffile-prefix-map=$PWD=." util.c)
    (cd two && build gcc util.c ../one/util.o "-ffile-prefix-map=$PWD=.")
    spot-merge --search one two/run.h5
    shows spot.h5 'source_lines, ["several source files" in note.message for note in notes]' '([], [True])'
}

@test "in the path of a source file, .. behind a link leads to the parent of its target" {
    mkdir -p project/build
    cp "$LOOPS.c" project/kernel.c
    sed 's/3 \* c/4 * c/' "$LOOPS.c" >kernel.c
    ln -s project/build build
    cd build
    build gcc ../kernel.c -O2
    spot-merge run.h5
    shows spot.h5 "${NAMED}['triad'].file" "$(realpath ../kernel.c)" \
        "$TRIAD_TEXT" "$TRIAD"
}

@test "gfortran: what belongs to a submodule is named after it" {
    build gfortran "$PROGRAMS/merge/submodules.f90"
    spot-merge run.h5
    shows spot.h5 "sorted(name for name in $NAMED if 'solver' in name)" \
        "['solver::driver::clip', 'solver::relax', 'solver::sweeps::sweep', 'solver::sweeps::sweep._omp_fn.0']" \
        "'solver::sweeps::work' in {each.name for each in globals}, len(source_lines) > 20" '(True, True)'
}

@test "clang's lambdas are named as GCC's are" {
    local compiler
    for compiler in g++ clang++; do
        build $compiler "$PROGRAMS/merge/lambdas.cpp" -O1
        spot-merge run.h5
        shows spot.h5 "[f.name for f in sorted(functions, key=lambda f: f.line) if f.name.startswith('main::')]" \
            "['main::{lambda(int)#1}::operator()(int) const', 'main::{lambda(int)#2}::operator()(int) const']" \
            "len({name for name in $NAMED if name.startswith('sum<main::{lambda')})" 3
    done
    shows spot.h5 "{code.inlined for code in codes} - {''}" "{'main::{lambda#3}::operator()'}"
}

@test "a rebuilt binary gives no lines and is named; --search finds the one that ran" {
    local link
    for link in -Wl,--build-id=none -Wl,--build-id; do
        build gcc "$LOOPS.c" -O2 "$link"
        mkdir -p kept
        cp -p program kept
        gcc -g -O1 "$link" "$LOOPS.c" -o program
        run -0 spot-merge -o poor.h5 run.h5
        [[ $output == *"program has been rebuilt"* ]]
        shows poor.h5 'any(code.line for code in codes)' False
        spot-merge --search kept poor.h5
        shows spot.h5 "${NAMED}['triad'].line, notes" '(12, [])'
    done
}

@test "a merged file keeps its names and source when the binary has gone; --no-source drops the text" {
    build gcc "$LOOPS.c" -O2
    spot-merge run.h5
    shows spot.h5 '[line.text.strip() for line in source_lines if line.line == 15]' "['a[i] = b[i] + 3 * c[i];']"
    rm program
    spot-merge -o again.h5 spot.h5
    cmp spot.h5 again.h5
    spot-merge --no-source -o bare.h5 spot.h5
    "$PYTHON" -c "import h5py; exit(b'3 * c[i]' in h5py.File('bare.h5')['run_0/text_bytes'][:].tobytes())"
}

@test "a profile cannot make spot-merge copy a file that the binary does not name" {
    cp "$LOOPS.c" public.c
    sed 's/^/secret/' public.c >secret.c
    build gcc public.c -O2
    spot-merge --no-source -o sent.h5 run.h5
    "$PYTHON" -c "
import h5py
texts = h5py.File('sent.h5', 'a')['run_0/text_bytes']
texts[:] = list(texts[:].tobytes().replace(b'public.c', b'secret.c'))"
    spot-merge sent.h5
    shows spot.h5 source_lines '[]'
}

@test "a C++ name of 10 kB is kept whole" {
    local name
    name=$(printf 'x%.0s' {1..10000})
    echo "template <class A, class B> int $name() { return 0; } int main() { return $name<int, char>(); }" >long.cpp
    build g++ long.cpp
    spot-merge run.h5
    shows spot.h5 "'x' * 10000 + '<int, char>()' in $NAMED" True
}
