// Implicit convection and diffusion in a box: each time step takes a fixed number of BiCGStab iterations on a
// 7-point matrix in compressed rows, with a Jacobi preconditioner. About 60 MB. Usage: krylov STEPS
#include <cstdio>
#include <cstdlib>
#include <numeric>
#include <vector>

using Vector = std::vector<double>;
constexpr int SIDE = 70, ROWS = SIDE * SIDE * SIDE, ITERATIONS = 12;

struct Matrix {
    std::vector<int> start{0}, column;
    Vector value, inverse_diagonal;
};

static Matrix assemble()
{
    Matrix a;
    a.column.reserve(7 * ROWS);
    a.value.reserve(7 * ROWS);
    const int stride[3] = {1, SIDE, SIDE * SIDE};
    for (int row = 0; row < ROWS; row++) {
        const int at[3] = {row % SIDE, row / SIDE % SIDE, row / (SIDE * SIDE)};
        const double wind[3] = {0.2 * at[1] - 7, 7 - 0.2 * at[0], 2};
        const double diffusion = 20 + 0.3 * at[2], diagonal = 1 + 6 * diffusion;
        auto add = [&](int column, double value) {
            a.column.push_back(column);
            a.value.push_back(value);
        };
        for (int axis = 2; axis >= 0; axis--)
            if (at[axis] > 0)
                add(row - stride[axis], -diffusion - wind[axis]);
        add(row, diagonal);
        for (int axis = 0; axis < 3; axis++)
            if (at[axis] < SIDE - 1)
                add(row + stride[axis], -diffusion + wind[axis]);
        a.start.push_back(a.column.size());
        a.inverse_diagonal.push_back(1 / diagonal);
    }
    return a;
}

static void multiply(const Matrix &a, const Vector &x, Vector &y)
{
    for (int row = 0; row < ROWS; row++) {
        double sum = 0;
        for (int k = a.start[row]; k < a.start[row + 1]; k++)
            sum += a.value[k] * x[a.column[k]];
        y[row] = sum;
    }
}

static void precondition(const Matrix &a, const Vector &x, Vector &y)
{
    for (int i = 0; i < ROWS; i++)
        y[i] = a.inverse_diagonal[i] * x[i];
}

static double dot(const Vector &x, const Vector &y)
{
    return std::inner_product(x.begin(), x.end(), y.begin(), 0.0);
}

static void axpy(double factor, const Vector &x, Vector &y)
{
    for (int i = 0; i < ROWS; i++)
        y[i] += factor * x[i];
}

class BiCGStab
{
    Vector r, shadow, p, v, t, z;

  public:
    BiCGStab() : r(ROWS), shadow(ROWS), p(ROWS), v(ROWS), t(ROWS), z(ROWS)
    {
    }

    void solve(const Matrix &a, const Vector &b, Vector &x)
    {
        multiply(a, x, t);
        r = b;
        axpy(-1, t, r);
        shadow = p = r;
        double rho = dot(shadow, r);
        for (int iteration = 0; iteration < ITERATIONS; iteration++) {
            precondition(a, p, z);
            multiply(a, z, v);
            const double alpha = rho / dot(shadow, v);
            axpy(alpha, z, x);
            axpy(-alpha, v, r);
            precondition(a, r, z);
            multiply(a, z, t);
            const double omega = dot(t, r) / dot(t, t);
            axpy(omega, z, x);
            axpy(-omega, t, r);
            const double next_rho = dot(shadow, r), beta = next_rho / rho * alpha / omega;
            for (int i = 0; i < ROWS; i++)
                p[i] = r[i] + beta * (p[i] - omega * v[i]);
            rho = next_rho;
        }
    }
};

int main(int argc, char **argv)
{
    if (argc != 2) {
        std::fputs("usage: krylov STEPS\n", stderr);
        return 2;
    }
    const long steps = std::strtol(argv[1], nullptr, 10);
    const Matrix a = assemble();
    Vector x(ROWS, 1.0), b(ROWS);
    BiCGStab solver;
    for (long step = 0; step < steps; step++) {
        // The source moves, so that no step starts from a converged solution.
        for (int i = 0; i < ROWS; i++)
            b[i] = x[i] + 0.01 * ((i + 7 * step) % 97);
        solver.solve(a, b, x);
    }
    std::printf("checksum %.10e\n", dot(x, x));
    return 0;
}
