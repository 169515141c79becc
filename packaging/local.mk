# No installed file holds the prefix: each finds the others by the way from its own folder to theirs.
way = $(shell realpath --canonicalize-missing --no-symlinks --relative-to='$(1)' '$(2)')
BIN_TO_LIB = $(call way,$(bindir),$(libdir))

# $(call fill_in,FOLDER) is a filter for a file that is installed in FOLDER.
fill_in = $(SED) -e 's|@VERSION[@]|$(VERSION)|' -e 's|@DLSYM_LIBS[@]|$(DLSYM_LIBS)|' \
	$(foreach name,prefix bindir libdir includedir mandir,-e 's|@$(name)[@]|$(call way,$(1),$($(name)))|')

pkgconfigdir = $(libdir)/pkgconfig
pkgconfig_DATA = lib/pkgconfig/spot.pc
lib/pkgconfig/spot.pc: packaging/spot.pc.in Makefile
	$(AM_V_GEN)$(MKDIR_P) $(@D) && $(call fill_in,$(pkgconfigdir)) $< >$@

modulefiledir = $(datadir)/modulefiles/spot
modulefile_DATA = share/modulefiles/spot/$(VERSION)
share/modulefiles/spot/$(VERSION): packaging/modulefile.in Makefile
	$(AM_V_GEN)$(MKDIR_P) $(@D) && $(call fill_in,$(modulefiledir)) $< >$@

in_source = $(patsubst $(srcdir)/%,%,$(wildcard $(addprefix $(srcdir)/,$(1))))
nobase_dist_doc_DATA = NEWS.md README.md $(call in_source,docs/*.* docs/*/*.*)
nobase_dist_pkgdata_DATA = $(call in_source,examples/Makefile examples/*.h \
	$(addprefix examples/*/*.,c cpp f90 mk))

CLEANFILES += $(pkgconfig_DATA) $(modulefile_DATA)
EXTRA_DIST += packaging/modulefile.in packaging/spot.pc.in packaging/spack

dist-hook:
	find "$(distdir)" -name __pycache__ -prune -exec rm -rf {} +

installcheck-local:
	SPOT_PREFIX="$(DESTDIR)$(prefix)" $(srcdir)/tests/run $(abs_builddir) $(srcdir)/tests/setup/install.bats
