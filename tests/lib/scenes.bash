# Plays the scenes of tests/programs/harm. Needs harm.bash.

# Each test finds what setup_file has built.
setup() {
    cd "$BATS_TEST_TMPDIR" || return
    ln -s "$BATS_FILE_TMPDIR"/* .
}

# build_scenes NAME [FLAG...]: builds a program of tests/programs/harm here.
build_scenes() {
    cc -O1 -g -pthread -Wl,-z,now "${@:2}" -o "$1" "$PROGRAMS/harm/$1.c" -ldl -lm
}

# scene PROGRAM NAME [STATUS]: plays a scene in every mode. It must end with the status and leave a profile.
scene() {
    rm -rf sample count full
    ENDS=${3:-0} unchanged "./$1" "$2"
    cat native
    [ "$(spot-report --view runs --format csv {sample,count,full}/run_*.h5 | rows)" -ge 3 ]
}

# counted_flops: prints the FLOPs that the last scene had in count mode.
counted_flops() {
    metric flops count/run_*.h5
}

# report_says TEXT [FOLDER]: the report on the last scene, in the default mode, has these words.
report_says() {
    spot-report "${2:-sample}"/run_*.h5 | tr -s ' \n' ' ' >report
    grep -qF "$1" report || ! cat report
}

# sampled_s FOLDER [COLUMN=REGEX...]: prints the time that samples found in the functions that match.
sampled_s() {
    spot-report --view functions --format csv "$1" | cell self_s "${@:2}" | sum
}
