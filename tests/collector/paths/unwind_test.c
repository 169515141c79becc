/* The unwinder against libgcc's, which glibc's backtrace() uses, and on damaged unwind data. */
#include "libcollect/arch/registers.h"
#include "libcollect/unwind/unwind.h"
#include "tests/lib/unit.h"

#include <execinfo.h>
#include <math.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/time.h>

#define MAX_MODULES 64
#define MAX_FRAMES 128
#define INTERRUPTS 3000

_Atomic unsigned modules_generation;
static struct module *modules[MAX_MODULES];
static size_t module_count;
static struct unwinder unwinder;

const struct module *modules_find_known(uintptr_t address)
{
    for (size_t i = 0; i < module_count; i++)
        if (!cursor_in_module(modules[i], address, PF_R).failed)
            return modules[i];
    return NULL;
}

const struct module *modules_find(uintptr_t address)
{
    return modules_find_known(address);
}

static int add_module(struct dl_phdr_info *loaded, size_t size, void *unused)
{
    (void)size, (void)unused;
    struct module *module = modules[module_count++] = calloc(1, sizeof *module);
    module->bias = loaded->dlpi_addr;
    module->headers = loaded->dlpi_phdr;
    module->header_count = loaded->dlpi_phnum;
    return module_count == MAX_MODULES;
}

/* Without the stack's bounds, every page of it is probed. */
static void prepare(void)
{
    void *loads_libgcc[1];
    backtrace(loads_libgcc, 1);
    if (module_count == 0)
        dl_iterate_phdr(add_module, NULL);
    unwind_set_stack(&unwinder, 0, 0);
}

static volatile int walks, disagreements;

static void compare_walks(int number)
{
    (void)number;
    void *expected[MAX_FRAMES];
    uintptr_t found[MAX_FRAMES];
    int expected_count = backtrace(expected, MAX_FRAMES), count = 0;
    struct registers registers = {0};
    registers_capture(&registers);
    unwind_begin(&unwinder, &registers);
    enum unwind_step step = UNWIND_LOST;
    while (count < MAX_FRAMES && (step = unwind_step(&unwinder)) == UNWIND_CALLER)
        found[count++] = unwinder.frame.address;

    /* The two start in different places, so they are compared from the root. */
    bool agree = step == UNWIND_ROOT && count < expected_count;
    for (int i = 1; agree && i <= count; i++)
        agree = (uintptr_t)expected[expected_count - i] - found[count - i] <= 1;
    disagreements += !agree;
    walks++;
}

static int compare_texts(const void *a, const void *b)
{
    char first[32], second[32];
    snprintf(first, sizeof first, "%g", sin(*(const double *)a));
    snprintf(second, sizeof second, "%g", cos(*(const double *)b));
    return strcmp(first, second);
}

/* An over-aligned array beside one of variable length gives a frame that only expressions describe. */
static __attribute__((noinline)) void work(size_t count)
{
    _Alignas(64) volatile double seeds[8] = {1, 2, 3, 4, 5, 6, 7, 8};
    double values[count];
    for (size_t i = 0; i < count; i++)
        values[i] = seeds[i % 8] * (double)i;
    qsort(values, count, sizeof *values, compare_texts);
}

static void agrees_with_libgcc_at_any_instruction(void)
{
    prepare();
    sigaction(SIGALRM, &(struct sigaction){.sa_handler = compare_walks, .sa_flags = SA_RESTART}, NULL);
    while (walks < INTERRUPTS) {
        int before = walks;
        setitimer(ITIMER_REAL, &(struct itimerval){.it_value.tv_usec = 50 + before % 50}, NULL);
        while (walks == before)
            work(20 + before % 7);
    }
    CU_ASSERT_EQUAL(disagreements, 0);
}

/* A copy of this program's unwind data between two pages that cannot be read. */
struct damaged_copy {
    ElfW(Phdr) headers[2];
    const uint8_t *original;
    uint8_t *data;
    size_t bytes;
};

static void copy_unwind_data(struct damaged_copy *copy, struct module *module, size_t guard_bytes)
{
    const ElfW(Phdr) *index = module->headers;
    while (index->p_type != PT_GNU_EH_FRAME)
        index++;
    struct cursor rest = cursor_in_module(module, module->bias + index->p_vaddr, PF_R);
    copy->original = rest.at;
    copy->bytes = rest.end - rest.at;
    size_t room = (copy->bytes / guard_bytes + 1) * guard_bytes;
    uint8_t *pages = mmap(NULL, room + 2 * guard_bytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    mprotect(pages + guard_bytes, room, PROT_READ | PROT_WRITE);
    copy->data = pages + guard_bytes + room - copy->bytes;
    copy->headers[0] = (ElfW(Phdr)){.p_type = PT_GNU_EH_FRAME, .p_vaddr = (uintptr_t)copy->data};
    copy->headers[1] = (ElfW(Phdr)){
        .p_type = PT_LOAD, .p_flags = PF_R, .p_vaddr = (uintptr_t)copy->data, .p_filesz = copy->bytes};
    *module = (struct module){.headers = copy->headers, .header_count = 2};
}

static void survives_damaged_data_and_wild_registers(void)
{
    prepare();
    static struct damaged_copy copy;
    struct module *module = modules[0];
    copy_unwind_data(&copy, module, 1 << 16);
    static const struct frame_rule general = {.form = FORM_GENERAL};
    int steps = 0;
    srand48(1);
    for (int trial = 0; trial < 30000; trial++) {
        memcpy(copy.data, copy.original, copy.bytes);
        for (size_t i = 0; i < copy.bytes / 30; i++)
            copy.data[lrand48() % copy.bytes] = (uint8_t)lrand48();
        for (size_t i = 0; i < CFI_COLUMNS; i++)
            unwinder.frame.registers[i] =
                trial % 2 ? (uintptr_t)&general : (uintptr_t)lrand48() << (trial % 24);
        unwinder.frame.module = module;
        unwinder.frame.address = (uintptr_t)work + (copy.data - copy.original) + lrand48() % 200;
        unwinder.rule = &general;
        unwind_set_stack(&unwinder, 0, 0);
        steps += unwind_step(&unwinder) == UNWIND_CALLER;
    }
    CU_ASSERT(steps > 0);
}

CU_TestInfo unit_tests[] = {
    {"agrees with libgcc at any instruction", agrees_with_libgcc_at_any_instruction},
    {"survives damaged data and wild registers", survives_damaged_data_and_wild_registers},
    CU_TEST_INFO_NULL};
