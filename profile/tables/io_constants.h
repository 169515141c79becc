/* The numbers in the tables of I/O. */
#pragma once

/* What a call worked on. Only IO_FILE has names, and counts in totals. */
enum io_kind {
    IO_UNKNOWN, /* what a full table had no room for */
    IO_FILE,    /* a regular file or a folder */
    IO_MISSING, /* a name that a call failed on */
    IO_PIPE,
    IO_SOCKET,
    IO_TERMINAL,
    IO_DEVICE, /* also event counters, timers and files in anonymous memory */
    IO_SYSTEM, /* under /proc or /sys, and the settings that libc reads for itself */
    IO_OF_MPI, /* a file that MPI opened for itself */
    IO_KIND_COUNT
};

enum io_operation {
    IO_READ,
    IO_WRITE,
    IO_OPEN,
    IO_SYNC,
    IO_OTHER_METADATA, /* close, stat, seek, rename and the like */
    IO_MAP,            /* its bytes were mapped; how many were then read or written is not seen */
    IO_OPERATION_COUNT
};

/* Bits of io_coverage.gaps. */
enum io_gap {
    IO_GAP_STDIO = 1 << 0,     /* the system calls of libc's streams could not be followed */
    IO_GAP_DISPLACED = 1 << 1, /* a library in front of spot takes read and write straight to libc */
    IO_GAP_RAW_CALLS = 1 << 2, /* the program calls the kernel without libc, as Go does */
    IO_GAP_MEMORY = 1 << 3     /* spot had no memory for some calls */
};
