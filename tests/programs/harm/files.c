/* Calls on files in awkward places. The first argument picks a scene. */
#define _GNU_SOURCE
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>
#include <wchar.h>

#define THREADS 4
#define ROUNDS 2000

static int create(const char *name)
{
    return open(name, O_WRONLY | O_CREAT | O_APPEND, 0600);
}

static void show(const char *call, long result)
{
    printf("%s: %ld, errno %d\n", call, result < 0 ? result : 0, errno);
    errno = EDOM;
}

#define SHOW(call) show(#call, call)

static void errors(void)
{
    static char long_name[2 * PATH_MAX];
    char *volatile wild = (char *)8;
    struct stat status;
    memset(long_name, 'a', sizeof long_name - 1);
    int file = create("errors");
    errno = EDOM;
    SHOW(write(file, "a", 1));
    SHOW(write(file, wild, 1));
    SHOW(write(-1, "a", 1));
    SHOW(write(INT_MAX, "a", 1));
    SHOW(open(wild, O_RDONLY));
    SHOW(stat(wild, &status));
    SHOW(stat(long_name, &status));
    SHOW(stat("/", &status));
    SHOW(stat("../../../../../../../../../../..", &status));
    SHOW(fstatat(file, "", &status, AT_EMPTY_PATH));
    SHOW(rename("errors", wild));
    SHOW(fcntl(file, F_SETLK, &(struct flock){.l_type = F_WRLCK}));
    SHOW(fcntl(file, F_GETFD));
    SHOW(dup2(file, -1));
    SHOW(close(-1));
    SHOW(dprintf(file, "%d", 1));
    SHOW(mkdir("gone", 0700) || chdir("gone") || rmdir("../gone"));
    SHOW(stat(".", &status));
}

static void say(void *text)
{
    puts(text);
}

static void *read_for_ever(void *stream)
{
    char line[8];
    pthread_cleanup_push(say, "cleaned up");
    while (fgets(line, sizeof line, stream))
        continue;
    pthread_cleanup_pop(0);
    return NULL;
}

static void cancel(void)
{
    int ends[2];
    pthread_t thread;
    FILE *stream = pipe(ends) == 0 ? fdopen(ends[0], "r") : NULL;
    pthread_create(&thread, NULL, read_for_ever, stream);
    usleep(20000);
    pthread_cancel(thread);
    pthread_join(thread, NULL);
    SHOW(ftrylockfile(stream));
}

static sigjmp_buf restart;
static volatile sig_atomic_t signals;

static void interrupt(int number)
{
    int file = create("handler");
    if (write(file, &number, 1) != 1 || close(file) != 0)
        _exit(1);
    if (++signals % 2)
        siglongjmp(restart, 1);
}

static void handlers(void)
{
    static int file;
    file = create("main");
    signal(SIGALRM, interrupt);
    if (!sigsetjmp(restart, 1))
        setitimer(ITIMER_REAL, &(struct itimerval){{0, 500}, {0, 500}}, NULL);
    while (signals < 200 && pwrite(file, "ab", 2, 0) == 2 && access("main", F_OK) == 0)
        continue;
    signal(SIGALRM, SIG_IGN);
    puts("done");
}

/* The threads keep taking over each other's descriptors, on the smallest stacks. */
static void *churn(void *number)
{
    char name[] = {(char)('a' + (long)number), 0};
    for (int i = 0; i < ROUNDS; i++) {
        int file = create(name);
        if (write(file, "abcd", (size_t)number + 1) < 0 || close(file) != 0)
            _exit(1);
    }
    return NULL;
}

static void threads(void)
{
    pthread_t all[THREADS];
    pthread_attr_t small;
    pthread_attr_init(&small);
    pthread_attr_setstacksize(&small, PTHREAD_STACK_MIN);
    for (long i = 0; i < THREADS; i++)
        pthread_create(&all[i], &small, churn, (void *)i);
    for (int i = 0, status; i < 5; i++) {
        if (fork() == 0)
            _exit(write(create("child"), "a", 1) != 1);
        wait(&status);
        SHOW(-status);
    }
    for (int i = 0; i < THREADS; i++)
        pthread_join(all[i], NULL);
}

static void unflushed(void)
{
    printf("this is never written");
    _exit(0);
}

static ssize_t pass_on(void *cookie, const char *data, size_t bytes)
{
    (void)cookie;
    return write(STDOUT_FILENO, data, bytes);
}

static void last_output(void)
{
    wprintf(L"wide\n");
    fputs("cookie\n", fopencookie(NULL, "w", (cookie_io_functions_t){.write = pass_on}));
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*play)(void);
    } scenes[] = {{"errors", errors},   {"cancel", cancel},       {"handlers", handlers},
                  {"threads", threads}, {"unflushed", unflushed}, {"last_output", last_output}};
    errno = 0;
    for (size_t i = 0; argc > 1 && i < sizeof scenes / sizeof *scenes; i++)
        if (strcmp(argv[1], scenes[i].name) == 0)
            return scenes[i].play(), 0;
    return 2;
}
