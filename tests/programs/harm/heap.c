/* Uses the allocator in all the ways that spot keeps books of, and prints what it finds. */
#define _GNU_SOURCE
#include <errno.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <malloc.h>
#include <pthread.h>
#include <signal.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

#define THREADS 3
#define SLOTS 64
#define PAGES(count) ((size_t)(count)*65536)

static char *_Atomic shared[SLOTS];
static _Atomic int faults;

static void map_and_unmap(void)
{
    char *memory = mmap(NULL, PAGES(4), PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    memory[0] = 7;
    munmap(memory + PAGES(1), PAGES(1));
    char *moved = mremap(memory, PAGES(1), PAGES(3), MREMAP_MAYMOVE);
    faults += moved[0] != 7;
    munmap(moved, PAGES(3));
    munmap(memory + PAGES(2), PAGES(2));
}

static void map_in_handler(int number)
{
    (void)number;
    int saved_errno = errno;
    map_and_unmap();
    errno = saved_errno;
}

static char *allocate(unsigned choice, size_t bytes)
{
    void *memory = NULL;
    switch (choice % 5) {
    case 0:
        return malloc(bytes);
    case 1:
        return calloc(1, bytes);
    case 2:
        return memalign(256, bytes);
    case 3:
        return realloc(malloc(bytes / 3 + 1), bytes);
    default:
        return posix_memalign(&memory, 64, bytes) == 0 ? memory : NULL;
    }
}

static void *work(void *rounds)
{
    unsigned seed = (unsigned)(uintptr_t)rounds;
    for (uintptr_t round = 0; round < (uintptr_t)rounds; round++) {
        char *block = allocate(rand_r(&seed), 8 + ((size_t)rand_r(&seed) >> (13 + rand_r(&seed) % 16)));
        block[0] = 42;
        char *earlier = __atomic_exchange_n((char **)&shared[rand_r(&seed) % SLOTS], block, __ATOMIC_SEQ_CST);
        faults += earlier && earlier[0] != 42;
        free(earlier);
        if (round % 64 == 0) {
            errno = EDOM;
            map_and_unmap();
            faults += errno != EDOM;
        }
    }
    return NULL;
}

static int exec_without_mincore(char **command)
{
    struct sock_filter rules[] = {BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
                                  BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_mincore, 0, 1),
                                  BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_KILL_PROCESS),
                                  BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW)};
    if (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 &&
        prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &(struct sock_fprog){4, rules}) == 0)
        execvp(*command, command);
    return 1;
}

int main(int count, char **words)
{
    if (count > 1)
        return exec_without_mincore(words + 1);
    sigaction(SIGALRM, &(struct sigaction){.sa_handler = map_in_handler, .sa_flags = SA_RESTART}, NULL);
    setitimer(ITIMER_REAL, &(struct itimerval){{0, 1000}, {0, 1000}}, NULL);
    pthread_t ids[THREADS];
    for (uintptr_t i = 0; i < THREADS; i++)
        pthread_create(&ids[i], NULL, work, (void *)(6000 + i));
    for (int i = 0; i < 5; i++) {
        int status = 1;
        pid_t child = fork();
        if (child == 0) {
            work((void *)500);
            _exit(faults);
        }
        faults += waitpid(child, &status, 0) != child || status != 0;
    }
    for (int i = 0; i < THREADS; i++)
        pthread_join(ids[i], NULL);
    printf("faults: %d\n", faults);
    return faults;
}
