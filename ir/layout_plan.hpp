// A layout as its text states it: which leaves share memory, how each is stored, and the order of elements.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "ir/data.hpp"
#include "ir/order.hpp"

namespace layc::ir {

/// How the leaves of a group lie beside each other and beside those of neighbouring elements.
struct Arrangement {
    enum class Kind { Aos, AosPacked, AosSorted, Soa, Aosoa };

    Kind kind = Kind::Aos;
    /// The N of `aosoa(N)`.
    std::int64_t block_length = 1;

    bool operator==(const Arrangement&) const = default;
};

/// What stands in memory for a value: its code. The language calls this storage.
struct Encoding {
    enum class Kind {
        Plain,
        Integer,  ///< the value less `offset`
        Float,    ///< a sign, `exponent_bits`, and the remaining bits for the mantissa
        Fixed,    ///< equal steps from `low` to `high`
        Codec,    ///< whatever the user's functions make of it
    };

    Kind kind = Kind::Plain;
    /// Of the code. Unused if it is Plain.
    int bits = 0;
    bool is_signed = false;
    Bits offset = 0;
    int exponent_bits = 0;
    double low = 0;
    double high = 0;
    /// The names of a codec's fragments in the module, and the type between them.
    std::string encode;
    std::string decode;
    Scalar code = Scalar::U8;

    static Encoding integer(int bits, bool is_signed, Bits offset = 0);
    static Encoding floating(int exponent_bits, int mantissa_bits);
    static Encoding fixed(double low, double high, int bits);

    int mantissa_bits() const { return bits - 1 - exponent_bits; }
    int bits_for(Scalar declared) const { return kind == Kind::Plain ? bit_size(declared) : bits; }
    /// The smallest type that holds the code.
    Scalar code_for(Scalar declared) const;
    bool operator==(const Encoding&) const = default;
};

/// Whether the slots of one element's fixed array or list lie together, or each with the same slot of other elements.
enum class Slots { Whole, Split };

/// The unit that a layout places and encodes: a leaf, or one slot of a leaf whose slots are treated differently.
struct Cell {
    int leaf = 0;
    std::optional<std::int64_t> slot;
    /// Index into the plan's groups. In a request, this and the encoding are empty where the compiler may choose.
    std::optional<int> group;
    std::optional<Encoding> encoding;
    /// The N of `sliced(N)`, or 0.
    int key_bits = 0;
    bool is_streaming = false;
    /// If it is empty they are whole under `aos` and its kin, and split under the others.
    std::optional<Slots> slots;
    /// The N of `inline(N)`, the same in all cells of a list. In a request it is empty where the compiler may choose.
    std::optional<std::int64_t> inline_slots;

    bool operator==(const Cell&) const = default;
};

struct LayoutPlan {
    std::vector<Arrangement> groups;
    /// By leaf and then by slot. They cover every slot once, or there are none: all leaves are then plain
    /// in the one group, or with no group either nothing is said. A list's length is plain, and in the group of the
    /// cell after it.
    std::vector<Cell> cells;
    /// In a request it is empty where the compiler may choose. Only named types of rank 2 or more ever have one.
    std::optional<Order> order;

    /// One group of plain leaves.
    static LayoutPlan uniform(std::size_t leaf_count, Arrangement arrangement);
    /// With plain cells, and one more group, wherever this plan leaves a choice.
    LayoutPlan completed(std::size_t leaf_count, Arrangement rest = {}) const;
    /// Whatever the order is.
    bool is_complete() const;
    bool operator==(const LayoutPlan&) const = default;
};

/// As layout text. An encoding's is what follows `as`.
std::string to_string(const Arrangement& arrangement);
std::string to_string(const Encoding& encoding, Scalar declared);
/// What follows `layout Name =` for a complete plan, without a semicolon.
std::string to_string(const LayoutPlan& plan, const std::vector<Record>& records, const Field& element);

}  // namespace layc::ir
