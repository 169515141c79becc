/* The variables of a file that start as zero. Kokkos keeps its callbacks among them, under no symbol. */
#pragma once

#include "libcollect/state/modules.h"

/* Shows each word, but may skip those that were never written. */
typedef void word_visitor(void *data, void **place);
void zeroed_words_visit(const struct module *module, word_visitor *visit, void *data);
