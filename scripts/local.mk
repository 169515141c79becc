EXTRA_DIST += scripts/build scripts/install-packages scripts/lint scripts/packages.txt scripts/quickstart scripts/test \
	scripts/in-bare-debian scripts/update-reference
