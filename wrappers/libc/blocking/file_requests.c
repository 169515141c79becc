/* POSIX's asynchronous I/O, which MPI-IO uses. libc makes its system calls in threads that spot does not see.
 * So a request is counted in full when it is made, and corrected once the program has asked how it went. */
#include "libcollect/base/memory.h"
#include "wrappers/libc/blocking/file_calls.h"

#include <aio.h>
#include <errno.h>

#define WAIT_KIND WAIT_FOR_WORLD
#define WAIT_CALL(call) (call)

/* A request that finds none of its places free stays counted in full. */
#define REQUEST_PLACES 4096
#define REQUEST_PROBES 16

_Static_assert(sizeof(struct aiocb) == sizeof(struct aiocb64), "");

static struct open_request {
    const struct aiocb *_Atomic request;
    struct io_calls_row *_Atomic row;
} * _Atomic open_requests;

static struct open_request *find_request(const struct aiocb *request, const struct aiocb *held)
{
    size_t first = (uintptr_t)request * 0x9e3779b97f4a7c15U >> 32;
    for (size_t i = 0; open_requests && i < REQUEST_PROBES; i++)
        if (open_requests[(first + i) % REQUEST_PLACES].request == held)
            return &open_requests[(first + i) % REQUEST_PLACES];
    return NULL;
}

static void keep_request(const struct aiocb *request, struct io_calls_row *row)
{
    if (!open_requests && row) {
        struct open_request *places = memory_map(REQUEST_PLACES * sizeof *places), *none = NULL;
        if (places && !atomic_compare_exchange_strong(&open_requests, &none, places))
            memory_unmap(places, REQUEST_PLACES * sizeof *places);
    }
    struct open_request *place = find_request(request, request);
    for (const struct aiocb *none = NULL; row && !place && (place = find_request(request, NULL)); none = NULL)
        place = atomic_compare_exchange_strong(&place->request, &none, request) ? place : NULL;
    if (place)
        place->row = row;
}

static void correct_row(struct io_calls_row *row, size_t asked, size_t moved)
{
    __atomic_fetch_sub(&row->bytes, asked - moved, __ATOMIC_RELAXED);
    __atomic_fetch_sub(&row->sizes[message_bin(asked)], 1, __ATOMIC_RELAXED);
    __atomic_fetch_add(&row->sizes[message_bin(moved)], 1, __ATOMIC_RELAXED);
}

static void settle_request_at(const struct aiocb *request, ssize_t result)
{
    struct open_request *place = find_request(request, request);
    if (!place)
        return;
    struct io_calls_row *row = atomic_exchange(&place->row, NULL);
    place->request = NULL;
    size_t moved = result > 0 ? result : 0;
    if (row && moved < request->aio_nbytes)
        correct_row(row, request->aio_nbytes, moved);
}

static void settle_request(const struct aiocb *request)
{
    settle_request_at(request, request->__return_value);
}

/* Before it is handed over, since it may be done and freed before that call returns. */
static void count_request(const void *function, const struct aiocb *request, enum io_operation operation)
{
    keep_request(request, io_count_untimed(function, request->aio_fildes, operation, request->aio_nbytes));
}

static void count_list(const void *function, struct aiocb *const list[], int count)
{
    for (int i = 0; i < count; i++)
        if (list[i] && (list[i]->aio_lio_opcode == LIO_READ || list[i]->aio_lio_opcode == LIO_WRITE))
            count_request(function, list[i], list[i]->aio_lio_opcode == LIO_READ ? IO_READ : IO_WRITE);
}

static int submitted(const struct aiocb *request, int result)
{
    if (result != 0)
        settle_request_at(request, 0);
    return result;
}

static int waited_for_list(int mode, struct aiocb *const list[], int count, int result)
{
    for (int i = 0; mode == LIO_WAIT && result == 0 && i < count; i++)
        if (list[i])
            settle_request(list[i]);
    return result;
}

#define SUBMITTING(name, type, operation)                               \
    EXPORT int name(struct type *request)                               \
    {                                                                   \
        count_request(REAL(name), (struct aiocb *)request, operation);  \
        return submitted((struct aiocb *)request, REAL(name)(request)); \
    }

#define REQUEST_WRAPPERS(suffix)                                                                           \
    SUBMITTING(aio_read##suffix, aiocb##suffix, IO_READ)                                                   \
    SUBMITTING(aio_write##suffix, aiocb##suffix, IO_WRITE)                                                 \
    EXPORT int aio_error##suffix(const struct aiocb##suffix *request)                                      \
    {                                                                                                      \
        int error = REAL(aio_error##suffix)(request);                                                      \
        if (error != EINPROGRESS)                                                                          \
            settle_request((const struct aiocb *)request);                                                 \
        return error;                                                                                      \
    }                                                                                                      \
    EXPORT ssize_t aio_return##suffix(struct aiocb##suffix *request)                                       \
    {                                                                                                      \
        if (request->__error_code != EINPROGRESS)                                                          \
            settle_request((struct aiocb *)request);                                                       \
        return REAL(aio_return##suffix)(request);                                                          \
    }                                                                                                      \
    EXPORT int lio_listio##suffix(int mode, struct aiocb##suffix *const list[restrict], int count,         \
                                  struct sigevent *restrict notice)                                        \
    {                                                                                                      \
        if (mode == LIO_WAIT || mode == LIO_NOWAIT)                                                        \
            count_list(REAL(lio_listio##suffix), (struct aiocb *const *)list, count);                      \
        struct wait timing;                                                                                \
        waits_begin(&timing, REAL(lio_listio##suffix), WAIT_KIND);                                         \
        int result = REAL(lio_listio##suffix)(mode, list, count, notice);                                  \
        waits_end(&timing);                                                                                \
        return waited_for_list(mode, (struct aiocb *const *)list, count, result);                          \
    }                                                                                                      \
    BLOCKING(int, aio_suspend##suffix,                                                                     \
             (const struct aiocb##suffix *const list[], int count, const struct timespec *restrict limit), \
             list, count, limit)

REQUEST_WRAPPERS()
REQUEST_WRAPPERS(64)
