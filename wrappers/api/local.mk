lib_libspot_so_SOURCES += %D%/begin_end.c %D%/pause.c
include_HEADERS += %D%/spot.h %D%/spot.f90
