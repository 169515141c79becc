/* The checksums of source files in the header of a DWARF 5 line table, which libdw does not offer. */
#pragma once

#include <elfutils/libdw.h>

#define MD5_BYTES 16

/* The MD5 of the file with this number in a unit's line table; NULL if the compiler gave none. */
const uint8_t *line_header_md5(Dwarf_Die *unit, size_t file);
