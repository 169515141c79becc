/* Names of functions, or paths of them, shortened to fit. Free every text with g_free. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* Reads "relax, parallel region at line 63". Without room for that it reads "relax", or "relax (line 63)"
 * beside another "relax". */
struct code_name {
    char *text;
    char *remark, *mark; /* both or neither are NULL */
};

void code_name_clear(struct code_name *name);

/* Clean text of at most `width` columns. The name gives up parameters, then template arguments, then
 * namespaces, then its remark, then its start; it takes at least `steps` of these. `hint` follows in
 * brackets; it may be NULL. */
char *short_name(const struct code_name *name, size_t width, size_t steps, const char *hint);

/* How many steps a name needs to fit. With these the names of one column can be written alike. */
size_t short_name_steps(const struct code_name *name, size_t width);

/* For each of `count` names, the few words that tell it from others which would read the same, or NULL. A
 * name may come several times, and one without text is passed over. Free it with g_ptr_array_unref. */
GPtrArray *short_name_hints(const struct code_name *names, size_t count, size_t width, size_t steps);

char *short_name_without_parameters(const char *text);

/* The name itself, without its scopes and lists. */
char *short_name_identifier(const char *text);

/* The first `part` outside all template arguments and parameters, or NULL. */
const char *short_name_find(const char *text, const char *part);
