#!/usr/bin/env bats
# In the default mode, a program with one flaw gets that as its first issue, in its own names, and loses it once fixed.
# Nothing here depends on how fast the processor is: runs are sized by processor time, and no gain is given a value.
load ../lib/common

RUN_MS=1500

# profile COMMAND...: leaves issues.csv and loops.csv, and checks what holds for every report.
profile() {
    need_translator
    rm -rf ranks spot.h5
    spotted SPOT_DIR=ranks "$@"
    spot-merge -q -o spot.h5 ranks
    spot-report --view issues --format csv spot.h5 >issues.csv
    spot-report --view loops --format csv spot.h5 >loops.csv
    cat issues.csv >&2
    head -n 3 loops.csv >&2
    "$PYTHON" -IS - <<'END'
import csv
issues, loops = (list(csv.DictReader(open(name + ".csv"))) for name in ("issues", "loops"))
assert sum(float(issue["severity"]) for issue in issues) <= 1
for issue in issues:
    assert 0 < float(issue["severity"])
    assert float(issue["severity_low"] or 0) <= float(issue["severity"]) <= float(issue["severity_high"] or 1) <= 1
assert any(loop["bound"] for loop in loops)
for loop in filter(lambda loop: loop["bound"], loops):
    assert 0 <= float(loop["explained"]) <= 1
    assert (loop["bound"] == "unknown") == (float(loop["explained"]) < 0.6)
END
}

# flawed CASE FLAG...: builds a program of tests/programs/diagnosis, and profiles its flaw.
flawed() {
    need gcc
    gcc -O2 -c "$PROGRAMS/advice/driver.c"
    gcc -g "${@:2}" -I"$PROGRAMS/advice" "$PROGRAMS/diagnosis/$1.c" driver.o -o case
    profile ./case flawed ${RUN_MS}ms
}

# fixed_loses KINDS: the fixed version of that program has no issue that matches.
fixed_loses() {
    profile ./case fixed ${RUN_MS}ms
    no_rows "kind=$1" <issues.csv
}

# trial_ms PROGRAM VERSION STEPS: the processor time of an example.
trial_ms() {
    local TIMEFORMAT=%3U seconds
    seconds=$({ time "./$1" "$2" "$3" >/dev/null; } 2>&1)
    echo $((10#${seconds//[.,]/}))
}

# example PROGRAM VERSION: profiles one under examples/, with as many steps as fill the time.
example() {
    local steps=1000 ms
    need make gcc
    make -s -f "$SOURCE/examples/Makefile" CC=gcc "$1"
    while ms=$(trial_ms "$1" "$2" $steps) && ((ms < 40)); do steps=$((4 * steps)); done
    profile "./$1" "$2" $((steps * RUN_MS / ms))
}

# first COLUMN [FILTER...]: of the first issue, which must match.
first() {
    cell "$1" 'issue=^1$' "${@:2}" <issues.csv
}

# is_bound_by LIMITS: the loop of the first issue.
is_bound_by() {
    cell explained "loop=^$(first loop)\$" "bound=^($1)\$" <loops.csv
}

@test "an ordered sum gets a reduction by name, a warning of rounding, and only a flag that the build lacks" {
    flawed ordered_sum -O3 -fopenmp-simd
    first advice kind=not-vectorized 'advice=reduction\(\+ ?: square\)' advice=rounding | lacks ' -(O3|fopenmp)' simd
    is_bound_by dependency-chain
    fixed_loses not-vectorized
    flawed ordered_sum -O3
    first kind kind=not-vectorized advice=-fopenmp-simd
}

@test "a sum into an array's element moves to a local variable before it enters a reduction clause" {
    flawed summed_element -O2 -fopenmp-simd
    first kind kind=not-vectorized 'advice=^Accumulate in plain local variables.*reduction'
}

@test "a recurrence with no row beside it is regrouped" {
    flawed long_recurrence -O2
    first kind kind=dependency-chain 'object=^level$' 'advice=^Regroup' advice=rounding
    fixed_loses dependency-chain
}

@test "rows that share a stream of random numbers do not advance side by side" {
    flawed one_stream -O2
    cell explained 'loop=^loop1$' bound=dependency-chain <loops.csv
    no_rows 'advice=side by side|Interchange' <issues.csv
}

@test "a long search from one end becomes a bisection" {
    flawed bins -O2
    first kind kind=linear-search 'object=^edge$' advice=bisect
    fixed_loses linear-search
}

@test "so does a search through a running sum" {
    flawed weighted_draw -O2
    first kind kind=linear-search 'object=^rate$' 'advice=running sums'
    fixed_loses linear-search
}

@test "no flag is said to widen intrinsics" {
    grep -qw avx2 /proc/cpuinfo || skip "the processor has no wider vectors"
    flawed hand_vectors -O2
    first kind kind=build-flags advice=-march=native
    fixed_loses build-flags
}

@test "a loop of four trips is written out by the compiler" {
    flawed short_loops -O2
    first kind kind=build-flags advice=-O3 'evidence=its 4 trips'
    flawed short_loops -O3
    no_rows advice=-O3 <issues.csv
}

@test "a tiny function in another file is inlined at link time" {
    flawed far_call -O2 "$PROGRAMS/diagnosis/far_callee.c"
    first kind kind=build-flags advice=-flto
    flawed far_call -O2 -flto "$PROGRAMS/diagnosis/far_callee.c"
    no_rows advice=-flto <issues.csv
}

@test "a column that is walked again and again is copied, since an interchange would make a chain" {
    flawed repeated_column -O3
    first advice kind=loop-nesting 'object=^rain$' | lacks '^Interchange' '[Cc]opy'
    fixed_loses loop-nesting
}

@test "a column that fits the cache is still the wrong way round" {
    flawed cached_column -O3
    first kind kind=loop-nesting 'object=^weight$' 'advice=^Interchange' 'advice=.in. loop' 'advice=.out. loop'
    is_bound_by dependency-chain
    fixed_loses loop-nesting
}

@test "rows that are allocated one by one need an interchange, not another layout" {
    flawed separate_rows -O2
    first kind kind=loop-nesting 'object=^amounts' 'advice=^Interchange' 'advice=.cell. loop' 'advice=.species. loop'
    fixed_loses 'loop-nesting|utilization'
}

@test "an interchange is advised only where the dependence allows it" {
    flawed skewed_columns -O2 -DSKEW=-1
    first kind kind=loop-nesting 'object=^cost$' 'advice=^Interchange' 'advice=no proof'
    flawed skewed_columns -O2 -DSKEW=1
    no_rows 'advice=(?i)interchange(?! may change the result)|^Move the loop' <issues.csv
}

@test "an element that a store might change is hoisted out of an integer loop" {
    flawed reloaded_element -O3
    first kind kind=not-vectorized 'object=^row$' advice=Hoist
    fixed_loses not-vectorized
}

@test "tests for the edges are moved out of a loop" {
    flawed edge_tests -O2 -fopenmp-simd
    first kind kind=not-vectorized 'advice=first or last element'
    fixed_loses not-vectorized
}

@test "a recurrence gets a wavefront with the lag that its reach needs, and no vectors" {
    flawed wavefront -O3
    first kind kind=dependency-chain 'object=^heat$' advice=wavefront 'advice=\b3 elements' 'advice=.y. loop'
    is_bound_by dependency-chain
    no_rows 'kind=not-vectorized|build-flags' <issues.csv
    fixed_loses dependency-chain
}

@test "a fusion names the lag without which the result would change" {
    flawed lagging_fusion -O3
    first kind kind=loop-fusion 'object=^(shift|stress)$' 'advice=\b2 rows'
    fixed_loses loop-fusion
}

@test "a series of loops is one fusion, up to a loop that needs a later element of the first" {
    flawed four_steps -O3 -march=native
    same 1 "$(grep -c 'Fuse the 4 loops from four_steps.c:14 to line 20' issues.csv)"
    flawed four_steps -O3 -march=native -DAHEAD=40
    same 1 "$(grep -c 'Fuse the 3 loops from four_steps.c:14 to line 18' issues.csv)"
}

@test "a chase is bound by latency" {
    flawed ring -O2
    first kind kind=random-access 'object=^links$'
    is_bound_by 'miss-latency|tlb-misses'
}

@test "filters advance side by side, with no lag and the same result" {
    example filters/filters singly
    first advice kind=dependency-chain 'object=^signal$' 'advice=.channel. loop' | lacks wavefront 'side by side'
    is_bound_by dependency-chain
    same "$(./filters/filters together 5)" "$(./filters/filters singly 5)"
    example filters/filters together
    no_rows kind=dependency-chain <issues.csv
}

@test "gradient divides by a steady spacing until it multiplies" {
    example gradient/gradient divide
    first kind kind=repeated-division advice=reciprocal advice=rounding
    is_bound_by divides
    example gradient/gradient multiply
    no_rows kind=repeated-division <issues.csv
}

@test "springs is advised the flags that it lacks, and none that it has" {
    example springs/springs-debug swing
    first kind kind=build-flags advice=-O3 evidence=-O0
    example springs/springs swing
    first kind kind=build-flags advice=-march=native
    example springs/springs-native swing
    no_rows 'advice=-O3|-march' <issues.csv
}

@test "decay is slowed by subnormal numbers until it cuts them off" {
    need make gcc
    make -s -f "$SOURCE/examples/Makefile" CC=gcc decay/decay
    # The echoes are subnormal after 900 steps.
    (($(trial_ms decay/decay subnormal 3000) > 10 * ($(trial_ms decay/decay cut 3000) + 1))) ||
        skip "this processor does not mind subnormal numbers"
    example decay/decay subnormal
    first kind kind=denormals 'object=^echo$'
    is_bound_by denormals
    example decay/decay cut
    no_rows kind=denormals <issues.csv
}
