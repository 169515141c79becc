#!/usr/bin/env bats
# The HTML page, in headless Chromium.
load ../lib/common
load ../lib/report

setup_file() {
    profile_awkward_program
}

# browse SCENARIO FILE: runs a function of page_test.py on a page.
browse() {
    need chromium chromedriver
    local interpreter
    for interpreter in "$PYTHON" python3 ''; do
        [ -n "$interpreter" ] || skip "python3-selenium is not installed"
        "$interpreter" -c 'import selenium' 2>/dev/null && break
    done
    timeout 240 "$interpreter" "$SOURCE/tests/report/page_test.py" "$@"
}

@test "the page is one file that names nothing outside itself" {
    spot-report -o page.html "$AWKWARD"
    same "$(ls)" page.html
    [ "$(grep -o '<script' page.html | wc -l)" -eq 1 ]
    grep -oE "(src|href)=['\"][^#].{4}|url\(|@import" page.html | sort -u >references
    same "$(cat references)" 'href="data:'
}

@test "issues, loops, source and curves lead to each other, and a user's text stays text" {
    need_translator
    spot-report -o page.html "$AWKWARD"
    browse serial_program page.html
}

@test "an MPI run has its time split, efficiencies and traffic matrix, and opens at the view asked for" {
    need mpicc mpirun
    mpicc -O2 -g -fopenmp "$SOURCE/examples/halo/halo.c" -o halo
    OMP_NUM_THREADS=1 mpirun --bind-to none -n 2 env LD_PRELOAD="$LIBSPOT" ./halo unbalanced 200 512
    spot-report --view traffic -o page.html run_*.h5
    browse mpi_program page.html
}

@test "the page for GROMACS stays under 5 MB" {
    need gmx
    "$SOURCE/tests/workloads/gromacs-water"
    OMP_WAIT_POLICY=passive timeout 200 env LD_PRELOAD="$LIBSPOT" \
        gmx -quiet mdrun -s water.tpr -ntmpi 1 -ntomp 2 -nsteps 60 -pin off >run.log 2>&1
    spot-report --watts 50,10 -o page.html run_*.h5
    grep -q nbnxm page.html
    [ "$(stat -c %s page.html)" -lt 5000000 ]
}
