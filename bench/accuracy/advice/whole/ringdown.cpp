/* build: g++ -O3 -march=native
 * kind: denormals
 * variable: displacement
 * The strongly damped modes die away into the subnormal range, where rounding keeps them ringing and every
 * operation on them is slow.
 */
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <vector>
#ifdef FIXED
#include <pmmintrin.h>
#endif

class Plate
{
  public:
    explicit Plate(int modes) : displacement(modes), velocity(modes), keep(modes), turn(modes)
    {
        for (int m = 0; m < modes; m++) {
            float angle = 0.02f + 1.1f * m / modes;
            float decay = std::exp(-2e-5f - 0.02f * angle * angle);
            keep[m] = decay * std::cos(angle);
            turn[m] = decay * std::sin(angle);
        }
    }

    void strike(float place)
    {
        for (size_t m = 0; m < velocity.size(); m++)
            velocity[m] += std::sin(place * (m + 1)) / (1.0f + 0.05f * m);
    }

    void advance()
    {
        for (size_t m = 0; m < velocity.size(); m++) {
            float q = displacement[m], v = velocity[m];
            displacement[m] = keep[m] * q + turn[m] * v;
            velocity[m] = keep[m] * v - turn[m] * q;
        }
    }

    double energy() const
    {
        double sum = 0.0;
        for (size_t m = 0; m < velocity.size(); m++) {
            double q = displacement[m], v = velocity[m];
            sum += q * q + v * v;
        }
        return 0.5 * sum;
    }

  private:
    std::vector<float> displacement, velocity, keep, turn;
};

static double listen(Plate &plate, int samples)
{
    double heard = 0.0;
    for (int sample = 0; sample < samples; sample++) {
        plate.advance();
        if (sample % 2000 == 0)
            heard += plate.energy();
    }
    return heard;
}

int main(int argc, char **argv)
{
#ifdef FIXED
    _MM_SET_FLUSH_ZERO_MODE(_MM_FLUSH_ZERO_ON);
    _MM_SET_DENORMALS_ZERO_MODE(_MM_DENORMALS_ZERO_ON);
#endif
    int strikes = static_cast<int>(20 * (argc > 1 ? std::atof(argv[1]) : 1.0));
    Plate plate(1024);
    double checksum = 0.0;
    for (int strike = 0; strike < strikes; strike++) {
        plate.strike(0.3f + 0.07f * strike);
        checksum += listen(plate, 44100);
    }
    std::printf("checksum %.6e\n", checksum);
}
