#include "libcollect/heap/inventory_lock.h"

#include "libcollect/base/clock.h"
#include "libcollect/base/kernel.h"
#include "libcollect/state/rows.h"

#define SPINS 2000

/* The holder may have lost its CPU, and to give up would leave a freed block in the books. But a signal
 * handler of the program's may also have stopped it, or jumped out of it. */
#define NAP_NS 20000
#define PATIENCE_NS 500000000

/* Odd while it is taken. */
static _Atomic uint32_t turns;

/* Nobody waits for this turn again. */
static _Atomic uint32_t stuck_turn;

static __thread volatile bool is_inside;

static bool take(void)
{
    uint32_t seen = atomic_load_explicit(&turns, memory_order_relaxed);
    return seen % 2 == 0 && atomic_compare_exchange_strong(&turns, &seen, seen + 1);
}

static bool wait_and_take(void)
{
    for (int spin = 0; spin < SPINS; spin++)
        if (take())
            return true;
    uint32_t awaited = turns;
    for (uint64_t since_ns = clock_ns(); !take();) {
        if (turns != awaited) {
            awaited = turns;
            since_ns = clock_ns();
        } else if (awaited == stuck_turn && awaited % 2) {
            return false;
        } else if (clock_ns() - since_ns > PATIENCE_NS && awaited % 2) {
            stuck_turn = awaited;
            if (thread_self())
                rows_note(thread_self(), "sampler",
                          "A thread was held up inside spot's books of the memory, so some allocations and "
                          "releases are missing from them.");
            return false;
        }
        KERNEL(nanosleep, &(struct timespec){.tv_nsec = NAP_NS});
    }
    return true;
}

static bool enter(bool (*taking)(void))
{
    if (is_inside)
        return false;
    is_inside = true;
    return is_inside = taking();
}

bool inventory_lock(void)
{
    return enter(wait_and_take);
}

bool inventory_try_lock(void)
{
    return enter(take);
}

void inventory_unlock(void)
{
    atomic_store_explicit(&turns, atomic_load_explicit(&turns, memory_order_relaxed) + 1,
                          memory_order_release);
    is_inside = false;
}

uint32_t inventory_begin_reading(void)
{
    return atomic_load_explicit(&turns, memory_order_acquire);
}

bool inventory_end_reading(uint32_t begun)
{
    atomic_thread_fence(memory_order_acquire);
    return begun % 2 == 0 && begun == atomic_load_explicit(&turns, memory_order_relaxed);
}

bool inventory_reset_lock(void)
{
    if (!is_inside)
        turns = stuck_turn = 0;
    return !is_inside;
}
