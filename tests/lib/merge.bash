# What the tests of merging and naming share.

# profiles COMMAND FILE...: see profiles.py.
profiles() {
    "$PYTHON" "$PROGRAMS/merge/profiles.py" "$@"
}

setup() {
    cd "$BATS_TEST_TMPDIR" || return
    "$PYTHON" -c 'import importlib.util as u; exit(not u.find_spec("h5py"))' || skip "h5py is not installed"
}

# shows FILE EXPRESSION EXPECTED
shows() {
    local value
    value=$(profiles show "$1" "$2")
    same "$value" "$3"
}
