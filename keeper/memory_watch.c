#include "keeper/memory_watch.h"

#include "keeper/memory_history.h"
#include "keeper/spare_memory.h"
#include "libcollect/protocol/sensor_paths.h"

#include <stdatomic.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

/* Between the history's readings. */
#define LONGEST_LOOK_SPACING_NS 200000000U

/* Other processes change what is free too. */
#define ROOM_SPACING_NS 1000000000U

/* A checkpoint follows growth by this part and this much, or lesser growth while half of what was free has
 * gone. */
#define MUCH_GROWTH_PARTS 4
#define MUCH_GROWTH_BYTES (64U << 20)
#define SOME_GROWTH_PARTS 64
#define LEAST_COPY_SPACING_NS 500000000U

struct memory_watch {
    struct segment *segment;
    char *root; /* of /proc and /sys, for what concerns the node */
    struct memory_history *history;
    uint64_t looked_ns;
    struct procfs_memory at_peak; /* when the kernel's high mark was last seen to have risen */
    uint64_t segment_bytes_at_peak;
    struct memory_room room;
    uint64_t room_read_at_bytes, room_due_ns;
    struct {
        uint64_t ns, peak_bytes, free_bytes;
    } last_copy;
    /* The kernel counts a kill before its victim has gone, so the last count but one is compared. */
    uint64_t old_oom_kills, recent_oom_kills;
    bool saw_oom_kill;
};

/* The keeper has the rank's seccomp filter, which may kill for the question. So a child asks. */
static bool can_ask_for_pages(struct segment *segment)
{
    pid_t child = fork();
    if (child == 0) {
        unsigned char state;
        prctl(PR_SET_DUMPABLE, 0);
        int32_t untried = PAGE_INQUIRY_UNTRIED;
        if (mincore(segment, 1, &state) == 0)
            atomic_compare_exchange_strong(&segment->page_inquiry, &untried, PAGE_INQUIRY_WORKS);
        _exit(0);
    }
    if (child > 0)
        waitpid(child, NULL, 0);
    return segment->page_inquiry == PAGE_INQUIRY_WORKS;
}

static char *find_root(void)
{
    g_autofree char *meminfo = g_build_filename(sysfs_root(), "..", "proc", "meminfo", NULL);
    return access(meminfo, R_OK) == 0 ? g_build_filename(sysfs_root(), "..", NULL) : g_strdup("");
}

struct memory_watch *memory_watch_start(struct chunk_walk first_chunk)
{
    struct segment *segment = first_chunk.segment;
    if (segment->page_inquiry == PAGE_INQUIRY_UNTRIED && prctl(PR_GET_SECCOMP) != 0 &&
        !can_ask_for_pages(segment))
        segment->page_inquiry = PAGE_INQUIRY_FAILS;
    struct memory_watch *watch = g_new0(struct memory_watch, 1);
    watch->segment = segment;
    watch->root = find_root();
    watch->history = memory_history_create(first_chunk, segment->start_boot_ns);
    watch->looked_ns = watch->last_copy.ns = segment->start_boot_ns;
    watch->old_oom_kills = watch->recent_oom_kills = UINT64_MAX;
    return watch;
}

void memory_watch_destroy(struct memory_watch *watch)
{
    memory_history_destroy(watch->history);
    g_free(watch->root);
    g_free(watch);
}

uint64_t memory_watch_due_ns(const struct memory_watch *watch)
{
    return MIN(watch->looked_ns + LONGEST_LOOK_SPACING_NS, memory_history_due_ns(watch->history));
}

static bool has_grown_by(uint64_t bytes, uint64_t earlier_bytes, unsigned parts)
{
    return bytes > earlier_bytes + earlier_bytes / parts;
}

static void read_room(struct memory_watch *watch, uint64_t resident_bytes, uint64_t now_ns)
{
    watch->room_read_at_bytes = resident_bytes;
    watch->room = spare_memory_room(watch->root);
    if (!watch->last_copy.free_bytes)
        watch->last_copy.free_bytes = watch->room.free_bytes;
    if (now_ns < watch->room_due_ns)
        return;
    watch->room_due_ns = now_ns + ROOM_SPACING_NS;
    uint64_t oom_kills = spare_memory_oom_kills(watch->root);
    watch->old_oom_kills = MIN(watch->recent_oom_kills, oom_kills);
    watch->recent_oom_kills = oom_kills;
}

static bool wants_copy(const struct memory_watch *watch, uint64_t now_ns)
{
    uint64_t peak_bytes = watch->at_peak.peak_bytes, copied_bytes = watch->last_copy.peak_bytes;
    bool is_running_out = watch->room.free_bytes < watch->last_copy.free_bytes / 2 &&
                          has_grown_by(peak_bytes, copied_bytes, SOME_GROWTH_PARTS);
    /* The first checkpoint comes soon in any case. */
    bool has_grown_much = copied_bytes && has_grown_by(peak_bytes, copied_bytes, MUCH_GROWTH_PARTS) &&
                          peak_bytes > copied_bytes + MUCH_GROWTH_BYTES;
    return is_running_out || (has_grown_much && now_ns >= watch->last_copy.ns + LEAST_COPY_SPACING_NS);
}

bool memory_watch_note(struct memory_watch *watch, struct procfs_memory memory, uint64_t now_ns)
{
    watch->looked_ns = now_ns;
    if (memory.peak_bytes > watch->at_peak.peak_bytes) {
        watch->at_peak = memory;
        watch->segment_bytes_at_peak = watch->segment->used_bytes;
    }
    /* A rank without memory is dying, and what it has set free was not free while it lived. */
    if (memory.resident_bytes &&
        (now_ns >= watch->room_due_ns ||
         has_grown_by(memory.resident_bytes, watch->room_read_at_bytes, SOME_GROWTH_PARTS)))
        read_room(watch, memory.resident_bytes, now_ns);
    memory_history_read(watch->history, now_ns, memory.resident_bytes);
    return wants_copy(watch, now_ns);
}

uint64_t memory_watch_settle(struct memory_watch *watch, uint64_t now_ns, bool is_gone)
{
    watch->saw_oom_kill = is_gone && spare_memory_oom_kills(watch->root) > watch->old_oom_kills;
    watch->last_copy.ns = now_ns;
    watch->last_copy.peak_bytes = watch->at_peak.peak_bytes;
    watch->last_copy.free_bytes = watch->room.free_bytes;
    return watch->at_peak.peak_bytes;
}

/* The rank notes its peak at ticks and releases, so one that was killed may have passed it since. */
static void finish_peak(struct run *run)
{
    uint64_t at_peak_bytes = 0, at_end_bytes = 0;
    FOR_EACH_ROW (run, memory_holders, row) {
        at_peak_bytes += row->holder == HOLDER_SPOT ? 0 : row->at_peak[AMOUNT_RESIDENT];
        at_end_bytes += row->holder == HOLDER_SPOT ? 0 : row->at_end[AMOUNT_RESIDENT];
    }
    for (size_t i = 0; at_end_bytes > at_peak_bytes && i < ROW_COUNT(run, memory_holders); i++) {
        struct memory_holders_row *row = (struct memory_holders_row *)run_row(run, TABLE_memory_holders, i);
        memcpy(row->at_peak, row->at_end, sizeof row->at_peak);
    }
}

static void add_holder(struct run *run, uint64_t rank, enum holder holder, uint64_t bytes)
{
    if (bytes)
        ADD_ROW(run, memory_holders, .rank = rank, .holder = holder, .at_peak = {bytes, bytes});
}

/* For a rank that was killed before it could tell its mark from that of what it was before exec(). It may
 * have grown since the keeper last looked. */
static void raise_peak(struct run *run, uint64_t rank)
{
    uint64_t bytes = 0;
    FOR_EACH_ROW (run, memory_holders, row)
        bytes += row->at_peak[AMOUNT_RESIDENT];
    ADD_ROW(run, ranks, .rank = rank, .peak_memory_bytes = bytes);
}

void memory_watch_report(const struct memory_watch *watch, struct run *run)
{
    if (!ROW_COUNT(run, memory_holders))
        return;
    uint64_t rank = ROWS(run, ranks)->rank, shared_bytes = watch->at_peak.shared_bytes;
    bool has_vanished = ROWS(run, ranks)->ending == ENDING_VANISHED;
    bool assumes_resident = watch->segment->page_inquiry == PAGE_INQUIRY_FAILS;
    finish_peak(run);
    add_holder(run, rank, HOLDER_CODE, watch->at_peak.file_bytes);
    add_holder(run, rank, HOLDER_SHARED, shared_bytes - MIN(watch->segment_bytes_at_peak, shared_bytes));
    if (has_vanished && !assumes_resident && !watch->segment->peak_memory_bytes)
        raise_peak(run, rank);
    ADD_ROW(run, memory_ranks, .rank = rank, .free_bytes = watch->room.free_bytes,
            .room_bytes = watch->room.all_bytes, .is_limited = watch->room.is_limited,
            .saw_oom_kill = has_vanished && watch->saw_oom_kill, .assumes_resident = assumes_resident);
    memory_history_report(watch->history, run, rank);
}
