/* The paths of source files in debug data. */
#pragma once

#include <stdbool.h>

/* The one path of `name` as compiled in `folder`, which may be NULL. To be freed. */
char *source_path_whole(const char *folder, const char *name);

/* Whether it is a header of the system or the compiler, or a file of Kokkos. False for NULL. */
bool source_path_is_system(const char *file);
