# What the tests of the keeper, of energy, of counters and of batch jobs share.

# Builds steps, and steps-FAMILY for each MPI family given that is installed, onto the PATH.
build_steps() {
    local family flags=(-O1 -g -D_GNU_SOURCE "$PROGRAMS/keeper/steps.c")
    cc "${flags[@]}" -o "$BATS_FILE_TMPDIR/steps"
    cc "$PROGRAMS/keeper/deny.c" -o "$BATS_FILE_TMPDIR/deny"
    for family; do
        if command -v "mpicc.$family" >/dev/null; then
            "mpicc.$family" -DWITH_MPI "${flags[@]}" -o "$BATS_FILE_TMPDIR/steps-$family"
        fi
    done
    export PATH=$BATS_FILE_TMPDIR:$PATH OMPI_MCA_mpi_yield_when_idle=1
}

# ranks N ARGUMENT...: runs steps on N ranks of Open MPI, under spot.
ranks() {
    watched timeout 100 mpirun.openmpi --bind-to none -n "$1" -x LD_PRELOAD="$LIBSPOT" steps-openmpi "${@:2}"
}

# eventually COMMAND...: tries it for half a minute.
eventually() {
    local deadline=$((SECONDS + 30))
    until "$@"; do
        [ $SECONDS -lt $deadline ] || return 1
        sleep 0.02
    done
}

# files N [PATTERN]: whether there are so many rank files.
files() {
    [ "$(compgen -G "${2:-run_*.h5}" | wc -l)" -eq "$1" ]
}

# The keeper of the rank with this process id: the one that has its segment.
keeper_of() {
    local segment
    segment=$(awk '/SYSV/ { print $5; exit }' "/proc/$1/maps")
    pgrep -oxf "spot-write --keep $segment"
}

has_ended() {
    ! grep -qs '^State:.[^Z]' "/proc/$1/status"
}

# start_steps ARGUMENT...: starts steps in the background behind the command in `wrappers`, waits for its first file, and
# sets rank and keeper.
# shellcheck disable=SC2154,SC2034 # the caller sets wrappers and reads keeper
start_steps() {
    SPOT_CHECKPOINT=${SPOT_CHECKPOINT:-200ms} "${wrappers[@]}" env LD_PRELOAD="$LIBSPOT" steps "$@" 3>&- &
    rank=$!
    eventually files 1 "${SPOT_DIR:-.}/run_*.h5"
    keeper=$(keeper_of $rank)
}

# copy_installation PREFIX
copy_installation() {
    mkdir -p "$1/lib/spot"
    cp -r "$SPOT_BUILD/bin" "$1"
    cp "$LIBSPOT" "$1/lib"
    cp "$SPOT_BUILD"/lib/spot/* "$1/lib/spot"
}

# runs COLUMN: that column of the view runs, for the rank files here, on one line.
runs() {
    spot-report --view runs --format csv run_*.h5 2>/dev/null | cell "$1" | paste -sd ' '
}

# spun_s PROFILE...: the CPU time of the step spin.
spun_s() {
    spot-report --view functions --format csv "$@" | cell self_s 'function=^spin$' | sum
}

# Runs a command that file permissions bind, even as root.
unprivileged() {
    if [ "$(id -u)" -eq 0 ]; then
        setpriv --bounding-set=-dac_override,-dac_read_search --inh-caps=-all "$@"
    else
        "$@"
    fi
}

# Builds the stand-in for PAPI in the folder FAKE_PAPI, under the name that spot-write opens.
build_fake_papi() {
    local name
    name=$(grep -aom 1 'libpapi\.so[.0-9]*' "$SPOT_BUILD/lib/spot/spot-write" | head -n 1)
    export FAKE_PAPI=$BATS_FILE_TMPDIR/fake
    mkdir "$FAKE_PAPI"
    cc -shared -fPIC "$PROGRAMS/keeper/fake_papi.c" -o "$FAKE_PAPI/$name"
}
