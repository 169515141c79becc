#!/usr/bin/env bats
# When streaming stores are advised, and the traffic that they make.
# bats file_tags=offline
load ../lib/common

STORED_BYTES=$((8 * 2 * 1024 * 1024))

setup_file() {
    need_translator
    cd "$BATS_FILE_TMPDIR" || return
    gcc -O1 -g -o stores "$PROGRAMS/cache/stores.c"
    spotted SPOT_MODE=full ./stores
}

# view NAME [OPTION...]: leaves NAME.csv.
view() {
    spot-report --view "$1" --format csv --cache 64K "${@:2}" "$BATS_FILE_TMPDIR"/run_*.h5 >"$1.csv"
}

@test "they are advised for an array that nothing reads, and not for one that is read while it is cached" {
    view issues
    same "$(cell object 'kind=^non-temporal-store$' <issues.csv)" unread
}

@test "nor for one that is read in rows too short for the table of reuses" {
    local columns
    for columns in 256 1024; do
        gcc -O1 -g -DCOLUMNS=$columns -o stores "$PROGRAMS/cache/stores.c"
        spotted SPOT_MODE=full SPOT_DIR=$columns ./stores
        spot-report --view issues --format csv --cache 64K $columns/run_*.h5 >issues.csv
        same "$(cell object 'kind=^non-temporal-store$' <issues.csv)" unread
    done
}

@test "they fetch nothing, and write each line back once, whatever its size" {
    local line
    for line in 32 64 256; do
        view groups --line $line
        same "$(cell fetches 'object=^streamed$' <groups.csv)" 0
        # Streamed bytes are counted, not sampled: this allows for rounding alone.
        near "$(cell writebacks 'object=^streamed$' <groups.csv)" "$STORED_BYTES / $line" 1e-6
        same "$(cell writeback_utilization 'object=^streamed$' <groups.csv)" 1
    done
}
