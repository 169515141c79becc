/* Finds functions by name in the symbol tables of the loaded files. For the start of the process: it opens
 * files, and the C++ library's demangler allocates. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct function {
    uintptr_t entry;
    size_t bytes; /* 0 if the symbol does not say */
    bool is_writable;
    bool is_in_libc; /* or in the loader */
};

/* Every function that function_name_matches(), each once; at most `room`. Returns how many. */
size_t function_search_by_name(const char *name, struct function *found, size_t room);

/* Whether the executable has a function with exactly this symbol. */
bool function_search_in_executable(const char *symbol);

/* Shows all functions of one file that have a symbol, some of them twice. */
struct module;
typedef void function_visitor(void *data, const char *symbol, uintptr_t entry, size_t bytes);
void function_search_visit(const struct module *module, function_visitor *visit, void *data);
