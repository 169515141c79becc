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

/* Newer processors have only dup3. */
#ifdef SYS_dup2
#define IS_DUP_ONTO(number) ((number) == SYS_dup2 || (number) == SYS_dup3)
#else
#define IS_DUP_ONTO(number) ((number) == SYS_dup3)
#endif

/* This one has a number of its own on each processor. It is only ever compared with. */
#ifndef SYS_rseq
#define SYS_rseq (-1)
#endif
