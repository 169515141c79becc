// Allocates in every way from short-lived threads, frees in others, forks meanwhile, and tells which
// allocator served it.
#include "work.h"

#include <cinttypes>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <dlfcn.h>
#include <future>
#include <malloc.h>
#include <map>
#include <string>
#include <sys/wait.h>
#include <unistd.h>
#include <vector>

namespace
{

struct Block {
    unsigned char *bytes;
    size_t size;
};

void *volatile probe;

// Asks each allocator itself, since being loaded does not make it the one behind malloc.
const char *allocator()
{
    using Control = int(const char *, void *, size_t *, void *, size_t);
    using Ownership = int(const void *);
    enum {
        PROBE_BYTES = 100000,
        TCMALLOC_OWNED = 1
    };
    auto *control = reinterpret_cast<Control *>(dlsym(RTLD_DEFAULT, "mallctl"));
    auto *ownership = reinterpret_cast<Ownership *>(dlsym(RTLD_DEFAULT, "MallocExtension_GetOwnership"));
    uint64_t before = 0;
    uint64_t after = 0;
    size_t size = sizeof before;
    if (control)
        control("thread.allocated", &before, &size, nullptr, 0);
    probe = std::malloc(PROBE_BYTES);
    if (control)
        control("thread.allocated", &after, &size, nullptr, 0);
    bool owned = ownership && ownership(probe) == TCMALLOC_OWNED;
    std::free(probe);
    if (after - before >= PROBE_BYTES)
        return "jemalloc";
    return owned ? "tcmalloc" : "libc";
}

void *allocate(int way, size_t size)
{
    void *bytes = nullptr;
    switch (way % 5) {
    case 0:
        return std::malloc(size);
    case 1:
        return std::calloc(size, 1);
    case 2:
        return std::realloc(std::malloc(size / 2), size);
    case 3:
        return aligned_alloc(64, (size + 63) / 64 * 64);
    default:
        return posix_memalign(&bytes, 4096, size) == 0 ? bytes : nullptr;
    }
}

std::vector<Block> produce(int number)
{
    std::vector<Block> blocks;
    std::map<std::string, int> counts;
    for (int i = 0; i < 2000; i++) {
        uint64_t random = work(number * 10000 + i, 2) >> 20;
        size_t size = 16 + random % (i % 200 ? 2000 : 3000000);
        int count = ++counts[std::string(20 + random % 50, 'k')];
        blocks.push_back({static_cast<unsigned char *>(allocate(i, size)), size});
        std::memset(blocks.back().bytes, count, size);
    }
    return blocks;
}

uint64_t consume(const std::vector<Block> &blocks)
{
    uint64_t sum = 0;
    for (const Block &block : blocks) {
        sum += block.bytes[0] + block.bytes[block.size - 1] + (malloc_usable_size(block.bytes) >= block.size);
        std::free(block.bytes);
    }
    return sum;
}

int status_of_child(int number)
{
    int status = 0;
    pid_t child = fork();
    if (child == 0)
        _exit(static_cast<int>(consume(produce(number)) % 100));
    waitpid(child, &status, 0);
    return status;
}

} // namespace

int main()
{
    uint64_t total = 0;
    for (int wave = 0; wave < 6; wave++) {
        std::future<std::vector<Block>> producers[THREADS];
        for (int i = 0; i < THREADS; i++)
            producers[i] = std::async(std::launch::async, produce, wave * THREADS + i);
        total += status_of_child(wave);
        for (auto &producer : producers)
            total += consume(producer.get());
    }
    std::printf("total %" PRIu64 " from %s\n", total, allocator());
}
