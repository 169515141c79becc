/* SYS_name for every call that spot knows of. Older headers lack these, which all processors number alike. */
#pragma once

#include <sys/syscall.h>

#ifndef SYS_clone3
#define SYS_clone3 435
#endif
#ifndef SYS_close_range
#define SYS_close_range 436
#endif

/* This one they do not. It is only ever compared with. */
#ifndef SYS_rseq
#define SYS_rseq (-1)
#endif
