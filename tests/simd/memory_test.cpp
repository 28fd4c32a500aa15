#include <doctest/doctest.h>
#include <sys/mman.h>

#include <algorithm>
#include <cstring>

#include "tests/simd/compiled.hpp"

namespace layc::samples {
namespace {

using namespace ir;
using enum Opcode;

constexpr std::int64_t page_size = 4096;

/// A page between two that fault.
class GuardedPage {
public:
    GuardedPage() : mapping_(mmap(nullptr, 3 * page_size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0)) {
        REQUIRE(mapping_ != MAP_FAILED);
        REQUIRE(mprotect(data(), page_size, PROT_READ | PROT_WRITE) == 0);
    }
    GuardedPage(const GuardedPage&) = delete;
    GuardedPage& operator=(const GuardedPage&) = delete;
    ~GuardedPage() { munmap(mapping_, 3 * page_size); }

    std::byte* data() const { return static_cast<std::byte*>(mapping_) + page_size; }

private:
    void* mapping_;
};

/// None, all, the first few, the last few, or any.
Bits random_mask(Random& random, int lanes) {
    const Bits all = (Bits{1} << lanes) - 1;
    const Bits masks[] = {0, all, all >> random() % lanes, all << random() % lanes, random(), random()};
    return masks[random() % std::size(masks)] & all;
}

/// Makes one access whose live lanes touch an end of the page, and compares it with the same done lane by lane.
bool accesses_correctly(const Operation& operation, Target target, lay::EntryFunction function, Random& random,
                        std::byte* page) {
    const bool is_indexed = operation.code == Gather || operation.code == Scatter;
    const Type value = operation.result ? *operation.result : operation.operands[is_indexed ? 2 : 1];
    const int size = byte_size(operation.memory);
    const Bits mask = operation.masked ? random_mask(random, value.lanes) : ~Bits{0};

    Frame frame{};
    Register& stored = frame.operands[is_indexed ? 1 : 0];
    std::vector<std::int64_t> offsets;
    std::vector<std::int64_t> live_offsets;
    for (int lane = 0; lane < value.lanes; ++lane) {
        const bool is_live = (mask >> lane & 1) != 0;
        const auto anywhere = static_cast<std::int64_t>(is_live ? random() % 48 - (Bits{1} << 40) : random());
        offsets.push_back(is_indexed ? anywhere : lane * operation.immediate);
        if (is_live) live_offsets.push_back(offsets.back());
        if (is_indexed) set_lane(frame.operands[0], Scalar::I64, lane, offsets.back());
        if (!operation.result) set_lane(stored, value.scalar, lane, random());
        if (operation.masked) {
            set_lane(frame.operands[operation.operands.size() - 2], carrier(operation.operands.back(), target), lane,
                     is_live);
        }
    }
    std::int64_t base = 0;
    if (!live_offsets.empty()) {
        const auto [low, high] = std::minmax_element(live_offsets.begin(), live_offsets.end());
        base = random() % 2 == 0 ? -*low : page_size - size - *high;
        frame.pointer = reinterpret_cast<void*>(reinterpret_cast<std::uintptr_t>(page) + base);
    }

    std::vector<std::byte> expected(page, page + page_size);
    function(nullptr, &frame);
    for (int lane = 0; lane < value.lanes; ++lane) {
        Bits bits = 0;
        if ((mask >> lane & 1) != 0) {
            std::byte* place = &expected.at(base + offsets[lane]);
            if (!operation.result) std::memcpy(place, stored.data() + lane * byte_size(value.scalar), size);
            std::memcpy(&bits, place, size);
        }
        const Bits loaded = wrap(value.scalar, wrap(operation.memory, bits));
        if (operation.result && get_lane(frame.result, value.scalar, lane) != loaded) return false;
    }
    return std::memcmp(expected.data(), page, page_size) == 0;
}

TEST_CASE("an access touches its live lanes and nothing else") {
    for_each_target([](Target target, const lay::EntryFunction* functions) {
        Random random(2);
        const GuardedPage page;
        for (const Operation& operation : operations(target)) {
            const lay::EntryFunction function = *functions++;
            if (operation.code < Read) continue;
            CAPTURE(to_string(operation));
            std::generate_n(page.data(), page_size, [&] { return static_cast<std::byte>(random()); });
            int wrong = 0;
            for (int round = 0; round < 200; ++round) {
                if (!accesses_correctly(operation, target, function, random, page.data())) ++wrong;
            }
            CHECK(wrong == 0);
        }
    });
}

}  // namespace
}  // namespace layc::samples
