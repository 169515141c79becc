/* For functions that take arguments as printf does. */
#pragma once

#include <glib.h>

/* Only `format` can break a line: a newline in an argument, such as a name from the profile, becomes a blank.
 */
char *arguments_format(const char *format, va_list arguments) G_GNUC_PRINTF(1, 0);

/* Formats the arguments that follow `format` in the calling function. Free the result with g_free. */
#define FORMAT_ARGUMENTS(format)                               \
    ({                                                         \
        va_list arguments;                                     \
        va_start(arguments, format);                           \
        char *formatted = arguments_format(format, arguments); \
        va_end(arguments);                                     \
        formatted;                                             \
    })
