/* stdio reaches the kernel without passing a wrapper, but always through the tables of functions that streams
 * have. Five slots of those lead to the system calls, and are pointed here. glibc checks where a stream's
 * table lies, and not what it holds. Calls that stay within a stream's buffer cost nothing. */
#include "libcollect/base/dynamic.h"
#include "libcollect/state/parts.h"
#include "wrappers/libc/blocking/file_calls.h"

#include <dlfcn.h>
#include <errno.h>
#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdio_ext.h>
#include <wchar.h>

#define WAIT_CALL(call) (call)

/* In the order in which a table has them. */
enum stream_slot {
    SLOT_READ,
    SLOT_WRITE,
    SLOT_SEEK,
    SLOT_CLOSE,
    SLOT_STAT,
    SLOT_COUNT
};
#define WORDS_BEFORE_SLOTS 14

/* All tables lie together, those of wide streams and of popen() too. */
#define ALL_TABLES_WORDS 512

/* From glibc 2.37 on, dprintf() has no stream, and writes this much at a time. */
#define DPRINTF_BUFFER_BYTES 2048

int __cxa_atexit(void (*function)(void *), void *argument, void *library);
int __vdprintf_chk(int file, int flag, const char *format, va_list values);
void _IO_list_lock(void);
void _IO_list_unlock(void);
FILE *_IO_iter_begin(void);

static void *originals[SLOT_COUNT];
static __thread bool has_written;

#define THROUGH_SLOT(slot, operation, type, name, parameters, ...)                              \
    static type name parameters                                                                 \
    {                                                                                           \
        __typeof__(&(name)) real = originals[slot];                                             \
        FORWARD_FILE_CALL(real, file_call_object_for(&file_call, stream->_fileno, operation),   \
                          file_call_count(&file_call, object, operation, result), __VA_ARGS__); \
    }

// clang-format off
THROUGH_SLOT(SLOT_READ, IO_READ, ssize_t, read_stream, (FILE *stream, void *data, ssize_t bytes), stream, data, bytes)
THROUGH_SLOT(SLOT_SEEK, IO_OTHER_METADATA, off64_t, seek_stream, (FILE *stream, off64_t offset, int whence),
             stream, offset, whence)
THROUGH_SLOT(SLOT_STAT, IO_OTHER_METADATA, int, stat_stream, (FILE *stream, void *status), stream, status)

#undef WAIT_CALL
#define WAIT_CALL(call) (has_written = true, call)
THROUGH_SLOT(SLOT_WRITE, IO_WRITE, ssize_t, write_stream, (FILE *stream, const void *data, ssize_t bytes),
             stream, data, bytes)

#undef WAIT_CALL
#define WAIT_CALL(call) FORGETTING(stream->_fileno, stream->_fileno, call)
THROUGH_SLOT(SLOT_CLOSE, IO_OTHER_METADATA, int, close_stream, (FILE *stream), stream)
// clang-format on

static void *const replacements[SLOT_COUNT] = {read_stream, write_stream, seek_stream, close_stream,
                                               stat_stream};

/* How glibc's struct _IO_wide_data has always begun. */
struct wide_buffer {
    const wchar_t *for_reading[3], *write_base, *write_end;
};

/* A character that the locale lacks is written as a question mark. */
static size_t pending_bytes(FILE *stream)
{
    if (stream->_mode <= 0 || ftrylockfile(stream) != 0)
        return __fpending(stream);
    const struct wide_buffer *buffer = (const struct wide_buffer *)stream->_wide_data;
    size_t bytes = 0;
    mbstate_t state = {0};
    for (const wchar_t *each = buffer->write_base; each < buffer->write_end; each++) {
        char encoded[MB_LEN_MAX];
        size_t length = wcrtomb(encoded, *each, &state);
        bytes += length == (size_t)-1 ? 1 : length;
    }
    funlockfile(stream);
    return bytes;
}

/* libc writes what the buffers still hold after the last handler of exit(), and so after the profile has
 * ended. It is counted ahead. To flush it here would change the order of the program's output. */
static void count_last_output(void *unused)
{
    (void)unused;
    if (!*process_active || !process_is_self())
        return;
    int saved_errno = errno;
    _IO_list_lock();
    for (FILE *stream = _IO_iter_begin(); stream; stream = stream->_chain)
        if (stream->_fileno >= 0 && __fwriting(stream) && __fpending(stream) > 0)
            io_count_untimed(originals[SLOT_WRITE], stream->_fileno, IO_WRITE, pending_bytes(stream));
    _IO_list_unlock();
    errno = saved_errno;
}

static void redirect_tables(void **known)
{
    struct dynamic libc = dynamic_of(known);
    const ElfW(Phdr) *segment = dynamic_segment(libc.bias, libc.headers, libc.header_count, (uintptr_t)known);
    if (!segment)
        return;
    uintptr_t low = libc.bias + segment->p_vaddr, high = low + segment->p_filesz;
    for (void **slots = known - ALL_TABLES_WORDS; slots < known + ALL_TABLES_WORDS; slots++) {
        if ((uintptr_t)slots < low || (uintptr_t)(slots + SLOT_COUNT) > high ||
            slots[SLOT_READ] != originals[SLOT_READ] || slots[SLOT_WRITE] != originals[SLOT_WRITE])
            continue;
        for (enum stream_slot slot = 0; slot < SLOT_COUNT; slot++)
            if (slots[slot] == originals[slot])
                dynamic_rebind(&libc, &slots[slot], replacements[slot]);
    }
}

/* False if the table is not as expected, or cannot be changed, as when it is sealed. */
static bool is_redirected(void *const *table)
{
    for (enum stream_slot slot = 0; slot < SLOT_COUNT; slot++)
        if (!table || table[WORDS_BEFORE_SLOTS + slot] != replacements[slot])
            return false;
    return true;
}

static void start_process(void)
{
    static const char *const names[SLOT_COUNT] = {"_IO_file_read", "_IO_file_write", "_IO_file_seek",
                                                  "_IO_file_close", "_IO_file_stat"};
    void **table = dlsym(RTLD_NEXT, "_IO_file_jumps");
    for (enum stream_slot slot = 0; slot < SLOT_COUNT; slot++)
        table = (originals[slot] = dlsym(RTLD_NEXT, names[slot])) ? table : NULL;
    if (table)
        redirect_tables(table);
    if (is_redirected(table) && is_redirected(dlsym(RTLD_NEXT, "_IO_wfile_jumps")))
        __cxa_atexit(count_last_output, NULL, NULL); /* comes just before the one that ends the profile */
    else
        io_note_gap(IO_GAP_STDIO);
    dlerror();
}

static const struct collector_part streams_part = {.start_process = start_process};
REGISTER(collector_parts, streams_part);

static int printed(const void *function, int file, int bytes)
{
    for (int left = has_written ? 0 : bytes; left > 0; left -= DPRINTF_BUFFER_BYTES)
        io_count_untimed(function, file, IO_WRITE, left < DPRINTF_BUFFER_BYTES ? left : DPRINTF_BUFFER_BYTES);
    return bytes;
}

EXPORT int spot_wrap_vdprintf(int file, const char *format, va_list values)
{
    has_written = false;
    return printed(REAL(vdprintf), file, REAL(vdprintf)(file, format, values));
}
EXPORT_AS(spot_wrap_vdprintf, vdprintf, FIRST_LIBC_VERSION)

EXPORT int __vdprintf_chk(int file, int flag, const char *format, va_list values)
{
    has_written = false;
    return printed(REAL(__vdprintf_chk), file, REAL(__vdprintf_chk)(file, flag, format, values));
}

#define PRINTING(name, call, ...)                         \
    EXPORT int name(__VA_ARGS__, const char *format, ...) \
    {                                                     \
        va_list values;                                   \
        va_start(values, format);                         \
        int bytes = call;                                 \
        va_end(values);                                   \
        return bytes;                                     \
    }
PRINTING(spot_wrap_dprintf, spot_wrap_vdprintf(file, format, values), int file)
EXPORT_AS(spot_wrap_dprintf, dprintf, FIRST_LIBC_VERSION)
PRINTING(__dprintf_chk, __vdprintf_chk(file, flag, format, values), int file, int flag)
