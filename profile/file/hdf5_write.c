/* Makes a profile's file in memory, so that HDF5 never meets a full disk, a lock or a link. */
#include "profile/file/hdf5_form.h"
#include "profile/file/profile_file.h"

#include <string.h>

/* A dataset up to this size lies in its object header, which has a checksum of its own. */
#define COMPACT_BYTES 2048
#define CHUNK_BYTES (256 << 10)
#define DEFLATE_LEVEL 4

struct file_image {
    void *bytes;
    size_t size;
};

static hid_t integer_type(size_t width)
{
    return width == 1   ? H5T_STD_U8LE
           : width == 2 ? H5T_STD_U16LE
           : width == 4 ? H5T_STD_U32LE
                        : H5T_STD_U64LE;
}

static bool write_attribute(hid_t object, const char *name, hid_t type, const void *value)
{
    HANDLE space = H5Screate(H5S_SCALAR);
    HANDLE attribute = H5Acreate2(object, name, type, space, H5P_DEFAULT, H5P_DEFAULT);
    return H5Awrite(attribute, type, value) >= 0;
}

static bool write_number(hid_t object, const char *name, int value)
{
    return write_attribute(object, name, H5T_NATIVE_INT, &value);
}

static bool write_text(hid_t object, const char *name, const char *text)
{
    HANDLE type = H5Tcopy(H5T_C_S1);
    H5Tset_size(type, strlen(text) + 1);
    H5Tset_cset(type, H5T_CSET_UTF8);
    return write_attribute(object, name, type, text);
}

static bool describe_table(hid_t dataset, const struct table_schema *schema)
{
    g_autoptr(GString) columns = g_string_new(NULL);
    for (const struct column_schema *column = schema->columns; column->name; column++)
        g_string_append_printf(columns, "%s (%s, %s): %s\n", column->name, column_rule_name(column),
                               column_type_name(column), column->meaning);
    return write_text(dataset, "row", schema->meaning) && write_text(dataset, "columns", columns->str);
}

static hid_t row_type(const struct packed_dataset *dataset, enum table_id table)
{
    if (table == TABLE_COUNT)
        return H5Tcopy(integer_type(dataset->header.row_bytes));
    hid_t compound = H5Tcreate(H5T_COMPOUND, dataset->header.row_bytes);
    for (size_t i = 0; i < dataset->header.columns; i++) {
        struct packed_column column = packed_column(dataset, i);
        hid_t cell = column_by_name(&table_schemas[table], column.name, NULL)->type == TYPE_SIGNED
                         ? H5T_STD_I64LE
                         : integer_type(column.width);
        HANDLE type =
            column.length == 1 ? H5Tcopy(cell) : H5Tarray_create2(cell, 1, &(hsize_t){column.length});
        H5Tinsert(compound, column.name, column.offset, type);
    }
    return compound;
}

/* Without times in it, equal profiles give equal files. */
static hid_t timeless_properties(hid_t class)
{
    hid_t properties = H5Pcreate(class);
    H5Pset_obj_track_times(properties, false);
    return properties;
}

static bool write_dataset(hid_t group, const struct packed_dataset *stored)
{
    const struct packed_header *header = &stored->header;
    enum table_id table = table_by_name(header->name);
    HANDLE properties = timeless_properties(H5P_DATASET_CREATE);
    if (header->rows * header->row_bytes <= COMPACT_BYTES)
        H5Pset_layout(properties, H5D_COMPACT);
    else {
        H5Pset_chunk(properties, 1, &(hsize_t){MIN(header->rows, CHUNK_BYTES / header->row_bytes + 1)});
        H5Pset_shuffle(properties);
        if (H5Zfilter_avail(H5Z_FILTER_DEFLATE) > 0)
            H5Pset_deflate(properties, DEFLATE_LEVEL);
        H5Pset_fletcher32(properties);
    }
    HANDLE type = row_type(stored, table);
    HANDLE space = H5Screate_simple(1, &(hsize_t){header->rows}, NULL);
    HANDLE dataset = H5Dcreate2(group, header->name, type, space, H5P_DEFAULT, properties, H5P_DEFAULT);
    return (table == TABLE_COUNT || describe_table(dataset, &table_schemas[table])) &&
           H5Dwrite(dataset, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, stored->rows) >= 0;
}

static bool write_run(hid_t file, unsigned number, const struct run *run)
{
    g_autofree char *name = g_strdup_printf(RUN_GROUP, number);
    HANDLE properties = timeless_properties(H5P_GROUP_CREATE);
    H5Pset_link_phase_change(properties, TABLE_COUNT + 2, TABLE_COUNT);
    HANDLE group = H5Gcreate2(file, name, H5P_DEFAULT, properties, H5P_DEFAULT);
    bool ok = write_text(group, "id", run->id) && write_text(group, "launch", run->launch) &&
              write_number(group, "folded", run->folded) && write_number(group, "named", run->named) &&
              write_number(group, "complete", run_is_complete(run));

    /* Rank files are many, and must be quick to read. A merged file is what people compute with in h5py,
     * where narrow integers would overflow. */
    g_autoptr(GString) packed = g_string_new(NULL);
    run_pack(run, !run->named, packed);
    const char *next = packed->str;
    for (struct packed_dataset dataset; ok && packed_next(&next, packed->str + packed->len, &dataset);)
        ok = !strcmp(dataset.header.name, PACKED_RUN) || write_dataset(group, &dataset);
    return ok;
}

/* H5Fget_file_image() leaves a wrong checksum in files of the 1.10 format, so the driver's own buffer is
 * kept. */
static void *resize_image(void *bytes, size_t size, G_GNUC_UNUSED H5FD_file_image_op_t operation, void *data)
{
    void *resized = g_try_realloc(bytes, size);
    if (resized || !size)
        *(struct file_image *)data = (struct file_image){resized, size};
    return resized;
}

static herr_t keep_image(G_GNUC_UNUSED void *bytes, G_GNUC_UNUSED H5FD_file_image_op_t operation,
                         G_GNUC_UNUSED void *data)
{
    return 0;
}

static void *share_data(void *data)
{
    return data;
}

static herr_t keep_data(G_GNUC_UNUSED void *data)
{
    return 0;
}

static bool write_image(const struct profile *profile, struct file_image *image)
{
    HANDLE access = hdf5_start();
    H5Pset_fapl_core(access, 1, false);
    H5Pset_file_image_callbacks(access, &(H5FD_file_image_callbacks_t){.image_realloc = resize_image,
                                                                       .image_free = keep_image,
                                                                       .udata_copy = share_data,
                                                                       .udata_free = keep_data,
                                                                       .udata = image});
    /* The oldest format in which all metadata has checksums. */
    H5Pset_libver_bounds(access, H5F_LIBVER_V110, H5F_LIBVER_V110);
    HANDLE creation = timeless_properties(H5P_FILE_CREATE);
    hid_t file = H5Fcreate("/dev/null/in-memory", H5F_ACC_TRUNC, creation, access);
    bool ok = write_number(file, FORMAT_ATTRIBUTE, PROFILE_FORMAT) &&
              write_number(file, "runs", (int)profile->runs->len);
    for (guint i = 0; ok && i < profile->runs->len; i++)
        ok = write_run(file, i, profile->runs->pdata[i]);
    return H5Fclose(file) >= 0 && ok;
}

GBytes *profile_image(struct profile *profile, GError **error)
{
    struct file_image image = {0};
    profile_sort(profile);
    if (write_image(profile, &image))
        return g_bytes_new_take(image.bytes, image.size);
    g_free(image.bytes);
    g_set_error(error, PROFILE_ERROR, PROFILE_ERROR_IO, "HDF5 could not lay the file out in memory");
    return NULL;
}

static void note_if_merged(G_GNUC_UNUSED size_t number, struct profile *profile,
                           G_GNUC_UNUSED const GError *error, void *is_merged)
{
    *(bool *)is_merged = profile && ((struct run *)profile->runs->pdata[0])->named;
    profile_destroy(profile);
}

static bool is_merged_profile(const char *path)
{
    bool is_merged = false;
    profile_read_each(&path, 1, true, note_if_merged, &is_merged);
    return is_merged;
}

const struct outfile_kind profile_outfile = {"a merged profile", is_merged_profile};

bool profile_write(struct profile *profile, const char *path, GError **error)
{
    g_autoptr(GBytes) image = profile_image(profile, error);
    g_prefix_error(error, "%s: ", path);
    return image &&
           outfile_write(&(struct outfile){path, g_bytes_get_data(image, NULL), g_bytes_get_size(image)}, 1,
                         &profile_outfile, error);
}
