/* Good and bad habits of I/O. Usage: habits SCENE. Prints the share of its CPU time that the scene's I/O
 * took. */
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

#define COUNT 20000
#define SECONDS 1.2

static double values[COUNT];

static double cpu_s(void)
{
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

static __attribute__((noinline)) void compute(void)
{
    for (int pass = 0; pass < 100; pass++)
        for (int i = 1; i < COUNT; i++)
            values[i] = 0.5 * values[i - 1] + i;
}

static void check(int is_done)
{
    if (!is_done)
        exit(1);
}

static void text(FILE *file)
{
    for (int i = 0; i < COUNT; i++)
        fprintf(file, "%.17g\n", values[i]);
}

static void binary(FILE *file)
{
    check(fwrite(values, sizeof values, 1, file) == 1);
}

static void buffered_text(FILE *file)
{
    static char buffer[COUNT * 32];
    size_t length = 0;
    for (int i = 0; i < COUNT; i++)
        length += (size_t)snprintf(buffer + length, 32, "%.17g\n", values[i]);
    check(fwrite(buffer, length, 1, file) == 1);
}

static void keys(FILE *file)
{
    char key[32];
    for (int i = 0; file && i < COUNT; i++)
        values[0] += snprintf(key, sizeof key, "%.17g", values[i]) + key[0];
}

static void tiny_writes(FILE *file)
{
    for (int i = 0; i < COUNT; i++)
        check(write(fileno(file), &values[i], sizeof *values) > 0);
}

static void reopening(FILE *file)
{
    for (int i = 0; file && i < COUNT / 10; i++) {
        int other = open("other.dat", O_WRONLY | O_CREAT, 0600);
        check(write(other, values, 4096) > 0);
        close(other);
    }
}

static void through_pipe(FILE *file)
{
    static int ends[2];
    check(file && (ends[0] || pipe(ends) == 0));
    for (int i = 0; i < COUNT; i++)
        check(write(ends[1], values, 8) == 8 && read(ends[0], values, 8) == 8);
}

static void faults(FILE *file)
{
    size_t bytes = 40 << 20;
    char *pages = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    check(file && pages != MAP_FAILED && madvise(pages, bytes, MADV_NOHUGEPAGE) <= 0);
    for (size_t i = 0; i < bytes; i += 4096)
        pages[i] = 1;
    munmap(pages, bytes);
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*play)(FILE *file);
    } scenes[] = {{"text", text},     {"binary", binary},           {"buffered-text", buffered_text},
                  {"keys", keys},     {"tiny-writes", tiny_writes}, {"reopening", reopening},
                  {"faults", faults}, {"pipe", through_pipe}};
    FILE *file = fopen("values.dat", "w");
    for (size_t i = 0; file && argc == 2 && i < sizeof scenes / sizeof *scenes; i++) {
        if (strcmp(scenes[i].name, argv[1]) != 0)
            continue;
        double scene_s = 0;
        while (cpu_s() < SECONDS) {
            compute();
            double start_s = cpu_s();
            rewind(file);
            scenes[i].play(file);
            scene_s += cpu_s() - start_s;
        }
        printf("%f\n", scene_s / cpu_s());
        return 0;
    }
    return 2;
}
