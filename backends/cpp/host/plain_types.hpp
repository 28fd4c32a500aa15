// Lay's values as plain C++: scalars, std::array and a struct for each record.
#pragma once

#include <string>
#include <vector>

#include "backends/cpp/host/names.hpp"
#include "ir/module.hpp"

namespace layc::cpp {

/// How to reach every scalar of one leaf of a plain value.
struct LeafAccess {
    /// Loop heads, one for each inner index.
    std::string loops;
    /// Follows the value's name: `.mu[i0].e`.
    std::string path;
    /// The indices alone: `[i0]`.
    std::string subscripts;
    /// The path to the leaf as a whole, unless it is scattered through a fixed array of records.
    std::optional<std::string> whole;
};

enum class ExternTypes { Real, Bytes };

class PlainTypes {
public:
    PlainTypes(const ir::Module& module, const HostNames& names, ExternTypes extern_types = ExternTypes::Real);

    /// The structs, enums and extern types, each in the namespace of its file, and guarded so that several headers can
    /// bring the same one.
    const std::string& definitions() const { return definitions_; }
    std::string type(const ir::DataType& type) const;
    /// What follows `=` to give the field its defaults.
    std::string initializer(const ir::Field& field) const;
    /// In the order of the leaves.
    std::vector<LeafAccess> leaves(const ir::DataType& type) const;

private:
    void define(int record);
    std::string declare_struct(int record);
    std::string declare_extern(const ir::Record& record);
    std::string braces(const ir::DataType& type, std::size_t axis, const ir::Bits*& next) const;
    void add_leaves(const ir::DataType& type, LeafAccess access, int depth, std::vector<LeafAccess>& leaves) const;

    const ir::Module& module_;
    const HostNames& names_;
    ExternTypes extern_types_;
    std::vector<std::string> records_;
    std::string definitions_;
};

std::string scalar_type(ir::Scalar scalar);
std::string literal(ir::Scalar scalar, ir::Bits bits);

/// A Rule of <lay/proxy.hpp> for a leaf, whose errors name `place`. Without limits it has those of the leaf's type.
std::string print_rule(const std::string& name, const ir::Leaf& leaf, const std::string& place, bool is_exact);

}  // namespace layc::cpp
