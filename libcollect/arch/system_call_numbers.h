/* SYS_name for every call that spot knows of. Older headers lack these, which all processors number alike. */
#pragma once

#include <sys/syscall.h>

#ifndef SYS_io_uring_enter
#define SYS_io_uring_enter 426
#endif
#ifndef SYS_clone3
#define SYS_clone3 435
#endif
#ifndef SYS_close_range
#define SYS_close_range 436
#endif

/* These they do not, and some have no dup2. They are only ever compared with. */
#ifndef SYS_dup2
#define SYS_dup2 (-2)
#endif
#ifndef SYS_rseq
#define SYS_rseq (-1)
#endif
