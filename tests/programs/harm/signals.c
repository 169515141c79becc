/* What a program may do with signals. */
#include "scene.h"

#include <errno.h>
#include <poll.h>
#include <pthread.h>
#include <semaphore.h>
#include <setjmp.h>
#include <signal.h>
#include <sys/epoll.h>
#include <sys/mman.h>
#include <sys/sem.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <sys/uio.h>
#include <ucontext.h>
#include <unistd.h>

static volatile int received[NSIG];
static sigjmp_buf recovery;
static void *volatile fault_address, *volatile fault_pc;

extern char __executable_start[], etext[];

static void note(int number)
{
    received[number]++;
}

static void print_received(void)
{
    for (int number = 1; number < NSIG; number++)
        if (received[number])
            printf("signal %d came %d times\n", number, received[number]);
}

static void note_pc(int number, siginfo_t *info, void *context)
{
    char *pc = (char *)((ucontext_t *)context)->uc_mcontext.gregs[REG_RIP];
    (void)info;
    received[number] += pc >= __executable_start && pc < etext;
}

static void own_profiler(void)
{
    sigaction(SIGPROF, &(struct sigaction){.sa_sigaction = note_pc, .sa_flags = SA_SIGINFO}, NULL);
    setitimer(ITIMER_PROF, &(struct itimerval){{0, 1000}, {0, 1000}}, NULL);
    while (received[SIGPROF] < 20)
        work(100000);
    puts("the profiler found the program's own code");
}

static void reset_handlers(void)
{
    for (int number = 1; number < NSIG; number++) {
        struct sigaction old = {0};
        int result = sigaction(number, &(struct sigaction){.sa_handler = SIG_DFL}, &old);
        printf("%d: %d %d\n", number, result, old.sa_handler == SIG_DFL || old.sa_handler == SIG_IGN);
    }
    burn(0.05);
    for (int number = 1; number < NSIG; number++)
        signal(number, note);
    burn(0.05);
    for (int number = SIGRTMIN; number <= SIGRTMAX; number++)
        raise(number);
    print_received();
}

static void block_all(void)
{
    sigset_t all, now;
    sigfillset(&all);
    sigprocmask(SIG_SETMASK, &all, NULL);
    int descriptor = signalfd(-1, &all, SFD_NONBLOCK), strays = 0;
    FOR_SECONDS (0.1) {
        struct signalfd_siginfo info;
        strays += sigtimedwait(&all, NULL, &(struct timespec){0}) > 0;
        strays += read(descriptor, &info, sizeof info) > 0;
    }
    sigpending(&now);
    printf("%d strays, %lx pending\n", strays, now.__val[0]);
    sigprocmask(SIG_BLOCK, NULL, &now);
    printf("%lx blocked\n", now.__val[0]);
    for (int number = SIGRTMIN, got; number <= SIGRTMAX; number++) {
        raise(number);
        sigwait(&all, &got);
        printf("waited for %d\n", got);
    }
}

static void recover(int number, siginfo_t *info, void *context)
{
    fault_address = info->si_addr;
    fault_pc = (void *)((ucontext_t *)context)->uc_mcontext.gregs[REG_RIP];
    siglongjmp(recovery, number);
}

static char *guarded(size_t bytes)
{
    char *memory = mmap(NULL, bytes + 4096, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    mprotect(memory, 4096, PROT_NONE);
    return memory + 4096;
}

static void recover_on_stack(size_t bytes)
{
    stack_t before;
    sigaltstack(&(stack_t){.ss_sp = guarded(bytes), .ss_size = bytes}, &before);
    printf("flags of the stack before: %d\n", before.ss_flags);
    for (const int *number = (int[]){SIGSEGV, SIGFPE, SIGILL, SIGTRAP, 0}; *number; number++)
        sigaction(*number, &(struct sigaction){.sa_sigaction = recover, .sa_flags = SA_SIGINFO | SA_ONSTACK},
                  NULL);
}

static void faults(void)
{
    extern char at_load[], at_divide[], at_invalid[], after_trap[];
    static long wrong, round;
    recover_on_stack(8192);
    for (round = 0; round < 2000; round++) {
        work(2000);
        if (!sigsetjmp(recovery, 1))
            __asm__ volatile("at_load: mov (%0), %%rax" : : "r"(round) : "rax");
        wrong += fault_address != (void *)round || fault_pc != at_load;
        if (!sigsetjmp(recovery, 1))
            __asm__ volatile("at_divide: div %0" : : "r"(0) : "rax", "rdx");
        wrong += fault_address != at_divide || fault_pc != at_divide;
        if (!sigsetjmp(recovery, 1))
            __asm__ volatile("at_invalid: ud2");
        wrong += fault_address != at_invalid || fault_pc != at_invalid;
        if (!sigsetjmp(recovery, 1))
            __asm__ volatile("int3; after_trap:");
        wrong += fault_pc != after_trap;
        if (!sigsetjmp(recovery, 1))
            __asm__ volatile("sub $128, %%rsp; call *%0" : : "r"(round));
        wrong += fault_address != (void *)round || fault_pc != (void *)round;
    }
    printf("%ld faults were described wrongly\n", wrong);
}

static void open_page(int number, siginfo_t *info, void *context)
{
    (void)context;
    received[number]++;
    mprotect((void *)((size_t)info->si_addr & ~4095UL), 4096, PROT_READ | PROT_WRITE);
}

/* As a garbage collector's write barrier does. */
static void retry_after_fault(void)
{
    static const char zeros[16 * 4096];
    char *pages = guarded(sizeof zeros);
    sigaction(SIGSEGV, &(struct sigaction){.sa_sigaction = open_page, .sa_flags = SA_SIGINFO}, NULL);
    for (int round = 0; round < 200; round++) {
        mprotect(pages, sizeof zeros, PROT_NONE);
        memcpy(pages, zeros, sizeof zeros);
        work(20000);
    }
    print_received();
}

static long descend(long depth)
{
    volatile char frame[200] = {1};
    return depth ? descend(depth - 1) + frame[0] : 0;
}

static void overflow_stack(void)
{
    recover_on_stack(16384);
    for (int round = 0; round < 10; round++)
        printf("overflow: %d\n", sigsetjmp(recovery, 1) ? 1 : (int)descend(1L << 24));
}

static void never_interrupted(void)
{
    int interrupted = 0, set = epoll_create(1);
    FOR_SECONDS (0.15) {
        work(3000);
        interrupted += poll(NULL, 0, 0) < 0;
        interrupted += select(0, NULL, NULL, NULL, &(struct timeval){0, 1}) < 0;
        interrupted += nanosleep(&(struct timespec){0, 1}, NULL) < 0;
        interrupted += syscall(SYS_nanosleep, &(struct timespec){0, 1}, NULL) < 0;
        interrupted += epoll_wait(set, &(struct epoll_event){0}, 1, 0) < 0;
    }
    printf("%d calls were interrupted\n", interrupted);
}

#define SPOT_SIGNAL 58

static siginfo_t stolen_tick;

/* Nothing comes without spot. */
static void steal_tick(void)
{
    unsigned long set = 1UL << (SPOT_SIGNAL - 1);
    syscall(SYS_rt_sigprocmask, SIG_BLOCK, &set, NULL, sizeof set);
    for (int try = 0; try < 10 && !stolen_tick.si_signo; try++) {
        burn(0.01);
        syscall(SYS_rt_sigtimedwait, &set, &stolen_tick, &(struct timespec){0}, sizeof set);
    }
    syscall(SYS_rt_sigprocmask, SIG_UNBLOCK, &set, NULL, sizeof set);
    if (getenv("SPOT_MODE") && !stolen_tick.si_signo)
        puts("no tick came");
}

static void *replay_tick(void *unused)
{
    usleep(5000);
    if (stolen_tick.si_signo)
        syscall(SYS_rt_tgsigqueueinfo, getpid(), getpid(), SPOT_SIGNAL, &stolen_tick);
    return unused;
}

static int sleep_somehow(int way)
{
    const struct timespec span = {0, 20000000};
    struct timespec until;
    sigset_t none;
    sem_t never;
    sigemptyset(&none);
    sem_init(&never, 0, 0);
    clock_gettime(CLOCK_REALTIME, &until);
    until.tv_sec += (until.tv_nsec + span.tv_nsec) / 1000000000;
    until.tv_nsec = (until.tv_nsec + span.tv_nsec) % 1000000000;
    switch (way) {
    case 0:
        return poll(NULL, 0, 20);
    case 1:
        return select(0, NULL, NULL, NULL, &(struct timeval){0, 20000});
    case 2:
        return nanosleep(&span, NULL);
    case 3:
        return sigtimedwait(&none, NULL, &span);
    default:
        return sem_timedwait(&never, &until);
    }
}

/* As happens on older kernels, which check CPU timers in the middle of system calls. */
static void tick_while_asleep(void)
{
    steal_tick();
    for (int way = 0; way < 5; way++) {
        pthread_t waker;
        pthread_create(&waker, NULL, replay_tick, NULL);
        errno = 0;
        int result = sleep_somehow(way), error = errno;
        printf("%d: %d %d\n", way, result, error);
        pthread_join(waker, NULL);
    }
}

static void add_a_million_times(void)
{
    volatile double total = 0;
    for (int i = 0; i < 1000000; i++)
        total += 0.5;
}

enum {
    LONG_TRANSFER = 1000000
};
static int ends[2];

static void *replay_and_drain(void *unused)
{
    static char data[1 << 16];
    replay_tick(NULL);
    usleep(5000);
    while (read(ends[0], data, sizeof data) > 0)
        continue;
    return unused;
}

static long block_somehow(const char *way)
{
    static char data[LONG_TRANSFER];
    struct iovec halves[] = {{data, sizeof data / 2}, {data, sizeof data / 2}};
    const struct timespec span = {0, 20000000};
    if (strcmp(way, "write") == 0)
        return write(ends[1], data, sizeof data);
    if (strcmp(way, "writev") == 0)
        return writev(ends[1], halves, 2);
    if (strcmp(way, "sendmsg") == 0)
        return sendmsg(ends[1], &(struct msghdr){.msg_iov = halves, .msg_iovlen = 2}, 0);
    if (strcmp(way, "syscall") == 0)
        return syscall(SYS_nanosleep, &span, NULL);
    setsockopt(ends[1], SOL_SOCKET, SO_RCVTIMEO, &(struct timeval){0, 20000}, sizeof(struct timeval));
    if (strcmp(way, "recv") == 0)
        return recv(ends[1], data, 1, 0) < 0 ? -errno : 0;
    int set = semget(IPC_PRIVATE, 1, 0600);
    long result = semtimedop(set, &(struct sembuf){.sem_op = -1}, 1, &span) < 0 ? -errno : 0;
    semctl(set, 0, IPC_RMID);
    return result;
}

static void tick_while_blocked(void)
{
    steal_tick();
    for (const char *const *way =
             (const char *[]){"write", "writev", "sendmsg", "syscall", "recv", "semop", NULL};
         *way; way++) {
        pthread_t reader;
        socketpair(AF_UNIX, SOCK_STREAM, 0, ends);
        pthread_create(&reader, NULL, replay_and_drain, NULL);
        printf("%s: %ld\n", *way, block_somehow(*way));
        close(ends[1]);
        pthread_join(reader, NULL);
    }
}

extern char at_bad_load[], after_bad_load[], return_from_handler[];
__asm__(".text\nreturn_from_handler: mov $15, %eax\nsyscall");

static volatile int wrong_places;

static void skip_load(int number, siginfo_t *info, void *context)
{
    greg_t *pc = &((ucontext_t *)context)->uc_mcontext.gregs[REG_RIP];
    (void)number, (void)info;
    wrong_places += *pc != (greg_t)at_bad_load;
    *pc = (greg_t)after_bad_load;
}

/* In the kernel's form; the flags are SA_SIGINFO and SA_RESTORER. */
static const unsigned long skipping[] = {(unsigned long)skip_load, 0x4000004,
                                         (unsigned long)return_from_handler, 0};

__attribute__((noinline)) static void load_badly(void)
{
    FOR_SECONDS (0.06) {
        work(2000);
        __asm__ volatile("at_bad_load: mov 0, %%eax; after_bad_load:" : : : "rax");
    }
    printf("%d faults were described wrongly\n", wrong_places);
}

static void handler_through_syscall(void)
{
    unsigned long before[4] = {1}, after[4] = {0};
    syscall(SYS_rt_sigaction, SIGSEGV, skipping, before, 8);
    syscall(SYS_rt_sigaction, SIGSEGV, NULL, after, 8);
    printf("before: %lu, read back: %d\n", before[0], memcmp(after, skipping, sizeof after) == 0);
    printf("bad address: %ld\n", syscall(SYS_rt_sigaction, SIGUSR1, 8, NULL, 8));
    syscall(SYS_rt_sigaction, SPOT_SIGNAL, (unsigned long[4]){0}, NULL, 8);
    load_badly();
    add_a_million_times();
}

static void handler_without_libc(void)
{
    long number = SYS_rt_sigaction;
    register long mask_bytes __asm__("r10") = 8;
    __asm__ volatile("syscall"
                     : "+a"(number)
                     : "D"(SIGSEGV), "S"(skipping), "d"(0), "r"(mask_bytes)
                     : "rcx", "r11", "memory");
    load_badly();
}

static void jump_out_of_sleeps(void)
{
    sigaction(SIGALRM, &(struct sigaction){.sa_sigaction = recover, .sa_flags = SA_SIGINFO}, NULL);
    static volatile int jumps;
    while (jumps++ < 500) {
        if (sigsetjmp(recovery, 1))
            continue;
        setitimer(ITIMER_REAL, &(struct itimerval){.it_value = {0, 50 + jumps % 100}}, NULL);
        for (;;)
            usleep(1);
    }
    burn(0.02);
    add_a_million_times();
}

/* The kernel stacks the second handler on the first, which never runs. */
static void jump_over_handler(void)
{
    sigset_t both;
    sigemptyset(&both);
    sigaddset(&both, SIGUSR1);
    sigaddset(&both, SIGUSR2);
    signal(SIGUSR1, note);
    sigaction(SIGUSR2, &(struct sigaction){.sa_sigaction = recover, .sa_flags = SA_SIGINFO}, NULL);
    if (!sigsetjmp(recovery, 1)) {
        sigprocmask(SIG_BLOCK, &both, NULL);
        raise(SIGUSR1);
        raise(SIGUSR2);
        sigprocmask(SIG_UNBLOCK, &both, NULL);
    }
    print_received();
    add_a_million_times();
}

/* As a C++ exception that is thrown from a handler does. */
static void jump_without_mask(void)
{
    sigaction(SIGUSR1,
              &(struct sigaction){.sa_sigaction = recover, .sa_flags = SA_SIGINFO | SA_ONSTACK | SA_NODEFER},
              NULL);
    if (!sigsetjmp(recovery, 0))
        raise(SIGUSR1);
    unsigned long blocked = 0;
    syscall(SYS_rt_sigprocmask, SIG_BLOCK, NULL, &blocked, sizeof blocked);
    printf("%lx blocked\n", blocked);
}

static void jump_out_of_system(void)
{
    sigaction(SIGUSR1, &(struct sigaction){.sa_sigaction = recover, .sa_flags = SA_SIGINFO}, NULL);
    if (!sigsetjmp(recovery, 1))
        printf("returned %d\n", system("kill -USR1 $PPID"));
    add_a_million_times();
}

static int channel[2];

static void feed(int number)
{
    if (++received[number] == 5 && write(channel[1], "x", 1) != 1)
        abort();
}

static void restart_or_not(void)
{
    char byte;
    if (pipe(channel))
        abort();
    sigaction(SIGALRM, &(struct sigaction){.sa_handler = feed, .sa_flags = SA_RESTART}, NULL);
    setitimer(ITIMER_REAL, &(struct itimerval){{0, 2000}, {0, 2000}}, NULL);
    printf("restarted: %ld\n", read(channel[0], &byte, 1));
    sigaction(SIGALRM, &(struct sigaction){.sa_handler = note}, NULL);
    long result = read(channel[0], &byte, 1);
    printf("not restarted: %ld %d\n", result, errno == EINTR);
}

static void crash(void)
{
    burn(0.03);
    puts("about to crash");
    *(volatile char *)(guarded(0) - 1) = 1;
}

static void die_by_second_signal(void)
{
    sigaction(SIGTERM, &(struct sigaction){.sa_handler = note, .sa_flags = SA_RESETHAND}, NULL);
    burn(0.03);
    raise(SIGTERM);
    print_received();
    raise(SIGTERM);
}

static void *give_up(void *unused)
{
    (void)unused;
    burn(0.03);
    puts("giving up");
    abort();
}

static void abort_in_thread(void)
{
    pthread_t thread;
    pthread_create(&thread, NULL, give_up, NULL);
    burn(20);
}

int main(int argc, char **argv)
{
    return play((struct scene[]){{"own-profiler", own_profiler},
                                 {"reset-handlers", reset_handlers},
                                 {"block-all", block_all},
                                 {"faults", faults},
                                 {"retry-after-fault", retry_after_fault},
                                 {"overflow-stack", overflow_stack},
                                 {"never-interrupted", never_interrupted},
                                 {"restart-or-not", restart_or_not},
                                 {"tick-while-asleep", tick_while_asleep},
                                 {"tick-while-blocked", tick_while_blocked},
                                 {"handler-through-syscall", handler_through_syscall},
                                 {"handler-without-libc", handler_without_libc},
                                 {"jump-out-of-system", jump_out_of_system},
                                 {"jump-out-of-sleeps", jump_out_of_sleeps},
                                 {"jump-over-handler", jump_over_handler},
                                 {"jump-without-mask", jump_without_mask},
                                 {"crash", crash},
                                 {"die-by-second-signal", die_by_second_signal},
                                 {"abort-in-thread", abort_in_thread},
                                 {0}},
                argv[argc > 1]);
}
