/* What each holder has now, and had at the peak. The figures live in the table `memory_holders`, where the
 * keeper finds them whatever becomes of the process. All under the inventory's lock. */
#pragma once

#include "libcollect/heap/objects.h"

/* Never freed. */
struct account {
    struct object object;
    struct memory_holders_row *row;
    uint64_t fresh_bytes;
    struct account *next_changed; /* since the peak */
    uint8_t holder;               /* enum holder */
    bool has_changed;
    uint16_t watched_blocks;
};

struct amounts {
    uint64_t of[AMOUNT_COUNT];
};

struct account_totals {
    struct amounts now;
    uint64_t peak_bytes, asked_at_peak_bytes;
    uint64_t own_bytes, peak_with_own_bytes;
};
extern struct account_totals accounts_totals;

bool accounts_start(size_t most);

/* For each new segment: forgets all accounts. */
void accounts_open(struct thread *thread);

/* The last quarter of the room is kept for those with a big block. Without room, that of HOLDER_NONE. */
struct account *accounts_find(struct thread *thread, const struct memory_holders_key *key, bool is_big);

/* One of its blocks had `before` and has `after`. Returns by how much the account's own peak has risen. */
uint64_t accounts_change(struct account *account, struct amounts before, struct amounts after);

/* After a block that it has only just got has gone to another: takes the block out of its peak. */
void accounts_disown(struct account *account, uint64_t bytes);

void accounts_add_fresh(struct account *account, uint64_t bytes);

/* What is in memory of all stacks, and of spot's own. */
void accounts_set_unasked(uint64_t stack_bytes, uint64_t own_bytes);

/* If this moment is the peak so far, notes it in the accounts that have changed since the last one. So the
 * work is constant for each change. */
void accounts_note_peak(void);
