// Usage: PROGRAM lay|vectors|flat OBJECTS. Prints the items' sum, and for Lay its bytes.
// The peers take their data from the generated header's kernels.
#include "increment.hpp"

#include <functional>
#include <numeric>
#include <string>

#include "lists/flat.hpp"

namespace {

constexpr int repeats = 15;

std::int64_t sum_of(std::span<const std::int32_t> items) {
    return std::accumulate(items.begin(), items.end(), std::int64_t{0});
}

std::int64_t with_vectors(std::vector<increment::Object> objects) {
    contender::measure(
        repeats, [] {},
        [&] {
            for (increment::Object& object : objects) {
                const std::int32_t step = object.increment;
                for (std::int32_t& item : object.items) item += step;
            }
        });
    std::int64_t sum = 0;
    for (const increment::Object& object : objects) sum += sum_of(object.items);
    return sum;
}

std::int64_t with_flat_arrays(const std::vector<increment::Object>& objects) {
    const FlatLists lists(objects, std::mem_fn(&increment::Object::items));
    const std::int32_t* steps = column(objects, &increment::Object::increment);
    const std::size_t count = objects.size();
    contender::measure(
        repeats, [] {},
        [&] {
            for (std::size_t i = 0; i < count; ++i) {
                const std::int32_t step = steps[i];
                for (std::int32_t& item : lists[i]) item += step;
            }
        });
    std::int64_t sum = 0;
    for (std::size_t i = 0; i < count; ++i) sum += sum_of(lists[i]);
    return sum;
}

}  // namespace

int main(int, char** argv) {
    const std::string way = argv[1];
    increment::Objects objects(std::stoll(argv[2]));
    increment::fill(objects);
    if (way == "lay") {
        contender::measure(repeats, [] {}, [&] { increment::add(objects); });
        std::printf("%ld %zu\n", increment::total(objects), objects.capacity_bytes());
        return 0;
    }
    const std::vector<increment::Object> plain(objects.begin(), objects.end());
    std::printf("%ld\n", way == "vectors" ? with_vectors(plain) : with_flat_arrays(plain));
}
