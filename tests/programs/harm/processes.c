/* What a program may do with processes and descriptors. */
#include "scene.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <locale.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <spawn.h>
#include <stddef.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/ptrace.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

static int status_of(pid_t child)
{
    int status = -1;
    waitpid(child, &status, __WALL);
    return status;
}

static void *allocate_for_ever(void *unused)
{
    for (size_t bytes = 1; bytes; bytes = bytes * 5 % 300007) {
        void *volatile memory = malloc(bytes);
        free(memory);
    }
    return unused;
}

static void fork_among_threads(void)
{
    static char *volatile heap;
    pthread_t thread;
    heap = memset(malloc(64 << 20), 1, 64 << 20);
    pthread_create(&thread, NULL, allocate_for_ever, NULL);
    for (int i = 0; i < 12; i++) {
        pid_t child = fork();
        if (child == 0) {
            burn(0.005);
            _exit(heap[i] + i);
        }
        printf("child: %x\n", status_of(child));
    }
}

static int cloned(void *unused)
{
    burn(0.01);
    return unused ? 0 : 6;
}

static void start_children(void)
{
    static char stack[1 << 16];
    char line[32];
    burn(0.02);
    pid_t child = vfork(); // NOLINT(clang-analyzer-security.insecureAPI.vfork): the subject of the test
    if (child == 0) {
        execl("/bin/sh", "sh", "-c", "exit 3", NULL);
        _exit(1);
    }
    printf("vfork: %x\n", status_of(child));
    printf("system: %x\n", system("kill -TERM $$"));
    FILE *pipe = popen("grep SigBlk /proc/self/status", "r");
    printf("popen: %s", fgets(line, sizeof line, pipe));
    pclose(pipe);
    posix_spawnp(&child, "false", NULL, NULL, (char *[]){"false", NULL}, environ);
    printf("spawn: %x\n", status_of(child));
    if ((child = (pid_t)syscall(SYS_fork)) == 0) {
        burn(0.01);
        exit(5);
    }
    printf("raw fork: %x\n", status_of(child));
    printf("clone: %x\n", status_of(clone(cloned, stack + sizeof stack, CLONE_VM | CLONE_VFORK, NULL)));
    burn(0.02);
}

static void exec_with_timer(void)
{
    burn(0.02);
    int result = execl("/no/such/program", "none", NULL);
    printf("failed exec: %d %d\n", result, errno);
    burn(0.02);
    setitimer(ITIMER_VIRTUAL, &(struct itimerval){.it_value.tv_usec = 50000}, NULL);
    execle("/bin/sh", "sh", "-c", "while :; do :; done", NULL, (char *[]){NULL});
}

static void reuse_descriptors(void)
{
    struct rlimit limit;
    getrlimit(RLIMIT_NOFILE, &limit);
    printf("first descriptor: %d\n", open("/dev/null", O_RDONLY));
    closefrom(3);
    int file = open("own", O_CREAT | O_TRUNC | O_RDWR, 0600);
    for (int number = file + 1; number < 4096 && number < (int)limit.rlim_cur - 1; number++)
        dup2(file, number);
    if (write(file, "mine", 4) != 4 || lseek(file, 0, SEEK_SET) != 0 || chdir("/"))
        abort();
    printf("locale: %d\n", setlocale(LC_ALL, "") != NULL);
    burn(0.1);
    struct stat about;
    fstat(file, &about);
    printf("%.1f bytes, read to %ld\n", (double)about.st_size, lseek(file, 0, SEEK_CUR));
    _exit(7);
}

static volatile int children_ended;

static void note_child(int number)
{
    children_ended += number == SIGCHLD;
}

static void wait_for_any_child(void)
{
    struct rusage usage;
    signal(SIGCHLD, note_child);
    burn(0.15);
    pid_t child = wait(NULL);
    printf("wait: %d %d\n", child, errno);
    getrusage(RUSAGE_CHILDREN, &usage);
    printf("%d signals, %ld faults in children\n", children_ended, usage.ru_minflt);
}

static void become_daemon(void)
{
    if (fork() != 0)
        exit(wait(NULL) < 0);
    setsid();
    burn(0.03);
    puts("in a session of its own");
}

static void *look_around(void *unused)
{
    cpu_set_t cpus;
    struct stat tasks;
    burn(0.03);
    sched_getaffinity(0, sizeof cpus, &cpus);
    stat("/proc/self/task", &tasks);
    printf("%d processors, %lu threads\n", CPU_COUNT(&cpus), tasks.st_nlink - 2);
    return unused;
}

static void count_threads(void)
{
    pthread_t thread;
    look_around(NULL);
    pthread_create(&thread, NULL, look_around, NULL);
    pthread_join(thread, NULL);
}

static void leave_quickly(void)
{
    burn(0.03);
    puts("leaving");
    quick_exit(4);
}

/* As a tracer or an init process does. */
static void wait_for_every_kind(void)
{
    void (*reap_early_child)(void) = (void (*)(void))dlsym(RTLD_DEFAULT, "reap_early_child");
    if (reap_early_child)
        reap_early_child();
    burn(0.02);
    if (fork() == 0)
        _exit(0);
    int found = 0;
    pid_t last;
    while ((last = waitpid(-1, NULL, __WALL)) > 0)
        found++;
    printf("found %d, then %d %d\n", found, last, errno);
    burn(0.02);
}

static void trace_child(void)
{
    int status = 0;
    pid_t child = fork();
    if (child == 0) {
        ptrace(PTRACE_TRACEME, 0, NULL, NULL);
        burn(0.03);
        _exit(4);
    }
    waitpid(child, &status, 0);
    printf("%x\n", status);
    kill(child, WIFSTOPPED(status) ? SIGKILL : 0);
}

static void confine(int (*install)(const struct sock_fprog *filter))
{
    struct sock_filter steps[] = {BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
                                  BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_write, 2, 0),
                                  BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_exit_group, 1, 0),
                                  BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_KILL),
                                  BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW)};
    puts("free");
    burn(0.02);
    prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0);
    if (install(&(struct sock_fprog){sizeof steps / sizeof *steps, steps}) < 0)
        perror("seccomp");
    work(30000000);
    puts("confined");
}

static int install_by_prctl(const struct sock_fprog *filter)
{
    return prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, filter);
}

static int install_by_seccomp(const struct sock_fprog *filter)
{
    return (int)syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, 0, filter);
}

static void *sleep_then_drop_stack(void *barrier)
{
    stack_t stack = {.ss_sp = malloc(65536), .ss_size = 65536}, before;
    sigaltstack(&stack, NULL);
    pthread_barrier_wait(barrier);
    pthread_barrier_wait(barrier);
    sigaltstack(&(stack_t){.ss_flags = SS_DISABLE}, &before);
    printf("its own stack: %d\n", before.ss_sp == stack.ss_sp);
    return NULL;
}

static void filter_among_threads(void)
{
    pthread_t other;
    pthread_barrier_t barrier;
    pthread_barrier_init(&barrier, NULL, 2);
    pthread_create(&other, NULL, sleep_then_drop_stack, &barrier);
    pthread_barrier_wait(&barrier);
    prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0);
    install_by_prctl(
        &(struct sock_fprog){1, &(struct sock_filter)BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW)});
    pthread_barrier_wait(&barrier);
    pthread_join(other, NULL);
    puts("confined");
}

static void filter_by_prctl(void)
{
    confine(install_by_prctl);
}

static void filter_by_seccomp(void)
{
    confine(install_by_seccomp);
}

int main(int argc, char **argv)
{
    return play((struct scene[]){{"fork-among-threads", fork_among_threads},
                                 {"start-children", start_children},
                                 {"exec-with-timer", exec_with_timer},
                                 {"reuse-descriptors", reuse_descriptors},
                                 {"wait-for-any-child", wait_for_any_child},
                                 {"become-daemon", become_daemon},
                                 {"count-threads", count_threads},
                                 {"wait-for-every-kind", wait_for_every_kind},
                                 {"filter-among-threads", filter_among_threads},
                                 {"trace-child", trace_child},
                                 {"filter-by-prctl", filter_by_prctl},
                                 {"filter-by-seccomp", filter_by_seccomp},
                                 {"leave-quickly", leave_quickly},
                                 {0}},
                argv[argc > 1]);
}
