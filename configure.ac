AC_PREREQ([2.69])
AC_INIT([spot], [0.1.0])
AC_CONFIG_AUX_DIR([build-aux])
AC_CONFIG_MACRO_DIR([m4])
AC_CONFIG_HEADERS([config.h])
AM_INIT_AUTOMAKE([1.14 foreign subdir-objects tar-ustar -Wall -Wno-portability])
AM_SILENT_RULES([yes])
AC_CANONICAL_HOST

AC_PROG_CC
AM_PROG_AS
AM_PROG_AR
AC_PROG_RANLIB
AC_PROG_AWK
AC_PROG_SED
PKG_PROG_PKG_CONFIG
AS_IF([test -z "$PKG_CONFIG"], [AC_MSG_ERROR([pkg-config is missing; install the package pkg-config])])

AS_CASE([$host_cpu], [x86_64 | aarch64], [],
    [AC_MSG_ERROR([spot does not know the processor $host_cpu; it needs a folder in libcollect/arch])])
AM_CONDITIONAL([ARCH_X86_64], [test "$host_cpu" = x86_64])
AM_CONDITIONAL([ARCH_AARCH64], [test "$host_cpu" = aarch64])

AC_ARG_ENABLE([werror], [AS_HELP_STRING([--enable-werror], [treat compiler warnings as errors])])
AS_IF([test "$enable_werror" = yes], [AC_SUBST([WERROR], [-Werror])])

AC_ARG_ENABLE([sanitizers],
    [AS_HELP_STRING([--enable-sanitizers], [build the offline tools with ASan and UBSan])])
AS_IF([test "$enable_sanitizers" = yes],
    [AC_SUBST([SANITIZE], ["-fsanitize=address,undefined -fno-sanitize-recover=all"])])

AC_ARG_ENABLE([translator],
    [AS_HELP_STRING([--disable-translator], [build without the translator: no cache figures or FLOPs])])
AS_IF([test "$host_cpu" != x86_64], [enable_translator=no])
AS_IF([test "$enable_translator" != no], [
    enable_translator=yes
    SPOT_REQUIRE_LIB([ZYDIS], [Zydis/Zydis.h], [Zydis], [ZydisEncoderEncodeInstruction],
        [Zydis 4, unless you give --disable-translator], [libzydis-dev])
    AC_DEFINE([HAVE_TRANSLATOR], [1], [Define if Zydis and a translator back end are built in.])
    AC_DEFINE_UNQUOTED([TRANSLATED_PROCESSOR], ["`echo $host_cpu | tr _ -`"], [Its processor, as users know it.])
    SPOT_LOCATE_LIBRARY([ZYDIS], [Zydis], [libzydis-dev])
])
AM_CONDITIONAL([TRANSLATOR], [test "$enable_translator" = yes])

SPOT_REQUIRE_PKG([GLIB], [glib-2.0 >= 2.56], [GLib], [libglib2.0-dev])
SPOT_REQUIRE_PKG([HWLOC], [hwloc >= 2.0], [hwloc 2], [libhwloc-dev])
SPOT_REQUIRE_PKG([DW], [libdw libelf], [libdw from elfutils], [libdw-dev])
SPOT_REQUIRE_PKG([JANSSON], [jansson], [Jansson], [libjansson-dev])
SPOT_REQUIRE_LIB([CSV], [csv.h], [csv], [csv_parse], [libcsv], [libcsv-dev])
PKG_CHECK_MODULES([HDF5], [hdf5 >= 1.10], [],
    [SPOT_REQUIRE_LIB([HDF5], [hdf5.h], [hdf5], [H5Fcreate], [HDF5 1.10 or later], [libhdf5-dev])])

SPOT_CHECK_MERGE
SPOT_CHECK_MPI
SPOT_CHECK_OPENMP
SPOT_CHECK_COUNTERS
SPOT_REPORT_MISSING
SPOT_FIND_RUN_PATH([$HDF5_LIBS $GLIB_LIBS $HWLOC_LIBS $DW_LIBS $JANSSON_LIBS])

# Only the tests need CUnit, and it may be installed after this.
PKG_CHECK_MODULES([CUNIT], [cunit], [], [
    CUNIT_LIBS=-lcunit
    AC_MSG_NOTICE([make check will need CUnit (package libcunit1-dev)])])

# scripts/build starts afresh when any result of configure changes. An upgrade, or another MPI, may change no other.
AC_SUBST([VERSIONS_CHECKSUM], [`{
    $CC --version | $SED 1q
    $MPICC -show
    for spot_module in glib-2.0 hwloc libdw jansson hdf5; do $PKG_CONFIG --modversion $spot_module; done
} 2>/dev/null | cksum`])

AC_CONFIG_FILES([Makefile])
AC_OUTPUT
