/* For "did you mean". */
#pragma once

/* The one of `names` (ending with NULL) that `typed` was most likely meant to be; NULL if none is close. */
const char *spelling_closest(const char *typed, const char *const *names);
