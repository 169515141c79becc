#!/usr/bin/env bats
# An installed copy, moved elsewhere and used by an ordinary user who cannot see the build folder; and the tarball.
# `make installcheck` names an existing installation in SPOT_PREFIX.
# shellcheck disable=SC2016 # the scripts are for the inner shell
load ../lib/common

make_quietly() {
    MAKEFLAGS='' make -s --no-print-directory -C "$SPOT_BUILD" "$@"
}

setup_file() {
    [ -f "$SPOT_BUILD/Makefile" ] || skip "not a build folder"
    # Not under bats' own folder, which other users cannot enter.
    PLACE=$(realpath "$(mktemp -d)")
    export PLACE MOVED=$PLACE/moved
    chmod 755 "$PLACE"
    if [ -n "${SPOT_PREFIX:-}" ]; then
        cp -R "$SPOT_PREFIX" "$MOVED"
    else
        make_quietly install DESTDIR="$PLACE/staged" >"$PLACE/log"
        mv "$PLACE/staged$(sed -n 's/^prefix = //p' "$SPOT_BUILD/Makefile")" "$MOVED"
    fi
    [ -e "$MOVED/lib/libspot.so" ] || skip "configured with a libdir of its own"
    chmod -R u+w,a+rX "$MOVED"
}

teardown_file() {
    [ -z "${PLACE:-}" ] || rm -rf "$PLACE"
}

setup() {
    mkdir -m 777 "$PLACE/$BATS_TEST_NUMBER"
    cd "$PLACE/$BATS_TEST_NUMBER" || return
}

# as_user SCRIPT: runs it with a fresh environment; not as root, and where the kernel allows without the build folder.
as_user() {
    local wrappers=() hide='mount -t tmpfs none "$0" && exec "$@"'
    if [ "$(id -u)" -eq 0 ]; then
        ! unshare --mount sh -c "$hide" "$SPOT_BUILD" true || wrappers=(unshare --mount sh -c "$hide" "$SPOT_BUILD")
        wrappers+=(setpriv --reuid=65534 --regid=65534 --clear-groups)
    fi
    timeout 300 "${wrappers[@]}" env -i PATH="${PATH//$SPOT_BUILD\/bin:/}" HOME="$PWD" TMPDIR="$PWD" MOVED="$MOVED" \
        OMPI_MCA_pml=ob1 OMPI_MCA_btl=self,vader OMPI_MCA_rmaps_base_oversubscribe=1 \
        PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe OMP_NUM_THREADS=1 bash -ec "$1"
}

@test "the main job runs from a moved prefix, with the bare name of the library and a parallel merge" {
    need mpicc mpirun
    as_user 'export PATH=$MOVED/bin:$PATH LD_LIBRARY_PATH=$MOVED/lib
        make -s -f "$MOVED/share/spot/examples/Makefile" halo/halo
        mpirun -n 2 -x LD_PRELOAD=libspot.so halo/halo balanced 100 1024
        mpirun -n 2 spot-merge --strict run_*.h5 2>merged
        spot-report spot.h5 >report
        spot-report --csv views spot.h5'
    grep -q halo report
    same "$(cell calls call=MPI_Allreduce <views/mpi.csv)" 4
    [ ! -x "$SPOT_BUILD/lib/spot/spot-merge-mpi" ] || [ "$(cat merged)" = "spot-merge: wrote spot.h5: 2 ranks" ]
}

@test "the moved copy counts FLOPs, and spot-run and spot-sweep find its library" {
    need_translator
    as_user 'cc -O1 -g "$MOVED/share/spot/examples/matmul/matmul.c" -o matmul -lm
        SPOT_MODE=count LD_PRELOAD=$MOVED/lib/libspot.so ./matmul ikj 100
        "$MOVED/bin/spot-merge" run_*.h5
        "$MOVED/bin/spot-run" --check >check
        "$MOVED/bin/spot-sweep" --threads 1,2 -- ./matmul ikj 100 >sweep'
    holds "$(metric flops spot.h5) >= 2 * 100 ^ 3"
    grep -qF "$MOVED/lib/libspot.so" check
    grep -qi speedup sweep
}

@test "the module file and pkg-config lead to the moved prefix, also through a link" {
    need modulecmd man pkg-config
    mkdir -p site/spot
    ln -s "$MOVED"/share/modulefiles/spot/* site/spot
    printf '#include <spot.h>\nint main(void) { spot_pause(); spot_resume(); }\n' >paused.c
    as_user 'eval "$(MODULEPATH=$PWD/site modulecmd bash load spot)"
        cc $(pkg-config --cflags spot) paused.c $(pkg-config --libs spot) -o paused
        LD_PRELOAD=libspot.so ./paused
        { command -v spot-merge; realpath "$(pkg-config --variable=preload spot)"; man -w spot-run; } >found'
    same "$(xargs <found)" "$MOVED/bin/spot-merge $MOVED/lib/libspot.so $MOVED/share/man/man1/spot-run.1"
    ls run_*.h5
}

@test "make uninstall removes every file that make install put there" {
    make_quietly install DESTDIR="$PWD" >/dev/null
    [ "$(find . -type f | wc -l)" -gt 30 ]
    make_quietly uninstall DESTDIR="$PWD" >/dev/null
    silent find . -type f
}

@test "the tarball holds every tracked file" {
    [ -e "$SOURCE/.git" ] || skip "not a clone"
    need git
    make_quietly distdir distdir="$PWD/unpacked" top_distdir="$PWD/unpacked"
    git -C "$SOURCE" ls-files | grep -vE '(^|/)\.(git|ci/)' | sort | some >tracked
    silent comm -23 tracked <(find unpacked -type f -printf '%P\n' | sort)
}

@test "configure names all that is missing, each with its package" {
    [ ! -e "$SOURCE/config.status" ] || skip "the source folder is itself configured"
    mkdir empty
    PKG_CONFIG_LIBDIR=$PWD/empty PKG_CONFIG_PATH='' run -1 "$SOURCE/configure" --quiet --without-ompt MPICC=no \
        ac_cv_header_{hdf5,csv,papi,libiberty_demangle,demangle}_h=no
    local package
    for package in libglib2.0 libhwloc libdw libjansson libcsv libhdf5 libpapi libiberty; do
        [[ $output == *"(package $package-dev)"* ]]
    done
}
