#include "libcollect/state/restraint.h"

#include "libcollect/state/modules.h"
#include "libcollect/state/parts.h"
#include "libcollect/state/rows.h"
#include "libcollect/state/settings.h"

/* Each new one holds back something more. */
#define MAX_REASONS 8

_Atomic unsigned restraints;

static struct {
    const char *topic;
    const char *_Atomic text;
} reasons[MAX_REASONS];
static _Atomic unsigned reason_count;

static void publish(struct thread *thread)
{
    for (unsigned i = 0; i < MAX_REASONS; i++)
        if (reasons[i].text)
            rows_note(thread, reasons[i].topic, reasons[i].text);
}

void restraint_note(enum restraint restraint, const char *reason)
{
    unsigned news = restraint & ~atomic_fetch_or(&restraints, restraint);
    if (!news || (news == NO_TRANSLATION && settings.mode == MODE_TIME))
        return;
    unsigned index = reason_count++ % MAX_REASONS;
    reasons[index].topic = restraint == NO_SIGNALS       ? "signals"
                           : restraint == NO_TRANSLATION ? "translator"
                                                         : "keeper";
    reasons[index].text = reason;
    if (news & NO_TRANSLATION) {
        modules_generation++;
        translation.forget_code();
    }
    if (thread_self())
        publish(thread_self());
}

void restraint_impose(enum restraint restraint, const char *reason)
{
    struct thread *thread = thread_self();
    if (thread)
        thread_hold(thread);
    restraint_note(restraint, reason);
    if (thread)
        thread_release(thread);
}

/* Reasons may come before the first thread, or from one that is not profiled. */
static void publish_in_main_thread(struct thread *thread)
{
    if (thread->number == 0 && thread == thread_current)
        publish(thread);
}

static const struct collector_part restraint_part = {.start_thread = publish_in_main_thread,
                                                     .flush_thread = publish_in_main_thread};
REGISTER(collector_parts, restraint_part);
