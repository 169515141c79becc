// Writes numbers to a stream. With any argument, it ends each line with std::endl.
#include <ctime>
#include <fstream>

int main(int argc, char **)
{
    std::ofstream file("values.dat");
    while (std::clock() < CLOCKS_PER_SEC) {
        file.seekp(0);
        for (int i = 0; i < 10000; i++) {
            if (argc > 1)
                file << 'x' << std::endl;
            else
                file << i / 7.0 << '\n';
        }
    }
}
