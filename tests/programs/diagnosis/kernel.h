#pragma once

#include "case.h"

/* Compiled as if in a file of its own: gcc knows neither its sizes nor that its arrays lie apart, and so
 * leaves its loops in their order. */
#define KERNEL __attribute__((noipa)) static void
