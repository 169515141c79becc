/* Getting past code that has no unwind data, such as a BLAS kernel written in assembly. */
#pragma once

#include "libcollect/unwind/unwind.h"

/* After UNWIND_LOST in such code: searches the stack for a return address from which the root can be reached,
 * and makes that the frame. Calls in between may be missed. It needs CALLS_PUSH_RETURN_ADDRESS. */
bool recover_frame(struct unwinder *unwinder);
