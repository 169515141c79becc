# What the MPI tests share. A family is openmpi or mpich, as Debian names their commands.
export OMPI_MCA_mpi_yield_when_idle=1 OMPI_MCA_hwloc_base_binding_policy=none OMP_NUM_THREADS=1
export PRTE_MCA_hwloc_default_binding_policy=none
MPI_PROGRAMS=$PROGRAMS/mpi

# build FAMILY COMPILER NAME ARGUMENT...: compiles once for each test file, and sets `program`.
build() {
    need "$2.$1" "mpirun.$1"
    family=$1
    program=$BATS_FILE_TMPDIR/$1/$3
    mkdir -p "${program%/*}"
    [ -x "$program" ] || "$2.$1" -O1 -g -I"$SOURCE" -o "$program" "${@:4}"
}

# launch RANKS [VARIABLE=VALUE...] COMMAND...: under spot, with the family last built for.
launch() {
    rm -f run_*.h5 spot.h5
    watched timeout 120 "mpirun.$family" -n "$1" env LD_PRELOAD="$LIBSPOT" "${@:2}"
}

# view NAME [OPTION...]: as CSV, of the run in this folder.
view() {
    [ -f spot.h5 ] || spot-merge run_*.h5 2>/dev/null
    spot-report --view "$1" --format csv "${@:2}" spot.h5
}

# figure METRIC: one value of its summary.
figure() {
    view summary | cell value "metric=^$1\$"
}

# The identities are exact, but for the rounding of the CSV.
factors_multiply() {
    view summary >summary.csv
    value() { cell value "metric=^$1\$" <summary.csv; }
    holds "$(value parallel_efficiency) > 0 && $(value parallel_efficiency) <= 1"
    near "$(value mpi_load_balance) * $(value mpi_communication_efficiency) * $(value openmp_efficiency)" \
        "$(value parallel_efficiency)" "$CSV_ROUNDING"
    same "$(cell value 'metric=^(compute|mpi|openmp_wait|serial|io|kernel)_share$' <summary.csv | wc -l)" 6
    near "$(cell value 'metric=^(compute|mpi|openmp_wait|serial|io|kernel)_share$' <summary.csv | sum)" 1 "$CSV_ROUNDING"
}

# total COLUMN CALL [OPTION...]: over all sites of a call.
total() {
    view mpi "${@:3}" | cell "$1" "call=^$2\$" | sum
}

# matches_hand_count NAME: compares all calls and the whole matrix with NAME.expected.
matches_hand_count() {
    {
        view mpi | "$PYTHON" -IS "$MPI_PROGRAMS/totals.py"
        view traffic | tail -n +2 | tr -d '\r' | tr , ' ' | sort
    } | diff "$MPI_PROGRAMS/$1.expected" -
}
