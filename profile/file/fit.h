/* Keeps a rank's file small, however many threads it has; docs/file-format.md says what gives way. */
#pragma once

#include "profile/profile.h"

#define RANK_FILE_BYTES 4000000

/* profile_image() for a checked profile of one rank, which it coarsens until the image is under `max_bytes`.
 * Sums over a table never change. What cannot be coarsened may leave the image larger. */
GBytes *fit_profile_image(struct profile *profile, size_t max_bytes, GError **error);
