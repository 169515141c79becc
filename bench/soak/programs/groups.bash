# The groups of bench/soak/compare whose programs are in this folder: those that bring a runtime, an allocator or signal handlers
# of their own.
# shellcheck disable=SC2154 # bench/soak/compare sets $under, and common.bash the rest
sources=$bench/soak/programs
ulimit -c 0

# outcome COMMAND...: its output, its exit status, and what it wrote to standard error about a finding or a crash.
outcome() {
    local status=0
    timeout -k 5 "${SOAK_SECONDS:-120}" env "${under[@]}" "$@" 2>stderr || status=$?
    cat stderr >&2
    sed -En -e 's/^(SUMMARY: .* leaked in .*)/\1/p;t' -e 's/^(SUMMARY: [A-Za-z]+: [^/(]*[^/( ]).*/\1/p' \
        -e 's/.*(runtime error: .*)/\1/p' -e 's/^#[0-9]+ .* in (crash_[a-z]+).*/frame \1/p' stderr | uniq
    echo "status $status"
}

# once FILE COMMAND...: runs the command unless the file is there.
once() {
    [ -e "$1" ] || "${@:2}"
}

build_go() {
    local files=(scenes.go pure.go) cgo=1 options=()
    case $1 in
    go-pie) cgo=0 options=(-buildmode=pie) ;; # The loader starts it, but it knows nothing of libc.
    go-cgo) files=(scenes.go cgo.go cgo.c work.h) ;;
    esac
    mkdir "$1.source"
    cp "${files[@]/#/$sources/}" "$1.source"
    printf 'module scenes\ngo 1.18\n' >"$1.source/go.mod"
    (cd "$1.source" && CGO_ENABLED=$cgo GOPROXY=off go build "${options[@]}" -o "../$1")
    # LD_PRELOAD would do nothing to a static program.
    [[ $(readelf -l "$1") == *INTERP* ]]
}

soak_go() {
    need go:golang-go
    local program scene expected
    for program in go-pie go-libc go-cgo; do
        for scene in goroutines gc nil panic exec signals pprof; do
            chosen "$program $scene" || continue
            once $program build_go $program
            expected='^total [0-9]+ status 0$'
            [ $scene != panic ] || expected='nil pointer dereference.* status 2$'
            compare_known "$program $scene" "$expected" outcome ./$program $scene
        done
    done
}

soak_sanitizers() {
    need g++:g++ clang:clang
    local compilers sanitizer bug expected compiler source name
    while read -r -u 3 compilers sanitizer bug expected; do
        for compiler in ${compilers//,/ }; do
            name="$compiler $sanitizer $bug"
            chosen "$name" || continue
            source=$sources/sanitized.c
            [[ $compiler != *++ ]] || source+=pp
            once "$compiler-$sanitizer" "$compiler" -O1 -g -pthread -fsanitize="$sanitizer" -fno-sanitize-recover=all \
                -o "$compiler-$sanitizer" "$source"
            [ "$bug" != clean ] || expected='^total [0-9, child]+ status 0$'
            compare_known "$name" "$expected" outcome "./$compiler-$sanitizer" "$bug"
        done
    done 3<<'LIST'
gcc,g++,clang,clang++ address clean
gcc,clang address heap-overflow heap-buffer-overflow status 1$
gcc,clang address stack-overflow stack-buffer-overflow status 1$
gcc,g++,clang,clang++ address use-after-free heap-use-after-free status 1$
gcc,g++,clang,clang++ address leak : 4000 byte.* status 1$
gcc,clang address null SEGV status 1$
gcc,g++,clang,clang++ thread clean
gcc,g++,clang,clang++ thread race data race status 66$
gcc,g++ undefined clean
gcc,g++ undefined integer-overflow signed integer overflow.* status 1$
gcc,g++ leak clean
gcc,g++ leak leak : 4000 byte.* status 23$
clang,clang++ memory clean
clang,clang++ memory uninitialized use-of-uninitialized-value status [1-9]
LIST
}

# preloaded before|after LIBRARY: the place is the library's, beside libspot.so.
preloaded() {
    local libraries=$2
    if [ ${#under[@]} -gt 0 ]; then
        libraries=$build/lib/libspot.so:$2
        [ "$1" = after ] || libraries=$2:$build/lib/libspot.so
    fi
    outcome LD_PRELOAD="$libraries" ./allocating
}

soak_allocators() {
    need g++:g++
    local name library package expected
    g++ -O1 -g -c "$sources/allocating.cpp"
    g++ -pthread -o allocating allocating.o
    while read -r -u 3 name library package; do
        library=$(g++ -print-file-name="$library")
        need "$library:$package"
        g++ -pthread -o "allocating-$name" allocating.o -Wl,--no-as-needed "$library"
        expected="from $name status 0\$"
        compare_known "$name before" "$expected" preloaded before "$library"
        compare_known "$name after" "$expected" preloaded after "$library"
        compare_known "$name linked" "$expected" outcome "./allocating-$name"
    done 3<<'LIST'
jemalloc libjemalloc.so.2 libjemalloc2
tcmalloc libtcmalloc_minimal.so.4 libtcmalloc-minimal4
LIST
}

build_backward() {
    need /usr/include/backward.hpp:libbackward-cpp-dev
    printf '#include <backward.hpp>\nbackward::SignalHandling handling;\n' >backward.cpp
    g++ -pthread -rdynamic -o crashing-backward crashing.o backward.cpp
}

soak_crashes() {
    need g++:g++
    local handler threads fault expected thread
    gcc -D_GNU_SOURCE -O1 -g -c "$sources/crashing.c"
    gcc -pthread -rdynamic -o crashing crashing.o
    while read -r -u 3 handler threads fault expected; do
        for thread in ${threads//,/ }; do
            chosen "$handler $thread $fault" || continue
            if [ "$handler" = backward ]; then
                once crashing-backward build_backward
                compare_known "$handler $thread $fault" "$expected" outcome ./crashing-backward other "$thread" "$fault"
            else
                compare_known "$handler $thread $fault" "$expected" outcome ./crashing own "$thread" "$fault"
            fi
        done
    done 3<<'LIST'
handler main,thread null alternate stack, code 1 at 0x10 < crash_inner < crash_middle < crash_outer status 139$
handler main,thread divide alternate stack < crash_inner < crash_middle < crash_outer status 136$
handler main,thread illegal alternate stack < crash_inner < crash_middle < crash_outer status 132$
handler main,thread abort alternate stack < crash_inner < crash_middle < crash_outer status 134$
handler main,thread recursion alternate stack < crash_recursing status 139$
handler main,thread freed-stack survived.* status 0$
handler main,thread reused-stack with 0 bytes changed status 0$
backward main,thread none ^result [0-9]+ status 0$
backward main,thread null frame crash_outer frame crash_middle frame crash_inner status 139$
backward main,thread abort frame crash_outer frame crash_middle frame crash_inner status 134$
backward main recursion frame crash_recursing status 139$
LIST
}

soak_regions() {
    need g++:g++
    local programs=$tests/programs/regions scene
    gcc -O2 -fopenmp -I"$bench/../wrappers/api" -o regions "$programs/cases.c" -ldl
    for scene in times names flood deep unbalanced threads hostile; do
        compare_known "regions $scene" "$scene done status 0$" outcome ./regions $scene
    done
    g++ -O2 -fopenmp -DVERSION=40 -o kokkos "$programs"/{kokkos_user,mock_kokkos}.cpp -ldl
    gcc -shared -fPIC -o tool.so "$programs/kokkos_tool.c"
    compare_known 'Kokkos alone' ' 0 fences .* status 0$' outcome ROUNDS=100 ./kokkos
    compare_known 'Kokkos with a tool' 'tool ends .* status 0$' outcome ROUNDS=100 KOKKOS_TOOLS_LIBS=./tool.so ./kokkos
    compare_known 'Kokkos with callbacks' 'own finalize .* status 0$' outcome ROUNDS=100 CALLBACKS=before ./kokkos
}
