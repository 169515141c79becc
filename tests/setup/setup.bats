#!/usr/bin/env bats
# scripts/quickstart, scripts/test and what they call, on a machine whose packages come late and whose runs are cut short.
# The scripts are the real ones. The project that they build is tiny, and apt and dpkg are stand-ins.
# shellcheck disable=SC2016 # the texts are for make, m4 and other shells
load ../lib/common

setup() {
    need autoreconf automake pkg-config flock setsid
    cd "$BATS_TEST_TMPDIR" || return
    unset MAKEFLAGS MAKELEVEL CC CFLAGS CPPFLAGS MPICC
    mkdir -p project/{scripts,tests/lib} machine/{bin,installed,pkgconfig}
    export MACHINE=$PWD/machine PATH=$PWD/machine/bin:$PATH
    cd project || return
    cp -R "$SOURCE"/{autogen.sh,m4} .
    cp "$SOURCE"/scripts/{build,install-packages,packages.txt,quickstart,test} scripts
    cp "$SOURCE/tests/run" tests
    chmod -R u+w .
    for command in apt-cache apt-get dpkg dpkg-query sudo; do
        ln -s "$PROGRAMS/setup/packages" "$MACHINE/bin/$command"
    done
}

# A project whose program prints the prefix, the value of WORD, and whether configure found the command `extra`.
tiny_project() {
    cat >configure.ac <<'AC'
AC_INIT([tiny], [1])
AC_CONFIG_AUX_DIR([build-aux])
AC_CONFIG_HEADERS([config.h])
AM_INIT_AUTOMAKE([foreign no-dependencies])
AC_ARG_VAR([WORD], [a word])
AC_CHECK_PROG([EXTRA], [extra], [with], [without])
AC_CONFIG_FILES([Makefile])
AC_OUTPUT
AC
    cat >Makefile.am <<'AM'
noinst_DATA = result
CLEANFILES = result
result:
	printf '%s ' '$(prefix)' >$@
	test ! -e $(MACHINE)/fatal || kill -KILL 0
	echo '$(WORD)' $(EXTRA) >>$@
AM
}

# The same after autogen.sh, which is slow, and so runs only once for all tests that start there.
generated_project() {
    if [ ! -d "$BATS_FILE_TMPDIR/generated" ]; then
        tiny_project
        ./autogen.sh
        cp -a . "$BATS_FILE_TMPDIR/generated"
    fi
    cp -a "$BATS_FILE_TMPDIR/generated/." .
}

@test "scripts/test passes after scripts/quickstart, and sees the packages that came between them" {
    need mpicc mpirun
    pkg-config --exists cunit || skip "CUnit is not installed"
    [ -f "$SPOT_BUILD/config.status" ] || skip "not a build folder"
    local folder
    for folder in $(pkg-config --variable=pc_path pkg-config | tr : ' ' | some); do
        [ ! -d "$folder" ] || cp -Rsn "$folder/." "$MACHINE/pkgconfig"
    done
    rm -f "$MACHINE/pkgconfig/cunit.pc"
    export PKG_CONFIG_LIBDIR=$MACHINE/pkgconfig
    ! pkg-config --exists cunit || skip "CUnit is in PKG_CONFIG_PATH"
    printf '%s\n' 'Name: CUnit' 'Description:' 'Version: 2' 'Cflags: -DCAME_LATE=1' 'Libs: -lcunit' >"$MACHINE/cunit.pc"
    echo 'cp "$MACHINE/cunit.pc" "$MACHINE/pkgconfig"' >"$MACHINE/libcunit1-dev.postinst"

    # This hands on the options that configure needs on this machine.
    install -D "$SPOT_BUILD/config.status" build/config.status
    cp -R "$SOURCE"/{configure.ac,examples} .
    cp "$SOURCE"/tests/lib/unit.[ch] tests/lib
    cp "$PROGRAMS/setup/late.c" tests/lib
    cat >Makefile.am <<'AM'
AM_CPPFLAGS = $(CUNIT_CFLAGS)
check_PROGRAMS = tests/lib/late_test
tests_lib_late_test_SOURCES = tests/lib/late.c tests/lib/unit.c
tests_lib_late_test_LDADD = $(CUNIT_LIBS)
test-programs: $(check_PROGRAMS)
all-local:
	ln -sf $(SPOT_BUILD)/bin $(SPOT_BUILD)/lib .
AM
    scripts/quickstart
    [ -s build/quickstart/spot.html ]
    [ ! -e "$MACHINE/installed/libcunit1-dev" ]
    run -0 scripts/test
    same "${lines[-1]}" "1 passed, 0 failed, 0 skipped"
}

@test "a build is redone when configure finds something new, and only then" {
    tiny_project
    scripts/build build --prefix=/mine
    same "$(cat build/result)" "/mine  without"
    local before
    before=$(stat -c %y configure build/result)
    scripts/build build
    scripts/build build --prefix=/mine
    same "$(stat -c %y configure build/result)" "$before"

    ln -s /bin/true "$MACHINE/bin/extra"
    scripts/build build
    same "$(cat build/result)" "/mine  with"
}

@test "options add up, from configure by hand too; neither a refused one nor the environment is kept" {
    generated_project
    mkdir build
    (cd build && WORD=old ../configure --prefix='/my own')
    WORD=old scripts/build build
    WORD=new scripts/build build
    same "$(cat build/result)" "/my own new without"
    scripts/build build WORD='two words'
    run -1 scripts/build build --nonsense
    scripts/build build
    same "$(cat build/result)" "/my own two words without"
    scripts/build build --prefix=/other
    same "$(cat build/result)" "/other two words without"
}

@test "half-written files of autogen.sh and configure are replaced, and the options survive" {
    generated_project
    scripts/build build --prefix=/mine WORD=kept
    local files file
    for files in 'configure' 'Makefile.in aclocal.m4 autom4te.cache/*' 'build/config.status build/Makefile'; do
        for file in $files; do
            truncate -s $(($(stat -c %s "$file") / 8)) "$file"
        done
        rm build/result
        scripts/build build
        same "$(cat build/result)" "/mine kept without"
    done
}

@test "what a killed make left half written is made again" {
    generated_project
    scripts/build build --prefix=/mine WORD=whole
    rm build/result
    touch "$MACHINE/fatal"
    run setsid --wait scripts/build build
    [[ $status == @(9|137) ]] # by whether setsid had to fork
    same "$(cat build/result)" "/mine "
    rm "$MACHINE/fatal"
    scripts/build build
    same "$(cat build/result)" "/mine whole without"
}

@test "a release is built with the configure that it brings" {
    generated_project
    rm build-aux/generated
    ln -s /bin/false "$MACHINE/bin/autoreconf"
    scripts/build build --prefix=/mine
    same "$(cat build/result)" "/mine  without"
}

@test "an installation that was interrupted is finished first" {
    touch "$MACHINE/interrupted" "$MACHINE/broken"
    scripts/install-packages lint
    [ -e "$MACHINE/installed/shellcheck" ]
}
