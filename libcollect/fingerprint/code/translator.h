/* The binary translator: the one interface that a back end for an instruction set implements.
 *
 * A translator belongs to one thread. It holds copies of the program's blocks that count their executions
 * and, if it traces, write their addresses to a buffer. The program's registers, flags, stack and red zone
 * are as they would be natively, or can be made so at any instruction. What it does not understand runs
 * natively. */
#pragma once

#include "libcollect/fingerprint/code/blocks.h"
#include "libcollect/fingerprint/code/trace_buffer.h"

struct fingerprint;

/* The part of a back end's translator that the rest of the fingerprint uses. */
struct translator {
    struct fingerprint *owner;
    bool traces;
    bool estimates;     /* its counts may be a little off if that keeps its speed closer to native */
    volatile bool open; /* may be entered; set by the owner */
    volatile bool
        running;         /* the thread is inside, or in a signal handler that spot did not see interrupt it */
    bool was_full;       /* it has had to drop its translations for want of room */
    void (*enter)(void); /* returns to its caller in translated code, if `open` */
    struct blocks blocks;
    struct trace_buffer buffer;
};

/* Once, outside signal handlers. Returns NULL, or the reason why nothing can be translated. */
const char *translator_load(void);

/* NULL if there is no memory, or none that can be executed. It lasts until memory_release(memory_owner). Safe
 * in a signal handler. */
struct translator *translator_create(struct fingerprint *owner, bool traces, bool estimates,
                                     uint32_t max_blocks, const void *memory_owner);

/* Gives back the pages of one that is not running and will not be opened again. A thread that is on its way
 * into `enter` returns natively. */
void translator_abandon(struct translator *translator);

/* Returns to its caller in native code. Natively it does nothing. */
void translator_leave(void);

/* Whether the signal came in this translator's code. */
bool translator_holds(const struct translator *translator, const ucontext_t *context);

/* Rewrites such a context to the native state that it stands for. */
void translator_interrupt(struct translator *translator, ucontext_t *context);

/* Makes a native context continue in translated code. */
void translator_resume(struct translator *translator, ucontext_t *context);

/* Whether a native context is at arithmetic on subnormal numbers. Only once translator_load() has succeeded.
 */
bool translator_meets_subnormal(const ucontext_t *context);

/* Sends the next indirect branch through the dispatcher, which looks at modules_generation. For any thread.
 */
void translator_forget_targets(struct translator *translator);
