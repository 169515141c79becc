#!/usr/bin/env bats
# The range of the fetches where windows lay within single sweeps, on runs with given contents.
# bats file_tags=offline
load ../lib/common
load ../lib/merge
load ../lib/made_up

SWEPT_LINES=$((1000 * 128 * 1024 * 1024 / 64))

# second_sweep STRIDE: two instructions take turns to sweep 128 MiB, 1000 times each, the second with this stride.
# Each of 200 windows got through 64 MiB. Leaves the second's row for a cache of 32 MiB in loop.csv.
second_sweep() {
    made_up run.h5 <<END
add_rank(0, 1, 20, mode=ENUMS["mode"].sample, peak_memory_bytes=140 << 20)
add_thread(0, 0, work=20)
add("windows", count_windows=1000, count_s=4, trace_windows=200, trace_s=1, covered_s=20)
add("objects", object=4, kind=ENUMS["object_kind"].allocation, bytes=128 << 20, live_bytes=128 << 20)
window_lines, sizes = 1 << 20, [(8 + 4 * (size % 2)) << 10 + size // 2 for size in range(35)] + [2 << 30]
for offset, stride in (0x10, 8), (0x20, $1):
    source, accesses, traced = dict(code=code(offset), object=4), 8 * $SWEPT_LINES, 100 * 8 * window_lines
    add("samples", code=code(offset), samples=2500, time_s=10)
    add("instructions", code=code(offset), traits=1, access_bytes=8, executions=accesses, accesses=accesses,
        counted=accesses / 5, traced=traced, traced_accesses=traced, weighted=traced,
        weighted_squares=traced ** 2 / 100 / 2 ** 20)
    add("touches", accesses=traced, **source)
    add("patterns", steps={0: 10000}, **source)
    add("strides", stride=stride % 2 ** 64, steps=10000, longest=10000, **source)
    for tier, every in enumerate([32, 128, 512]):
        unknown = dict(enumerate(100 * min(size // 64, window_lines) for size in sizes[12 * tier:][:12]))
        add("fetches", tier=tier, samples=100 * window_lines / every, unknown=unknown,
            fetches={size: 100 * window_lines - lines for size, lines in unknown.items()},
            used_bytes=dict.fromkeys(unknown, 6400 * window_lines), **source)
END
    spot-report --view loops --format csv --cache 32M run.h5 >loop.csv
}

figure() {
    cell "$1" 'function=0x20' <loop.csv
}

@test "a sweep that follows one in the same direction fetches every line" {
    second_sweep 8
    same "$(figure basis)" sampled
    holds "$(figure fetches_low) <= $SWEPT_LINES && $SWEPT_LINES <= $(figure fetches_high)"
}

@test "one that turns round finds a cacheful, and the range allows for that" {
    second_sweep -8
    same "$(figure basis)" weak
    holds "$(figure fetches_low) <= 0.75 * $SWEPT_LINES && 0.75 * $SWEPT_LINES <= $(figure fetches_high)"
}
