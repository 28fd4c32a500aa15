#include <doctest/doctest.h>

#include <cmath>

#include "ir/evaluate.hpp"
#include "tests/simd/compiled.hpp"

namespace layc::samples {
namespace {

using namespace ir;
using enum Opcode;
using LaneValues = std::vector<Bits>;

/// Whether memory IR may give an operation this operand.
bool is_allowed(const Operation& operation, std::size_t position, Bits bits) {
    const Scalar scalar = operation.operands[position].scalar;
    switch (operation.code) {
        case Div:
        case Rem: return position == 0 || is_float(scalar) || (bits != 0 && !(is_signed(scalar) && bits == ~Bits{0}));
        case TrailingZeros: return bits != 0;
        case RsqrtEstimate: return float_value(scalar, bits) > 1e-30 && float_value(scalar, bits) < 1e30;
        case Convert: {
            const Scalar to = operation.result->scalar;
            if (!is_float(scalar) || is_float(to)) return true;
            const double whole = std::trunc(float_value(scalar, bits));
            const double beyond = std::ldexp(1.0, bit_size(to) - (is_signed(to) ? 1 : 0));
            return whole < beyond && whole >= (is_signed(to) ? -beyond : 0);
        }
        default: return true;
    }
}

LaneValues random_operand(Random& random, const Operation& operation, std::size_t position) {
    const Type type = operation.operands[position];
    LaneValues lanes(type.lanes);
    for (Bits& bits : lanes) {
        do bits = awkward_value(random, type.scalar);
        while (!is_allowed(operation, position, bits));
        if ((operation.code == Shl || operation.code == Shr) && position == 1) bits = random() % bit_size(type.scalar);
        if (operation.constant && position == 1) bits = *operation.constant;
    }
    if (type.scalar == Scalar::Bool && random() % 4 == 0) lanes.assign(type.lanes, Bits{lanes[0]});
    return lanes;
}

Bits expected_lane(const Operation& operation, const std::vector<LaneValues>& operands, std::size_t lane) {
    const auto operand = [&](std::size_t position) {
        return position < operands.size() ? operands[position][lane] : 0;
    };
    switch (operation.code) {
        case Constant: return operation.immediate;
        case Splat: return operands[0][0];
        case Half: return operands[0][operation.immediate * operation.result->lanes + lane];
        case Concat: return operands[lane / operands[0].size()][lane % operands[0].size()];
        case Any:
        case MaskBits: {
            Bits bits = 0;
            for (std::size_t each = 0; each < operands[0].size(); ++each) bits |= operands[0][each] << each;
            return operation.code == Any ? bits != 0 : bits;
        }
        default:
            return evaluate(operation.code, operation.result->scalar, operation.operands.back().scalar, operand(0),
                            operand(1), operand(2));
    }
}

bool agree(const Operation& operation, Bits expected, Bits actual) {
    const Scalar scalar = operation.result->scalar;
    if (expected == actual) return true;
    if (!is_float(scalar) || operation.code == Constant) return false;
    const double wanted = float_value(scalar, expected);
    const double got = float_value(scalar, actual);
    if (operation.code == RsqrtEstimate) return std::fabs(got / wanted - 1) < 0x1p-11;
    return std::isnan(wanted) && std::isnan(got);
}

/// Describes the first lane that is wrong, if any.
std::string first_difference(const Operation& operation, Target target, lay::EntryFunction function) {
    Random random(1);
    const Type result = *operation.result;
    const bool gives_mask = result.scalar == Scalar::Bool && result.is_vector();
    for (int round = 0; round < 2000 / result.lanes; ++round) {
        Frame frame{};
        std::vector<LaneValues> operands;
        for (std::size_t position = 0; position < operation.operands.size(); ++position) {
            const Type type = operation.operands[position];
            const LaneValues& lanes = operands.emplace_back(random_operand(random, operation, position));
            for (int lane = 0; lane < type.lanes; ++lane) {
                set_lane(frame.operands[position], carrier(type, target), lane, lanes[lane]);
            }
        }
        function(nullptr, &frame);
        const Bits mask = get_lane(frame.result, Scalar::U64, 0);
        if (gives_mask && mask >> result.lanes != 0) return "stray bits in the mask";
        for (int lane = 0; lane < result.lanes; ++lane) {
            const Bits expected = expected_lane(operation, operands, lane);
            const Bits actual = gives_mask ? mask >> lane & 1 : get_lane(frame.result, result.scalar, lane);
            if (agree(operation, expected, actual)) continue;
            std::string text = ir::to_string(result.scalar, actual) + " for " + ir::to_string(result.scalar, expected);
            for (std::size_t position = 0; position < operands.size(); ++position) {
                const LaneValues& lanes = operands[position];
                text += ", from " + ir::to_string(operation.operands[position].scalar, lanes[lane % lanes.size()]);
            }
            return text;
        }
    }
    return "";
}

TEST_CASE("every operation gives what ir::evaluate does") {
    for_each_target([](Target target, const lay::EntryFunction* functions) {
        for (const Operation& operation : operations(target)) {
            const lay::EntryFunction function = *functions++;
            if (operation.code >= Read) continue;
            CAPTURE(to_string(operation));
            CHECK(first_difference(operation, target, function) == "");
        }
    });
}

}  // namespace
}  // namespace layc::samples
