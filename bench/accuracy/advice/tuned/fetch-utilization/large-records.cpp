/* Tests one flag in each record of 200 bytes. */
#include "case.h"

#include <algorithm>
#include <vector>

struct Account {
    char name[120], address[72];
    int is_open;
    float balance;
};
std::vector<Account> accounts(100000);
std::vector<int> open_flags(100000);

void flawed()
{
    for (int pass = 0; pass < 5; pass++)
        keep(double(std::count_if(accounts.begin(), accounts.end(), [](auto &a) { return a.is_open; })));
}

void fixed()
{
    for (int pass = 0; pass < 5; pass++)
        keep(double(std::count(open_flags.begin(), open_flags.end(), 1)));
}
