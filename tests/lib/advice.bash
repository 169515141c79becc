# Builds, runs and judges the cases of tests/programs/advice, for the tests and for bench/accuracy/advice.
# Load tests/lib/common.bash's variables first. case.h there says what a case is.

CASES=$PROGRAMS/advice
export OMP_WAIT_POLICY=passive

# build_case FILE gcc|clang FLAG...: leaves the program as ./case. Fortran always goes to gfortran.
build_case() {
    local file=$1 family=$2 compiler openmp=()
    shift 2
    case $family:${file##*.} in
    *:f90) compiler=gfortran ;;
    gcc:cpp) compiler=g++ ;;
    clang:cpp) compiler=clang++ ;;
    *) compiler=$family ;;
    esac
    grep -qE '(pragma |!\$)omp' "$file" && openmp=(-fopenmp)
    [ -f driver.o ] || gcc -O2 -c "$CASES/driver.c"
    "$compiler" -g -gdwarf-4 "$@" "${openmp[@]}" -I"$CASES" "$file" driver.o -pthread -lm -o case
}

case_target() {
    sed -n 's/.*target: \(--[^*]*[^* ]\).*/\1/p' "$1" | grep . || echo --cache 64K
}

# case_issues FILE flawed|fixed [MODE REPEATS]: runs ./case, by default twice in full mode, and leaves its cache issues in VERSION.csv.
case_issues() {
    rm -rf profile
    timeout 120 env LD_PRELOAD="$LIBSPOT" SPOT_MODE="${3:-full}" SPOT_DIR=profile ./case "$2" "${4:-2}" || return
    # shellcheck disable=SC2046 # the target is several words
    spot-report --view issues --format csv $(case_target "$1") profile/*.h5 >"$2.csv"
}

# The rows that are cache issues in the code under test.
CACHE_ISSUE=('class=slowspot|opportunity' 'kind=^(?!not-vectorized)' 'function=^(?!prepare|shuffle|_GLOBAL__)')

# kinds_in CSV [COLUMN=REGEX...]: the kinds of those, worst first.
kinds_in() {
    issues_column kind "$@"
}

issues_column() {
    "${PYTHON:-python3}" -IS "$SOURCE/tests/lib/table.py" list "$1" "${CACHE_ISSUE[@]}" "${@:3}" <"$2"
}

# is_found KIND: whether it is among the first two issues of its loop in the flawed version.
is_found() {
    local loop
    loop=$(issues_column loop flawed.csv "kind=^$1\$" | head -n 1)
    [ -n "$loop" ] && kinds_in flawed.csv "loop=^$loop\$" | head -n 2 | grep -qx "$1"
}

is_gone() {
    "${PYTHON:-python3}" -IS "$SOURCE/tests/lib/table.py" no_rows "${CACHE_ISSUE[@]}" "kind=^$1\$" <fixed.csv
}
