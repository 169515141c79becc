/* What kind of process this is, which decides whether it leaves a file. */
#pragma once

#include <stdbool.h>

/* A launcher, shell or wrapper, or one of spot's own commands: it only passes the preload on. */
bool lineage_is_launcher(const char *program);

enum lineage {
    LINEAGE_PROGRAM,
    LINEAGE_UTILITY, /* a program of the system's, which has the preload from a shell script */
    LINEAGE_CHILD    /* started by a profiled program, however indirectly */
};

enum lineage lineage_of(const char *program);
