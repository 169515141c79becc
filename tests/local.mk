.PHONY: test-programs
# `all` runs a make of its own, which must not build a library at the same time as this one.
test-programs: all
	$(MAKE) $(AM_MAKEFLAGS) $(check_LIBRARIES) $(check_PROGRAMS)

# `make check ONLY=tests/merge` runs only some.
check-local: all
	$(srcdir)/%D%/run $(abs_builddir) $(addprefix $(srcdir)/,$(ONLY))

EXTRA_DIST += %D%/profiles %D%/programs %D%/run %D%/batch/slurm-cluster %D%/workloads \
	$(call in_source,%D%/*/*.bats %D%/*/*/*.bats %D%/*/*.bash %D%/*/*.py %D%/fuzz/*.c %D%/fuzz/*.csv)

include %D%/lib/local.mk
include %D%/collector/fingerprint/local.mk
include %D%/collector/paths/local.mk
include %D%/cost/local.mk
include %D%/advice/local.mk
include %D%/fuzz/local.mk
include %D%/keeper/local.mk
include %D%/merge/local.mk
include %D%/dependences/local.mk
include %D%/report/local.mk
include %D%/timeline/local.mk
