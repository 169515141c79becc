/* Inflating is a third of a large merge, and libdeflate does it three times as fast as the zlib inside HDF5,
 * whose filter cannot be replaced. */
#include "config.h"

#include "profile/file/hdf5_form.h"

#if defined HAVE_LIBDEFLATE && H5_VERSION_GE(1, 10, 5)
#include <libdeflate.h>

#define MAX_CHUNK_BYTES (4 << 20)

static bool has_usual_filters(hid_t properties)
{
    static const H5Z_filter_t usual[] = {H5Z_FILTER_SHUFFLE, H5Z_FILTER_DEFLATE, H5Z_FILTER_FLETCHER32};
    bool is_usual = H5Pget_nfilters(properties) == G_N_ELEMENTS(usual);
    for (unsigned i = 0; is_usual && i < G_N_ELEMENTS(usual); i++)
        is_usual = H5Pget_filter2(properties, i, NULL, NULL, NULL, 0, NULL, NULL) == usual[i];
    return is_usual;
}

/* The stream has a checksum of its own, so the one that follows it is passed over. */
static bool inflate_chunk(hid_t dataset, hsize_t first_row, char *shuffled, size_t bytes)
{
    static struct libdeflate_decompressor *inflater;
    hsize_t stored_bytes;
    if ((!inflater && !(inflater = libdeflate_alloc_decompressor())) ||
        H5Dget_chunk_storage_size(dataset, &first_row, &stored_bytes) < 0 || !stored_bytes ||
        stored_bytes > MAX_CHUNK_BYTES)
        return false;
    g_autofree char *stored = g_malloc(stored_bytes);
    uint32_t skipped_filters = 0;
    size_t size = stored_bytes;
#if H5_VERSION_GE(2, 0, 0)
    herr_t status = H5Dread_chunk2(dataset, H5P_DEFAULT, &first_row, &skipped_filters, stored, &size);
#else
    herr_t status = H5Dread_chunk(dataset, H5P_DEFAULT, &first_row, &skipped_filters, stored);
#endif
    return status >= 0 && !skipped_filters &&
           libdeflate_zlib_decompress(inflater, stored, size, shuffled, bytes, NULL) == LIBDEFLATE_SUCCESS;
}

/* A shuffled chunk holds the first byte of every row, then the second, and so on. */
static void unshuffle(char *restrict place, const char *restrict shuffled, size_t rows, size_t row_bytes,
                      size_t chunk_rows)
{
    for (size_t row = 0; row < rows; row++)
#pragma GCC unroll 8
        for (size_t byte = 0; byte < row_bytes; byte++)
            *place++ = shuffled[byte * chunk_rows + row];
}

bool hdf5_inflate(hid_t dataset, hid_t properties, size_t rows, size_t row_bytes, char *place)
{
    hsize_t chunk_rows;
    if (H5Pget_layout(properties) != H5D_CHUNKED || H5Pget_chunk(properties, 1, &chunk_rows) != 1 ||
        !chunk_rows || chunk_rows > MAX_CHUNK_BYTES / row_bytes || !has_usual_filters(properties))
        return false;
    g_autofree char *shuffled = g_malloc(chunk_rows * row_bytes);
    for (size_t first = 0; first < rows; first += chunk_rows) {
        if (!inflate_chunk(dataset, first, shuffled, chunk_rows * row_bytes))
            return false;
        unshuffle(place + first * row_bytes, shuffled, MIN(chunk_rows, rows - first), row_bytes, chunk_rows);
    }
    return true;
}
#else
bool hdf5_inflate(G_GNUC_UNUSED hid_t dataset, G_GNUC_UNUSED hid_t properties, G_GNUC_UNUSED size_t rows,
                  G_GNUC_UNUSED size_t row_bytes, G_GNUC_UNUSED char *place)
{
    return false;
}
#endif
