/* The way from a variable to some data, as in grid->cells[i].rho, whether it comes from source text or from
 * types. */
#pragma once

#include "profile/tables/name_constants.h"

#include <stdbool.h>

#define MAX_PATH_PARTS 8

struct data_path {
    enum language language;
    unsigned count; /* 0 stands for the object of a member function */
    struct path_part {
        const char *name; /* interned; in lower case for Fortran */
        unsigned subscripts;
        bool is_followed; /* a pointer, with no subscript of its own */
    } parts[MAX_PATH_PARTS];
};

/* False if it is full. */
bool data_path_append(struct data_path *path, const char *name);

/* How many parts name the array or record that holds the data: up to the last subscript or pointer. */
unsigned data_path_holder(const struct data_path *path);

/* How many leading parts have the same names. An accessor x() counts as the member m_x or x_. */
unsigned data_path_shared(const struct data_path *a, const struct data_path *b);

/* The first `count` parts, such as "grid->cells[].rho", without the subscripts of the last. Interned. */
const char *data_path_spell(const struct data_path *path, unsigned count);
