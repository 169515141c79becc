#!/usr/bin/env bats
# Every view's CSV, opened in LibreOffice Calc.
load ../lib/common
load ../lib/report

setup_file() {
    profile_awkward_program
    mkdir "$BATS_FILE_TMPDIR/json"
    for view in $(view_names); do
        spot-report --view "$view" --watts 50,10 -o "$BATS_FILE_TMPDIR/json/$view.json" "$AWKWARD"
    done
}

# open_in_calc SEPARATOR LOCALE FILE...: converts the files to flat spreadsheets in tables/.
open_in_calc() {
    need soffice
    # The separator, quotes, UTF-8, from line 1, no column types, the locale; formulas are computed.
    timeout 200 soffice "-env:UserInstallation=file://$BATS_FILE_TMPDIR/calc" --headless \
        --infilter="CSV:$1,34,76,1,,$2,false,false,false,false,false,0,true" --convert-to fods --outdir tables "${@:3}"
}

# check_dialect DIALECT SEPARATOR LOCALE
check_dialect() {
    spot-report --csv tables --csv-dialect "$1" --watts 50,10 "$AWKWARD"
    echo '=1+1' >control.csv
    open_in_calc "$2" "$3" control.csv tables/*.csv
    same "$(grep -l table:formula tables/*.fods)" tables/control.fods
    cp "$BATS_FILE_TMPDIR"/json/*.json tables
    "$PYTHON" "$SOURCE/tests/lib/same_tables.py" --calc tables/*.json
}

@test "in English, numbers arrive as numbers, names in one cell, and no text as a formula" {
    check_dialect comma 44 1033
}

@test "in German, so they do with the semicolon dialect" {
    check_dialect semicolon 59 1031
}
