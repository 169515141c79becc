/* For the formats that are JSON. */
#pragma once

#include <glib.h>
#include <jansson.h>

/* Appends `value` and a newline, in printable ASCII. `flags` are those of json_dumps(). */
void json_append(GString *out, const json_t *value, size_t flags);
