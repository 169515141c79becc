#include "wrappers/mpi/requests.h"

#include "libcollect/base/memory.h"
#include "profile/tables/ids.h"

#include <sched.h>
#include <stdatomic.h>

#define FIRST_REQUEST_SLOTS 128

/* A forgotten request keeps its slot until the table is rebuilt, as MPI will most likely use the handle
 * again. */
struct request_slot {
    mpi_handle request;
    bool live;
    struct persistent persistent;
};

/* Open addressing, at most half full. */
static struct request_table {
    struct request_slot *slots;
    size_t capacity, used, live;
} table;

/* Not a mutex: spot intercepts those, and would report its own as the program's. */
static atomic_flag locked = ATOMIC_FLAG_INIT;

static void lock(void)
{
    while (atomic_flag_test_and_set_explicit(&locked, memory_order_acquire))
        sched_yield();
}

static void unlock(void)
{
    atomic_flag_clear_explicit(&locked, memory_order_release);
}

static struct request_slot *slot_for(const struct request_table *in, mpi_handle request)
{
    size_t index = id_mix(0, request) & (in->capacity - 1);
    while (in->slots[index].request && in->slots[index].request != request)
        index = (index + 1) & (in->capacity - 1);
    return &in->slots[index];
}

static struct request_slot *find_live(mpi_handle request)
{
    struct request_slot *slot = table.live ? slot_for(&table, request) : NULL;
    return slot && slot->live ? slot : NULL;
}

static bool rebuild(void)
{
    struct request_table next = {.capacity = FIRST_REQUEST_SLOTS, .used = table.live, .live = table.live};
    while (next.capacity < 4 * table.live)
        next.capacity *= 2;
    next.slots = memory_map(next.capacity * sizeof *next.slots);
    if (!next.slots)
        return false;
    for (size_t i = 0; i < table.capacity; i++)
        if (table.slots[i].live)
            *slot_for(&next, table.slots[i].request) = table.slots[i];
    if (table.slots)
        memory_unmap(table.slots, table.capacity * sizeof *table.slots);
    table = next;
    return true;
}

void requests_remember(mpi_handle request, const struct persistent *persistent)
{
    lock();
    if (2 * table.used < table.capacity || rebuild()) {
        struct request_slot *slot = slot_for(&table, request);
        table.used += !slot->request;
        table.live += !slot->live;
        *slot = (struct request_slot){request, true, *persistent};
    }
    unlock();
}

void requests_forget(mpi_handle request)
{
    lock();
    struct request_slot *slot = find_live(request);
    if (slot) {
        slot->live = false;
        table.live--;
    }
    unlock();
}

bool requests_find(mpi_handle request, struct persistent *persistent)
{
    lock();
    const struct request_slot *slot = find_live(request);
    if (slot)
        *persistent = slot->persistent;
    unlock();
    return slot != NULL;
}
