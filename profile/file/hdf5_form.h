/* The HDF5 form of a packed profile; docs/file-format.md describes it. */
#pragma once

#include "profile/file/packed.h"

#include <hdf5.h>

#define FORMAT_ATTRIBUTE "spot_format"
#define RUN_GROUP "run_%u"

/* Any open HDF5 object, closed at the end of its scope. */
typedef hid_t hdf5_handle;

static inline void hdf5_close(hid_t handle)
{
    H5Idec_ref(handle);
}
G_DEFINE_AUTO_CLEANUP_FREE_FUNC(hdf5_handle, hdf5_close, -1)
#define HANDLE g_auto(hdf5_handle)

/* Silences HDF5, keeps it from loading plug-ins, and gives file access properties without locking. */
hid_t hdf5_start(void);

/* A quicker H5Dread() of a whole dataset, given its creation properties. False, with any part of `place`
 * written, unless it is stored as spot stores it and is sound. */
bool hdf5_inflate(hid_t dataset, hid_t properties, size_t rows, size_t row_bytes, char *place);

/* Appends the file's datasets, or only each run's `ranks`. HDF5 may crash or hang on a damaged file. */
bool hdf5_read(const char *path, bool ranks_only, GString *packed, GError **error);
