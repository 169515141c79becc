// Threads, containers and exceptions for a sanitizer to watch. Usage: sanitized++ [BUG], which one thread
// then commits. It uses only what libstdc++ has in its headers, since MemorySanitizer cannot see into the
// library.
#include "work.h"

#include <atomic>
#include <cinttypes>
#include <climits>
#include <cstdio>
#include <cstring>
#include <memory>
#include <mutex>
#include <thread>
#include <vector>

namespace
{

struct Odd {
    uint64_t value;
};

std::mutex lock;
uint64_t total;
thread_local std::vector<std::unique_ptr<uint64_t>> kept;

// Volatile, so that the compiler neither sees the bugs nor removes them.
volatile int sink, largest = INT_MAX;
int *volatile block;

void race()
{
    // A relaxed flag fixes the order of the writes without synchronizing them.
    std::atomic<int> written{0};
    std::thread other([&] {
        sink = 1;
        written.store(1, std::memory_order_relaxed);
    });
    while (!written.load(std::memory_order_relaxed))
        std::this_thread::yield();
    sink = 2;
    other.join();
}

// NOLINTBEGIN: the bugs are the point
void commit(const char *bug)
{
    if (std::strcmp(bug, "use-after-free") == 0) {
        std::vector<int> numbers(8);
        block = numbers.data();
        numbers.resize(800);
        sink = *block;
    } else if (std::strcmp(bug, "leak") == 0) {
        block = new int[1000];
        block = nullptr;
    } else if (std::strcmp(bug, "integer-overflow") == 0) {
        sink = largest + 8;
    } else if (std::strcmp(bug, "uninitialized") == 0) {
        block = new int[8];
        if (block[3])
            sink = 1;
        delete[] block;
    } else if (std::strcmp(bug, "race") == 0) {
        race();
    }
}
// NOLINTEND

uint64_t even_work(uint64_t seed)
{
    auto result = std::make_unique<uint64_t>(work(seed, 100));
    if (*result % 2)
        throw Odd{*result};
    kept.push_back(std::move(result));
    return *kept.back();
}

void run(int number, const char *bug)
{
    for (int turn = 0; turn < 80; turn++) {
        uint64_t result = 0;
        try {
            result = even_work(number * 100 + turn);
        } catch (const Odd &odd) {
            result = odd.value / 2;
        }
        if (number == 0 && turn == 60)
            commit(bug);
        std::lock_guard<std::mutex> guard(lock);
        total += result;
    }
}

} // namespace

int main(int argc, char **argv)
{
    std::vector<std::thread> threads;
    threads.reserve(THREADS);
    for (int number = 0; number < THREADS; number++)
        threads.emplace_back(run, number, argc > 1 ? argv[1] : "");
    for (auto &thread : threads)
        thread.join();
    std::printf("total %" PRIu64 "\n", total);
    // A sanitizer that finds a leak leaves without flushing.
    std::fflush(stdout);
}
