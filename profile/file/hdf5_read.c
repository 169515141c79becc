#include "profile/file/hdf5_form.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* Deflate cannot do better than 1032 to 1, so a file that claims more than this holds no such data. */
#define MAX_COMPRESSION 1100
#define MAX_ROW_BYTES (1 << 20)
#define MAX_ATTRIBUTE_BYTES 4096
/* A parallel file system serves one read far sooner than HDF5's hundred small ones. */
#define READ_AT_ONCE_BYTES (16 << 20)

struct file_reading {
    GString *packed;
    uint64_t allowed_bytes;
    GError **error;
};

hid_t hdf5_start(void)
{
    setenv("HDF5_USE_FILE_LOCKING", "FALSE", 1);
    H5Eset_auto2(H5E_DEFAULT, NULL, NULL);
    H5PLset_loading_state(0);
    return H5Pcreate(H5P_FILE_ACCESS);
}

static hid_t open_scalar(hid_t object, const char *name)
{
    HANDLE attribute = H5Aopen(object, name, H5P_DEFAULT);
    HANDLE space = H5Aget_space(attribute);
    return H5Sget_simple_extent_npoints(space) == 1 && H5Iinc_ref(attribute) >= 0 ? attribute : -1;
}

/* Negative if it is missing. */
static int read_number(hid_t object, const char *name)
{
    int value;
    HANDLE attribute = open_scalar(object, name);
    return H5Aread(attribute, H5T_NATIVE_INT, &value) >= 0 ? value : -1;
}

static bool read_text(hid_t object, const char *name, char text[MAX_ATTRIBUTE_BYTES + 1])
{
    HANDLE attribute = open_scalar(object, name);
    HANDLE type = H5Aget_type(attribute);
    if (H5Tget_class(type) != H5T_STRING || H5Tis_variable_str(type) ||
        H5Tget_size(type) > MAX_ATTRIBUTE_BYTES)
        return false;
    text[H5Tget_size(type)] = '\0';
    return H5Aread(attribute, type, text) >= 0;
}

/* Links to other files would pull the reader's own data into what they pass on. */
static bool is_in_this_file(hid_t group, const char *name)
{
    H5L_info_t link;
    return H5Lget_info(group, name, &link, H5P_DEFAULT) >= 0 && link.type == H5L_TYPE_HARD;
}

static bool has_plain_storage(hid_t properties)
{
    return H5Pget_layout(properties) != H5D_VIRTUAL && H5Pget_external_count(properties) == 0;
}

/* 0 for anything but little-endian integers. */
static uint32_t integer_width(hid_t type)
{
    return H5Tget_class(type) == H5T_INTEGER && (H5Tget_size(type) == 1 || H5Tget_order(type) == H5T_ORDER_LE)
               ? H5Tget_size(type)
               : 0;
}

static struct packed_column describe_column(hid_t compound, unsigned number)
{
    struct packed_column column = {.offset = H5Tget_member_offset(compound, number)};
    char *name = H5Tget_member_name(compound, number);
    g_strlcpy(column.name, name ? name : "", sizeof column.name);
    H5free_memory(name);
    HANDLE member = H5Tget_member_type(compound, number);
    HANDLE element = H5Tget_class(member) == H5T_ARRAY ? H5Tget_super(member) : -1;
    column.width = integer_width(element >= 0 ? element : member);
    column.length = column.width ? H5Tget_size(member) / column.width : 0;
    return column;
}

static bool read_dataset(struct file_reading *reading, hid_t group, const char *name)
{
    htri_t exists = H5Lexists(group, name, H5P_DEFAULT);
    if (exists == 0)
        return true;
    HANDLE dataset = exists > 0 && is_in_this_file(group, name) ? H5Dopen2(group, name, H5P_DEFAULT) : -1;
    HANDLE type = H5Dget_type(dataset);
    HANDLE space = H5Dget_space(dataset);
    HANDLE properties = H5Dget_create_plist(dataset);
    hssize_t rows = H5Sget_simple_extent_npoints(space);
    size_t row_bytes = H5Tget_size(type);
    int count = H5Tget_class(type) == H5T_COMPOUND ? H5Tget_nmembers(type) : integer_width(type) ? 0 : -1;
    if (rows < 0 || count < 0 || count > PACKED_MAX_COLUMNS || !row_bytes || row_bytes > MAX_ROW_BYTES ||
        !has_plain_storage(properties))
        return profile_damaged(reading->error, "table %s cannot be opened", name);
    /* A stored cell has at least one byte. A file that leaves columns out must not grow more than that. */
    enum table_id table = table_by_name(name);
    size_t counted_bytes = MAX(row_bytes, table < TABLE_COUNT ? table_schemas[table].row_cells : 0);
    if ((uint64_t)rows > reading->allowed_bytes / counted_bytes)
        return profile_too_large(reading->error, name, rows);
    reading->allowed_bytes -= rows * counted_bytes;

    g_autofree struct packed_column *columns = g_new(struct packed_column, count);
    for (int i = 0; i < count; i++)
        columns[i] = describe_column(type, i);
    char *place = packed_append(reading->packed, name, rows, row_bytes, columns, count);
    if (hdf5_inflate(dataset, properties, rows, row_bytes, place))
        return true;
    /* HDF5 leaves alone what was never written. */
    memset(place, 0, rows * row_bytes);
    return H5Dread(dataset, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, place) >= 0 ||
           profile_damaged(reading->error, "table %s cannot be read", name);
}

static bool read_run(struct file_reading *reading, hid_t file, unsigned number, bool ranks_only)
{
    g_autofree char *name = g_strdup_printf(RUN_GROUP, number);
    char id[MAX_ATTRIBUTE_BYTES + 1], launch[MAX_ATTRIBUTE_BYTES + 1];
    HANDLE group = is_in_this_file(file, name) ? H5Gopen2(file, name, H5P_DEFAULT) : -1;
    int folded = read_number(group, "folded"), named = read_number(group, "named");
    if (folded < 0 || named < 0 || !read_text(group, "id", id) || !read_text(group, "launch", launch))
        return profile_damaged(reading->error, "%s cannot be opened", name);
    packed_append_run(reading->packed, id, launch, folded, named);
    if (ranks_only)
        return read_dataset(reading, group, table_schemas[TABLE_ranks].name);
    for (enum table_id table = 0; table < TABLE_COUNT; table++)
        if (!read_dataset(reading, group, table_schemas[table].name))
            return false;
    return read_dataset(reading, group, PACKED_TEXT_IDS) && read_dataset(reading, group, PACKED_TEXT_BYTES);
}

/* Tells apart the causes that HDF5 would report alike, and keeps it from waiting on a pipe. */
static bool check_file(const char *path, uint64_t *file_bytes, GError **error)
{
    static const char signature[8] = "\211HDF\r\n\032\n";
    char start[sizeof signature];
    struct stat status;
    if (stat(path, &status) != 0)
        return profile_refuse(error, PROFILE_ERROR_IO, "%s", g_strerror(errno));
    if (!S_ISREG(status.st_mode))
        return profile_refuse(error, PROFILE_ERROR_FOREIGN, "not a regular file");
    int descriptor = open(path, O_RDONLY | O_NONBLOCK);
    if (descriptor < 0)
        return profile_refuse(error, PROFILE_ERROR_IO, "%s", g_strerror(errno));
    ssize_t got = read(descriptor, start, sizeof start);
    int failure = errno;
    close(descriptor);
    *file_bytes = status.st_size;
    if (got <= 0)
        return got ? profile_refuse(error, PROFILE_ERROR_IO, "%s", g_strerror(failure))
                   : profile_refuse(error, PROFILE_ERROR_DAMAGED, "file is empty");
    return !memcmp(start, signature, got) ||
           profile_refuse(error, PROFILE_ERROR_FOREIGN, "not a spot profile");
}

static herr_t find_truncation(G_GNUC_UNUSED unsigned depth, const H5E_error2_t *entry, void *truncated)
{
    *(bool *)truncated |= entry->min_num == H5E_TRUNCATED;
    return 0;
}

bool hdf5_read(const char *path, bool ranks_only, GString *packed, GError **error)
{
    uint64_t file_bytes = 0;
    if (!check_file(path, &file_bytes, error))
        return false;
    HANDLE access = hdf5_start();
    if (!ranks_only && file_bytes <= READ_AT_ONCE_BYTES)
        H5Pset_fapl_core(access, 1, false);
    HANDLE file = H5Fopen(path, H5F_ACC_RDONLY, access);
    if (file < 0) {
        bool truncated = false;
        H5Ewalk2(H5E_DEFAULT, H5E_WALK_UPWARD, find_truncation, &truncated);
        return truncated ? profile_refuse(error, PROFILE_ERROR_DAMAGED, "file is truncated")
                         : profile_damaged(error, "HDF5 cannot open it");
    }
    if (H5Aexists(file, FORMAT_ATTRIBUTE) == 0)
        return profile_refuse(error, PROFILE_ERROR_FOREIGN, "an HDF5 file, but not a spot profile");
    int format = read_number(file, FORMAT_ATTRIBUTE), runs = read_number(file, "runs");
    if (format > PROFILE_FORMAT)
        return profile_refuse(error, PROFILE_ERROR_NEWER,
                              "profile format %d needs a newer spot; this one reads up to format %d", format,
                              PROFILE_FORMAT);
    if (format < 1 || runs < 1)
        return profile_damaged(error, "it names no format or no run");
    struct file_reading reading = {
        packed, MIN(file_bytes, PROFILE_MAX_BYTES / MAX_COMPRESSION) * MAX_COMPRESSION, error};
    for (int i = 0; i < runs; i++)
        if (!read_run(&reading, file, i, ranks_only))
            return false;
    return true;
}
