/* Takes out of a profile what its owner may not want to pass on; docs/merging.md lists what stays. */
#pragma once

#include "profile/profile.h"

/* The runs must be named. Texts that differed still differ, and equal ones stay equal throughout the profile,
 * so no figure changes. Each run gets a new id, and so is never added to one that was redacted apart from it,
 * whose stand-ins mean other things. */
void profile_redact(struct profile *profile);
