preload_PROGRAMS += lib/libspot.so
lib_libspot_so_SOURCES = common/outlines.c common/quantity.c profile/tables/schema.c
lib_libspot_so_CFLAGS = $(WARNINGS) -fPIC -fvisibility=hidden -ftls-model=initial-exec -fexceptions \
	-fno-math-errno -U_FORTIFY_SOURCE
lib_libspot_so_CCASFLAGS = -fPIC
# Lazy binding would run the loader inside signal handlers.
lib_libspot_so_LDFLAGS = -shared -static-libgcc -Wl,-soname,libspot.so -Wl,-z,now -Wl,-z,nodelete \
	-Wl,-z,noexecstack -Wl,--as-needed
lib_libspot_so_LDADD = -ldl -lpthread
dist_man_MANS += man/libspot.7

include %D%/arch/local.mk
include %D%/base/local.mk
include %D%/counters/local.mk
include %D%/fingerprint/local.mk
include %D%/heap/local.mk
include %D%/io/local.mk
include %D%/lifecycle/local.mk
include %D%/named_regions/local.mk
include %D%/paths/local.mk
include %D%/protocol/local.mk
include %D%/sampler/local.mk
include %D%/signals/local.mk
include %D%/state/local.mk
include %D%/timeline/local.mk
include %D%/trigger/local.mk
include %D%/unwind/local.mk
include %D%/waits/local.mk
