// Random types, their leaves and their literals.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "ir/type.hpp"
#include "tests/differential/random.hpp"

namespace layc::differential {

using ir::Scalar;

struct Limits {
    std::int64_t low = 0;
    std::int64_t high = 0;
    /// The values are cases of the enum `Kind`, which the generator treats as these `i32`s.
    bool is_enum = false;

    bool operator==(const Limits&) const = default;
};

struct Type {
    Scalar scalar = Scalar::I64;
    /// Record k is named `Rk`, and its fields `f0`, `f1` and so on.
    std::optional<int> record;
    std::vector<int> extents;
    std::optional<Limits> limits;
    /// Such as ` within 0.01`.
    std::string tolerance;

    bool operator==(const Type&) const = default;
};

struct Leaf {
    /// A member such as `.f1`, or else an index below the extent.
    struct Step {
        std::string member;
        int extent = 0;
    };

    struct List {
        /// As a layout names it.
        std::string path;
        std::optional<int> bound;
    };

    /// A list's slot is no step.
    std::vector<Step> path;
    Scalar scalar = Scalar::I64;
    std::optional<Limits> limits;
    /// Of an array's leaf, as it stands in a layout: ` as f16`, or ` inferred` to go by its tolerance.
    std::string lossy_storage;
    std::optional<List> list;
    bool is_extern = false;
};

/// The records of one program, and the scalars that it favours: most real loops mix few widths.
class Types {
public:
    explicit Types(Random& random);

    Scalar scalar();
    Scalar integer();
    /// A scalar or a record.
    Type element();
    /// One of those, or a fixed array of them.
    Type field();
    const std::vector<Type>& fields(int record) const { return records_[record]; }
    std::vector<Leaf> leaves(const Type& type) const;
    std::string declarations() const;

private:
    Type limited(Scalar scalar);
    std::string tolerance(const Type& type);

    Random& random_;
    std::vector<Scalar> favourites_;
    std::vector<std::vector<Type>> records_;
};

const std::vector<Scalar>& all_scalars();
std::string name(Scalar scalar);
/// Without its limits.
std::string name(const Type& type);
/// What follows a type in a declaration: its range, its tolerance and the default that the range needs.
std::string limits_text(const Type& type);
/// The number that a leaf with these limits holds, and the reverse. Only an enum needs either.
std::string as_number(const std::optional<Limits>& limits, const std::string& value);
std::string from_number(const std::optional<Limits>& limits, const std::string& number);
/// Sixteen values at the edges of the type, each with its cast.
std::vector<std::string> awkward_values(Scalar scalar);
std::string literal(Random& random, Scalar scalar);

}  // namespace layc::differential
