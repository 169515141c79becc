# spot-merge needs libiberty to demangle. MPI is optional: only its relay, spot-merge-mpi, links that.
AC_DEFUN([SPOT_CHECK_MERGE], [
AC_CHECK_HEADERS([libiberty/demangle.h], [spot_demangle=libiberty/demangle.h], [spot_demangle=demangle.h])
SPOT_REQUIRE_LIB([IBERTY], [$spot_demangle], [iberty], [cplus_demangle_v3], [libiberty], [libiberty-dev])

AC_CHECK_HEADER([libdeflate.h], [AC_CHECK_LIB([deflate], [libdeflate_zlib_decompress], [
    AC_SUBST([DEFLATE_LIBS], [-ldeflate])
    AC_DEFINE([HAVE_LIBDEFLATE], [1], [Define if libdeflate is there to read profiles with.])])])
AS_IF([test -z "$DEFLATE_LIBS"], [AC_MSG_WARN([without libdeflate (package libdeflate-dev), large merges are slower])])

AC_CHECK_HEADER([zstd.h], [AC_CHECK_LIB([zstd], [ZSTD_decompress], [
    AC_SUBST([ZSTD_LIBS], [-lzstd])
    AC_DEFINE([HAVE_LIBZSTD], [1], [Define if libzstd is there to read debug sections with.])])])
AS_IF([test -z "$ZSTD_LIBS"],
    [AC_MSG_WARN([without libzstd (package libzstd-dev), only a recent elfutils reads debug data that zstd compressed])])

AC_ARG_VAR([MPICC], [MPI C compiler for the parallel merge; "no" builds without it])
AC_CHECK_PROGS([MPICC], [mpicc mpiicx mpiicc], [no])
AC_MSG_CHECKING([whether spot-merge can run in parallel])
spot_saved_cc=$CC
CC=$MPICC
AC_LINK_IFELSE([AC_LANG_PROGRAM([[#include <mpi.h>]], [[MPI_Init(0, 0);]])],
    [spot_parallel_merge=yes], [spot_parallel_merge=no])
CC=$spot_saved_cc
AC_MSG_RESULT([$spot_parallel_merge])
AM_CONDITIONAL([PARALLEL_MERGE], [test $spot_parallel_merge = yes])
])
