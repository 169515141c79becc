/* A library that writes a file, and that has other ways to do so in some builds. */
#include <fcntl.h>
#include <unistd.h>

int io_uring_queue_init(unsigned entries, void *ring, unsigned flags);

int save(void)
{
#ifdef WITH_RING
    io_uring_queue_init(1, NULL, 0);
#endif
    int file = open("saved", O_WRONLY | O_CREAT, 0600);
    return write(file, "abc", 3) != 3 || close(file) != 0;
}
