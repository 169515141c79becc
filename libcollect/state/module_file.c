#include "libcollect/state/module_file.h"

#include "libcollect/base/dynamic.h"
#include "libcollect/base/interpose.h"
#include "libcollect/base/kernel.h"
#include "libcollect/base/program.h"
#include "profile/tables/ids.h"

#include <fcntl.h>
#include <limits.h>
#include <string.h>

/* By the start of the file's name; the first match decides. */
static const struct {
    enum module_kind kind;
    const char *prefixes;
} known_libraries[] = {
    {MODULE_OPENMP, "libgomp libomp. libomp- libomp5 libiomp libnvomp libcraymp"},
    {MODULE_MPI, "libmpi. libmpi_ libmpich libmpifort libmpicxx libmpi- libopen_mpi libpmpi libopen-pal "
                 "libopen-rte libmca_ mca_ libpmi "
                 "libucp. libuct. libuct_ libucs. libucm. libfabric libpsm libibverbs libompitrace"},
    {MODULE_LIBRARY,
     "ld- ld64. linux-vdso libc. libc- libm. libm- libmvec libpthread libdl. libdl- librt. librt- "
     "libgcc_s libstdc++ libc++ libgfortran libquadmath libatomic libflang libFortran libifcore "
     "libimf libsvml libintlc libirc libblas libcblas liblapack libscalapack libopenblas "
     "libscipy_openblas libmkl libblis libflame libflexiblas libatlas libsatlas libtatlas libsci_ "
     "libarmpl libfftw libgsl libjemalloc libtcmalloc libmimalloc libtbb libhwloc libhdf5 libnetcdf"},
};

static bool starts_with_any(const char *name, const char *prefixes)
{
    for (size_t length; *prefixes; prefixes += length + (prefixes[length] == ' ')) {
        length = strcspn(prefixes, " ");
        if (strncmp(name, prefixes, length) == 0)
            return true;
    }
    return false;
}

static enum module_kind kind_of(const struct module *module)
{
    if (module->low == (uintptr_t)__ehdr_start)
        return MODULE_SPOT;
    const char *slash = strrchr(module->path, '/');
    for (size_t i = 0; !module->is_main && i < sizeof known_libraries / sizeof *known_libraries; i++)
        if (starts_with_any(slash ? slash + 1 : module->path, known_libraries[i].prefixes))
            return known_libraries[i].kind;
    return MODULE_PROGRAM;
}

/* A tool that edits the file may leave a header that points at nothing. */
static bool is_loaded(const struct module *module, const ElfW(Phdr) * part)
{
    for (const ElfW(Phdr) *header = module->headers; header < module->headers + module->header_count;
         header++)
        if (header->p_type == PT_LOAD && (header->p_flags & PF_R) && part->p_vaddr >= header->p_vaddr &&
            part->p_vaddr + part->p_memsz <= header->p_vaddr + header->p_filesz)
            return true;
    return false;
}

static void read_notes(struct module *module, const ElfW(Phdr) * header)
{
    size_t padding = header->p_align == 8 ? 7 : 3;
    const unsigned char *notes = (const unsigned char *)(module->bias + header->p_vaddr);
    for (size_t at = 0; at + sizeof(ElfW(Nhdr)) <= header->p_memsz;) {
        const ElfW(Nhdr) *note = (const ElfW(Nhdr) *)(notes + at);
        size_t data = (at + sizeof *note + note->n_namesz + padding) & ~padding;
        at = (data + note->n_descsz + padding) & ~padding;
        if (data + note->n_descsz > header->p_memsz || note->n_namesz != sizeof "GNU")
            continue;
        module->has_go_runtime |= memcmp(note + 1, "Go", sizeof "Go") == 0;
        if (note->n_type != NT_GNU_BUILD_ID || memcmp(note + 1, "GNU", sizeof "GNU") != 0)
            continue;
        for (size_t i = 0; i < 2 * note->n_descsz && i < sizeof module->build_id - 1; i++)
            module->build_id[i] = "0123456789abcdef"[notes[data + i / 2] >> (i % 2 ? 0 : 4) & 15];
    }
}

static void widen(uintptr_t *low, uintptr_t *high, uintptr_t start, size_t bytes)
{
    if (!*high || start < *low)
        *low = start;
    if (start + bytes > *high)
        *high = start + bytes;
}

static void read_segments(struct module *module)
{
    for (const ElfW(Phdr) *header = module->headers; header < module->headers + module->header_count;
         header++) {
        if (header->p_type == PT_NOTE && is_loaded(module, header))
            read_notes(module, header);
        if (header->p_type != PT_LOAD)
            continue;
        widen(&module->low, &module->high, module->bias + header->p_vaddr, header->p_memsz);
        if (header->p_flags & PF_X) {
            widen(&module->text_low, &module->text_high, module->bias + header->p_vaddr, header->p_memsz);
            if ((header->p_flags & PF_W) || !(header->p_flags & PF_R))
                module->rewritable = true;
        }
    }
}

uint64_t module_file_key(const struct stat *file)
{
    return file->st_ino ? id_mix(file->st_dev, file->st_ino) : 0;
}

static void find_file(struct module *module, const char *name)
{
    size_t length = 0;
    if (module->is_main) {
        stpcpy(module->path, program_path());
    } else {
        bool is_relative = name[0] != '/' && strncmp(name, "linux-vdso", strlen("linux-vdso")) != 0;
        long got = is_relative ? KERNEL(getcwd, module->path, PATH_MAX - 1) : 0;
        if (got > 0)
            module->path[(length = got) - 1] = '/';
        memcpy(module->path + length, name, strnlen(name, PATH_MAX - 1 - length));
    }
    struct stat file = {0};
    KERNEL(newfstatat, AT_FDCWD, module->is_main ? program_file() : module->path, &file);
    module->file_key = module_file_key(&file);
    module->file_bytes = file.st_size;
    module->modified_ns = file.st_mtim.tv_sec * 1000000000ULL + file.st_mtim.tv_nsec;
}

void module_describe(struct module *module, const char *name, uintptr_t bias, const ElfW(Phdr) * headers,
                     int count)
{
    module->is_main = !name[0];
    module->has_free_gaps = module->is_main || bias == _r_debug.r_ldbase;
    module->bias = bias;
    module->headers = headers;
    module->header_count = count;
    read_segments(module);
    struct dynamic dynamic = dynamic_read(bias, headers, count);
    module->has_go_runtime |= dynamic_find(&dynamic, "_cgo_topofstack") != NULL;
    find_file(module, name);
    module->kind = kind_of(module);
    const char *identity = module->build_id[0] ? module->build_id : module->path;
    module->id = module_id(text_id(identity, strlen(identity)));
}
