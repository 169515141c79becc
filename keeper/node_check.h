/* What this node offers the keeper, for spot-run --check. */
#pragma once

/* Prints lines of a topic, a tab and a sentence. `machine` is a name for this kind of node. */
void node_check_print(void);
