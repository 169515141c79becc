/* The global variables of the modules that the program started with, from their symbol tables. */
#pragma once

#include "libcollect/heap/objects.h"

void globals_start(void);

/* Shows each large variable with its `address`, and with 0 each stretch of lesser ones that start as zeros.
 */
typedef void globals_visitor(void *data, enum holder holder, uint64_t address, uintptr_t start, size_t bytes);
void globals_visit(globals_visitor *visit, void *data);

/* As objects_narrow_range(). What lies in a module but in no known variable is that module's data. */
bool globals_find(uintptr_t address, struct object_range *found);
