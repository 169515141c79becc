/* Plays a scene of stacks.so, whose calls the loader binds to libc in preference to any preloaded library. */
#define _GNU_SOURCE
#include <dlfcn.h>

int main(int argc, char **argv)
{
    return ((int (*)(int, char **))dlsym(dlopen("./stacks.so", RTLD_LAZY | RTLD_DEEPBIND), "main"))(argc,
                                                                                                    argv);
}
