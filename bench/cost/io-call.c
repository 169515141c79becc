/* Prints the wall time of one call on a file, in ns. Usage: io-call write|fwrite|flush|files COUNT */
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

static double now_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return 1e9 * (double)now.tv_sec + (double)now.tv_nsec;
}

static int use_file(long number)
{
    char name[32];
    snprintf(name, sizeof name, "out.%ld.dat", number);
    int file = open(name, O_WRONLY | O_CREAT, 0600);
    return write(file, name, 8) == 8 && close(file) == 0 && unlink(name) == 0;
}

int main(int argc, char **argv)
{
    FILE *stream = fopen("out", "w");
    if (argc != 3 || !stream)
        return 2;
    int is_write = !strcmp(argv[1], "write"), is_flush = !strcmp(argv[1], "flush"),
        is_files = !strcmp(argv[1], "files"), is_good = 1;
    long count = strtol(argv[2], NULL, 10);
    double began_ns = now_ns();
    for (long i = 0; is_good && i < count; i++)
        is_good = is_files   ? use_file(i)
                  : is_write ? write(fileno(stream), &i, sizeof i) > 0
                             : fwrite(&i, sizeof i, 1, stream) && (!is_flush || fflush(stream) == 0);
    printf("%.1f\n", (now_ns() - began_ns) / (double)count);
    return fclose(stream) || unlink("out") || !is_good;
}
