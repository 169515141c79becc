# Loaded by every .bats file. SPOT_BUILD names a build folder or an installation.
bats_require_minimum_version 1.5.0

: "${SPOT_BUILD:?run the tests through tests/run or make check}"
SOURCE=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
export SOURCE
export PROGRAMS=$SOURCE/tests/programs
export LIBSPOT=$SPOT_BUILD/lib/libspot.so
export PATH=$SPOT_BUILD/bin:$PATH
export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1
export OMPI_MCA_rmaps_base_oversubscribe=1 PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe
# Tests stay on one machine; probing for network hardware would only slow each launch.
export OMPI_MCA_pml=ob1 OMPI_MCA_btl=self,vader
# Open MPI removes its shared session folder as it ends, under the feet of a launch in another test file.
export OMPI_MCA_orte_tmpdir_base=${BATS_FILE_TMPDIR:-/tmp}

# Each test starts in an empty folder of its own.
setup() {
    cd "$BATS_TEST_TMPDIR" || return
}

# need COMMAND...: skips the test unless all are installed.
need() {
    local name
    for name; do
        command -v "$name" >/dev/null || skip "$name is not installed"
    done
}

need_translator() {
    grep -qs '^#define HAVE_TRANSLATOR' "$SPOT_BUILD/config.h" || skip "built without the translator"
}

# spotted [VARIABLE=VALUE...] COMMAND...: runs a command under spot.
spotted() {
    env LD_PRELOAD="$LIBSPOT" "$@"
}

# cell COLUMN [COLUMN=REGEX...]: prints a column of the CSV on standard input, for the rows that match.
# The system's Python comes first, since a version manager's shim takes ten times as long to start.
cell() {
    PATH=/usr/bin:$PATH python3 -S "$SOURCE/tests/lib/cell.py" "$@"
}

# metric NAME FILE [OPTION...]: prints one value of the summary.
metric() {
    spot-report --view summary --format csv "${@:2}" | cell value "metric=^$1\$"
}

# The sum of the numbers on standard input.
sum() {
    awk '{ sum += $1 } END { printf "%.15g\n", sum }'
}

# line_of FILE TEXT: the number of the line with that text, in a file under tests/programs.
line_of() {
    grep -n -F "$2" "$PROGRAMS/$1" | cut -d: -f1
}

# same VALUE EXPECTED: fails, and says so, unless they are the same text.
same() {
    [ "$1" = "$2" ] || {
        echo "got '$1', expected '$2'" >&2
        return 1
    }
}

# holds EXPRESSION: fails, and says so, unless the arithmetic comparison is true.
holds() {
    awk "BEGIN { exit !($1) }" || {
        echo "does not hold: $1" >&2
        return 1
    }
}

# near VALUE EXPECTED SHARE: fails unless the value is within that share of what was expected.
near() {
    holds "(($1) - ($2)) ^ 2 <= (($3) * ($2)) ^ 2"
}

# The packages of h5py and mpi4py serve the system's Python, which need not be the first on the path.
PYTHON=$(command -v /usr/bin/python3 python3 | head -n 1)
export PYTHON

# These files are yet to be converted to the checks that replace those above.
UNCONVERTED="
advice advice_views run slurm sweep bundles cache estimates shared_cache translator vectors company harm limits
stacks paths paths_times paths_triggers paths_waits fuzz counters energy file_size identity keeper late_files
lineage obstacles format merge naming redact mpi_applications mpi_bindings mpi_pitfalls mpi_polls mpi_report openmp
compare odd_text outputs page report roofline scaling spreadsheets views install setup
"
# shellcheck source=checks.bash
[[ $UNCONVERTED == *[[:space:]]"$(basename "$BATS_TEST_FILENAME" .bats)"[[:space:]]* ]] ||
    source "$SOURCE/tests/lib/checks.bash"
