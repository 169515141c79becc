#include "symbols/binary/sections.h"

#include "config.h"

#ifdef HAVE_LIBZSTD
#include <dlfcn.h>
#include <glib.h>
#include <zstd.h>

#ifndef ELFCOMPRESS_ZSTD
#define ELFCOMPRESS_ZSTD 2
#endif

/* libelf does not free a buffer that it was lent. These stay until the tool exits, as its binaries do. */
static GSList *buffers;

static bool inflate_zstd(Elf_Scn *section)
{
    GElf_Chdr compression;
    GElf_Shdr header;
    Elf_Data *forms[] = {elf_rawdata(section, NULL), elf_getdata(section, NULL)}, *raw = forms[0];
    if (!raw || !forms[1] || !gelf_getshdr(section, &header) || !gelf_getchdr(section, &compression) ||
        compression.ch_type != ELFCOMPRESS_ZSTD)
        return false;
    size_t start = elf64_getshdr(section) ? sizeof(Elf64_Chdr) : sizeof(Elf32_Chdr);
    g_autofree void *plain = g_try_malloc(compression.ch_size);
    if (!plain || ZSTD_decompress(plain, compression.ch_size, (char *)raw->d_buf + start,
                                  raw->d_size - start) != compression.ch_size)
        return false;
    header.sh_flags &= ~(GElf_Xword)SHF_COMPRESSED;
    if (!gelf_update_shdr(section, &header))
        return false;
    for (size_t i = 0; i < G_N_ELEMENTS(forms); i++) {
        forms[i]->d_buf = plain;
        forms[i]->d_size = compression.ch_size;
        forms[i]->d_type = ELF_T_BYTE;
    }
    buffers = g_slist_prepend(buffers, g_steal_pointer(&plain));
    return true;
}

/* Stands in front of libelf's, because libdw opens .dwo files itself and offers no other way in. */
// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name)
int elf_compress(Elf_Scn *section, int type, unsigned flags)
{
    __typeof__(elf_compress) *own = (__typeof__(own))dlsym(RTLD_NEXT, "elf_compress");
    int result = own ? own(section, type, flags) : -1;
    return result < 0 && !type && inflate_zstd(section) ? 1 : result;
}
#endif

bool sections_inflate(Elf_Scn *section)
{
    GElf_Shdr header;
    return gelf_getshdr(section, &header) &&
           (!(header.sh_flags & SHF_COMPRESSED) || elf_compress(section, 0, 0) >= 0);
}
