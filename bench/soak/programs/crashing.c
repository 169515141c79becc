/*
 * Works, and then crashes three calls deep. Usage: crashing own|other main|thread FAULT
 * With "own", a handler on an alternate stack prints a backtrace and raises the signal again. With "other",
 * that is left to whatever was linked in. Link with -rdynamic, so that the backtrace has names.
 */
#include "work.h"

#include <dlfcn.h>
#include <execinfo.h>
#include <inttypes.h>
#include <pthread.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

enum {
    ALTERNATE_BYTES = 64 * 1024,
    FRAMES = 16,
    ROUNDS = 20000
};

static bool own_handler;
static const char *fault;
static __thread char *alternate;
static volatile int sink, zero;
static int *volatile nowhere;

static void report(int number, siginfo_t *info, void *context)
{
    (void)context;
    void *frames[FRAMES];
    int count = backtrace(frames, FRAMES);
    bool on_alternate = (uintptr_t)frames - (uintptr_t)alternate < ALTERNATE_BYTES;
    dprintf(1, "signal %d on the %s stack", number, on_alternate ? "alternate" : "ordinary");
    if (strcmp(fault, "null") == 0)
        dprintf(1, ", code %d at %p", info->si_code, info->si_addr);
    const char *last = "";
    for (int i = 0; i < count; i++) {
        Dl_info where;
        if (dladdr(frames[i], &where) && where.dli_sname && strncmp(where.dli_sname, "crash_", 6) == 0 &&
            strcmp(where.dli_sname, last) != 0)
            dprintf(1, " < %s", last = where.dli_sname);
    }
    dprintf(1, "\n");
    raise(number);
}

static void install_handler(void)
{
    /* The first backtrace loads the unwinder, which a handler must not have to do. */
    void *frame = NULL;
    backtrace(&frame, 1);
    struct sigaction action = {.sa_sigaction = report, .sa_flags = SA_SIGINFO | SA_ONSTACK | SA_RESETHAND};
    const int numbers[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGABRT};
    for (size_t i = 0; i < sizeof numbers / sizeof *numbers; i++)
        sigaction(numbers[i], &action, NULL);
}

static void install_stack(void)
{
    alternate = mmap(NULL, ALTERNATE_BYTES, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    sigaltstack(&(stack_t){.ss_sp = alternate, .ss_size = ALTERNATE_BYTES}, NULL);
}

// NOLINTNEXTLINE(misc-no-recursion)
__attribute__((noinline)) int crash_recursing(int depth)
{
    volatile char room[200];
    room[0] = (char)depth;
    return zero ? 0 : crash_recursing(depth + 1) + room[0];
}

/* A program may drop its alternate stack without telling the kernel, as long as it takes no signal there. */
static void drop_stack(bool freed)
{
    if (freed)
        mprotect(alternate, ALTERNATE_BYTES, PROT_NONE); /* As munmap, but nothing else can move in. */
    else
        memset(alternate, 'x', ALTERNATE_BYTES);
    sink = (int)work(2, ROUNDS);
    int changed = 0;
    for (int i = 0; !freed && i < ALTERNATE_BYTES; i++)
        changed += alternate[i] != 'x';
    dprintf(1, "survived, with %d bytes changed\n", changed);
}

__attribute__((noinline)) void crash_inner(void)
{
    dprintf(1, "result %" PRIu64 "\n", work(1, ROUNDS));
    if (strcmp(fault, "null") == 0)
        nowhere[4] = 1;
    else if (strcmp(fault, "divide") == 0)
        sink = sink / zero;
    else if (strcmp(fault, "illegal") == 0)
        __builtin_trap();
    else if (strcmp(fault, "abort") == 0)
        abort();
    else if (strcmp(fault, "recursion") == 0)
        sink = crash_recursing(0);
    else if (strcmp(fault, "freed-stack") == 0 || strcmp(fault, "reused-stack") == 0)
        drop_stack(fault[0] == 'f');
}

__attribute__((noinline)) void crash_middle(void)
{
    crash_inner();
    sink = 1;
}

__attribute__((noinline)) void *crash_outer(void *unused)
{
    if (own_handler)
        install_stack();
    crash_middle();
    return unused;
}

int main(int argc, char **argv)
{
    if (argc != 4)
        return 2;
    own_handler = strcmp(argv[1], "own") == 0;
    fault = argv[3];
    if (own_handler)
        install_handler();
    if (strcmp(argv[2], "thread") == 0) {
        pthread_t thread;
        pthread_create(&thread, NULL, crash_outer, NULL);
        pthread_join(thread, NULL);
    } else {
        crash_outer(NULL);
    }
    return 0;
}
