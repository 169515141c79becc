#include "common/stream.h"

#include <errno.h>
#include <unistd.h>

static bool transfer(int descriptor, char *bytes, size_t size, bool writing)
{
    while (size) {
        ssize_t done = writing ? write(descriptor, bytes, size) : read(descriptor, bytes, size);
        if (done > 0) {
            bytes += done;
            size -= done;
        } else if (done == 0 || errno != EINTR)
            return false;
    }
    return true;
}

bool stream_write(int descriptor, const void *bytes, size_t size)
{
    return transfer(descriptor, (char *)bytes, size, true);
}

bool stream_read(int descriptor, void *bytes, size_t size)
{
    return transfer(descriptor, bytes, size, false);
}
