// Lambdas that differ only in their place.
template <class Body> __attribute__((noinline)) double sum(Body body, int count)
{
    double total = 0;
    for (int i = 0; i < count; i++)
        total += body(i);
    return total;
}

int main(int count, char **)
{
    auto twice = [count](int i) __attribute__((noinline))
    {
        return 2.0 * i * count;
    };
    auto third = [count](int i) __attribute__((noinline))
    {
        return i / 3.0 / count;
    };
    return sum(twice, count) + sum(third, count) + sum([count](int i) { return 5.0 * i / count; }, count) > 0;
}
