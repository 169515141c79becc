#include "symbols/binary/elf_file.h"

#include <elfutils/libdwelf.h>
#include <fcntl.h>
#include <glib.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define SYSTEM_DEBUG_FOLDER "/usr/lib/debug"

void elf_file_close(struct elf_file *file)
{
    elf_end(file->elf);
    free(file->path);
    *file = (struct elf_file){0};
}

static struct elf_file keep_if(struct elf_file file, bool wanted)
{
    if (!wanted)
        elf_file_close(&file);
    return file;
}

static struct elf_file open_elf(const char *path)
{
    struct stat status;
    int descriptor = stat(path, &status) == 0 && S_ISREG(status.st_mode)
                         ? open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK)
                         : -1;
    if (descriptor < 0)
        return (struct elf_file){0};
    elf_version(EV_CURRENT);
    struct elf_file file = {elf_begin(descriptor, ELF_C_READ_MMAP, NULL), realpath(path, NULL)};
    bool is_sound = file.path && elf_kind(file.elf) == ELF_K_ELF && elf_cntl(file.elf, ELF_C_FDREAD) == 0;
    close(descriptor);
    return keep_if(file, is_sound);
}

static char *hexadecimal(const uint8_t *bytes, ssize_t length)
{
    GString *text = g_string_new(NULL);
    for (ssize_t i = 0; i < length; i++)
        g_string_append_printf(text, "%02x", bytes[i]);
    return g_string_free(text, FALSE);
}

static struct elf_file open_build(const char *path, const char *build_id)
{
    struct elf_file file = open_elf(path);
    const void *bytes = NULL;
    ssize_t length = file.elf ? dwelf_elf_gnu_build_id(file.elf, &bytes) : 0;
    g_autofree char *found = hexadecimal(bytes, length);
    return keep_if(file, !strcmp(found, build_id));
}

static struct elf_file open_module(const char *path, const struct module_identity *module)
{
    if (*module->build_id)
        return open_build(path, module->build_id);
    struct stat status;
    bool same = stat(path, &status) == 0 && (uint64_t)status.st_size == module->file_bytes &&
                status.st_mtim.tv_sec * UINT64_C(1000000000) + status.st_mtim.tv_nsec == module->modified_ns;
    return same ? open_elf(path) : (struct elf_file){0};
}

struct elf_file elf_file_find(const struct module_identity *module, bool *rebuilt)
{
    struct elf_file file = open_module(module->path, module);
    g_autofree char *name = g_path_get_basename(module->path);
    for (const char *const *folder = module->folders; !file.elf && *folder; folder++) {
        g_autofree char *path = g_build_filename(*folder, name, NULL);
        file = open_module(path, module);
    }
    *rebuilt = !file.elf && access(module->path, R_OK) == 0;
    return file;
}

static struct elf_file open_in_build_id_tree(const char *folder, const char *build_id)
{
    if (strlen(build_id) <= 2)
        return (struct elf_file){0};
    g_autofree char *path = g_strdup_printf("%s/.build-id/%.2s/%s.debug", folder, build_id, build_id + 2);
    return open_build(path, build_id);
}

static struct elf_file find_by_build_id(const char *const *folders, const char *build_id)
{
    struct elf_file file = open_in_build_id_tree(SYSTEM_DEBUG_FOLDER, build_id);
    for (; !file.elf && *folders; folders++)
        file = open_in_build_id_tree(*folders, build_id);
    return file;
}

/* The CRC-32 of a debuglink. Only files without a build-id need it. */
static uint32_t file_checksum(Elf *elf)
{
    size_t size = 0;
    const uint8_t *bytes = (const uint8_t *)elf_rawfile(elf, &size);
    uint32_t checksum = UINT32_MAX;
    for (size_t i = 0; i < size; i++) {
        checksum ^= bytes[i];
        for (int bit = 0; bit < 8; bit++)
            checksum = checksum >> 1 ^ (checksum & 1 ? 0xedb88320 : 0);
    }
    return ~checksum;
}

/* The link may be the binary's own name, and a copy of the binary has its build-id. */
static struct elf_file open_linked(const struct module_identity *module, const char *path, uint32_t checksum)
{
    GElf_Shdr header;
    struct elf_file file = *module->build_id ? open_build(path, module->build_id) : open_elf(path);
    bool is_stripped =
        elf_file_section(file.elf, ".gnu_debuglink", &header) && !elf_file_debug_info(file.elf);
    return keep_if(file,
                   file.elf && !is_stripped && (*module->build_id || file_checksum(file.elf) == checksum));
}

/* Where gdb looks, with each of the module's folders as a further debug-file-directory. */
static void add_debug_folders(GPtrArray *folders, const struct module_identity *module, const char *binary)
{
    char *beside = g_path_get_dirname(binary);
    g_ptr_array_add(folders, beside);
    g_ptr_array_add(folders, g_build_filename(beside, ".debug", NULL));
    g_ptr_array_add(folders, g_build_filename(SYSTEM_DEBUG_FOLDER, beside, NULL));
    for (const char *const *folder = module->folders; *folder; folder++)
        g_ptr_array_add(folders, g_build_filename(*folder, beside, NULL));
}

struct elf_file elf_file_find_debug(const struct module_identity *module, struct elf_file binary)
{
    struct elf_file debug = find_by_build_id(module->folders, module->build_id);
    GElf_Word checksum;
    const char *link = binary.elf && !debug.elf ? dwelf_elf_gnu_debuglink(binary.elf, &checksum) : NULL;
    if (!link)
        return debug;
    g_autoptr(GPtrArray) folders = g_ptr_array_new_with_free_func(g_free);
    add_debug_folders(folders, module, module->path);
    add_debug_folders(folders, module, binary.path);
    for (const char *const *folder = module->folders; *folder; folder++)
        g_ptr_array_add(folders, g_strdup(*folder));
    for (guint i = 0; !debug.elf && i < folders->len; i++) {
        g_autofree char *path = g_build_filename(folders->pdata[i], link, NULL);
        debug = open_linked(module, path, checksum);
    }
    return debug;
}

struct elf_file elf_file_find_shared_debug(const struct module_identity *module, Dwarf *dwarf,
                                           const char *path)
{
    const char *name;
    const void *bytes;
    ssize_t length = dwelf_dwarf_gnu_debugaltlink(dwarf, &name, &bytes);
    if (length <= 0)
        return (struct elf_file){0};
    g_autofree char *build_id = hexadecimal(bytes, length);
    g_autofree char *folder = g_path_get_dirname(path);
    g_autofree char *shared = g_build_filename(g_path_is_absolute(name) ? "/" : folder, name, NULL);
    struct elf_file file = open_build(shared, build_id);
    return file.elf ? file : find_by_build_id(module->folders, build_id);
}

Elf_Scn *elf_file_section(Elf *elf, const char *name, GElf_Shdr *header)
{
    size_t names;
    if (!elf || elf_getshdrstrndx(elf, &names) != 0)
        return NULL;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));)
        if (gelf_getshdr(section, header) && header->sh_type != SHT_NOBITS &&
            !g_strcmp0(elf_strptr(elf, names, header->sh_name), name))
            return section;
    return NULL;
}

Elf_Scn *elf_file_debug_info(Elf *elf)
{
    GElf_Shdr header;
    Elf_Scn *section = elf_file_section(elf, ".debug_info", &header);
    return section ? section : elf_file_section(elf, ".zdebug_info", &header);
}

const uint8_t *elf_file_bytes(Elf *elf, uint64_t address, size_t *available)
{
    size_t size = 0;
    const uint8_t *file = (const uint8_t *)elf_rawfile(elf, &size);
    GElf_Phdr segment;
    for (int i = 0; file && gelf_getphdr(elf, i, &segment); i++) {
        uint64_t offset = address - segment.p_vaddr;
        if (segment.p_type == PT_LOAD && offset < segment.p_filesz && segment.p_offset <= size &&
            segment.p_filesz <= size - segment.p_offset) {
            *available = segment.p_filesz - offset;
            return file + segment.p_offset + offset;
        }
    }
    *available = 0;
    return NULL;
}
