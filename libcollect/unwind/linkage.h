/* Following a call through a module's procedure linkage table. Bad addresses give 0, never a fault. */
#pragma once

#include "libcollect/state/modules.h"

/* The address that this slot of the module holds. */
uintptr_t linkage_read_slot(const struct module *module, uintptr_t slot);

/* Where a call of this code of the module arrives: past it if it is a stub, else there. */
uintptr_t linkage_follow_stub(const struct module *module, uintptr_t address);
