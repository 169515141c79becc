/* Tools and runtimes that share the process with spot, and need it to hold back. */
#pragma once

#include <stdbool.h>

/* Before anything else: undoes what let AddressSanitizer start. */
void company_start(void);

/* Valgrind ends a program that makes spot's kinds of clone(), and the times would be its own anyway. */
bool company_is_valgrind(void);

/* Imposes the restraints that the process calls for from its start. Needs the modules. */
void company_examine(void);
