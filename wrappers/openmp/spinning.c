/* Finds waiting that no runtime reports, as in a statically linked libgomp, by the instruction at a sample.
 */
#include "libcollect/arch/opcodes.h"
#include "libcollect/state/modules.h"
#include "libcollect/state/parts.h"
#include "libcollect/unwind/cursor.h"

/* The hint is slow, so nearly all samples of a spinning thread come just after it. A program makes system
 * calls through libc, but the runtime has its own for sleeping and waking. */
static bool has_just_waited(uintptr_t pc)
{
    const struct module *module = modules_find_known(pc);
    if (!module || (module->kind != MODULE_PROGRAM && module->kind != MODULE_OPENMP))
        return false;
    struct cursor code = cursor_over_code(module, pc - OPCODES_LOOK_BACK_BYTES, OPCODES_LOOK_BACK_BYTES);
    return (uintptr_t)code.end == pc && opcodes_wait_before(code.at, code.end);
}

static void take_sample(struct thread *thread, const struct sample *sample)
{
    if (thread->activity == ACTIVITY_WORK && has_just_waited(sample->registers->pc))
        thread->row->spin_ns += sample->cpu_ns;
}

static const struct collector_part spinning_part = {.sample = take_sample};
REGISTER(collector_parts, spinning_part);
