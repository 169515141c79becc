#include "libcollect/waits/scheduler.h"

#include "libcollect/base/decimal.h"
#include "libcollect/base/kernel.h"
#include "libcollect/waits/aside.h"

#include <fcntl.h>
#include <string.h>
#include <sys/resource.h>

struct thread_usage scheduler_usage(void)
{
    struct rusage usage = {0};
    KERNEL(getrusage, RUSAGE_THREAD, &usage);
    return (struct thread_usage){{usage.ru_nvcsw, usage.ru_nivcsw}, usage.ru_minflt + usage.ru_majflt};
}

struct small_file {
    char path[64];
    char text[96];
};

static void read_small_file(void *argument)
{
    struct small_file *file = argument;
    long descriptor = KERNEL(openat, AT_FDCWD, file->path, O_RDONLY);
    if (descriptor >= 0)
        KERNEL(read, descriptor, file->text, sizeof file->text - 1);
}

bool scheduler_queue_time(pid_t tid, uint64_t *queued_ns)
{
    struct small_file file = {0};
    stpcpy(decimal_write(stpcpy(file.path, "/proc/self/task/"), tid), "/schedstat");
    const char *field = aside_run(read_small_file, &file) ? strchr(file.text, ' ') : NULL;
    if (!field)
        return false;
    for (*queued_ns = 0; *++field >= '0' && *field <= '9';)
        *queued_ns = *queued_ns * 10 + (*field - '0');
    return true;
}
