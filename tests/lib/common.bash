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

# shellcheck source=checks.bash
source "$SOURCE/tests/lib/checks.bash"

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

# metric NAME FILE [OPTION...]: prints one value of the summary.
metric() {
    spot-report --view summary --format csv "${@:2}" | cell value "metric=^$1\$"
}

# unmeasured NAME FILE [OPTION...]: fails unless the summary has that metric, and no value for it.
unmeasured() {
    spot-report --view summary --format csv "${@:2}" | blank value "metric=^$1\$"
}

# line_of FILE TEXT: the number of the line with that text, in a file under tests/programs.
line_of() {
    grep -n -F "$2" "$PROGRAMS/$1" | cut -d: -f1 | some
}
