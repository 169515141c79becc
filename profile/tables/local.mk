profile_libprofile_a_SOURCES += %D%/schema.c

EXTRA_DIST += %D%/enums.awk

# Rewrites the reference at the end of the page from the declarations.
table-docs: tests/profile-tool
	{ $(SED) '/^<!-- make table-docs/q' $(srcdir)/docs/file-format.md && tests/profile-tool tables && \
		$(AWK) -f $(srcdir)/%D%/enums.awk $(sort $(wildcard $(srcdir)/%D%/*constants.h)); } >$@.new
	mv $@.new $(srcdir)/docs/file-format.md
.PHONY: table-docs
