# What the benchmarks share. Reads the argument BUILD, and moves to an empty folder.
# shellcheck disable=SC2034 # the scripts use these
set -eu -o pipefail
[ $# -gt 0 ] || {
    grep -om 1 'Usage: .*' "$0" >&2
    exit 2
}
build=$(realpath "$1")
bench=$(realpath "$(dirname "${BASH_SOURCE[0]}")")
tests=$(realpath "$bench/../tests")
spot=(env LD_PRELOAD="$build/lib/libspot.so")
export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 OMPI_MCA_pml=ob1 OMPI_MCA_btl=self,vader LC_ALL=C

# need COMMAND:PACKAGE...
need() {
    local tool
    for tool; do
        command -v "${tool%:*}" >/dev/null || [[ $tool == /* && -e ${tool%:*} ]] || {
            echo "$0: ${tool%:*} is missing; install the package ${tool#*:}" >&2
            exit 2
        }
    done
}

# summarize COLUMN: the median and range of a column of the file `rounds`.
summarize() {
    cut -d' ' -f"$1" rounds | sort -g |
        awk '{ all[NR] = $1 } END { printf "%s (%s to %s)", all[int((NR + 1) / 2)], all[1], all[NR] }'
}

# with_columns COUNT: passes lines on, and fails at one that lacks a figure.
with_columns() {
    awk -v count="$1" -v name="$0" 'NF != count { print name ": a run failed" >"/dev/stderr"; exit 1 } 1'
}

folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT
cd "$folder"
