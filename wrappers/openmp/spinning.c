/* Finds waiting that no runtime reports, as in a statically linked libgomp, by the instruction at a sample.
 */
#include "libcollect/arch/opcodes.h"
#include "libcollect/base/dynamic.h"
#include "libcollect/state/modules.h"
#include "libcollect/state/parts.h"

/* The hint is slow, so nearly all samples of a spinning thread come just after it. A program makes system
 * calls through libc, but the runtime has its own for sleeping and waking. */
static bool has_just_waited(uintptr_t pc)
{
    const struct module *module = modules_find_known(pc);
    if (!module || (module->kind != MODULE_PROGRAM && module->kind != MODULE_OPENMP))
        return false;
    const ElfW(Phdr) *segment = dynamic_segment(module->bias, module->headers, module->header_count, pc - 1);
    return segment && (segment->p_flags & PF_R) && (segment->p_flags & PF_X) &&
           opcodes_wait_before((const uint8_t *)(module->bias + segment->p_vaddr), (const uint8_t *)pc);
}

static void take_sample(struct thread *thread, const struct sample *sample)
{
    if (thread->activity == ACTIVITY_WORK && has_just_waited(sample->registers->pc))
        thread->row->spin_ns += sample->cpu_ns;
}

static const struct collector_part spinning_part = {.sample = take_sample};
REGISTER(collector_parts, spinning_part);
