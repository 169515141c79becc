/* Corrects the timeline's time off the CPU by what is known of each thread as a whole.
 *
 * An absence that no wrapped call has claimed is booked as blocked at work, and preemption goes to the next
 * sample. The kernel's total tells how much of the first was preemption, and the thread's clock how much of
 * both lay in MPI or in the OpenMP runtime. Every interval gives up the same share. */
#pragma once

#include "profile/profile.h"

/* For the run of one rank, once its samples are settled and while its threads are apart. */
void timeline_absences_settle(struct run *run);
