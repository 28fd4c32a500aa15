#include "frontend/operation.hpp"

#include <iterator>
#include <limits>
#include <numbers>

namespace layc::frontend {
namespace {

using enum Domain;
using ir::Opcode;

constexpr OperationInfo operations[] = {
    {"+", 2, Numbers, Opcode::Add},
    {"-", 2, Numbers, Opcode::Sub},
    {"*", 2, Numbers, Opcode::Mul},
    {"/", 2, Numbers, Opcode::Div},
    {"%", 2, Numbers, Opcode::Rem},
    {"<<", 2, Integers, Opcode::Shl},
    {">>", 2, Integers, Opcode::Shr},
    {"&", 2, IntegersOrBools, Opcode::And},
    {"^", 2, IntegersOrBools, Opcode::Xor},
    {"|", 2, IntegersOrBools, Opcode::Or},
    {"==", 2, Scalars, Opcode::Equal},
    {"!=", 2, Scalars, Opcode::NotEqual},
    {"<", 2, Numbers, Opcode::Less},
    {"<=", 2, Numbers, Opcode::LessEqual},
    {">", 2, Numbers},
    {">=", 2, Numbers},
    {"&&", 2, Bools},
    {"||", 2, Bools},
    {"-", 1, Numbers, Opcode::Neg},
    {"!", 1, Bools, Opcode::Not},
    {"~", 1, Integers, Opcode::Not},
    {"abs", 1, Numbers, Opcode::Abs},
    {"min", 2, Numbers, Opcode::Min},
    {"max", 2, Numbers, Opcode::Max},
    {"clamp", 3, Numbers},
    {"mod", 2, Numbers},
    {"popcount", 1, Integers, Opcode::Popcount},
    {"floor", 1, Floats, Opcode::Floor},
    {"ceil", 1, Floats, Opcode::Ceil},
    {"round", 1, Floats, Opcode::Round},
    {"trunc", 1, Floats, Opcode::Trunc},
    {"sqrt", 1, Floats, Opcode::Sqrt},
    {"rsqrt", 1, Floats},
    {"fma", 3, Floats, Opcode::Fma},
    {"copysign", 2, Floats, Opcode::CopySign},
    {"isnan", 1, Floats},
    {"isinf", 1, Floats},
    {"exp", 1, Floats},
    {"log", 1, Floats},
    {"pow", 2, Floats},
    {"sin", 1, Floats},
    {"cos", 1, Floats},
    {"tan", 1, Floats},
    {"asin", 1, Floats},
    {"acos", 1, Floats},
    {"atan", 1, Floats},
    {"atan2", 2, Floats},
    {"sinh", 1, Floats},
    {"cosh", 1, Floats},
    {"tanh", 1, Floats},
    {"dot", 2, Special},
    {"sum", 1, Special},
    {"len", -1, Special},
    {"random", 3, Special},
    {"print", -1, Special},
    {"swap", 2, Special},
    {"copy", 2, Special},
    {"push", 2, Special},
    {"pop", 1, Special},
    {"clear", 1, Special},
    {"resize", 2, Special},
    {"to_bits", 1, Special},
    {"from_bits", 1, Special},
};
static_assert(std::size(operations) == static_cast<std::size_t>(Operation::FromBits) + 1);

}  // namespace

const OperationInfo& info(Operation operation) { return operations[static_cast<std::size_t>(operation)]; }

std::optional<Operation> find_operation(std::string_view name, int arity) {
    for (std::size_t index = 0; index < std::size(operations); ++index) {
        if (operations[index].name == name && operations[index].arity == arity) return static_cast<Operation>(index);
    }
    return std::nullopt;
}

std::optional<Operation> find_builtin(std::string_view name) {
    for (auto index = static_cast<std::size_t>(Operation::Abs); index < std::size(operations); ++index) {
        if (operations[index].name == name) return static_cast<Operation>(index);
    }
    return std::nullopt;
}

std::vector<std::string> builtin_names() {
    std::vector<std::string> names;
    for (auto index = static_cast<std::size_t>(Operation::Abs); !is_prelude_only(static_cast<Operation>(index));
         ++index)
        names.emplace_back(operations[index].name);
    return names;
}

std::optional<double> find_builtin_constant(std::string_view name) {
    if (name == "pi") return std::numbers::pi;
    if (name == "inf") return std::numeric_limits<double>::infinity();
    if (name == "nan") return std::numeric_limits<double>::quiet_NaN();
    return std::nullopt;
}

}  // namespace layc::frontend
