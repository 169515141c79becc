/* What one instruction does, in the terms of the table `operations`. This is all that the cost model knows of
 * an instruction set. One of the folders beside this file implements it. */
#pragma once

#include "profile/tables/schema.h"
#include "symbols/binary/binary.h"

/* Sets the row's kind, traits but OPERATION_LEAVES, widths and registers. A call writes the registers that
 * its callee may change. False for padding, and for what cannot be decoded. */
bool operation_decode(struct binary *binary, uint64_t address, struct operations_row *row);
