# Profiles for the tests of spot-report.

# shellcheck disable=SC2016 # it must reach the profile as it stands
export AWKWARD_LABEL='=HYPERLINK("x"), <script>document.title="hit"</script>; {{script}} $(id) é'

# Makes $AWKWARD: a C++ program, with a formula, markup and a terminal escape in its label, command and source.
profile_awkward_program() {
    export AWKWARD=$BATS_FILE_TMPDIR/awkward.h5
    (
        mkdir "$BATS_FILE_TMPDIR/awkward" && cd "$BATS_FILE_TMPDIR/awkward" || exit
        cp "$PROGRAMS/report/awkward.cpp" "+a,'b<i>.cpp"
        g++ -O1 -g ./+a*.cpp -o awkward &&
            spotted SPOT_MODE=full SPOT_LABEL="$AWKWARD_LABEL" ./awkward 0.6 1500 $'\e[2J\e]0;hit\a' >/dev/null &&
            spot-merge -o "$AWKWARD" run_*.h5
    )
}

# The views, one to a line.
view_names() {
    spot-report --help | sed -n '/^Views:/,/^$/s/^  \([a-z]*\) .*/\1/p' | some
}
