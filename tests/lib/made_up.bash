# Runs with given contents, whose figures follow from a formula. Needs merge.bash.

# made_up FILE: writes the run that the script on standard input describes; see made_up.py.
made_up() {
    "$PYTHON" -B "$PROGRAMS/report/made_up.py" "$1"
}

# equals VALUE FORMULA: as nearly as the nine digits of a CSV file allow.
equals() {
    near "$1" "$2" 1e-7
}
