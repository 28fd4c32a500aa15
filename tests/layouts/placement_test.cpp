// Properties of every arrangement and of random plans, on seeded random records and the runtime's real allocations.
#include <doctest/doctest.h>

#include <algorithm>
#include <lay/array.hpp>
#include <random>

#include "ir/layout.hpp"

namespace {

using namespace layc::ir;
using Kind = Arrangement::Kind;

constexpr int seeds = 40;
constexpr int seeds_with_lists = 10;
constexpr Arrangement arrangements[] = {{Kind::Aos},      {Kind::AosPacked}, {Kind::AosSorted},
                                        {Kind::Soa},      {Kind::Aosoa, 1},  {Kind::Aosoa, 3},
                                        {Kind::Aosoa, 8}, {Kind::Aosoa, 16}, {Kind::Aosoa, 100}};

struct Element {
    std::vector<Record> records;
    Field field;
    std::vector<Leaf> leaves;
};

DataType random_type(std::mt19937& random, std::vector<Record>& records, int depth, bool may_hold_lists) {
    DataType type;
    if (may_hold_lists && depth > 0 && random() % 3 == 0) {
        DataType items = random_type(random, records, depth + 1, false);
        items.extents.insert(items.extents.begin(), 1);
        type.record = static_cast<int>(records.size());
        records.push_back({.fields = {{.type = {Scalar::I32}}, {.type = items}},
                           .list_bound = random() % 2 == 0 ? 3 : max_list_length});
    } else if (random() % 8 < (depth == 0 ? 7U : depth < 3 ? 2U : 0U)) {
        Record record;
        for (auto count = 1 + random() % 4; count > 0; --count) {
            record.fields.push_back(
                {"f" + std::to_string(count), random_type(random, records, depth + 1, may_hold_lists)});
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
    element.field.type = random_type(random, element.records, 0, seed >= seeds - seeds_with_lists);
    element.leaves = leaves_of(element.records, element.field);
    return element;
}

Encoding random_encoding(std::mt19937& random, Scalar scalar) {
    const auto between = [&](int low, int high) { return low + static_cast<int>(random() % (high - low + 1)); };
    if (random() % 3 == 0) return {};
    if (!is_float(scalar)) return Encoding::integer(between(1, random() % 2 == 0 ? 9 : 64), false);
    const int exponent_bits = between(2, 11);
    return Encoding::floating(exponent_bits, between(1, 52));
}

/// Up to three groups, with any widths, keys and inline slots, and some fixed arrays taken apart.
LayoutPlan random_plan(std::mt19937& random, const Element& element) {
    LayoutPlan plan;
    plan.groups.resize(1 + random() % 3);
    for (Arrangement& group : plan.groups) group = arrangements[random() % std::size(arrangements)];
    for (int index = 0; index < std::ssize(element.leaves); ++index) {
        const Leaf& leaf = element.leaves[index];
        const bool is_apart = !leaf.list && !leaf.extents.empty() && random() % 4 == 0;
        for (std::int64_t slot = 0; slot < (is_apart ? leaf.slot_count() : 1); ++slot) {
            plan.cells.push_back({.leaf = index,
                                  .slot = is_apart ? std::optional(slot) : std::nullopt,
                                  .group = static_cast<int>(random() % plan.groups.size()),
                                  .encoding = random_encoding(random, leaf.scalar),
                                  .key_bits = random() % 8 == 0 ? 8 : 0});
            if (!is_apart && !leaf.extents.empty())
                plan.cells.back().slots = random() % 2 == 0 ? Slots::Split : Slots::Whole;
            if (leaf.list) plan.cells.back().inline_slots = random() % 5;
        }
    }
    return plan;
}

/// Where one code lies in its group.
struct Code {
    int group;
    std::int64_t first_bit;
    int bits;
    bool is_bit_field;
    bool may_straddle;

    auto operator<=>(const Code&) const = default;
};

/// An array from the runtime's allocator, addressed by the formula of Placement.
class Memory {
public:
    Memory(Layout layout, const std::vector<std::int64_t>& extents) : layout_(std::move(layout)) {
        for (const Bits number : format_table(layout_)) format_.push_back(static_cast<std::int64_t>(number));
        REQUIRE(lay::detail::allocate(array_, format_.data(), extents.data(), std::ssize(extents)));
    }
    Memory(const Memory&) = delete;
    Memory& operator=(const Memory&) = delete;
    ~Memory() { lay::detail::release(array_); }

    bool resize(std::int64_t length) { return lay::detail::resize(array_, format_.data(), length); }

    /// Every code of the first elements.
    std::vector<Code> codes(std::int64_t elements) const {
        std::vector<Code> all;
        for (std::int64_t position = 0; position < elements; ++position) {
            for (int leaf = 0; leaf < std::ssize(layout_.stored); ++leaf) {
                for (std::int64_t slot = 0; slot < layout_.stored[leaf].slot_count(); ++slot)
                    all.push_back(code(position, leaf, slot));
            }
        }
        return all;
    }

    bool holds(const Code& code) const {
        const std::int64_t span = lay::detail::group_span({format_.data(), code.group}, array_.capacity);
        return code.first_bit >= 0 && code.first_bit + code.bits <= span * byte_bits;
    }

    bool is_aligned(const Code& code) const {
        const auto start = reinterpret_cast<std::uintptr_t>(array_.blocks[code.group]);
        return start % sizeof(Bits) == 0 && code.first_bit % code.bits == 0;
    }

    /// Stores a value, and gives the one that was there.
    Bits exchange(const Code& code, Bits value) {
        Bits old = 0;
        for (int bit = 0; bit < code.bits; ++bit) {
            const std::int64_t at = code.first_bit + bit;
            auto& byte = reinterpret_cast<unsigned char&>(array_.blocks[code.group][at / byte_bits]);
            const Bits was = byte >> at % byte_bits & 1;
            old |= was << bit;
            byte ^= (was ^ (value >> bit & 1)) << at % byte_bits;
        }
        return old;
    }

private:
    Code code(std::int64_t position, int leaf, std::int64_t slot) const {
        const Placement& placement = layout_.placements[leaf];
        const Group& group = layout_.groups[placement.group];
        const std::vector<std::int64_t>& extents = layout_.stored[leaf].extents;
        const std::int64_t plane_bits =
            lay::detail::round_up(array_.capacity, group.blocks_per_unit()) * group.block_bits;
        std::int64_t offset = position / group.block_length * group.block_bits + placement.offset +
                              position % group.block_length * placement.lane_stride;
        for (std::size_t axis = extents.size(); axis-- > 0; slot /= extents[axis])
            offset += slot % extents[axis] * placement.inner_strides[axis] * (group.planes > 1 ? plane_bits : 1);
        return {placement.group, offset, placement.bits, placement.is_bit_field, layout_.may_straddle_words(leaf)};
    }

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

/// Each arrangement on its own, then random plans and their arenas.
template <class Test>
void for_each_plan(Test test) {
    std::mt19937 random(seeds);
    for_each_layout([&](const Element& element, Arrangement arrangement) {
        test(lay_out(element.records, element.field, arrangement));
        const LayoutPlan plan = random_plan(random, element);
        const Layout layout = lay_out(element.records, element.field, plan);
        INFO(to_string(layout.plan, element.records, element.field));
        test(layout);
        for (const Layout& arena : layout.arenas) test(arena);
    });
}

TEST_CASE("codes lie inside the allocation, apart, and aligned unless packed") {
    const std::vector<std::vector<std::int64_t>> shapes{{0}, {1}, {17}, {64}, {101}, {5, 13}, {3, 0, 2}, {2, 3, 1, 5}};
    for_each_plan([&](const Layout& layout) {
        const bool is_packed = std::ranges::count(layout.plan.groups, Kind::AosPacked, &Arrangement::kind) > 0;
        for (const auto& extents : shapes) {
            CAPTURE(product(extents));
            const Memory memory(layout, extents);
            auto codes = memory.codes(product(extents));
            std::ranges::sort(codes);
            const auto overlap = [](const Code& a, const Code& b) {
                return a.group == b.group && a.first_bit + a.bits > b.first_bit;
            };
            const auto is_reachable = [&](const Code& code) {
                if (code.is_bit_field) return code.may_straddle || code.first_bit % word_bits + code.bits <= word_bits;
                return is_packed ? code.first_bit % byte_bits == 0 : memory.is_aligned(code);
            };
            CHECK(std::ranges::all_of(codes, [&](const Code& code) { return memory.holds(code); }));
            CHECK((std::ranges::adjacent_find(codes, overlap) == codes.end()));
            CHECK(std::ranges::all_of(codes, is_reachable));
        }
    });
}

TEST_CASE("codes survive as an array grows") {
    std::mt19937_64 random(seeds);
    for_each_plan([&](const Layout& layout) {
        Memory memory(layout, {0});
        std::vector<Bits> written;
        for (const std::int64_t length : {1, 7, 65, 300}) {
            REQUIRE(memory.resize(length));
            std::vector<Bits> read;
            std::vector<Bits> next;
            for (const Code& code : memory.codes(std::min<std::int64_t>(length, 65)))
                read.push_back(memory.exchange(code, next.emplace_back(random() & low_bits(code.bits))));
            read.resize(written.size());
            CHECK((read == written));
            written = next;
        }
    });
}

TEST_CASE("packed and soa have no padding, and sorted the least that alignment allows") {
    for_each_layout([](const Element& element, Arrangement arrangement) {
        if (has_lists(element.leaves)) return;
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
