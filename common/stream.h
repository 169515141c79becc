/* Whole reads and writes on a descriptor. Needs libc alone. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* False, with errno set, unless all was written. */
bool stream_write(int descriptor, const void *bytes, size_t size);

/* False if the stream ends or fails first. */
bool stream_read(int descriptor, void *bytes, size_t size);
