// An exception passes the end of a region.
#include <spot.h>
#include <string>

int main()
{
    for (int i = 0; i < 4; i++) {
        spot_begin(std::string("try").c_str());
        try {
            spot_begin("throws");
            if (i % 2)
                throw i;
            spot_end("throws");
        } catch (int) {
        }
        spot_end("try");
    }
}
