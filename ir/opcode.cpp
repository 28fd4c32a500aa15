#include "ir/opcode.hpp"

#include <iterator>

namespace layc::ir {
namespace {

using enum Effect;

constexpr OpcodeInfo opcodes[] = {
    {"constant", 0, None},
    {"identity", 1, None},
    {"add", 2, None, true},
    {"sub", 2, None},
    {"mul", 2, None, true},
    {"div", 2, None},
    {"rem", 2, None},
    {"neg", 1, None},
    {"abs", 1, None},
    {"min", 2, None},
    {"max", 2, None},
    {"and", 2, None, true},
    {"or", 2, None, true},
    {"xor", 2, None, true},
    {"not", 1, None},
    {"shl", 2, None},
    {"shr", 2, None},
    {"popcount", 1, None},
    {"trailing_zeros", 1, None},
    {"equal", 2, None, true},
    {"not_equal", 2, None, true},
    {"less", 2, None},
    {"less_equal", 2, None},
    {"select", 3, None},
    {"convert", 1, None},
    {"bitcast", 1, None},
    {"sqrt", 1, None},
    {"floor", 1, None},
    {"ceil", 1, None},
    {"round", 1, None},
    {"trunc", 1, None},
    {"fma", 3, None},
    {"copysign", 2, None},
    {"from_half", 1, None},
    {"to_half", 1, None},
    {"rsqrt_estimate", 1, None},
    {"splat", 1, None},
    {"ramp", 1, None},
    {"lanes", 0, None},
    {"shuffle", 2, None},
    {"any", 1, None},
    {"mask_bits", 1, None},
    {"lane", 1, None},
    {"pack", -1, None},
    {"half", 1, None},
    {"concat", 2, None},
    {"if", 1, Control},
    {"for", -1, Control},
    {"loop", -1, Control},
    {"scope", 0, Control},
    {"launch", 2, Control},
    {"chunks", 2, Control},
    {"yield", -1, Control},
    {"leave", -1, Control},
    {"declare", 0, Other},
    {"load", -1, Reads},
    {"store", -1, Writes},
    {"update", -1, Writes},
    {"accumulate", -1, Writes},
    {"extent", 0, ReadsShape},
    {"allocate", -1, Reshapes},
    {"resize", 1, Reshapes},
    {"append", 0, Reshapes},
    {"release", 0, Reshapes},
    {"swap", 0, Reshapes},
    {"check", -1, Other},
    {"print", -1, Other},
    {"descriptor", 0, Reshapes},
    {"bind", 1, Reshapes},
    {"spares", 0, Other},
    {"block", 0, ReadsShape},
    {"capacity", 0, ReadsShape},
    {"address", -1, Reads},
    {"stack", 0, Reads},
    {"text", 0, Reads},
    {"table", 0, None},
    {"function_address", 0, None},
    {"offset", 2, None},
    {"read", -1, Reads},
    {"write", -1, Writes},
    {"gather", -1, Reads},
    {"scatter", -1, Writes},
    {"prefetch", -1, Other},
    {"fence", 0, Other},
    {"shared", 0, Reads},
    {"barrier", 0, Other},
    {"block_reduce", 1, Other},
    {"block_scan", 2, Other},
    {"atomic", 2, Writes},
    {"call", -1, Other},
    {"fail", 0, Control},
};
static_assert(std::size(opcodes) == static_cast<std::size_t>(Opcode::Fail) + 1);

constexpr RoutineInfo routines[] = {
    {"allocate", Scalar::Bool}, {"resize", Scalar::Bool},         {"release", std::nullopt},
    {"swap", std::nullopt},     {"temporaries", Scalar::Pointer}, {"scratch", Scalar::Pointer},
    {"workers", Scalar::I64},   {"run_chunks", Scalar::Bool},     {"launch", Scalar::Bool},
    {"transfer", Scalar::Bool}, {"synchronize", Scalar::Bool},    {"print", std::nullopt},
    {"fail", std::nullopt},     {"read_word", Scalar::U64},       {"merge_word", std::nullopt},
};
static_assert(std::size(routines) == static_cast<std::size_t>(Routine::MergeWord) + 1);

}  // namespace

const OpcodeInfo& info(Opcode code) { return opcodes[static_cast<std::size_t>(code)]; }
const RoutineInfo& info(Routine routine) { return routines[static_cast<std::size_t>(routine)]; }

}  // namespace layc::ir
