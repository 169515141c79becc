/* The label of the Kokkos kernel that a piece of code belongs to. */
#pragma once

#include "profile/profile.h"

/* NULL unless nearly all its samples fell in kernels of one label. The run owns the text. */
const char *kernel_label_of_function(const struct run *run, uint64_t function);
const char *kernel_label_of_loop(const struct run *run, uint64_t loop);

/* Kokkos names a kernel without a label after the type of its functor, and may leave that mangled. Returns
 * the type as the programmer knows it, to be freed, or NULL for anything else. */
char *kernel_label_demangle(const char *label);
