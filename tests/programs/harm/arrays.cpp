// Arrays from several forms of operator new, and what a program expects of one that fails.
// With POOL, a library whose array operators hand out the same memory again, and never call malloc.
#include <cstdio>
#include <cstdlib>
#include <new>

#ifdef POOL
alignas(4096) static char pool[1 << 22];
static int live;

void *operator new[](std::size_t bytes)
{
    if (bytes > sizeof pool || live++)
        std::abort();
    return pool;
}

void operator delete[](void *) noexcept
{
    live--;
}
#else
constexpr int count = 10000;

struct alignas(256) Block {
    double values[count];
};

__attribute__((noipa)) static void fill(volatile double *values)
{
    for (int i = 0; i < 4 * count; i++)
        values[i % count] = i;
}

static void give_up()
{
    std::puts("handler");
    std::set_new_handler(nullptr);
}

int main(int argc, char **)
{
    double *plain = new double[count]; // plain
    fill(plain);
    delete[] plain;
    double *again = new double[count]; // again
    fill(again);
    delete[] again;
    if (argc > 1)
        return 0;
    Block *aligned = new Block; // aligned
    fill(aligned->values);
    delete aligned;
    void *quiet = operator new(sizeof(Block), std::nothrow); // quiet
    fill(static_cast<double *>(quiet));
    operator delete(quiet, std::nothrow);

    std::set_new_handler(give_up);
    try {
        operator delete(operator new(std::size_t(1) << 60));
    } catch (const std::bad_alloc &) {
        std::puts("thrown");
    }
}
#endif
