/* The two ends of the time that efficiencies are computed over. */
#pragma once

#include "libcollect/state/thread.h"

/* Copies every thread's times into the calling thread's mpi_marks, the first time that each mark is reached.
 */
void marks_record(struct thread *thread, enum span_mark mark);
