#include "wrappers/kokkos/view_labels.h"

#include "libcollect/heap/inventory.h"
#include "libcollect/heap/objects.h"
#include "libcollect/signals/signals.h"
#include "libcollect/state/rows.h"
#include "profile/tables/ids.h"

#include <string.h>

/* Labels with a number in them would use up the room for texts. */
#define MAX_LABELS 1024
#define LABEL_SLOTS (2 * MAX_LABELS)

static _Atomic uint64_t known[LABEL_SLOTS];
static _Atomic unsigned known_count;

static bool admits(uint64_t id)
{
    for (unsigned probe = 0; probe < LABEL_SLOTS; probe++) {
        _Atomic uint64_t *slot = &known[(id + probe) % LABEL_SLOTS];
        uint64_t found = *slot;
        if (!found && known_count >= MAX_LABELS)
            return false;
        if (!found && atomic_compare_exchange_strong(slot, &found, id)) {
            known_count++;
            return true;
        }
        if (found == id)
            return true;
    }
    return false;
}

void view_labels_note(const char *label, const void *start, size_t bytes)
{
    struct thread *thread = thread_self();
    if (!thread || !label || !*label || bytes < NAMED_BYTES)
        return;
    uint64_t postponed = signals_postpone();
    thread_hold(thread);
    size_t length = strlen(label);
    if (admits(text_id(label, length)))
        objects_label(start, bytes, rows_short_text(label, length));
    else
        rows_note(thread, "kokkos",
                  "Kokkos's Views have over 1,024 labels. The later ones go by their allocating line.");
    thread_release(thread);
    signals_admit(postponed);
}
