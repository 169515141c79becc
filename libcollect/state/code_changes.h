/* Which modules have code that may change, and so must not be translated. */
#pragma once

#include "libcollect/state/modules.h"

/* For a module that has just been loaded. */
void code_changes_inspect(struct module *module);

/* In a forked child. */
void code_changes_restart(void);

/* The program is making this range writable. */
void code_changes_unprotect(uintptr_t address, size_t bytes);

/* It has made this range plain code again, as UCX and Open MPI do once they have patched libc. True if a
 * module may now be translated again. */
bool code_changes_protect(uintptr_t address, size_t bytes);

/* The program can write to the file with this key, and so change the code of a library that comes from it. A
 * mapping lets it do so even to one that is opened later. */
void code_changes_note_written_file(uint64_t key, bool is_mapped);
