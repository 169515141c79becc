# The version script of MPI must be the first: see mpi/wrapper.h.
include %D%/mpi/local.mk
include %D%/api/local.mk
include %D%/callers/local.mk
include %D%/kokkos/local.mk
include %D%/libc/local.mk
include %D%/openmp/local.mk
