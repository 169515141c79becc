/* Finds waiting that no runtime reports, as in a statically linked libgomp, by the instruction at a sample.
 */
#include "libcollect/base/dynamic.h"
#include "libcollect/state/modules.h"
#include "libcollect/state/parts.h"

#include <string.h>

#ifdef __x86_64__
static const unsigned char spin_hint[] = {0xf3, 0x90}, system_call[] = {0x0f, 0x05};
#else
static const unsigned char spin_hint[] = {0x3f, 0x20, 0x03, 0xd5}, system_call[] = {0x01, 0x00, 0x00, 0xd4};
#endif

static bool is_readable(const struct module *module, uintptr_t address)
{
    const ElfW(Phdr) *segment = dynamic_segment(module->bias, module->headers, module->header_count, address);
    return segment && (segment->p_flags & PF_R) && (segment->p_flags & PF_X);
}

/* The hint is slow, so nearly all samples of a spinning thread come just after it. A program makes system
 * calls through libc, but the runtime has its own for sleeping and waking. */
static bool has_just_waited(uintptr_t pc)
{
    const struct module *module = modules_find_known(pc);
    const unsigned char *before = (const unsigned char *)pc - sizeof spin_hint;
    if (!module || (module->kind != MODULE_PROGRAM && module->kind != MODULE_OPENMP) ||
        !is_readable(module, (uintptr_t)before))
        return false;
    return memcmp(before, spin_hint, sizeof spin_hint) == 0 ||
           memcmp(before, system_call, sizeof system_call) == 0;
}

static void take_sample(struct thread *thread, const struct sample *sample)
{
    if (thread->activity == ACTIVITY_WORK && has_just_waited(sample->registers->pc))
        thread->row->spin_ns += sample->cpu_ns;
}

static const struct collector_part spinning_part = {.sample = take_sample};
REGISTER(collector_parts, spinning_part);
