/* Runs a library that holds Kokkos twice, and closes it in between: opener LIBRARY. */
#include <dlfcn.h>

int main(int count, char **words)
{
    for (int round = 0; round < 2; round++) {
        void *library = dlopen(words[1], RTLD_LAZY | RTLD_LOCAL);
        if (!library || ((int (*)(int, char **))dlsym(library, "run"))(count, words))
            return 1;
        dlclose(library);
    }
}
