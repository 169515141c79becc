#include "libcollect/heap/accounts.h"

#include "libcollect/base/kernel.h"
#include "libcollect/base/memory.h"
#include "libcollect/state/rows.h"
#include "profile/tables/ids.h"

#include <sys/param.h>

/* Of two moments whose resident sizes differ by under one part in this many, that with more asked for is the
 * peak. */
#define TIE_PARTS 1024

struct account_totals accounts_totals;

static struct account *accounts, *changed, *unplaced, *stacks, *own;
static uint16_t *index_cells; /* twice as many; each is 0, or one more than an account's number */
static size_t count, most_accounts;
static uint64_t changes;

bool accounts_start(size_t most)
{
    accounts = memory_map_spare(most * (sizeof *accounts + 2 * sizeof *index_cells), NULL);
    index_cells = accounts ? (uint16_t *)(accounts + most) : NULL;
    most_accounts = most;
    return accounts;
}

void accounts_open(struct thread *thread)
{
    if (count)
        memory_clear(accounts, most_accounts * (sizeof *accounts + 2 * sizeof *index_cells));
    count = 0;
    changed = NULL;
    accounts_totals = (struct account_totals){0};
    unplaced = accounts_find(thread, &(struct memory_holders_key){.holder = HOLDER_NONE}, true);
    stacks = accounts_find(thread, &(struct memory_holders_key){.holder = HOLDER_STACKS}, true);
    own = accounts_find(thread, &(struct memory_holders_key){.holder = HOLDER_SPOT}, true);
}

static bool has_key(const struct account *account, const struct memory_holders_key *key)
{
    return account->holder == key->holder && account->object.path == key->path &&
           account->object.label == key->label && account->object.address == key->address;
}

struct account *accounts_find(struct thread *thread, const struct memory_holders_key *key, bool is_big)
{
    uint64_t id = key->label ? id_mix(key->path, key->label) : key->path;
    size_t cells = 2 * most_accounts, cell = id_mix(id ^ key->address, key->holder) % cells;
    for (; index_cells[cell]; cell = (cell + 1) % cells)
        if (has_key(&accounts[index_cells[cell] - 1], key))
            return &accounts[index_cells[cell] - 1];
    if (count >= (is_big ? most_accounts : most_accounts / 4 * 3))
        return unplaced;
    accounts[count] = (struct account){
        .object = {.id = id,
                   .kind = key->holder == HOLDER_ALLOCATION ? OBJECT_ALLOCATION : OBJECT_MAPPING,
                   .address = key->address,
                   .path = key->path,
                   .label = key->label},
        .row = rows_find(thread, TABLE_memory_holders, key),
        .holder = (uint8_t)key->holder};
    index_cells[cell] = (uint16_t)++count;
    return &accounts[count - 1];
}

static void follow_own_peak(struct memory_holders_row *row)
{
    uint64_t asked_bytes = row->at_end[AMOUNT_ASKED];
    if (asked_bytes > row->peak_bytes) {
        row->peak_bytes = asked_bytes;
        row->peak_from = ++changes;
        row->peak_until = 0;
    } else if (asked_bytes < row->peak_bytes && !row->peak_until) {
        row->peak_until = ++changes;
    }
}

uint64_t accounts_change(struct account *account, struct amounts before, struct amounts after)
{
    for (int i = 0; i < AMOUNT_COUNT; i++) {
        account->row->at_end[i] += after.of[i] - before.of[i];
        accounts_totals.now.of[i] += after.of[i] - before.of[i];
    }
    follow_own_peak(account->row);
    if (!account->has_changed) {
        account->has_changed = true;
        account->next_changed = changed;
        changed = account;
    }
    uint64_t most_bytes = account->object.most_live_bytes;
    account->object.most_live_bytes = MAX(most_bytes, account->row->at_end[AMOUNT_ASKED]);
    return account->object.most_live_bytes - most_bytes;
}

void accounts_disown(struct account *account, uint64_t bytes)
{
    struct memory_holders_row *row = account->row;
    if (row->peak_bytes == row->at_end[AMOUNT_ASKED] + bytes) {
        row->peak_bytes -= bytes;
        row->peak_until = 0;
    }
}

void accounts_add_fresh(struct account *account, uint64_t bytes)
{
    account->fresh_bytes += bytes;
    account->row->fresh_pages = account->fresh_bytes / kernel_page_bytes();
}

void accounts_set_unasked(uint64_t stack_bytes, uint64_t own_bytes)
{
    uint64_t earlier_bytes = stacks->row->at_end[AMOUNT_RESIDENT];
    accounts_add_fresh(stacks, accounts_change(stacks, (struct amounts){{earlier_bytes, earlier_bytes}},
                                               (struct amounts){{stack_bytes, stack_bytes}}));
    own->row->at_end[AMOUNT_ASKED] = own->row->at_end[AMOUNT_RESIDENT] = accounts_totals.own_bytes =
        own_bytes;
    follow_own_peak(own->row);
}

static void move_peak_here(void)
{
    for (; changed; changed = changed->next_changed) {
        for (int i = 0; i < AMOUNT_COUNT; i++)
            changed->row->at_peak[i] = changed->row->at_end[i];
        changed->has_changed = false;
    }
    accounts_totals.peak_bytes = MAX(accounts_totals.peak_bytes, accounts_totals.now.of[AMOUNT_RESIDENT]);
    accounts_totals.asked_at_peak_bytes = accounts_totals.now.of[AMOUNT_ASKED];
}

/* spot's own memory grows over the run, and must not move the program's peak to a later moment. */
void accounts_note_peak(void)
{
    struct account_totals *totals = &accounts_totals;
    uint64_t resident_bytes = totals->now.of[AMOUNT_RESIDENT];
    if (resident_bytes > totals->peak_bytes ||
        (resident_bytes + resident_bytes / TIE_PARTS >= totals->peak_bytes &&
         totals->now.of[AMOUNT_ASKED] > totals->asked_at_peak_bytes))
        move_peak_here();
    totals->peak_with_own_bytes = MAX(totals->peak_with_own_bytes, resident_bytes + totals->own_bytes);
    own->row->at_peak[AMOUNT_ASKED] = own->row->at_peak[AMOUNT_RESIDENT] =
        totals->peak_with_own_bytes - totals->peak_bytes;
}
