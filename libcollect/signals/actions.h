/* The actions that the program has chosen, for the handlers that stand in for them. */
#pragma once

#include <signal.h>
#include <stdint.h>

/* A handler with one parameter is called like this too; the calling convention allows it. */
typedef void signal_handler(int number, siginfo_t *info, void *context);

struct chosen_action {
    signal_handler *handler; /* or SIG_DFL or SIG_IGN */
    int flags;
    uint64_t mask;
};

/* The action for a signal that has arrived. Applies SA_RESETHAND. */
struct chosen_action actions_take(int number);

/* Gives the signal its real default action back. */
void actions_restore_default(int number);

/* As given to signals_start(). */
extern void (*actions_before_death)(int number);

/* What the kernel is given: for TICK_SIGNAL; for other signals that come on an alternate stack; and for the
 * rest. The first two start with all signals blocked. */
signal_handler handlers_tick, handlers_forward_on_stack, handlers_forward;
