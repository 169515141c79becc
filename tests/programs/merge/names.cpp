// As names.c.
#include <cstdio>
#include <cstdlib>
#include <memory>
#include <vector>

#define APART __attribute__((noinline))

volatile int length = 4096;

template <typename T> T *allocate(size_t count)
{
    return static_cast<T *>(calloc(count, sizeof(T)));
}

class Domain
{
  public:
    APART explicit Domain(int n) : m_mass(n) /* domain.mass */
    {
        m_x.resize(n);     /* domain.x */
        m_speed.resize(n); /* domain.speed */
    }
    double &x(int i)
    {
        return m_x[i];
    }
    double &speed(int i)
    {
        return m_speed[i];
    }
    double &mass(int i)
    {
        return m_mass[i];
    }

  private:
    std::vector<double> m_mass, m_x, m_speed;
};

APART void move(Domain &domain, const double *force, int n)
{
#pragma omp parallel for
    for (int node = 0; node < n; ++node) {
        domain.speed(node) += force[node] * domain.mass(node);
        domain.x(node) += domain.speed(node);
    }
}

APART double dot(const std::vector<double> &left, const std::vector<double> &right)
{
    double sum = 0;
    for (size_t k = 0; k < left.size(); k++)
        sum += left[k] * right[k];
    return sum;
}

APART void scale(std::unique_ptr<float[]> &owned, const float *plain, int n)
{
    auto twice = [&](int i) { owned[i] = 2 * plain[i]; };
    for (int i = 0; i < n; i++)
        twice(i);
}

struct Body {
    double place, pace, spare[6];
};

APART void drift(std::vector<Body> &bodies)
{
    for (Body &body : bodies)
        body.place += body.pace;
}

int main()
{
    int n = length;
    Domain domain(n);
    double *force = allocate<double>(n);            /* force */
    std::vector<double> left(n);                    /* left */
    std::vector<double> right(n, 1.0);              /* right */
    std::unique_ptr<float[]> owned(new float[n]()); /* owned */
    float *plain = new float[n]();                  /* plain */
    std::vector<Body> bodies(n);                    /* bodies */
    double total = 0;
    for (int round = 0; round < 3; round++) {
        move(domain, force, n);
        scale(owned, plain, n);
        drift(bodies);
        total += dot(left, right) + owned[round];
        left[round] = total;
    }
    printf("%g\n", total);
    exit(0);
}
