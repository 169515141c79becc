/* Writing HTML and SVG, in which text from a profile must stay text. */
#pragma once

#include "analysis/sheet/chart.h"

/* As g_string_append_printf, but escapes every argument. The format is the markup. Text from a profile must
 * have passed through words.h. */
void markup(GString *out, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* One chart as an <svg> element, whose text takes the colour of its surroundings. Appends nothing and returns
 * false if it has no point to draw. */
bool svg_chart(GString *out, const struct chart *chart);
