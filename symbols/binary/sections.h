/* Debug sections that are compressed with zstd, which elfutils inflates only from 0.189 on and only if it was
 * built for that. */
#pragma once

#include <gelf.h>
#include <stdbool.h>

/* Whether a section's data is plain, or has now been made so. Linking this also has libdw inflate such
 * sections in every file that it reads, those of split DWARF included. */
bool sections_inflate(Elf_Scn *section);
