/* Preloaded: closing a written file reports a full disk, as NFS may. The first $SPARED such files are spared.
 */
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

int close(int descriptor)
{
    static long closed;
    struct stat status;
    const char *spared = getenv("SPARED");
    int is_written = (fcntl(descriptor, F_GETFL) & O_ACCMODE) == O_WRONLY &&
                     fstat(descriptor, &status) == 0 && S_ISREG(status.st_mode);
    int result = (int)syscall(SYS_close, descriptor);
    if (!is_written || closed++ < (spared ? atol(spared) : 0))
        return result;
    errno = ENOSPC;
    return -1;
}
