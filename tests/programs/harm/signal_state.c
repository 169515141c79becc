/* Each of libc's ways to change a mask or an action, and what the program reads back afterwards. */
#include "scene.h"

#include <errno.h>
#include <signal.h>

#pragma GCC diagnostic ignored "-Wdeprecated-declarations"

static void handle(int number)
{
    (void)number;
}

static void change_mask(const char *name, int how, sigset_t set)
{
    sigset_t before = {0}, after = {0};
    int error = sigprocmask(how, &set, &before) ? errno : 0;
    pthread_sigmask(SIG_BLOCK, NULL, &after);
    printf("%s: error %d, from %lx to %lx\n", name, error, before.__val[0], after.__val[0]);
}

/* Every change follows every other. The real-time signals include whichever spot uses. */
static void masks(void)
{
    enum {
        SETS = 3,
        WAYS = 4
    };
    static const int ways[WAYS] = {SIG_BLOCK, SIG_UNBLOCK, SIG_SETMASK, -1};
    sigset_t sets[SETS] = {0};
    sigaddset(&sets[1], SIGUSR1);
    for (int number = SIGRTMIN; number <= SIGRTMAX; number++)
        sigaddset(&sets[2], number);
    for (int start = 0; start < SETS; start++)
        for (int way = 0; way < WAYS; way++)
            for (int set = 0; set < SETS; set++) {
                change_mask("start", SIG_SETMASK, sets[start]);
                change_mask("change", ways[way], sets[set]);
            }
}

static const char *name_of(sighandler_t handler)
{
    if (handler == SIG_HOLD || handler == SIG_ERR)
        return handler == SIG_HOLD ? "hold" : "error";
    return handler == handle    ? "own"
           : handler == SIG_DFL ? "default"
           : handler == SIG_IGN ? "ignore"
                                : "foreign";
}

static void show(int number, const char *call, const char *result)
{
    struct sigaction action = {0};
    sigset_t mask;
    sigaction(number, NULL, &action);
    sigprocmask(SIG_BLOCK, NULL, &mask);
    printf("%d %s gives %s: %s, flags %x, mask %lx, blocked %d\n", number, call, result,
           name_of(action.sa_handler),
           action.sa_flags & (SA_RESTART | SA_RESETHAND | SA_NODEFER | SA_SIGINFO | SA_ONSTACK),
           action.sa_mask.__val[0], sigismember(&mask, number));
}

#define SHOW_HANDLER(call) show(number, #call, name_of(call))
#define SHOW_STATUS(call) show(number, #call, (call) ? "failure" : "success")

static void change_action(int number)
{
    SHOW_HANDLER(signal(number, handle));
    SHOW_STATUS(siginterrupt(number, 1));
    SHOW_HANDLER(signal(number, handle));
    SHOW_STATUS(siginterrupt(number, 0));
    SHOW_HANDLER(signal(number, handle));
    SHOW_HANDLER(sysv_signal(number, handle));
    SHOW_HANDLER(sigset(number, SIG_HOLD));
    SHOW_HANDLER(sigset(number, handle));
    SHOW_STATUS(sigignore(number));
    SHOW_HANDLER(signal(number, SIG_ERR));
    SHOW_HANDLER(signal(number, SIG_DFL));
}

static void actions(void)
{
    change_action(SIGUSR1);
    change_action(SIGSEGV);
    change_action(SIGKILL);
    for (int number = SIGRTMIN; number <= SIGRTMAX; number++)
        change_action(number);
}

int main(int argc, char **argv)
{
    static const struct scene scenes[] = {{"masks", masks}, {"actions", actions}, {0}};
    return play(scenes, argc > 1 ? argv[1] : NULL);
}
