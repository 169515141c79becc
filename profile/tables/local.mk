profile_libprofile_a_SOURCES += \
	%D%/cache_constants.h \
	%D%/constants.h \
	%D%/counter_constants.h \
	%D%/ids.h \
	%D%/mpi_constants.h \
	%D%/name_constants.h \
	%D%/openmp_constants.h \
	%D%/schema.c %D%/schema.h

EXTRA_DIST += %D%/enums.awk $(call in_source,%D%/*.def)

# Rewrites the reference at the end of the page from the declarations.
table-docs: tests/profile-tool
	{ $(SED) '/^<!-- make table-docs/q' $(srcdir)/docs/file-format.md && tests/profile-tool tables && \
		$(AWK) -f $(srcdir)/%D%/enums.awk $(sort $(wildcard $(srcdir)/%D%/*constants.h)); } >$@.new
	mv $@.new $(srcdir)/docs/file-format.md
.PHONY: table-docs
