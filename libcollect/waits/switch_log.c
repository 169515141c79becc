#include "libcollect/waits/switch_log.h"

#include "libcollect/base/kernel.h"
#include "libcollect/base/memory.h"
#include "libcollect/waits/aside.h"

#include <linux/perf_event.h>
#include <string.h>
#include <sys/mman.h>

/* Room for 256 switches between two samples. The pages count as locked memory, which users have little of. */
#define LOG_DATA_PAGES 2

/* Linux 4.17 and later set it; older headers lack the name. */
#define MISC_PREEMPTED (1 << 14)

struct switch_log {
    struct perf_event_mmap_page header;
};

struct switch_record {
    struct perf_event_header header;
    uint64_t time_ns;
};

struct log_request {
    pid_t tid;
    void *log;
};

static size_t log_bytes(void)
{
    return (1 + LOG_DATA_PAGES) * kernel_page_bytes();
}

/* The mapping keeps the event alive after its descriptor has gone. */
static void map_log(void *argument)
{
    struct log_request *request = argument;
    struct perf_event_attr event = {.type = PERF_TYPE_SOFTWARE,
                                    .size = sizeof event,
                                    .config = PERF_COUNT_SW_DUMMY,
                                    .sample_type = PERF_SAMPLE_TIME,
                                    .exclude_kernel = 1,
                                    .exclude_hv = 1,
                                    .sample_id_all = 1,
                                    .context_switch = 1};
    long descriptor = KERNEL(perf_event_open, &event, request->tid, -1, -1, 0);
    long log = descriptor < 0
                   ? descriptor
                   : KERNEL(mmap, NULL, log_bytes(), PROT_READ | PROT_WRITE, MAP_SHARED, descriptor);
    request->log = log < 0 ? NULL : (void *)log;
}

struct switch_log *switch_log_open(pid_t tid)
{
    struct log_request request = {tid, NULL};
    aside_run(map_log, &request);
    return request.log;
}

void switch_log_close(struct switch_log *log)
{
    memory_unmap(log, log_bytes());
}

/* Records of other types have other sizes, so one may wrap around the end of the ring between its words. */
static struct switch_record record_at(const struct switch_log *log, uint64_t position)
{
    const char *data = (const char *)log + log->header.data_offset;
    struct switch_record record;
    memcpy(&record.header, data + position % log->header.data_size, sizeof record.header);
    memcpy(&record.time_ns, data + (position + sizeof record.header) % log->header.data_size,
           sizeof record.time_ns);
    return record;
}

bool switch_log_drain(struct switch_log *log, struct absences *absences)
{
    uint64_t head = __atomic_load_n(&log->header.data_head, __ATOMIC_ACQUIRE), tail = log->header.data_tail;
    bool complete = head - tail + 2 * sizeof(struct switch_record) < log->header.data_size;
    struct switch_record departure = {0};
    *absences = (struct absences){0};
    while (tail < head) {
        struct switch_record record = record_at(log, tail);
        tail = record.header.size ? tail + record.header.size : head;
        if (record.header.type != PERF_RECORD_SWITCH)
            continue;
        if (record.header.misc & PERF_RECORD_MISC_SWITCH_OUT)
            departure = record;
        else if (departure.header.misc & MISC_PREEMPTED)
            absences->preempted_ns += record.time_ns - departure.time_ns;
        else if (departure.time_ns)
            absences->blocked_ns += record.time_ns - departure.time_ns;
    }
    __atomic_store_n(&log->header.data_tail, head, __ATOMIC_RELEASE);
    return complete;
}
