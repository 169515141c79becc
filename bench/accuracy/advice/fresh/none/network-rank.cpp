/* Ranks the nodes of a small random network, whose separately allocated adjacency lists all stay in cache. */
#include "case.h"

#include <vector>

constexpr int nodes = 300, degree = 8;
std::vector<std::vector<int>> sources(nodes);
std::vector<double> rank(nodes, 1.0), next(nodes);

void prepare()
{
    std::vector<int> ends(nodes * degree);
    shuffle(ends.data(), ends.size());
    for (size_t e = 0; e < ends.size(); e++)
        sources[e * 7 % 293].push_back(ends[e] % nodes);
}

void flawed()
{
    for (int iteration = 0; iteration < 3000; iteration++) {
        for (int v = 0; v < nodes; v++) {
            double sum = 0;
            for (int source : sources[v])
                sum += rank[source];
            next[v] = 0.15 + 0.85 * sum / degree;
        }
        rank.swap(next);
    }
    keep(rank[0]);
}
