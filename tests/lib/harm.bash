# Compares runs under spot with native ones.

# outcome COMMAND...: prints what a command wrote, and how it ended.
outcome() {
    local status=0
    timeout -s KILL 120 "$@" 2>&1 || status=$?
    echo "status $status"
}

# unchanged COMMAND...: fails unless it has its native outcome in every mode, with windows as frequent as can be.
# The native run must end with the status in ENDS, or else 0. PRELOAD may put other libraries around spot.
# Each mode leaves its profile in a folder of its name.
unchanged() {
    local mode
    outcome "$@" >native
    same "$(tail -n 1 native)" "status ${ENDS:-0}" || ! cat native || return
    for mode in sample count full; do
        echo "SPOT_MODE=$mode $*"
        outcome env LD_PRELOAD="${PRELOAD:-$LIBSPOT}" SPOT_MODE=$mode SPOT_DIR=$mode SPOT_OVERHEAD=50 \
            SPOT_CHECKPOINT=100ms "$@" >spotted
        diff native spotted || return
    done
}
