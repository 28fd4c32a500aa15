// Kernels and copies must stay inside a view, however it is aligned and wherever it ends.
#include "edges.hpp"

#include <sys/mman.h>

#include <algorithm>
#include <deque>
#include <vector>

#include "check.hpp"

namespace {

using edges::Sample;

/// Memory that is followed by a page which nothing may touch.
class Fenced {
public:
    explicit Fenced(std::size_t bytes) : bytes_(bytes), room_((bytes / page + 1) * page) {
        void* const memory = mmap(nullptr, room_ + page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        CHECK(memory != MAP_FAILED);
        start_ = static_cast<std::byte*>(memory);
        CHECK(mprotect(start_ + room_, page, PROT_NONE) == 0);
    }
    Fenced(const Fenced&) = delete;
    ~Fenced() { munmap(start_, room_ + page); }

    std::span<std::byte> bytes() const { return {start_ + room_ - bytes_, bytes_}; }

private:
    static constexpr std::size_t page = 4096;

    std::size_t bytes_;
    std::size_t room_;
    std::byte* start_;
};

Sample sample(int index, bool is_updated) {
    const int id = index % 2000;
    const auto gain = static_cast<float>(index % 5);
    if (!is_updated) return {-1, gain, static_cast<std::uint16_t>(id), index % 2 == 0};
    return {static_cast<float>(id), gain, static_cast<std::uint16_t>(gain > 2 ? id + 1 : id), gain > 2};
}

bool same(const Sample& a, const Sample& b) {
    return a.level == b.level && a.gain == b.gain && a.id == b.id && a.flag == b.flag;
}

template <class Owner>
void check_edges(void (*update)(Owner&), int count) {
    const Owner model(count);
    std::deque<Fenced> memory;
    std::vector<std::span<std::byte>> blocks;
    for (const auto block : model.blocks()) blocks.push_back(memory.emplace_back(block.size()).bytes());
    const auto view = lay::View<Owner>::of_blocks(blocks, count);
    const std::span structs(reinterpret_cast<Sample*>(memory.emplace_back(count * sizeof(Sample)).bytes().data()),
                            count);

    const int first = std::min<int>(Owner::granule(), count);
    for (const auto [begin, end] : {std::pair{0, count}, {first, std::max(first, count - 3)}}) {
        for (int index = 0; index < count; ++index) structs[index] = sample(index, false);
        lay::copy(structs, view);
        update(lay::subrange(view, begin, end - begin));
        lay::copy(view, structs);
        for (int index = 0; index < count; ++index) {
            CHECK(same(structs[index], sample(index, index >= begin && index < end)));
        }
    }
}

}  // namespace

int main() {
    for (const int count : {0, 1, 7, 16, 31, 32, 33, 64, 67, 68, 127, 128, 200, 1003, 100'003}) {
        check_edges(edges::update_rows, count);
        check_edges(edges::update_planes, count);
        check_edges(edges::update_blocks, count);
        check_edges(edges::update_bits, count);
        check_edges(edges::update_bit_planes, count);
    }
}
