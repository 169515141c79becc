/* build: clang++ -O3 -march=native
 * kind: dependency-chain
 * variable: b1
 * Each term of Clenshaw's recurrence waits for the one before it, so that loop must stay in order, but
 * several epochs can be evaluated side by side.
 */
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <vector>

struct Series {
    std::vector<double> coefficient;
    double start, span;
};

static Series fit_range(int terms)
{
    Series series{std::vector<double>(terms), 0.0, 3652.5};
    for (int n = 0; n < terms; n++)
        series.coefficient[n] = 3.8e5 * std::cos(0.7 * n) / (1.0 + 0.4 * n * n);
    return series;
}

static void schedule(std::vector<double> &epoch, double offset)
{
    for (size_t i = 0; i < epoch.size(); i++)
        epoch[i] = offset + 1.7 * i;
}

static void predict(const Series &series, const std::vector<double> &epoch, std::vector<double> &range)
{
    const std::vector<double> &c = series.coefficient;
#ifdef FIXED
    constexpr size_t group = 16; // divides the number of epochs
    for (size_t i = 0; i < epoch.size(); i += group) {
        double x[group], b1[group] = {}, b2[group] = {};
        for (size_t g = 0; g < group; g++)
            x[g] = 2.0 * (epoch[i + g] - series.start) / series.span - 1.0;
        for (size_t n = c.size() - 1; n > 0; n--)
            for (size_t g = 0; g < group; g++) {
                double b0 = 2.0 * x[g] * b1[g] - b2[g] + c[n];
                b2[g] = b1[g];
                b1[g] = b0;
            }
        for (size_t g = 0; g < group; g++)
            range[i + g] = x[g] * b1[g] - b2[g] + c[0];
    }
#else
    for (size_t i = 0; i < epoch.size(); i++) {
        double x = 2.0 * (epoch[i] - series.start) / series.span - 1.0;
        double b1 = 0.0, b2 = 0.0;
        for (size_t n = c.size() - 1; n > 0; n--) {
            double b0 = 2.0 * x * b1 - b2 + c[n];
            b2 = b1;
            b1 = b0;
        }
        range[i] = x * b1 - b2 + c[0];
    }
#endif
}

static double mean_range(const std::vector<double> &range)
{
    double sum = 0.0;
    for (double r : range)
        sum += r;
    return sum / range.size();
}

int main(int argc, char **argv)
{
    int trials = static_cast<int>(1500 * (argc > 1 ? std::atof(argv[1]) : 1.0));
    Series moon = fit_range(700);
    std::vector<double> epoch(2048), range(epoch.size());
    double checksum = 0.0;
    for (int trial = 0; trial < trials; trial++) {
        schedule(epoch, 100.0 * trial / trials);
        predict(moon, epoch, range);
        checksum += mean_range(range);
    }
    std::printf("checksum %.8e\n", checksum);
}
