#pragma once

#include <functional>

#include "tests/differential/scope.hpp"

namespace layc::differential {

/// A `fn` of scalars. If `changes_first`, its first parameter is `mut`.
struct Function {
    std::string name;
    std::vector<Scalar> parameters;
    Scalar result = Scalar::I64;
    bool changes_first = false;
};

/// What all parts of one program share.
struct World {
    explicit World(std::uint64_t seed) : random(seed), types(random), is_careless(random.percent(20)) {}

    Random random;
    Types types;
    std::vector<Function> functions;
    /// Whether the program sometimes leaves out a guard, and so may end in a run error.
    bool is_careless;
    int names = 0;

    std::string new_name(const char* prefix) { return prefix + std::to_string(names++); }
    bool slips() { return is_careless && random.percent(6); }
};

/// One leaf of a variable in scope.
struct Choice {
    const Variable* variable;
    const Leaf* leaf;
    const Access* access;
};

/// Random expressions without side effects. Each has exactly the type asked for, with or without a context.
class Expressions {
public:
    Expressions(World& world, const Scope& scope) : world_(world), random_(world.random), scope_(scope) {}

    std::string scalar(Scalar type, int depth);
    /// Within its limits.
    std::string value(const Type& type, int depth);
    /// A small number of the type, from zero to `mask`.
    std::string masked(Scalar type, int mask);
    /// A condition, most often on one leaf at this index.
    std::string cut(const Counter& row);

    /// Recent variables are likelier, so that values get used.
    std::optional<Choice> choose(const std::function<bool(const Choice&)>& suits);
    /// The same, among variables whose leaves all have one access.
    std::optional<Choice> choose_whole(const std::function<bool(const Choice&)>& suits);
    /// One that is only read may lie across a boundary.
    Guarded element(const Choice& choice, int depth, bool is_only_read = false);
    Guarded place(const Choice& choice, int depth, bool is_only_read = false);

private:
    std::string read(Scalar type, int depth);
    std::string condition(int depth);
    std::string integer(Scalar type, int depth);
    std::string real(Scalar type, int depth);
    std::string division(Scalar type, int depth);
    std::string over_leaves(Scalar type, int depth);
    std::string right_operand(Scalar type, int depth);
    std::optional<std::string> call(Scalar type, int depth);
    std::string index(Extent extent, const std::string& length, int depth, std::vector<std::string>& guards);
    Guarded free_index(Extent extent, const std::string& length, int depth);

    World& world_;
    Random& random_;
    const Scope& scope_;
};

constexpr bool is_readable(Use use) { return use == Use::Read || use == Use::ReadWrite; }

inline bool is_in_readable_rows(const Choice& choice) {
    return is_readable(choice.access->use) && !choice.variable->array_type.empty() &&
           choice.variable->extents.size() == 1;
}

}  // namespace layc::differential
