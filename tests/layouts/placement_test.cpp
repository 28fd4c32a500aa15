// Properties of every arrangement, on seeded random records and the runtime's real allocations.
#include <doctest/doctest.h>

#include <algorithm>
#include <lay/array.hpp>
#include <random>

#include "ir/layout.hpp"

namespace {

using namespace layc::ir;
using Kind = Arrangement::Kind;

constexpr int seeds = 30;
constexpr Arrangement arrangements[] = {{Kind::Aos},      {Kind::AosPacked}, {Kind::AosSorted},
                                        {Kind::Soa},      {Kind::Aosoa, 1},  {Kind::Aosoa, 3},
                                        {Kind::Aosoa, 8}, {Kind::Aosoa, 16}, {Kind::Aosoa, 100}};

struct Element {
    std::vector<Record> records;
    Field field;
    std::vector<Leaf> leaves;
};

DataType random_type(std::mt19937& random, std::vector<Record>& records, int depth) {
    DataType type;
    if (random() % 8 < (depth == 0 ? 7U : depth < 3 ? 2U : 0U)) {
        Record record;
        for (auto count = 1 + random() % 4; count > 0; --count) {
            record.fields.push_back({"f" + std::to_string(count), random_type(random, records, depth + 1)});
        }
        type.record = static_cast<int>(records.size());
        records.push_back(std::move(record));
    } else {
        type.scalar = static_cast<Scalar>(random() % static_cast<unsigned>(Scalar::Pointer));
    }
    while (type.extents.size() < 2 && random() % 4 == 0)
        type.extents.push_back(static_cast<std::int64_t>(1 + random() % 3));
    return type;
}

Element random_element(int seed) {
    std::mt19937 random(seed);
    Element element;
    element.field.type = random_type(random, element.records, 0);
    element.leaves = leaves_of(element.records, element.field);
    return element;
}

/// An array from the runtime's allocator, addressed by the formula of Placement.
class Memory {
public:
    Memory(const Element& element, Arrangement arrangement, const std::vector<std::int64_t>& extents)
        : leaves_(element.leaves), layout_(lay_out(element.records, element.field, arrangement)) {
        for (const Bits number : format_table(layout_)) format_.push_back(static_cast<std::int64_t>(number));
        REQUIRE(lay::detail::allocate(array_, format_.data(), extents.data(), std::ssize(extents)));
    }
    Memory(const Memory&) = delete;
    Memory& operator=(const Memory&) = delete;
    ~Memory() { lay::detail::release(array_); }

    bool resize(std::int64_t length) { return lay::detail::resize(array_, format_.data(), length); }

    struct Cell {
        std::byte* address;
        int size;
        bool is_inside_group;
    };

    /// Every scalar of the first elements.
    std::vector<Cell> cells(std::int64_t elements) const {
        std::vector<Cell> all;
        for (std::int64_t position = 0; position < elements; ++position) {
            for (std::size_t leaf = 0; leaf < leaves_.size(); ++leaf) {
                for (std::int64_t slot = 0; slot < leaves_[leaf].slot_count(); ++slot)
                    all.push_back(cell(position, leaf, slot));
            }
        }
        return all;
    }

private:
    Cell cell(std::int64_t position, std::size_t leaf, std::int64_t slot) const {
        const Placement& placement = layout_.placements[leaf];
        const Group& group = layout_.groups[placement.group];
        const std::int64_t inner_unit = group.planes > 1 ? array_.capacity * group.block_bits : 1;
        std::int64_t offset = position / group.block_length * group.block_bits + placement.offset +
                              position % group.block_length * placement.lane_stride;
        for (std::size_t axis = leaves_[leaf].extents.size(); axis-- > 0;) {
            offset += slot % leaves_[leaf].extents[axis] * placement.inner_strides[axis] * inner_unit;
            slot /= leaves_[leaf].extents[axis];
        }
        offset /= byte_bits;
        const int size = byte_size(leaves_[leaf].scalar);
        const std::int64_t span = lay::detail::group_span({format_.data(), placement.group}, array_.capacity);
        return {array_.blocks[placement.group] + offset, size, offset >= 0 && offset + size <= span};
    }

    std::vector<Leaf> leaves_;
    Layout layout_;
    std::vector<std::int64_t> format_;
    lay::Array array_;
};

template <class Test>
void for_each_layout(Test test) {
    for (int seed = 0; seed < seeds; ++seed) {
        const Element element = random_element(seed);
        for (const Arrangement& arrangement : arrangements) {
            INFO("seed ", seed, ", ", to_string(arrangement));
            test(element, arrangement);
        }
    }
}

TEST_CASE("leaves lie inside the allocation, apart, and aligned unless packed") {
    const std::vector<std::vector<std::int64_t>> shapes{{0}, {1}, {17}, {64}, {101}, {5, 13}, {3, 0, 2}, {2, 3, 1, 5}};
    for_each_layout([&](const Element& element, Arrangement arrangement) {
        for (const auto& extents : shapes) {
            CAPTURE(product(extents));
            const Memory memory(element, arrangement, extents);
            auto cells = memory.cells(product(extents));
            std::ranges::sort(cells, {}, &Memory::Cell::address);
            const auto overlap = [](const auto& a, const auto& b) { return a.address + a.size > b.address; };
            const auto is_aligned = [](const auto& cell) {
                return reinterpret_cast<std::uintptr_t>(cell.address) % cell.size == 0;
            };
            CHECK(std::ranges::all_of(cells, &Memory::Cell::is_inside_group));
            CHECK((std::ranges::adjacent_find(cells, overlap) == cells.end()));
            CHECK((arrangement.kind == Kind::AosPacked || std::ranges::all_of(cells, is_aligned)));
        }
    });
}

TEST_CASE("values survive as an array grows") {
    for_each_layout([](const Element& element, Arrangement arrangement) {
        Memory memory(element, arrangement, {0});
        std::vector<std::byte> written;
        std::int64_t length = 0;
        for (const std::int64_t longer : {1, 7, 65, 300}) {
            REQUIRE(memory.resize(longer));
            std::vector<std::byte> read;
            for (const auto& cell : memory.cells(length))
                read.insert(read.end(), cell.address, cell.address + cell.size);
            CHECK((read == written));
            length = std::min<std::int64_t>(longer, 65);
            written.clear();
            for (const auto& cell : memory.cells(length)) {
                for (int byte = 0; byte < cell.size; ++byte) {
                    cell.address[byte] = static_cast<std::byte>(1 + written.size() % 251);
                    written.push_back(cell.address[byte]);
                }
            }
        }
    });
}

TEST_CASE("packed and soa have no padding, and sorted the least that alignment allows") {
    for_each_layout([](const Element& element, Arrangement arrangement) {
        std::int64_t data = 0;
        std::int64_t widest = 1;
        for (const Leaf& leaf : element.leaves) {
            data += byte_size(leaf.scalar) * leaf.slot_count();
            widest = std::max<std::int64_t>(widest, byte_size(leaf.scalar));
        }
        const double bytes = lay_out(element.records, element.field, arrangement).bytes_per_element();
        CHECK(bytes >= data);
        if (arrangement.kind == Kind::AosPacked || arrangement.kind == Kind::Soa) CHECK(bytes == data);
        if (arrangement.kind == Kind::AosSorted) CHECK(bytes == lay::detail::round_up(data, widest));
    });
}

}  // namespace
