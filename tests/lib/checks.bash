# Checks that cannot pass on nothing. tests/lib/helpers.bats shows each at work, and scripts/check-tests refuses the
# ways around them.
#
#   To check                      Write
#   a value                       same, holds, near or within, on "$(... | cell COLUMN FILTER...)"
#   that no row matches           ... | no_rows FILTER...
#   that cells are empty          ... | blank COLUMN FILTER...
#   that a text lacks something   ... | lacks UNWANTED PRESENT
#   that nothing is printed       silent COMMAND...
#   that a command fails          run -STATUS COMMAND...
#   each of a list                for each in $(... | some)

# The system's Python comes first: the packages of h5py and mpi4py serve it, and a version manager's shim is slow.
PYTHON=$(command -v /usr/bin/python3 python3 | head -n 1)
export PYTHON

# fault MESSAGE: fails the test, also from a substitution, a pipeline or a condition, where a status would be lost.
fault() {
    echo "$1" >>"$BATS_RUN_TMPDIR/faults.$$"
    kill -USR1 $$
    return 1
}
trap 'cat "$BATS_RUN_TMPDIR/faults.$$" >&2; exit 1' USR1

# watched COMMAND...: its failure is a fault in a subshell, unless `run` is there to take the status.
watched() {
    local status=0
    command "$@" || status=$?
    if [[ $status -ne 0 && $BASHPID -ne $$ && " ${FUNCNAME[*]} " != *" run "* ]]; then
        fault "status $status from: $*" || true
    fi
    return $status
}

# To send one of these a signal, start it as `env spot-run ... &`. Its path is `type -P spot-run`.
spot-merge() { watched spot-merge "$@"; }
spot-report() { watched spot-report "$@"; }
spot-roofs() { watched spot-roofs "$@"; }
spot-run() { watched spot-run "$@"; }
spot-sweep() { watched spot-sweep "$@"; }

# spotted [VARIABLE=VALUE...] COMMAND...: runs a command under spot.
spotted() {
    watched env LD_PRELOAD="$LIBSPOT" "$@"
}

# ask_table QUESTION ARGUMENT...: see table.py.
ask_table() {
    local complaint
    { complaint=$("$PYTHON" -IS "$SOURCE/tests/lib/table.py" "$@" 2>&1 >&4); } 4>&1 || fault "$*: $complaint"
}

# These read CSV on standard input, which must have a header with every column that is named. A FILTER is COLUMN=REGEX.

# cell COLUMN [FILTER...]: prints that column of the rows that match. There must be one at least.
cell() { ask_table cell "$@"; }

# rows [FILTER...]: prints how many match.
rows() { ask_table rows "$@"; }

# no_rows [FILTER...]: fails if any matches.
no_rows() { ask_table no_rows "$@"; }

# blank COLUMN [FILTER...]: fails unless some rows match, and all of them are empty in that column.
blank() { ask_table blank "$@"; }

# lacks UNWANTED PRESENT: fails if standard input matches the first extended regular expression. It must match the
# second, which shows that it is the text that was meant.
lacks() {
    local text
    text=$(tr -d '\0')
    [[ -n $text && -n ${2:-} ]] && grep -aqE -- "$2" <<<"$text" || fault "lacks: no '${2:-}' in: $text" || return
    ! grep -aE -- "$1" <<<"$text" >&2 || fault "lacks: found '$1'"
}

# silent COMMAND...: fails unless it succeeds and prints nothing.
silent() {
    local said
    said=$("$@" 2>&1) || fault "status $? from: $*: $said" || return
    [ -z "$said" ] || fault "$* printed: $said"
}

# some: copies standard input, which must not be empty.
some() {
    grep . || fault "some: the list is empty"
}

NUMBER_REGEX='-?([0-9]+[.]?[0-9]*|[.][0-9]+)([eE][-+]?[0-9]+)?'

# sum: of the numbers on standard input, one to a line. There must be one at least.
sum() {
    awk -v number="^ *$NUMBER_REGEX\$" '$0 !~ number { bad = 1 } { sum += $1 }
        END { if (bad || !NR) exit 1; printf "%.15g\n", sum }' || fault "sum: no lines, or one that is not a number"
}

# same VALUE EXPECTED: fails, and says so, unless they are the same text. Neither may be empty.
same() {
    [[ $# -eq 2 && $1 == *[![:space:]]* && $2 == *[![:space:]]* ]] || fault "same: needs two texts: ${*@Q}" || return
    [ "$1" = "$2" ] || {
        echo "got '$1', expected '$2'" >&2
        return 1
    }
}

# holds COMPARISON: fails, and says so, unless it is true. It may have numbers, brackets, + - * / ^, && and ||.
# A subtraction has a blank on each side, so that it cannot turn into a sign when the first operand is missing.
holds() {
    local text=${1//$'\n'/ } operand="[ (]*${NUMBER_REGEX}[ )]*" operator='[+*/^]| - |[<>]=?|[=!]=|&&|[|][|]' verdict
    [[ $text =~ ^$operand(($operator)$operand)+$ ]] || fault "holds: an operand is missing or no number: $1" || return
    text=${text//^/**} text=${text//&&/ and } text=${text//||/ or }
    verdict=$("$PYTHON" -ISc "print(($text))" 2>&1) || true
    case $verdict in
    True) ;;
    False) echo "does not hold: $1" >&2 && return 1 ;;
    *) fault "holds: not a comparison: $1: $verdict" ;;
    esac
}

# The share by which a formula of CSV cells may be off, since each has nine digits.
export CSV_ROUNDING=1e-6

# within VALUE EXPECTED MARGIN: fails unless they differ by the margin at most. That is a plain number, not a formula.
within() {
    [[ $3 =~ ^$NUMBER_REGEX$ ]] || fault "within: the margin is not a plain number: $3" || return
    holds "(($1) - ($2)) ^ 2 <= $3 ^ 2"
}

# near VALUE EXPECTED SHARE: the same, with a margin that is that share of what was expected.
near() {
    [[ $3 =~ ^$NUMBER_REGEX$ ]] || fault "near: the share is not a plain number: $3" || return
    holds "(($1) - ($2)) ^ 2 <= ($3 * ($2)) ^ 2"
}
