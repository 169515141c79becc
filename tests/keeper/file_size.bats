# A rank with many threads and much code: its file stays small, and says what it gave up.
load ../lib/common

# Kept apart, these threads would take about 4.4 MB.
THREADS=102
LOADS=300

setup_file() {
    need_translator
    cd "$BATS_FILE_TMPDIR" || return
    awk -v threads=$THREADS -v functions=60 -v loads=$LOADS -f "$PROGRAMS/keeper/crowd.awk" >crowd.c
    gcc -O1 -g -pthread -o crowd crowd.c
    spotted SPOT_MODE=full SPOT_DIR=ranks ./crowd
    spot-merge -o spot.h5 ranks 2>/dev/null
}

setup() {
    cd "$BATS_FILE_TMPDIR" || return
}

@test "the file is under 4 MB, and has every thread" {
    holds "$(stat -c %s ranks/run_*.h5) < 4000000"
    holds "$(spot-report --view threads --format csv spot.h5 | rows) == $THREADS"
}

@test "loops and calls keep the counts of all threads" {
    spot-report --view loops --format csv spot.h5 >loops.csv
    holds "$(cell accesses 'function=^f3$' loop=^loop <loops.csv) == $THREADS * $LOADS"
    holds "$(cell accesses 'function=^f4$' loop=^loop <loops.csv) == 2 * $THREADS * $LOADS"
    holds "$(spot-report --view functions --format csv spot.h5 | cell calls 'function=^f4$') == $THREADS"
}

@test "a single thread has no counts, and the report says why" {
    for option in --thread=0 --thread=5 --by=thread; do
        run -0 --separate-stderr spot-report --view loops --format csv "$option" spot.h5
        # shellcheck disable=SC2154 # set by run
        [[ $stderr == *"only as sums over its threads"* ]]
        no_rows accesses=. <<<"$output"
    done
}
