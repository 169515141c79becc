# What the tests of merging and naming share.

# profiles COMMAND FILE...: see profiles.py.
profiles() {
    OPENBLAS_NUM_THREADS=1 watched "$PYTHON" "$PROGRAMS/merge/profiles.py" "$@"
}

setup() {
    cd "$BATS_TEST_TMPDIR" || return
    [ -e "$BATS_FILE_TMPDIR/has-h5py" ] || "$PYTHON" -c 'import importlib.util as u; exit(not u.find_spec("h5py"))' ||
        skip "h5py is not installed"
    : >"$BATS_FILE_TMPDIR/has-h5py"
}

# shows FILE EXPRESSION EXPECTED [EXPRESSION EXPECTED...]: h5py is slow to load, so one call takes several.
shows() {
    local file=$1 expressions=() expected=
    while shift && [ $# -gt 0 ]; do
        expressions+=("$1")
        shift
        expected+=$1$'\n'
    done
    same "$(profiles show "$file" "${expressions[@]}")" "${expected%$'\n'}"
}
