// Operators and built-in functions, and the one table that the parser, the checker and the emitter read about them.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>
#include "ir/opcode.hpp"

namespace layc::frontend {

// clang-format off
enum class Operation : std::uint8_t {
    Add, Subtract, Multiply, Divide, Remainder, ShiftLeft, ShiftRight, BitAnd, BitXor, BitOr,
    Equal, NotEqual, Less, LessEqual, Greater, GreaterEqual, And, Or,
    Negate, Not, Complement,
    Abs, Min, Max, Clamp, Mod, Popcount, Floor, Ceil, Round, Trunc, Sqrt, Rsqrt, Fma, CopySign, IsNan, IsInf,
    Exp, Log, Pow, Sin, Cos, Tan, Asin, Acos, Atan, Atan2, Sinh, Cosh, Tanh,
    Dot, Sum, Len, Random, Print, Swap, Copy, Push, Pop, Clear, Resize,
    ToBits, FromBits,
};
// clang-format on

/// What the operands may be. With any but Special they are scalars, brought to one type (except a shift's count).
enum class Domain : std::uint8_t { Numbers, Integers, IntegersOrBools, Floats, Bools, Scalars, Special };

struct OperationInfo {
    std::string_view name;
    /// Or -1 if it varies.
    int arity;
    Domain domain;
    /// Where one IR operation does it all.
    std::optional<ir::Opcode> opcode;
};

const OperationInfo& info(Operation operation);
std::optional<Operation> find_operation(std::string_view name, int arity);
/// Any that is called by name.
std::optional<Operation> find_builtin(std::string_view name);
/// Those that a program can call.
std::vector<std::string> builtin_names();
std::optional<double> find_builtin_constant(std::string_view name);

constexpr bool is_comparison(Operation op) { return op >= Operation::Equal && op <= Operation::GreaterEqual; }
constexpr bool is_shift(Operation op) { return op == Operation::ShiftLeft || op == Operation::ShiftRight; }
constexpr bool is_leafwise(Operation op) { return op <= Operation::Divide || op == Operation::Negate; }
constexpr bool is_transcendental(Operation op) { return op >= Operation::Exp && op <= Operation::Tanh; }
constexpr bool changes_length(Operation op) { return op >= Operation::Push && op <= Operation::Resize; }
constexpr bool is_prelude_only(Operation op) { return op >= Operation::ToBits; }

}  // namespace layc::frontend
