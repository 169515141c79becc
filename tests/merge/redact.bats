#!/usr/bin/env bats
# spot-merge --redact
# bats file_tags=offline
load ../lib/common
load ../lib/merge

KEPT=$SOURCE/tests/profiles/format-1.h5

# contents FILE: its decompressed texts, and its own bytes, which have its attributes and its spare room.
contents() {
    profiles show "$1" '[run.texts for run in runs]'
    cat "$1"
}

# figures PROFILE: every number of every view, as rows in a fixed order.
figures() {
    spot-report --csv views "$1" 2>/dev/null
    "$PYTHON" -c 'import csv, glob, re
for name in sorted(glob.glob("views/*.csv")):
    for row in csv.DictReader(open(name)):
        numbers = [cell for column, cell in row.items() if column != "run" and re.fullmatch(r"-?[\d.]+(e[-+]\d+)?", cell)]
        if name != "views/source.csv" or row["time_s"] or row["fetches"]:
            print(name, numbers)' | sort
}

@test "a word planted in every text of a merged profile is gone, and no figure changes" {
    "$PYTHON" "$PROGRAMS/outputs/plant.py" "$KEPT" planted.h5 SECRET
    contents planted.h5 | grep -ac SECRET
    spot-merge --redact planted.h5
    contents spot.h5 | lacks 'SECRET|files/|/example' 'halo\.c'
    shows spot.h5 '{rank.pid for rank in ranks}, source_lines, "variables" in dir()' '({0}, [], False)'
    figures planted.h5 >before
    [ "$(wc -l <before)" -gt 500 ]
    figures spot.h5 | diff before -
    [[ $(cell file <views/loops.csv | head -n 1) == folder*/halo.c ]]
    [[ $(cell function <views/loops.csv | head -n 1) == 'relax._omp_fn.0<(lambda at folder'*'/a.cpp:1:2), folder'*'/p.T>::operator/' ]]
}

@test "rank files of a real run: nothing comes back in a later merge, and the report gives no false advice" {
    mkdir 'SECRET home'
    cp "$PROGRAMS/keeper/steps.c" 'SECRET home'
    echo '/* SECRET text */' | sed -i '/^static inline .* compute/r /dev/stdin' 'SECRET home/steps.c'
    cc -O1 -g -D_GNU_SOURCE "$PWD/SECRET home/steps.c" -o 'SECRET home/steps'
    touch -d tomorrow 'SECRET home/steps.c'
    spotted SPOT_MODE=time SPOT_DIR='SECRET ranks' SPOT_LABEL='SECRET label' SLURM_JOB_NAME=SECRET SLURM_JOB_ID=987654321 \
        SPOT_EVENTS=SECRET SPOT_SYSFS=/SECRET 'SECRET home/steps' spin 0.2 say SECRET
    spot-merge -o plain.h5 'SECRET ranks'
    shows plain.h5 'any("SECRET text" in line.text for line in source_lines)' True
    spot-merge --redact 'SECRET ranks'
    contents spot.h5 | lacks "SECRET|987654321|$PWD|sink \\* 0\\.5" 'steps\.c'
    shows spot.h5 'ranks[0].host' host1
    (cd 'SECRET home' && spot-merge --search . -o ../again.h5 ../spot.h5)
    cmp spot.h5 again.h5
    { spot-report && spot-report --view source; } | tr -s ' \n' ' ' >report
    lacks ' -g|--search|spot-merge adds' 'This profile is redacted.*steps.c:.*is redacted, so it holds no source' <report
}

@test "hosts, commands and labels stay distinct or equal, and parts that were redacted apart are not added" {
    "$PYTHON" "$PROGRAMS/outputs/plant.py" "$KEPT" a.h5 ONE
    "$PYTHON" "$PROGRAMS/outputs/plant.py" "$KEPT" b.h5 TWO
    "$PYTHON" "$PROGRAMS/outputs/plant.py" "$KEPT" c.h5 TWO
    "$PYTHON" -c 'import h5py, numpy; h5py.File("c.h5", "a")["run_0"].attrs["id"] = numpy.bytes_("3")'
    spot-merge --redact a.h5 b.h5 c.h5
    shows spot.h5 '[len({getattr(run.ranks[0], name) for run in runs}) for name in ("host", "command", "label")]' '[2, 2, 2]'
    same "$(spot-report --view scaling --format csv | cell repeats | sort | xargs)" '1 2'
    for rank in 0 1; do
        profiles rank rank.h5 rank=$rank size=2
        spot-merge --redact -o part$rank.h5 rank.h5
    done
    spot-merge part?.h5
    shows spot.h5 '[len(run.ranks) for run in runs]' '[1, 1]'
}
