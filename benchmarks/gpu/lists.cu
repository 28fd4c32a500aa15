// Times the increment of examples/lists under each way of storing lists, beside a thread for each row of flat arrays.
// The first of each size has the layout that the compiler chooses.
#include <cstdint>
#include <vector>

#include "comparing.cuh"
#include "strategies.cuh"

namespace {

__global__ void add_to_rows(const int* starts, const int* increments, int* items, int rows) {
    const int row = static_cast<int>(blockIdx.x * blockDim.x + threadIdx.x);
    if (row >= rows) return;
    for (int at = starts[row], end = starts[row + 1], step = increments[row]; at < end; ++at) items[at] += step;
}

template <class Host>
double flat_seconds(const Host& objects) {
    std::vector<int> starts{0};
    std::vector<int> increments;
    for (const auto& object : objects) {
        starts.push_back(starts.back() + static_cast<int>(object.items.size()));
        increments.push_back(object.increment);
    }
    lay::cuda::Buffer<int> device_starts(starts);
    lay::cuda::Buffer<int> device_increments(increments);
    lay::cuda::Buffer<int> items(starts.back());
    const int rows = static_cast<int>(increments.size());
    return best_seconds([&] {
        add_to_rows<<<(rows + 255) / 256, 256>>>(device_starts.data(), device_increments.data(), items.data(), rows);
    });
}

template <class Host, class Device>
void compare(std::int64_t count, void (*fill)(Device&), void (*add)(Device&), std::int64_t (*total)(const Device&)) {
    Device objects(count);
    fill(objects);
    Host host;
    objects.copy_to(host);
    std::int64_t gain = 0;
    for (const auto& object : host) gain += object.increment * static_cast<std::int64_t>(object.items.size());

    const std::int64_t before = total(objects);
    std::int64_t calls = 0;
    const double seconds = best_seconds([&] { add(objects), ++calls; });
    std::printf("%ld objects as %s\n", count, Device::layout());
    report("increment", seconds, "a thread for each row", flat_seconds(host), 1,
           total(objects) == before + calls * gain);
}

}  // namespace

int main() try {
#define STRATEGY(name, count) \
    compare<name::Objects, name::cuda::Objects>(count, name::cuda::fill, name::cuda::add, name::cuda::total);
    STRATEGIES
} catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
}
