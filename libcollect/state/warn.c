#include "libcollect/state/warn.h"

#include "libcollect/base/kernel.h"
#include "libcollect/protocol/launchers.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <stdarg.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* How long a line waits for room in a pipe. */
#define PIPE_PATIENCE_NS 200000000

static struct stat first_stderr;
static bool speaks, is_quiet;

void warn_start(void)
{
    const char *rank = launchers_rank();
    speaks = (!rank || strcmp(rank, "0") == 0) && KERNEL(fstat, STDERR_FILENO, &first_stderr) == 0;
}

void warn_set_quiet(bool quiet)
{
    is_quiet = quiet;
}

/* The program may have put a file of its own on descriptor 2, and a full pipe would hold it up. */
static bool stderr_is_usable(void)
{
    struct stat now = {0};
    struct pollfd state = {.fd = STDERR_FILENO, .events = POLLOUT};
    KERNEL(ppoll, &state, 1, &(struct timespec){.tv_nsec = PIPE_PATIENCE_NS});
    return KERNEL(fstat, STDERR_FILENO, &now) == 0 && now.st_dev == first_stderr.st_dev &&
           now.st_ino == first_stderr.st_ino && state.revents == POLLOUT;
}

/* A closed pipe or a limit on file size raises a signal that would kill the program. */
static void write_without_signal(const char *text, size_t length)
{
    uint64_t mask = kernel_block_signals(), pending = 0;
    KERNEL(rt_sigpending, &pending, sizeof pending);
    long result = KERNEL(write, STDERR_FILENO, text, length);
    uint64_t raised = kernel_signal_bit(result == -EPIPE ? SIGPIPE : SIGXFSZ) & ~pending;
    if (result == -EPIPE || result == -EFBIG)
        KERNEL(rt_sigtimedwait, &raised, 0, &(struct timespec){0}, sizeof raised);
    kernel_set_signal_mask(mask);
}

struct warning_line {
    char text[768];
    size_t length;
};

static void append(struct warning_line *line, char letter)
{
    bool is_control = (unsigned char)letter < ' ' || letter == 0x7f;
    if (line->length < sizeof line->text - 1)
        line->text[line->length++] = is_control ? '?' : letter;
}

void warn_user(const char *format, ...)
{
    if (!speaks || is_quiet || !stderr_is_usable())
        return;
    struct warning_line line = {"spot: ", strlen("spot: ")};
    va_list arguments;
    va_start(arguments, format);
    for (; *format; format++) {
        if (format[0] != '%' || format[1] != 's') {
            append(&line, *format);
            continue;
        }
        format++;
        for (const char *text = va_arg(arguments, const char *); *text; text++)
            append(&line, *text);
    }
    va_end(arguments);
    line.text[line.length++] = '\n';
    write_without_signal(line.text, line.length);
}
