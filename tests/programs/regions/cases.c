/* Uses of spot_begin and spot_end: cases SCENE. What it measures itself goes to the file `measured`. */
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <spot.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

static double read_s(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

static double wall_s(void)
{
    return read_s(CLOCK_MONOTONIC);
}

static void work(double seconds)
{
    static __thread volatile double cells[1 << 14];
    for (double end_s = read_s(CLOCK_THREAD_CPUTIME_ID) + seconds; read_s(CLOCK_THREAD_CPUTIME_ID) < end_s;)
        for (int i = 0; i < 1 << 14; i++)
            cells[i] += 1;
}

static void pair(const char *name)
{
    spot_begin(name);
    spot_end(name);
}

/* A region's time lies between that of the code inside it and that of the code around it. */
static void timed(const char *name, void (*body)(void))
{
    double outside_s = -wall_s();
    spot_begin(name);
    double inside_s = -wall_s();
    body();
    inside_s += wall_s();
    spot_end(name);
    outside_s += wall_s();
    FILE *file = fopen("measured", "a");
    fprintf(file, "%s %.9f %.9f\n", name, inside_s, outside_s);
    fclose(file);
}

static void compute(void)
{
    work(0.2);
}

static void nap(void)
{
    usleep(50000);
}

static void print(void)
{
    FILE *file = fopen("printed", "w");
    for (double end_s = read_s(CLOCK_THREAD_CPUTIME_ID) + 0.3; read_s(CLOCK_THREAD_CPUTIME_ID) < end_s;
         rewind(file))
        for (int i = 0; i < 2000; i++)
            fprintf(file, "%.15g\n", i / 7.0);
    fclose(file);
}

static void step(void)
{
    timed("compute", compute);
    timed("nap", nap);
    timed("print", print);
}

static void times(void)
{
    timed("step", step);
}

static void recurse(int depth, const char *name, const char *other)
{
    spot_begin(name);
    if (depth > 1)
        recurse(depth - 1, other, name);
    spot_end(name);
}

static void names(void)
{
    static char buffer[10240];
    for (int i = 0; i < 6; i++) {
        snprintf(buffer, sizeof buffer, "parent %d", i % 2);
        spot_begin(buffer);
        strcpy(buffer, "child");
        pair(buffer);
        spot_end(i % 2 ? "parent 1" : "parent 0");
    }
    pair(NULL);
    pair("");
    pair("=1+2");
    pair("<script>alert(1)</script>");
    pair("a,\"b\"\n\033[31m");
    memset(buffer, 'x', sizeof buffer - 1);
    pair(buffer);
    buffer[sizeof buffer - 2] = 'y';
    pair(buffer);
    recurse(5000, "itself", "itself");
}

static void flood(void)
{
    char name[32];
    for (int i = 0; i < 1000000; i++) {
        snprintf(name, sizeof name, "step %d", i);
        spot_begin(name);
        pair("solve");
        spot_end(name);
    }
}

static void deep(void)
{
    recurse(2000, "ping", "pong");
    pair("after");
}

static void piled(void)
{
    spot_begin("outer");
    for (int i = 0; i < 1000; i++)
        spot_begin(i % 2 ? "odd" : "even");
    spot_end("outer");
    pair("after");
}

static void unbalanced(void)
{
    static jmp_buf back;
    spot_begin("outer");
    spot_end("never begun");
    pair("after stray");
    spot_begin("first");
    spot_begin("crossed");
    spot_end("first");
    spot_end("crossed");
    for (volatile int i = 0; i < 3; i++) {
        spot_begin("attempt");
        if (!setjmp(back)) {
            spot_begin("jumped out");
            longjmp(back, 1);
        }
        spot_end("attempt");
    }
    pair("last");
    spot_end("outer");
    spot_begin("left open");
    nap();
}

static void killed(void)
{
    pair("done");
    spot_begin("asleep");
    if (!fork()) {
        execl("/bin/sh", "sh", "-c", "(sleep 0.3; kill -9 $PPID) >/dev/null 2>&1 &", NULL);
        _exit(1);
    }
    for (;;)
        pause();
}

static void *run_thread(void *unused)
{
    for (int i = 0; i < 1000; i++)
        pair("in thread");
    return unused;
}

static void team_body(void)
{
#pragma omp parallel num_threads(3)
    {
        spot_begin("each");
        usleep(50000);
        spot_end("each");
    }
}

static void threads(void)
{
    pthread_t others[4];
    for (int i = 0; i < 4; i++)
        pthread_create(&others[i], NULL, run_thread, NULL);
    for (int i = 0; i < 4; i++)
        pthread_join(others[i], NULL);
    timed("team", team_body);
    timed("again", team_body);
}

static void paused(void)
{
    spot_begin("around");
    spot_pause();
    pair("hidden");
    usleep(1000000);
    spot_resume();
    pair("shown");
    spot_end("around");
}

static void on_alarm(int signal)
{
    (void)signal;
    pair("handler");
}

static void *loop_below_handler(void *handler_stack)
{
    sigset_t none;
    sigemptyset(&none);
    sigaltstack(handler_stack, NULL);
    pthread_sigmask(SIG_SETMASK, &none, NULL);
    spot_begin("around");
    for (int i = 0; i < 1000000; i++)
        pair("loop");
    spot_end("around");
    return NULL;
}

/* The handler's stack is a part of the main thread's, and so lies above any other. */
static void high_stack(void)
{
    char room[1 << 17];
    sigset_t all;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, NULL);
    sigaction(SIGALRM, &(struct sigaction){.sa_handler = on_alarm, .sa_flags = SA_ONSTACK}, NULL);
    setitimer(ITIMER_REAL, &(struct itimerval){{0, 200}, {0, 200}}, NULL);
    pthread_t other;
    pthread_create(&other, NULL, loop_below_handler, &(stack_t){.ss_sp = room, .ss_size = sizeof room});
    pthread_join(other, NULL);
}

static void hostile(void)
{
    sigaction(SIGALRM, &(struct sigaction){.sa_handler = on_alarm, .sa_flags = SA_RESTART}, NULL);
    setitimer(ITIMER_REAL, &(struct itimerval){{0, 200}, {0, 200}}, NULL);
    spot_begin("around");
    for (int i = 0; i < 100000; i++)
        pair("loop");
    setitimer(ITIMER_REAL, &(struct itimerval){0}, NULL);
    fflush(stdout);
    if (!fork()) {
        pair("child");
        spot_end("around");
        _exit(7);
    }
    int status;
    wait(&status);
    spot_end("around");
    printf("child %d\n", WEXITSTATUS(status));
}

int main(int count, char **words)
{
    static const struct {
        const char *name;
        void (*run)(void);
    } scenes[] = {{"times", times},     {"names", names},           {"flood", flood},
                  {"deep", deep},       {"unbalanced", unbalanced}, {"killed", killed},
                  {"threads", threads}, {"paused", paused},         {"hostile", hostile},
                  {"piled", piled},     {"high-stack", high_stack}};
    for (size_t i = 0; count > 1 && i < sizeof scenes / sizeof *scenes; i++)
        if (strcmp(words[1], scenes[i].name) == 0) {
            scenes[i].run();
            printf("%s %s\n", words[1], dlerror() ? "left an error" : "done");
            return 0;
        }
    return 2;
}
