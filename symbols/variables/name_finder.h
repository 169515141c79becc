/* The program's own names for what an instruction accesses, for where an allocation goes, and for a loop's
 * index. docs/names.md has the method. All texts are interned, and NULL where they are not known. */
#pragma once

#include "symbols/binary/binary.h"
#include "symbols/loops/loops.h"
#include "symbols/variables/type_walk.h"

/* Remembers source files, and the last function that it was asked about: ask in the order of addresses. */
struct name_finder;

struct name_finder *name_finder_create(void);
void name_finder_destroy(struct name_finder *finder);

struct found_access {
    const char *name, *text;
    const char *record;
    uint64_t record_bytes;
};

/* `seen_at` is an address in the binary's own data if the instruction accessed that variable alone; else 0.
 * Appends struct record_field to `fields`. */
struct found_access find_access_name(struct name_finder *finder, struct binary *binary, uint64_t address,
                                     uint64_t seen_at, GArray *fields);

struct found_allocation {
    const char *name, *text;
    struct position position;
    bool is_passed_on;
};

/* For the call that holds `address`, which led to an allocation. With `returns_it`, the callee is known to
 * hand the memory back. */
struct found_allocation find_allocation_name(struct name_finder *finder, struct binary *binary,
                                             uint64_t address, bool returns_it);

const char *find_loop_index(struct name_finder *finder, struct binary *binary, const struct loop *loop);
