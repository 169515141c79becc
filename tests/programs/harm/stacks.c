/* What a program may do with alternate stacks. It is built with _FORTIFY_SOURCE. */
#include "scene.h"

#include <errno.h>
#include <fenv.h>
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <stdint.h>
#include <sys/mman.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <ucontext.h>
#include <unistd.h>

#define STACK_BYTES 65536
#define AUTODISARM ((int)(1U << 31))

static char *stack_memory;

static char *new_stack(void)
{
    return mmap(NULL, STACK_BYTES + 4096, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
}

static void use_stack(char *memory, int flags)
{
    stack_memory = memory;
    if (sigaltstack(&(stack_t){.ss_sp = memory, .ss_flags = flags, .ss_size = STACK_BYTES}, NULL) < 0)
        perror("sigaltstack");
}

static void handle(int number, void (*handler)(int), int flags)
{
    sigaction(number, &(struct sigaction){.sa_handler = handler, .sa_flags = flags}, NULL);
}

static void unmapped(void)
{
    use_stack(new_stack(), 0);
    /* Unlike munmap(), this keeps other mappings from taking its place. */
    mprotect(stack_memory, STACK_BYTES, PROT_NONE);
    burn(0.05);
    puts("still here");
}

static void *share_stack(void *memory)
{
    sigaltstack(&(stack_t){.ss_sp = memory, .ss_size = STACK_BYTES}, NULL);
    burn(0.05);
    return NULL;
}

static void shared(void)
{
    pthread_t other;
    char *memory = new_stack();
    pthread_create(&other, NULL, share_stack, memory);
    share_stack(memory);
    pthread_join(other, NULL);
    int written = 0;
    for (int i = 0; i < STACK_BYTES; i++)
        written += memory[i] != 0;
    printf("%d bytes were written\n", written);
}

static void describe(int number)
{
    stack_t now;
    sigset_t mask;
    int is_inside = (uintptr_t)&now - (uintptr_t)stack_memory < STACK_BYTES;
    sigaltstack(NULL, &now);
    sigprocmask(SIG_BLOCK, NULL, &mask);
    burn(0.01);
    int refused =
        now.ss_flags == SS_ONSTACK && sigaltstack(&(stack_t){.ss_flags = SS_DISABLE}, NULL) < 0 ? errno : 0;
    printf("%d: inside %d, flags %x, refused %d, mask %x\n", number, is_inside, now.ss_flags, refused,
           (unsigned)mask.__val[0]);
}

static void describe_and_nest(int number)
{
    describe(number);
    raise(SIGUSR2);
    raise(SIGHUP);
    describe(number);
}

static void deliver_in_every_way(void)
{
    sigset_t both, nothing;
    handle(SIGUSR1, describe_and_nest, SA_ONSTACK);
    handle(SIGUSR2, describe, SA_ONSTACK | SA_NODEFER);
    handle(SIGHUP, describe, 0);
    handle(58, describe, 0);
    raise(SIGUSR1);
    raise(SIGHUP);
    raise(58);
    sigemptyset(&nothing);
    sigemptyset(&both);
    sigaddset(&both, SIGUSR1);
    sigaddset(&both, SIGUSR2);
    sigprocmask(SIG_BLOCK, &both, NULL);
    raise(SIGUSR2);
    sigsuspend(&nothing);
    raise(SIGUSR1);
    raise(SIGUSR2);
    sigprocmask(SIG_UNBLOCK, &both, NULL);
}

static void handlers(void)
{
    deliver_in_every_way();
    use_stack(new_stack(), 0);
    deliver_in_every_way();
}

static void disarming(void)
{
    stack_t after;
    use_stack(new_stack(), AUTODISARM);
    handle(SIGUSR1, describe, SA_ONSTACK);
    raise(SIGUSR1);
    raise(SIGUSR1);
    sigaltstack(NULL, &after);
    printf("after: flags %x\n", after.ss_flags);
}

static volatile int alarms;

static void disturb(int number)
{
    volatile double noise = number;
    fesetround(FE_DOWNWARD);
    for (int i = 0; i < 100; i++)
        noise = noise / 3 + i;
    alarms++;
}

static void keep_registers(void)
{
    use_stack(new_stack() + 8, 0);
    handle(SIGALRM, disturb, SA_ONSTACK);
    setitimer(ITIMER_REAL, &(struct itimerval){{0, 200}, {0, 200}}, NULL);
    fesetround(FE_UPWARD);
    double sum = 0;
    for (int i = 1; i < 20000000; i++)
        sum += 1.0 / i;
    printf("%a, disturbed: %d\n", sum, alarms > 0);
}

static sigjmp_buf recovery;

static void jump_back(int number)
{
    siglongjmp(recovery, number);
}

__attribute__((noinline)) static void jump_down(void)
{
    handle(SIGUSR1, jump_back, SA_ONSTACK);
    if (!sigsetjmp(recovery, 1))
        raise(SIGUSR1);
    puts("jumped");
}

/* The alternate stack lies above the frame that the handler jumps to. */
static void fortified_jump(void)
{
    char memory[STACK_BYTES];
    use_stack(memory, 0);
    jump_down();
    sigaltstack(&(stack_t){.ss_flags = SS_DISABLE}, NULL);
    stack_memory = NULL;
}

static ucontext_t preempted, coroutine;

static void run_coroutine(void)
{
    for (;;) {
        burn(0.02);
        raise(SIGUSR2);
        swapcontext(&coroutine, &preempted);
    }
}

static void preempt(int number)
{
    volatile int kept = number;
    swapcontext(&preempted, &coroutine);
    printf("the handler goes on with %d\n", kept);
}

/* As user-level threads are preempted. The handlers ask for an alternate stack, but there is none. */
static void switch_in_handler(void)
{
    getcontext(&coroutine);
    coroutine.uc_stack = (stack_t){.ss_sp = new_stack(), .ss_size = STACK_BYTES};
    makecontext(&coroutine, run_coroutine, 0);
    handle(SIGUSR1, preempt, SA_ONSTACK);
    handle(SIGUSR2, disturb, SA_ONSTACK);
    for (int round = 0; round < 3; round++)
        raise(SIGUSR1);
}

static pid_t child;

static void fork_here(int number)
{
    (void)number;
    child = fork();
}

static void fork_in_handler(void)
{
    use_stack(new_stack(), 0);
    handle(SIGUSR1, fork_here, SA_ONSTACK);
    handle(SIGUSR2, describe, SA_ONSTACK);
    raise(SIGUSR1);
    waitpid(child ? child : -1, NULL, 0);
    raise(SIGUSR2);
}

static void jump_out_of_suspension(void)
{
    static sigset_t nothing, blocked;
    handle(SIGUSR1, jump_back, 0);
    handle(SIGALRM, describe, SA_ONSTACK);
    sigaddset(&blocked, SIGUSR1);
    sigaddset(&blocked, SIGTERM);
    sigprocmask(SIG_BLOCK, &blocked, NULL);
    raise(SIGUSR1);
    if (!sigsetjmp(recovery, 1))
        sigsuspend(&nothing);
    raise(SIGTERM);
    setitimer(ITIMER_REAL, &(struct itimerval){.it_value = {0, 20000}}, NULL);
    usleep(200000);
}

static void signal_without_room(void)
{
    unmapped();
    handle(SIGUSR1, describe, SA_ONSTACK);
    raise(SIGUSR1);
}

int main(int argc, char **argv)
{
    return play((struct scene[]){{"unmapped", unmapped},
                                 {"shared", shared},
                                 {"handlers", handlers},
                                 {"disarming", disarming},
                                 {"keep-registers", keep_registers},
                                 {"fortified-jump", fortified_jump},
                                 {"switch-in-handler", switch_in_handler},
                                 {"fork-in-handler", fork_in_handler},
                                 {"jump-out-of-suspension", jump_out_of_suspension},
                                 {"signal-without-room", signal_without_room},
                                 {0}},
                argv[argc > 1]);
}
