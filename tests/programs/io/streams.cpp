// C++ streams, as text and as bytes.
#include <fstream>
#include <iostream>
#include <vector>

int main()
{
    std::vector<char> block(100000);
    {
        std::ofstream text("text"), binary("binary", std::ios::binary);
        for (int i = 0; i < 5000; i++)
            text << i / 3.0 << '\n'; // formats
        binary << "head";
        binary.write(block.data(), block.size());
    }
    double sum = 0, value;
    for (std::ifstream text("text"); text >> value;)
        sum += value;
    std::ifstream("binary").read(block.data(), block.size());
    std::cout << sum << '\n';
}
