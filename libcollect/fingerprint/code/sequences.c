#include "libcollect/fingerprint/code/sequences.h"

#include "libcollect/base/dynamic.h"
#include "libcollect/base/kernel.h"
#include "libcollect/state/rows.h"

#include <string.h>
#include <sys/param.h>

/* Linkers put descriptors at one end of the data or the other. Reading all of it would load large arrays. */
#define SEARCHED_END_BYTES (4U << 20)

/* The kernel's struct rseq_cs. */
struct descriptor {
    _Alignas(32) uint32_t version, flags;
    uint64_t start, bytes, abort;
};
#define KNOWN_FLAGS 7U
#define LONGEST_SEQUENCE_BYTES 4096

static bool is_code(const struct module *module, uintptr_t address)
{
    return address >= module->text_low && address < module->text_high;
}

static bool has_signature(uintptr_t abort)
{
    uint32_t signature = 0;
    uintptr_t at = abort - sizeof signature;
    if (kernel_can_read(at & -sizeof(uintptr_t)) && kernel_can_read(abort & -sizeof(uintptr_t)))
        memcpy(&signature, (const void *)at, sizeof signature);
    return signature == SEQUENCE_SIGNATURE;
}

static bool describes_sequence(const struct module *module, const struct descriptor *found)
{
    return found->version == 0 && found->flags <= KNOWN_FLAGS && is_code(module, found->start) &&
           found->bytes && found->bytes < LONGEST_SEQUENCE_BYTES && is_code(module, found->abort) &&
           found->abort - found->start >= found->bytes && has_signature(found->abort);
}

/* The last range takes all that have no room. */
static void add(struct sequences *sequences, uintptr_t low, uintptr_t high)
{
    if (sequences->count < MODULE_MAX_SEQUENCES) {
        sequences->ranges[sequences->count++] = (struct code_range){low, high};
        return;
    }
    struct code_range *last = &sequences->ranges[MODULE_MAX_SEQUENCES - 1];
    *last = (struct code_range){MIN(last->low, low), MAX(last->high, high)};
}

static void search(const struct module *module, uintptr_t low, uintptr_t high, struct sequences *sequences)
{
    low = roundup(low, sizeof(struct descriptor));
    for (uintptr_t at = low; at + sizeof(struct descriptor) <= high; at += sizeof(struct descriptor)) {
        const struct descriptor *found = (const struct descriptor *)at;
        if ((at == low || at % SMALLEST_PAGE_BYTES == 0) && !kernel_can_read(at))
            at = (at | (SMALLEST_PAGE_BYTES - 1)) + 1 - sizeof *found;
        else if (describes_sequence(module, found))
            add(sequences, found->start, found->start + found->bytes);
    }
}

/* Of glibc, librseq or tcmalloc. libc itself only registers the thread. */
static bool refers_to_thread_area(const struct module *module)
{
    struct dynamic dynamic = dynamic_read(module->bias, module->headers, module->header_count);
    struct reference reference;
    if (dynamic_find(&dynamic, "gnu_get_libc_version") || dynamic_find(&dynamic, "_r_debug"))
        return false;
    for (size_t position = 0; dynamic_next_reference(&dynamic, &position, &reference);)
        if (strncmp(reference.name + strspn(reference.name, "_"), "rseq_", strlen("rseq_")) == 0)
            return true;
    return false;
}

static struct sequences find_sequences(const struct module *module)
{
    struct sequences sequences = {0};
    for (const ElfW(Phdr) *header = module->headers; header < module->headers + module->header_count;
         header++) {
        if (header->p_type != PT_LOAD || !(header->p_flags & PF_W))
            continue;
        uintptr_t low = module->bias + header->p_vaddr, high = low + header->p_filesz;
        if (header->p_filesz > 2 * SEARCHED_END_BYTES) {
            search(module, low, low + SEARCHED_END_BYTES, &sequences);
            low = high - SEARCHED_END_BYTES;
        }
        search(module, low, high, &sequences);
    }
    /* Its descriptors are made at run time, or are constants. */
    if (!sequences.count && refers_to_thread_area(module))
        add(&sequences, module->text_low, module->text_high);
    return sequences;
}

bool sequences_hold(const struct module *module, uintptr_t pc)
{
    if (!module->knows_sequences) {
        /* Threads that search at once write the same. */
        ((struct module *)module)->sequences = find_sequences(module);
        ((struct module *)module)->knows_sequences = true;
    }
    for (unsigned i = 0; i < module->sequences.count; i++) {
        if (pc >= module->sequences.ranges[i].low && pc < module->sequences.ranges[i].high) {
            if (thread_current)
                rows_note(
                    thread_current, "translator",
                    "The program uses restartable sequences (rseq), which spot must leave alone. Accesses "
                    "and FLOPs in them, and for a few milliseconds after each, are missing.");
            return true;
        }
    }
    return false;
}
