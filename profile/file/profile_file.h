/* Reading and writing the file of a profile. */
#pragma once

#include "common/outfile.h"
#include "profile/profile.h"

/* Reads a rank file or a merged one, and checks it with run_check(). Texts are valid UTF-8, but may hold
 * control characters. A message starts with the file's name. */
struct profile *profile_read(const char *path, GError **error);

/* Reads many files in order, or only their tables `ranks`. `consume` gets either a profile to own, or an
 * error. */
typedef void (*profile_consumer)(size_t number, struct profile *profile, const GError *error, void *data);
void profile_read_each(const char *const *paths, size_t count, bool ranks_only, profile_consumer consume,
                       void *data);

/* Sorts the profile and returns the bytes of its file. */
GBytes *profile_image(struct profile *profile, GError **error);

/* A merged profile may be replaced. A rank file may not, since nothing can make it again. */
extern const struct outfile_kind profile_outfile;

/* Sorts the profile and writes it, as outfile.h describes. */
bool profile_write(struct profile *profile, const char *path, GError **error);
