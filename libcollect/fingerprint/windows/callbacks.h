/* What a translator's back end calls, with signals blocked and on a stack of spot's own. */
#pragma once

#include "libcollect/fingerprint/code/translator.h"

/* Bracket a visit to the dispatcher. The first may close the translator. */
void callbacks_begin_dispatch(struct translator *translator);
void callbacks_end_dispatch(struct translator *translator);

/* All translations are about to be dropped. */
void callbacks_retire_blocks(struct translator *translator);

/* The thread has to go on natively although its window is open. */
void callbacks_note_gap(struct translator *translator);

/* Outside the dispatcher, calls a function that may use the two below, unless counts are only estimates. */
void callbacks_correct(struct translator *translator, void (*correct)(void *), void *argument);

void callbacks_cut_block(struct translator *translator, struct code_block *block, struct cut cut);

/* An indirect call that no counter has seen. */
void callbacks_add_call(struct translator *translator, uint64_t site, uintptr_t callee);
