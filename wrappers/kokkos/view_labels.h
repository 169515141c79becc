/* Gives the memory of Kokkos's Views their labels. */
#pragma once

#include <stddef.h>

/* Just after the allocation. Keeps no pointer to `label`, which may be NULL. Preserves errno. */
void view_labels_note(const char *label, const void *start, size_t bytes);
