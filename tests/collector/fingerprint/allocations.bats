#!/usr/bin/env bats
# The sites and sizes of allocations.
load ../../lib/common

setup_file() {
    need_translator
    cd "$BATS_FILE_TMPDIR" || return
    gcc -O1 -g -o allocations "$PROGRAMS/cache/allocations.c"
    spotted SPOT_MODE=full ./allocations
    spot-report --view objects --format csv --top 0 run_*.h5 >objects.csv
}

# sizes_match MARK COUNT: that many lines of the program have the mark, and each has made an object of the size there.
sizes_match() {
    local line name bytes
    grep -no "/\* $1: .* \*/" "$PROGRAMS/cache/allocations.c" >marks
    same "$(wc -l <marks)" "$2"
    while IFS=': ' read -r line _ _ name bytes _; do
        same "$name $(cell bytes 'file=allocations.c$' "line=^$line\$" <"$BATS_FILE_TMPDIR/objects.csv")" "$name $bytes"
    done < <(some <marks)
}

@test "each of libc's allocators makes an object of the size that was asked for" {
    sizes_match allocator 8
}

@test "a site's size is the most that it held at one time" {
    sizes_match repeated 4
}
