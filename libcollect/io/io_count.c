#include "libcollect/base/dynamic.h"
#include "libcollect/base/memory.h"
#include "libcollect/io/file_names.h"
#include "libcollect/io/io_thread.h"
#include "libcollect/signals/signals.h"
#include "libcollect/state/parts.h"
#include "libcollect/state/recording.h"
#include "libcollect/state/rows.h"

#include <dlfcn.h>

/* As a thread's table fills up, new rows lose first their path and then their file, so that sums by file and
 * then by kind stay right. Those of writes and large reads lose them later. */
#define ROWS_WITH_PATHS 3072
#define ROWS_WITH_FILES 6144
#define MORE_HEAVY_ROWS 1984
#define LARGE_READ_BYTES 65536

_Atomic unsigned io_gaps;
_Atomic bool io_misses_closings;

static struct io_coverage_row *_Atomic coverage;

void io_note_gap(enum io_gap gap)
{
    io_gaps |= gap;
    if (gap & IO_GAP_DISPLACED)
        io_misses_closings = true;
    if (*process_active && coverage)
        __atomic_fetch_or(&coverage->gaps, gap, __ATOMIC_RELAXED);
}

struct io_thread *io_thread_enter(struct thread *thread, uint64_t *postponed)
{
    *postponed = signals_postpone();
    thread_hold(thread);
    if (thread->io || (thread->io = memory_map(sizeof *thread->io)))
        return thread->io;
    io_note_gap(IO_GAP_MEMORY);
    io_thread_leave(thread, *postponed);
    return NULL;
}

void io_thread_leave(struct thread *thread, uint64_t postponed)
{
    thread_release(thread);
    signals_admit(postponed);
}

static struct io_known_row *place_of_row(struct io_thread *io, const void *function,
                                         const struct io_calls_key *key)
{
    uint64_t mixed = key->path + key->file + (uintptr_t)function + (key->kind << 3 | key->operation);
    return &io->rows[mixed * 0x9e3779b97f4a7c15U >> (64 - IO_ROW_BITS)];
}

static bool row_matches(const struct io_calls_row *row, const struct io_calls_key *key)
{
    return row->path == key->path && row->file == key->file && row->kind == key->kind &&
           row->operation == key->operation;
}

static struct io_calls_row *find_or_add_row(struct thread *thread, struct io_calls_key key, uint64_t bytes)
{
    size_t rows = thread->tables[TABLE_io_calls].rows;
    size_t more = key.operation == IO_WRITE || bytes >= LARGE_READ_BYTES ? MORE_HEAVY_ROWS : 0;
    if (rows >= ROWS_WITH_PATHS + 2 * more && !rows_find_known(thread, TABLE_io_calls, &key))
        key.code = key.path = 0;
    if (rows >= ROWS_WITH_FILES + more && !rows_find_known(thread, TABLE_io_calls, &key))
        key.file = 0;
    struct io_calls_row *row = rows_find(thread, TABLE_io_calls, &key);
    if (row_matches(row, &key))
        return row;
    io_note_gap(IO_GAP_MEMORY);
    return NULL;
}

/* `frame` is 0 if the key has its path already. */
__attribute__((noinline)) static struct io_calls_row *learn_row(struct thread *thread, const void *function,
                                                                struct io_calls_key *key, uintptr_t frame,
                                                                uint64_t bytes)
{
    uint64_t postponed;
    struct io_thread *io = io_thread_enter(thread, &postponed);
    if (!io)
        return NULL;
    io->changes++;
    if (frame && !path_memo_recall(&io->paths, thread, frame, &key->path))
        key->path = path_memo_learn(&io->paths, thread, frame);
    key->code = modules_code((uintptr_t)function);
    struct io_calls_row *row = find_or_add_row(thread, *key, bytes);
    *place_of_row(io, function, key) = (struct io_known_row){row ? function : NULL, row};
    io_thread_leave(thread, postponed);
    return row;
}

static struct io_calls_row *recall_row(struct thread *thread, const void *function, struct io_calls_key *key,
                                       uintptr_t frame)
{
    struct io_thread *io = thread->io;
    if (!io)
        return NULL;
    unsigned changes = io->changes;
    atomic_signal_fence(memory_order_seq_cst);
    if (frame && !path_memo_recall(&io->paths, thread, frame, &key->path))
        return NULL;
    struct io_known_row known = *place_of_row(io, function, key);
    atomic_signal_fence(memory_order_seq_cst);
    return changes == io->changes && known.function == function && row_matches(known.row, key) ? known.row
                                                                                               : NULL;
}

/* A library behind spot may do a call by others that spot wraps, such as write() by syscall(). Those have
 * been counted. */
static bool was_passed_on(const struct io_latest_call *latest, struct io_object object, uint64_t bytes,
                          const struct io_span *span)
{
    return latest->since_ns > span->since_ns && latest->handled_signals == span->handled_signals &&
           latest->object.kind == object.kind && latest->object.file == object.file &&
           (object.file || latest->bytes == bytes);
}

__attribute__((noinline)) struct io_calls_row *io_count(struct thread *thread, const void *function,
                                                        struct io_object object, enum io_operation operation,
                                                        uint64_t bytes, const struct io_span *span)
{
    /* The call may have forked, or outlasted the collector. */
    if (object.kind == IO_UNKNOWN || thread != thread_self())
        return NULL;
    /* Not thread_now(), which holds the thread for a moment: a handler may jump out of this call. */
    uint64_t until_ns = span->since_ns + span->time_ns, steady_until_ns;
    if (until_ns >= thread->clock_until_ns)
        recording_clock(until_ns, &steady_until_ns);
    if (!recording_now() ||
        (thread->io && was_passed_on(&thread->io->latest[operation], object, bytes, span)))
        return NULL;
    bool has_path = object.kind == IO_FILE || !io_is_inside_mpi(thread);
    uintptr_t frame = has_path ? (uintptr_t)__builtin_frame_address(0) : 0;
    struct io_calls_key key = {.kind = object.kind, .file = object.file, .operation = operation};
    struct io_calls_row *row = recall_row(thread, function, &key, frame);
    if (!row && !(row = learn_row(thread, function, &key, frame, bytes)))
        return NULL;
    thread->io->latest[operation] =
        (struct io_latest_call){object, bytes, span->since_ns, span->handled_signals};
    row->calls++;
    row->bytes += bytes;
    row->time_ns += span->time_ns;
    if (operation <= IO_WRITE)
        row->sizes[message_bin(bytes)]++;
    return row;
}

struct io_calls_row *io_count_untimed(const void *function, int descriptor, enum io_operation operation,
                                      uint64_t bytes)
{
    struct thread *thread = thread_self();
    if (!thread && *process_active && operation <= IO_WRITE)
        io_note_stray_call(descriptor);
    if (!thread || thread->busy)
        return NULL;
    struct io_span span = io_span_from_now(thread);
    return io_count(thread, function, io_object_of(thread, descriptor, span.since_ns), operation, bytes,
                    &span);
}

/* spot's wrapper of an ordinary word is hidden from dlsym(), by which such a library finds the next one. */
static bool is_displaced(const char *name)
{
    void *first = dlsym(RTLD_DEFAULT, name);
    if (first == dlsym(RTLD_NEXT, name))
        return false;
    struct dynamic file = dynamic_of(first);
    return dynamic_find(&file, name);
}

static bool has_raw_calls(const struct module *module)
{
    return module->has_go_runtime ||
           (module->is_main &&
            !dynamic_read(module->bias, module->headers, module->header_count).needs_libraries);
}

static void start_process(void)
{
    if (is_displaced("read") || is_displaced("write") || is_displaced("close"))
        io_note_gap(IO_GAP_DISPLACED);
    for (size_t i = 0; modules_at(i); i++) {
        if (has_raw_calls(modules_at(i))) {
            io_note_gap(IO_GAP_RAW_CALLS);
            io_misses_closings = true;
        }
    }
}

static void start_thread(struct thread *thread)
{
    if (thread->number != 0)
        return;
    /* A forked child has new tables, which lack the names. */
    io_forget_all_descriptors();
    file_names_forget();
    coverage = ROW(thread, io_coverage);
    io_note_gap(io_gaps);
}

static const struct collector_part io_part = {.start_process = start_process, .start_thread = start_thread};
REGISTER(collector_parts, io_part);
