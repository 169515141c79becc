/* Libraries such as Kokkos and RAJA run the user's lambda or functor inside a template of their own. */
#pragma once

#include "profile/profile.h"

/* How either stands in a name, after what it belongs to. */
#define LAMBDA_SCOPE "::{lambda"
#define CALL_OPERATOR_SCOPE "::operator()"

/* An inlined frame of the lambda or functor that was passed to this function as a template argument, or NULL.
 * Of several, the one with most instructions. The frame's name has CALL_OPERATOR_SCOPE outside its template
 * arguments. */
const struct inlined_frames_row *functor_run_by(const struct run *run, const struct functions_row *function);
