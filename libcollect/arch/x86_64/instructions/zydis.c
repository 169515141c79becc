#include "libcollect/arch/x86_64/instructions/zydis.h"

#include "config.h"
#include "libcollect/state/modules.h"

#include <dlfcn.h>

struct zydis zydis;

bool zydis_load(void)
{
    bool program_has_it = dlopen(ZYDIS_SONAME, RTLD_LAZY | RTLD_NOLOAD);
    /* The copy that spot was built with comes first: its structures differ between versions. */
    void *library = dlopen(ZYDIS_FOLDER "/" ZYDIS_SONAME, RTLD_NOW | RTLD_LOCAL | RTLD_DEEPBIND);
    if (!library)
        library = dlopen(ZYDIS_SONAME, RTLD_NOW | RTLD_LOCAL | RTLD_DEEPBIND);
    __typeof__(&ZydisDecoderInit) init = library ? dlsym(library, "ZydisDecoderInit") : NULL;
    if (init) {
        zydis.decode = dlsym(library, "ZydisDecoderDecodeFull");
        zydis.encode = dlsym(library, "ZydisEncoderEncodeInstruction");
        zydis.name_of = dlsym(library, "ZydisMnemonicGetString");
    }
    if (init && !program_has_it)
        modules_adopt((uintptr_t)init);
    dlerror();
    return init && zydis.decode && zydis.encode && zydis.name_of &&
           ZYAN_SUCCESS(init(&zydis.decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64));
}
