/* Runs the main() of a library that it opens privately, as Python opens an extension. */
#include <dlfcn.h>
#include <stdio.h>

int main(int argc, char **argv)
{
    void *library = dlopen(argv[argc - 1], RTLD_NOW | RTLD_LOCAL);
    if (!library) {
        puts(dlerror());
        return 1;
    }
    return ((int (*)(void))dlsym(library, "main"))();
}
