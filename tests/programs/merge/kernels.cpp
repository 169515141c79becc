// Kernels that a library runs for the program, as Kokkos and RAJA do.
#include <cstdio>
#include <cstdlib>

namespace lib
{
struct Threads {
};
template <class Space> struct Range {
    long count;
};
namespace detail
{
template <class Body> struct Adapter {
    Body body;
    void operator()(long index) const
    {
        body(index);
    }
};

template <class Body, class Policy, class Space> struct ParallelFor {
    Body body;
    Policy policy;
    static void run_one(const Body &body, long i)
    {
        body(i);
    }
    template <class P> void execute_parallel() const
    {
#pragma omp parallel for
        for (long i = 0; i < policy.count; i++)
            run_one(body, i);
    }
};
} // namespace detail
template <class Body> void parallel_for(long count, const Body &body)
{
    detail::ParallelFor<detail::Adapter<Body>, Range<Threads>, Threads>{{body}, {count}}
        .template execute_parallel<Range<Threads>>();
}
} // namespace lib

enum {
    COUNT = 100000
};
static double a[COUNT], b[COUNT];

struct Smooth {
    double weight;
    void operator()(long i) const
    {
        a[i] = (a[i] + b[i]) / (weight + b[i]);
    }
};

void perform_triad(double scale)
{
    lib::parallel_for(COUNT, [=](long i) { a[i] = a[i] / (b[i] + scale); });
}

static void perform_both(double scale)
{
    lib::parallel_for(COUNT, [=](long i) { b[i] = scale / (a[i] + 2); });
    lib::parallel_for(COUNT, [=](long i) { a[i] = scale / (b[i] + 3); });
}

__attribute__((noinline)) void relax(double scale)
{
#pragma omp parallel for
    for (long i = 0; i < COUNT; i++)
        a[i] = scale / (a[i] + 4);
#pragma omp parallel for
    for (long i = 0; i < COUNT; i++)
        b[i] = scale / (b[i] + 5);
}

int main(int argc, char **argv)
{
    for (int trip = atoi(argv[1]); trip > 0; trip--) {
        perform_triad(argc);
        perform_both(argc);
        lib::parallel_for(COUNT, Smooth{1.0 + argc});
        relax(argc);
    }
    printf("%g\n", a[7] + b[7]);
}
