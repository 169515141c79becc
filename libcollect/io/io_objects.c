/* What descriptors and names stand for.
 *
 * A descriptor has the name that the kernel gives it, however it was opened. That is remembered until a
 * wrapper sees it closed. In case something else has closed it, the kernel is asked again now and then. */
#include "libcollect/base/decimal.h"
#include "libcollect/base/kernel.h"
#include "libcollect/base/memory.h"
#include "libcollect/io/file_names.h"
#include "libcollect/io/io_thread.h"

#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define BLOCK_DESCRIPTORS 2048U
#define DESCRIPTOR_BLOCKS 512U

/* Asking takes some microseconds. A descriptor is due after 8 ms, and a thread asks once in a millisecond. */
#define CHECK_PERIOD_BITS 23
#define CHECK_SPACING_NS 1000000

/* A smaller file that is only read is among the first to go without a name. */
#define HEAVY_FILE_BYTES (256 << 10)

#define DELETED " (deleted)"

union descriptor_state {
    uint64_t word;
    struct {
        uint64_t number : FILE_NUMBER_BITS, kind : 4;
        uint64_t period : 16;   /* in which it was checked */
        uint64_t renamings : 8; /* the process's, by then */
        uint64_t closings : 22; /* so that what was found out before a close is not kept after it */
    };
};

static _Atomic uint64_t *_Atomic blocks[DESCRIPTOR_BLOCKS];
static _Atomic unsigned descriptor_end; /* above all that were ever looked at */
static _Atomic uint8_t renamings;

bool (*io_mpi_was_given)(const struct thread *thread, const char *name);

static _Atomic uint64_t *find_state(unsigned descriptor)
{
    _Atomic uint64_t *block =
        descriptor / BLOCK_DESCRIPTORS < DESCRIPTOR_BLOCKS ? blocks[descriptor / BLOCK_DESCRIPTORS] : NULL;
    return block ? &block[descriptor % BLOCK_DESCRIPTORS] : NULL;
}

static _Atomic uint64_t *make_state(unsigned descriptor)
{
    if (descriptor / BLOCK_DESCRIPTORS >= DESCRIPTOR_BLOCKS)
        return NULL;
    if (!find_state(descriptor)) {
        _Atomic uint64_t *block = memory_map(BLOCK_DESCRIPTORS * sizeof *block), *none = NULL;
        if (block && !atomic_compare_exchange_strong(&blocks[descriptor / BLOCK_DESCRIPTORS], &none, block))
            memory_unmap((void *)block, BLOCK_DESCRIPTORS * sizeof *block);
    }
    for (unsigned end = descriptor_end; end <= descriptor;)
        if (atomic_compare_exchange_weak(&descriptor_end, &end, descriptor + 1))
            break;
    return find_state(descriptor);
}

void io_forget_descriptors(unsigned first, unsigned last)
{
    for (unsigned descriptor = first; descriptor <= last && descriptor < descriptor_end; descriptor++) {
        _Atomic uint64_t *place = find_state(descriptor);
        if (!place) {
            descriptor |= BLOCK_DESCRIPTORS - 1;
            continue;
        }
        union descriptor_state old = {*place}, new = {0};
        do
            new.closings = old.closings + 1;
        while (!atomic_compare_exchange_weak(place, &old.word, new.word));
    }
}

void io_forget_all_descriptors(void)
{
    io_forget_descriptors(0, UINT_MAX);
}

void io_doubt_names(void)
{
    renamings++;
}

static bool starts_with(const char *text, const char *start)
{
    return strncmp(text, start, strlen(start)) == 0;
}

static enum io_kind kind_by_name(const char *name)
{
    static const struct {
        const char *start;
        enum io_kind kind;
    } kinds[] = {
        {"socket:", IO_SOCKET},    {"pipe:", IO_PIPE},   {"/dev/shm/", IO_FILE}, {"/dev/pts/", IO_TERMINAL},
        {"/dev/tty", IO_TERMINAL}, {"/dev/", IO_DEVICE}, {"/memfd:", IO_DEVICE}, {"/proc/", IO_SYSTEM},
        {"/sys/", IO_SYSTEM},      {"/", IO_FILE}};
    for (size_t i = 0; i < sizeof kinds / sizeof *kinds; i++)
        if (starts_with(name, kinds[i].start))
            return kinds[i].kind;
    return IO_DEVICE;
}

/* For a file that no wrapper has opened: libc reads these for itself. */
static bool is_setting(const char *name)
{
    return starts_with(name, "/etc/") || starts_with(name, "/usr/share/zoneinfo/") ||
           starts_with(name, "/usr/share/locale/");
}

/* IO_UNKNOWN if it is not open. */
static enum io_kind kind_by_mode(int descriptor, bool *is_large)
{
    struct stat status = {0};
    if (KERNEL(fstat, descriptor, &status) < 0)
        return IO_UNKNOWN;
    *is_large = status.st_size >= HEAVY_FILE_BYTES;
    return S_ISREG(status.st_mode) || S_ISDIR(status.st_mode) ? IO_FILE
           : S_ISSOCK(status.st_mode)                         ? IO_SOCKET
           : S_ISFIFO(status.st_mode)                         ? IO_PIPE
                                                              : IO_DEVICE;
}

/* Returns the length; 0, and an empty name, if there is none. */
static size_t read_name(int descriptor, char *name, size_t room)
{
    char link[48];
    decimal_write(stpcpy(link, "/proc/thread-self/fd/"), descriptor);
    long length = KERNEL(readlinkat, AT_FDCWD, link, name, room - 1);
    size_t end = length > 0 ? (size_t)length : 0;
    if (end > strlen(DELETED) && memcmp(name + end - strlen(DELETED), DELETED, strlen(DELETED)) == 0)
        end -= strlen(DELETED);
    name[end] = '\0';
    return end;
}

static bool is_written(int descriptor)
{
    return (KERNEL(fcntl, descriptor, F_GETFL) & O_ACCMODE) != O_RDONLY;
}

static bool is_of_mpi(const struct thread *thread, const char *name)
{
    return io_is_inside_mpi(thread) && !(name && io_mpi_was_given && io_mpi_was_given(thread, name));
}

/* `known` is what it was last time. A file is not asked for its status again: NFS would write it back first,
 * and Lustre would ask its servers. */
static union descriptor_state examine(struct thread *thread, int descriptor, const char *opened_as,
                                      union descriptor_state known)
{
    char *name = thread->io->name;
    bool is_large = known.number;
    enum io_kind kind = known.kind == IO_FILE ? IO_FILE : kind_by_mode(descriptor, &is_large);
    bool may_be_mpis = kind == IO_FILE || kind == IO_DEVICE;
    if (may_be_mpis && (known.kind == IO_OF_MPI || (opened_as && is_of_mpi(thread, opened_as))))
        kind = IO_OF_MPI;
    *name = '\0';
    if ((kind == IO_FILE || kind == IO_DEVICE) && read_name(descriptor, name, PATH_MAX) &&
        (kind == IO_FILE || kind_by_name(name) == IO_TERMINAL))
        kind = kind_by_name(name);
    bool is_stranger = !known.kind && !opened_as && descriptor > STDERR_FILENO;
    if (is_stranger && may_be_mpis && is_of_mpi(thread, name))
        kind = IO_OF_MPI;
    else if ((is_stranger || known.kind == IO_SYSTEM) && is_setting(name))
        kind = IO_SYSTEM;
    known.kind = kind;
    known.number = kind == IO_FILE && *name ? file_names_add(name, is_large || is_written(descriptor)) : 0;
    return known;
}

static struct io_object object_in(union descriptor_state state)
{
    return (struct io_object){file_names_text(state.number), state.kind};
}

__attribute__((noinline)) static struct io_object ask_kernel(struct thread *thread, int descriptor,
                                                             const char *opened_as, uint64_t now_ns)
{
    uint64_t postponed;
    /* A vfork child has this memory, and descriptors of its own. */
    if (descriptor < 0 || !process_is_self() || !io_thread_enter(thread, &postponed))
        return (struct io_object){0};
    _Atomic uint64_t *place = make_state(descriptor);
    uint8_t renamings_before = renamings;
    union descriptor_state old = {place ? *place : 0}, new = examine(thread, descriptor, opened_as, old);
    new.renamings = renamings_before;
    new.period = now_ns >> CHECK_PERIOD_BITS;
    if (place)
        atomic_compare_exchange_strong(place, &old.word, new.word);
    io_thread_leave(thread, postponed);
    return object_in(new);
}

static union descriptor_state state_of(int descriptor)
{
    const _Atomic uint64_t *place = find_state(descriptor);
    return (union descriptor_state){place ? *place : 0};
}

struct io_object io_object_of(struct thread *thread, int descriptor, uint64_t now_ns)
{
    union descriptor_state state = state_of(descriptor);
    struct io_thread *io = thread->io;
    if (!io || !state.kind || (state.kind == IO_FILE && state.renamings != renamings) || io_misses_closings)
        return ask_kernel(thread, descriptor, NULL, now_ns);
    if (state.period == (uint16_t)(now_ns >> CHECK_PERIOD_BITS) || now_ns - io->checked_ns < CHECK_SPACING_NS)
        return object_in(state);
    io->checked_ns = now_ns;
    return ask_kernel(thread, descriptor, NULL, now_ns);
}

struct io_object io_object_if_known(int descriptor)
{
    return object_in(state_of(descriptor));
}

void io_note_stray_call(int descriptor)
{
    char start[32];
    enum io_kind kind = state_of(descriptor).kind;
    if (io_gaps & IO_GAP_RAW_CALLS)
        return;
    if (kind ? kind == IO_FILE
             : descriptor >= 0 && read_name(descriptor, start, sizeof start) &&
                   kind_by_name(start) == IO_FILE && !is_setting(start))
        io_note_gap(IO_GAP_RAW_CALLS);
}

static struct io_object missing_object(const struct thread *thread)
{
    return (struct io_object){.kind = io_is_inside_mpi(thread) ? IO_OF_MPI : IO_MISSING};
}

struct io_object io_object_opened(struct thread *thread, int descriptor, const char *name)
{
    if (descriptor < 0)
        return missing_object(thread);
    io_forget_descriptors(descriptor, descriptor);
    return ask_kernel(thread, descriptor, name, clock_ns());
}

/* Appends a relative name to the `length` bytes of a folder's, without its "." and "..". False if it is too
 * long. */
static bool append_name(char whole[PATH_MAX], size_t length, const char *name)
{
    length = length == 1 ? 0 : length;
    for (size_t part; *name; name += part + (name[part] == '/')) {
        part = strcspn(name, "/");
        if (part == 2 && starts_with(name, "..")) {
            while (length && whole[--length] != '/')
                continue;
        } else if (part > 1 || (part && *name != '.')) {
            if (length + part + 2 > PATH_MAX)
                return false;
            whole[length] = '/';
            memcpy(whole + length + 1, name, part);
            length += part + 1;
        }
    }
    whole[0] = '/';
    whole[length ? length : 1] = '\0';
    return true;
}

static bool make_absolute(char whole[PATH_MAX], int folder, const char *name)
{
    if (*name == '/')
        return append_name(whole, 0, name);
    long length =
        folder == AT_FDCWD ? KERNEL(getcwd, whole, PATH_MAX) - 1 : (long)read_name(folder, whole, PATH_MAX);
    return length > 0 && append_name(whole, length, name);
}

struct io_object io_object_named(struct thread *thread, int folder, const char *name, bool has_succeeded)
{
    if (!has_succeeded)
        return missing_object(thread);
    if ((!name || !*name) && folder != AT_FDCWD)
        return io_object_of(thread, folder, clock_ns());
    if (is_of_mpi(thread, name))
        return (struct io_object){.kind = IO_OF_MPI};
    uint64_t postponed;
    struct io_thread *io = io_thread_enter(thread, &postponed);
    if (!io)
        return (struct io_object){0};
    struct io_object object = {.kind = IO_FILE};
    if (make_absolute(io->name, folder, name ? name : "") &&
        (object.kind = kind_by_name(io->name)) == IO_FILE)
        object.file = file_names_text(file_names_add(io->name, false));
    io_thread_leave(thread, postponed);
    return object;
}
