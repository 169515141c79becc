# Reads the instruction groups of a small program that ran in full mode.

# groups_of PROGRAM FLAG...: leaves the file groups.csv.
groups_of() {
    need_translator
    gcc -O2 -g "${@:2}" -o program "$PROGRAMS/$1.c"
    spotted SPOT_MODE=full ./program
    spot-report --view groups --cache 32K --format csv run_*.h5 >groups.csv
}

# of OBJECT COLUMN
of() {
    cell "$2" "object=^$1\$" <groups.csv
}
