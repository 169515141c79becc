/* Compilers move the body of an OpenMP construct into a function of its own. */
#pragma once

#include "symbols/binary/binary.h"

/* The function that `outlined` came from, or NULL. */
const struct symbol *outliner_find(const struct binary *binary, const struct symbol *outlined);
