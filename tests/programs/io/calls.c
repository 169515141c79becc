/* Ways to read and write files from C. The first argument picks one. */
#define _GNU_SOURCE
#include <aio.h>
#include <dirent.h>
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <locale.h>
#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/sendfile.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>
#include <wchar.h>

#define MUST(condition) ((condition) ? (void)0 : (perror(#condition), exit(1)))

static char data[1 << 16];
static volatile size_t hundred =
    100; /* unknown to the compiler, so that _FORTIFY_SOURCE calls the _chk functions */
static volatile int reading = O_RDONLY;
static long count;

static int create(const char *name)
{
    int file = open(name, O_RDWR | O_CREAT | O_TRUNC, 0600);
    MUST(file >= 0);
    return file;
}

static void put(int file, size_t bytes)
{
    MUST(write(file, data, bytes) == (ssize_t)bytes);
}

static void posix(void)
{
    struct iovec parts[] = {{data, 10}, {data, 500}};
    int file = create("plain"), copy = create("copy"), ends[2];
    put(file, 1000);
    MUST(pwrite(file, data, 3000, 1000) > 0 && writev(file, parts, 2) > 0 && pwritev(file, parts, 2, 0) > 0);
    MUST(pwritev2(file, parts, 1, 0, 0) > 0 && syscall(SYS_write, file, data, 77) > 0);
    MUST(dprintf(file, "%5000d", 1) > 0 && close(file) == 0 && (file = open("plain", reading)) >= 0);
    MUST(read(file, data, hundred) > 0 && pread(file, data, hundred, 7) > 0 && readv(file, parts, 2) > 0);
    MUST(preadv(file, parts, 2, 0) > 0 && preadv2(file, parts, 2, 0, 0) > 0);
    MUST(sendfile(copy, file, NULL, 123) > 0 && copy_file_range(file, NULL, copy, NULL, 456, 0) > 0);
    MUST(pipe(ends) == 0 && splice(file, NULL, ends[1], NULL, 89, 0) > 0);
    MUST(splice(ends[0], NULL, copy, NULL, 89, 0) > 0 && write(file, data, 1) < 0);
    while (read(file, data, sizeof data) > 0)
        continue;
}

static void raw(void)
{
    int file = create("original"), copy = create("copy");
    MUST(syscall(SYS_pwritev2, file, &(struct iovec){data, 1000}, 1, 0, 0, 0) > 0);
    MUST(syscall(SYS_preadv2, file, &(struct iovec){data, 1}, 1, 0, 0, 0) > 0);
    MUST(syscall(SYS_copy_file_range, file, NULL, copy, NULL, 100, 0) > 0);
    MUST(syscall(SYS_sendfile, copy, file, NULL, 10) > 0);
}

static void write_last_words(void *name)
{
    put(create(name), 21);
}

static void *leave_last_words(void *name)
{
    pthread_key_t key;
    MUST(pthread_key_create(&key, write_last_words) == 0 && pthread_setspecific(key, name) == 0);
    return NULL;
}

static void corners(void)
{
    pthread_t thread;
    MUST(pthread_create(&thread, NULL, leave_last_words, "last-words") == 0 &&
         pthread_join(thread, NULL) == 0);
    void *library = dlopen("../plugin.so", RTLD_LAZY | RTLD_DEEPBIND);
    MUST(library && ((int (*)(void))dlsym(library, "save"))() == 0);
}

static sem_t has_rung;

static void ring(union sigval file)
{
    put(file.sival_int, 1);
    sem_post(&has_rung);
}

/* libc starts a timer's thread by itself. */
static void timer(void)
{
    timer_t timer;
    struct sigevent event = {.sigev_notify = SIGEV_THREAD,
                             .sigev_notify_function = ring,
                             .sigev_value.sival_int = count ? create("rung") : open("/dev/null", O_WRONLY)};
    MUST(sem_init(&has_rung, 0, 0) == 0 && timer_create(CLOCK_MONOTONIC, &event, &timer) == 0);
    MUST(timer_settime(timer, 0, &(struct itimerspec){.it_value.tv_nsec = 1}, NULL) == 0 &&
         sem_wait(&has_rung) == 0);
}

static void asynchronous(void)
{
    struct aiocb request = {.aio_fildes = create("later"), .aio_buf = data, .aio_nbytes = 3000},
                 *list = &request;
    MUST(aio_write(&request) == 0);
    while (aio_error(&request) == EINPROGRESS)
        aio_suspend((const struct aiocb **)&list, 1, NULL);
    MUST(aio_return(&request) == 3000);
    request.aio_offset = 2500;
    request.aio_lio_opcode = LIO_READ;
    MUST(lio_listio(LIO_WAIT, &list, 1, NULL) == 0 && aio_return(&request) == 500);
}

static void stdio(void)
{
    FILE *text = fopen("text", "w+"), *left_open = fopen("left-open", "w");
    for (int i = 0; i < 3000; i++)
        fprintf(text, "%d %f\n", i, i / 3.0);
    for (int i = 0; i < 10000; i++)
        putc_unlocked('a', text);
    MUST(fwrite(data, 1, sizeof data, text) > 0);
    rewind(text);
    int number;
    double value;
    while (fscanf(text, "%d %lf", &number, &value) == 2)
        continue;
    MUST(getc_unlocked(text) == 'a' && fgets(data, (int)hundred, text) &&
         fread(data, 1, 300 * hundred, text) > 0);
    fclose(text);
    fprintf(left_open, "%6000s", "the rest is written at exit");
    printf("standard output is a file\n");
}

static void wide(void)
{
    MUST(setlocale(LC_CTYPE, "C.UTF-8"));
    FILE *text = fopen("wide", "w");
    for (int i = 0; i < 1000; i++)
        fwprintf(text, L"%d \u00b5m\n", i);
    fclose(text);
    for (text = fopen("wide", "r"); fgetwc(text) != WEOF;)
        continue;
    wprintf(L"%ls at exit\n", L"\u2248");
}

/* Each file gets the number of the one before, from a call that spot does not see. */
static int create_unseen(const char *name)
{
    return (int)syscall(SYS_openat, AT_FDCWD, name, O_WRONLY | O_CREAT, 0600);
}

static void reuse(void)
{
    int file = create("closed");
    put(file, 1);
    close(file);
    put(create_unseen("closed-raw"), 2);
    syscall(SYS_close, file);
    put(create_unseen("stream"), 3);
    fclose(fdopen(file, "w"));
    put(create_unseen("ranged"), 4);
#if __GLIBC_PREREQ(2, 34)
    closefrom(file);
#else
    close(file);
#endif
    closedir(fdopendir(open(".", O_RDONLY)));
    put(create_unseen("replaced"), 5);
    dup2(create("replacing"), file);
    put(file, 6);
    put(dup(file), 7);
    put(STDOUT_FILENO, 8);
    MUST(freopen("reopened", "w", stdout));
    put(STDOUT_FILENO, 9);
    char name[] = "random-XXXXXX";
    put(mkstemp(name), 10);
    MUST(rename("replacing", "renamed") == 0);
    put(file, 11);
    MUST(unlink("renamed") == 0);
    put(file, 12);
    MUST(mkdir("below", 0700) == 0 && chdir("below") == 0);
    put(create("../below/./closed"), 13);
    // NOLINTBEGIN(clang-analyzer-security.insecureAPI.vfork,clang-analyzer-unix.Vfork)
    if (vfork() == 0) {
        dup2(open("/dev/null", O_WRONLY), file);
        _exit(write(file, data, 1) != 1);
    }
    // NOLINTEND(clang-analyzer-security.insecureAPI.vfork,clang-analyzer-unix.Vfork)
    put(file, 14);
}

static void metadata(void)
{
    struct stat status;
    int file = create("data");
    MUST(fstat(file, &status) == 0 && lseek(file, 5, SEEK_SET) == 5 && ftruncate(file, 4096) == 0);
    MUST(mmap(NULL, 4096, PROT_READ, MAP_SHARED, file, 0) != MAP_FAILED && fsync(file) == 0 &&
         close(file) == 0);
    MUST(stat("./data", &status) == 0 && lstat("data", &status) == 0 && truncate("data", 1) == 0);
    MUST(unlink("data") == 0 && stat("data", &status) < 0);
}

static void apart(void)
{
    int ends[2];
    MUST(pipe(ends) == 0);
    put(ends[1], 11);
    MUST(socketpair(AF_UNIX, SOCK_STREAM, 0, ends) == 0 && send(ends[0], data, 22, 0) > 0);
    put(open("/dev/null", O_WRONLY), 33);
    MUST(read(open("/proc/self/stat", O_RDONLY), data, 4) == 4 && mkfifo("fifo", 0600) == 0);
    put(open("fifo", O_RDWR), 44);
    put(create("file"), 55);
}

static void many(void)
{
    put(create("before.dat"), 7);
    for (long i = 0; i < count; i++) {
        char name[64];
        snprintf(name, sizeof name, "out.%ld.h5", i);
        int file = create(name);
        put(file, 10);
        MUST(close(file) == 0 && unlink(name) == 0);
    }
    for (long i = 0; i < count; i++) {
        char name[] = "tmp_XXXXXX";
        int file = mkstemp(name);
        put(file, 1);
        MUST(close(file) == 0 && unlink(name) == 0);
    }
    put(create("after1.dat"), 8);
    put(create("after2.dat"), 9);
}

/* More unlike names than spot keeps, as an interpreter's modules are, and then a file that matters. */
static void unlike(void)
{
    for (long i = 0; i < count; i++) {
        char name[32];
        for (int bit = 0; bit < 16; bit++)
            name[bit] = i >> bit & 1 ? '-' : '_';
        name[16] = '\0';
        MUST(mknod(name, S_IFREG | 0600, 0) == 0);
        int file = open(name, O_RDONLY);
        MUST(read(file, data, 1) == 0 && close(file) == 0 && unlink(name) == 0);
    }
    MUST(write(create("result"), data, 99) == 99); /* matters */
}

static void lines(void)
{
    FILE *first = fopen("first", "w"), *second = fopen("second", "w");
    setvbuf(first, NULL, _IONBF, 0);
    setvbuf(second, NULL, _IONBF, 0);
    for (long i = 0; i < count; i++) {
        fputs("ab", first);  /* one line */
        fputs("cde", first); /* another line */
        fputs("f", i % 2 ? first : second);
    }
}

static void tiny(void)
{
    int file = create("tiny");
    for (long i = 0; i < count; i++)
        put(file, 8);
}

static void format(void)
{
    FILE *text = fopen("table", "w");
    for (int i = 0; i % 1000 || clock() < CLOCKS_PER_SEC / 2; i++)
        fprintf(text, "%.30e\n", i / 7.0); /* formats */
    fclose(text);
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*play)(void);
    } scenes[] = {{"posix", posix},   {"asynchronous", asynchronous},
                  {"stdio", stdio},   {"wide", wide},
                  {"reuse", reuse},   {"metadata", metadata},
                  {"apart", apart},   {"many", many},
                  {"unlike", unlike}, {"lines", lines},
                  {"tiny", tiny},     {"format", format},
                  {"raw", raw},       {"corners", corners},
                  {"timer", timer}};
    count = argc > 2 ? atol(argv[2]) : 0;
    for (size_t i = 0; i < sizeof scenes / sizeof *scenes; i++)
        if (strcmp(argv[1], scenes[i].name) == 0)
            return scenes[i].play(), 0;
    return 2;
}
