/* The global variables of the modules that the program started with, from their symbol tables. */
#pragma once

#include "libcollect/heap/objects.h"

/* As objects_narrow_range(). What lies in a module but in no known variable is that module's data. */
bool globals_find(uintptr_t address, struct object_range *found);
