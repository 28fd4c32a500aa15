#include "passes/lower/bit_fields.hpp"

#include "analysis/loop_cost.hpp"
#include "passes/lower/bit_runs.hpp"
#include "passes/lower/memory_builder.hpp"

namespace layc::passes {
namespace {

using namespace ir;

class BitFieldAccess {
public:
    BitFieldAccess(Builder& builder, const Op& op, Value memory, Addressing& addressing, int gather_lanes)
        : builder_(builder),
          op_(op),
          memory_(memory),
          addressing_(addressing),
          gather_lanes_(gather_lanes),
          is_load_(op.code == Opcode::Load),
          type_(builder.type(is_load_ ? op.result() : op.stored())) {
        const Layout& layout = builder.module().array_types[builder.function().storage(op.storage).array_type].layout;
        bits_ = layout.placements[op.leaf].bits;
        field_ = {bits_, layout.may_straddle_words(op.leaf)};
    }

    Values run() {
        if (!type_.is_vector()) {
            if (is_load_) return {builder_.convert(load_scalar(addressing_.first(), field_), type_.scalar)};
            return store_scalar(addressing_.first(), field_, builder_.convert(op_.stored(), Scalar::U64)), Values{};
        }
        if (op_.shared || addressing_.stride() != bits_ || !analysis::is_run_of_bits(bits_, type_.lanes) ||
            type_.lanes == gather_lanes_)
            return by_lane();
        const Value first = addressing_.first();
        const bool fills_bytes = bits_ * type_.lanes % byte_bits == 0;
        Value is_run = addressing_.is_evenly_spaced();
        if (fills_bytes) is_run = builder_.both(is_run, addressing_.starts_on_byte());
        if (op_.masked) is_run = builder_.both(is_run, addressing_.has_memory_for_all_lanes());
        const std::vector<Type> results(op_.results.size(), type_);
        Op& branch = builder_.branch(
            builder_.invert(is_run), results, [&] { return by_lane(); },
            [&] { return fills_bytes ? as_run(first) : as_one_field(first); });
        branch.cold = true;
        return branch.results;
    }

private:
    struct Field {
        int bits = 0;
        bool may_straddle = false;
    };

    Value with(Opcode code, Value value, Bits constant) {
        return builder_.apply(code, {value, builder_.constant(builder_.type(value), constant)});
    }

    Value word_at(Value bit) {
        return builder_.apply(Opcode::Offset, {memory_, with(Opcode::Shl, with(Opcode::Shr, bit, 6), 3)});
    }

    Value read_word(Value word) {
        return op_.shared ? call(builder_, Routine::ReadWord, {word}) : read_at(builder_, word, 0, Scalar::U64);
    }

    void merge(Value word, Value mask, Value bits) {
        if (op_.shared) return void(call(builder_, Routine::MergeWord, {word, mask, bits}));
        write_at(builder_, word, 0, builder_.either(builder_.both(read_word(word), builder_.invert(mask)), bits));
    }

    Value load_scalar(Value bit, Field field) {
        const Value shift = with(Opcode::And, builder_.convert(bit, Scalar::U64), word_bits - 1);
        Value value = builder_.apply(Opcode::Shr, {read_word(word_at(bit)), shift});
        if (field.may_straddle) {
            // If this is the first word again, what it adds lies above the field.
            const Value last = with(Opcode::Shl, read_word(word_at(with(Opcode::Add, bit, field.bits - 1))), 1);
            value =
                builder_.either(value, builder_.apply(Opcode::Shl, {last, with(Opcode::Xor, shift, word_bits - 1)}));
        }
        return with(Opcode::And, value, low_bits(field.bits));
    }

    void store_scalar(Value bit, Field field, Value value) {
        const Value shift = with(Opcode::And, builder_.convert(bit, Scalar::U64), word_bits - 1);
        const Value mask = builder_.constant(Scalar::U64, low_bits(field.bits));
        const Value word = word_at(bit);
        value = builder_.both(value, mask);
        merge(word, builder_.apply(Opcode::Shl, {mask, shift}), builder_.apply(Opcode::Shl, {value, shift}));
        if (!field.may_straddle) return;
        builder_.when(builder_.less(builder_.constant(Scalar::U64, word_bits - field.bits), shift), [&] {
            // Below 64 even for a shift of zero, since it may be hoisted out of this branch.
            const Value done = with(Opcode::And, builder_.apply(Opcode::Neg, {shift}), word_bits - 1);
            merge(offset_by(builder_, word, word_bits / 8), builder_.apply(Opcode::Shr, {mask, done}),
                  builder_.apply(Opcode::Shr, {value, done}));
        });
    }

    /// The i64 as a value plus a constant.
    std::pair<Value, Bits> peel_constant(Value value, int depth = 0) {
        const Function& function = builder_.function();
        if (const auto whole = function.constant(value)) return {builder_.index(0), *whole};
        const Op* op = depth < 8 ? function.definition(value) : nullptr;
        if (op == nullptr || (op->code != Opcode::Add && op->code != Opcode::Mul)) return {value, 0};
        const auto [left, left_part] = peel_constant(op->operands[0], depth + 1);
        if (op->code == Opcode::Mul) {
            const auto factor = function.constant(op->operands[1]);
            if (!factor || left_part == 0) return {value, 0};
            return {builder_.mul(left, op->operands[1]), left_part * *factor};
        }
        const auto [right, right_part] = peel_constant(op->operands[1], depth + 1);
        return {left_part == 0 && right_part == 0 ? value : builder_.add(left, right), left_part + right_part};
    }

    /// The registers of one wide vector get addresses that differ by constants.
    Value byte_at(Value bit) {
        const auto [rest, ahead] = peel_constant(bit);
        const bool is_peeled = ahead % 8 == 0 && ahead < Bits{1} << 32;
        const Value base = builder_.apply(Opcode::Offset, {memory_, with(Opcode::Shr, is_peeled ? rest : bit, 3)});
        return is_peeled ? offset_by(builder_, base, static_cast<std::int64_t>(ahead / 8)) : base;
    }

    Values as_run(Value first) {
        const Value start = byte_at(first);
        if (is_load_) return {read_bit_run(builder_, start, bits_, type_.lanes)};
        Value codes = op_.stored();
        if (op_.masked) codes = builder_.select(op_.mask(), codes, read_bit_run(builder_, start, bits_, type_.lanes));
        write_bit_run(builder_, start, bits_, codes);
        return {};
    }

    /// Four lanes of an odd width end within a byte.
    Values as_one_field(Value first) {
        const Field all{bits_ * type_.lanes, true};
        const auto read = [&] {
            return spread_bit_run(builder_, builder_.convert(load_scalar(first, all), Scalar::U32), bits_, type_.lanes);
        };
        if (is_load_) return {read()};
        const Value codes = op_.masked ? builder_.select(op_.mask(), op_.stored(), read()) : op_.stored();
        store_scalar(first, all, builder_.convert(collect_bit_run(builder_, bits_, codes), Scalar::U64));
        return {};
    }

    Values by_lane() {
        Values parts;
        for (int first = 0; first < type_.lanes; first += gather_lanes_) {
            const auto part_of = [&](Value whole) {
                return half_of(builder_, whole, first / gather_lanes_, gather_lanes_);
            };
            const auto [common, each] = addressing_.scattered(first, gather_lanes_);
            const Value bits = builder_.bitcast(builder_.add(builder_.splat(common, gather_lanes_), each), Scalar::U64);
            const Value mask = op_.masked ? part_of(op_.mask()) : Value::None;
            if (is_load_) {
                parts.push_back(builder_.convert(gather(bits, mask), type_.scalar));
            } else {
                store_lanes(bits, builder_.convert(part_of(op_.stored()), Scalar::U64), mask);
            }
        }
        return parts.size() < 2 ? parts : Values{builder_.insert({.code = Opcode::Concat, .operands = parts}, type_)};
    }

    /// It may read up to seven bytes past the group, for which the allocator leaves room.
    Value gather(Value bits, Value mask) {
        const Value offsets = builder_.bitcast(with(Opcode::Shr, bits, 3), Scalar::I64);
        const auto from = [&](std::int64_t byte) {
            Op read{.code = Opcode::Gather,
                    .operands = {offset_by(builder_, memory_, byte), offsets},
                    .memory = Scalar::U64,
                    .masked = mask != Value::None};
            if (read.masked) read.operands.push_back(mask);
            return builder_.insert(std::move(read), builder_.type(bits));
        };
        const Value shift = with(Opcode::And, bits, 7);
        Value value = builder_.apply(Opcode::Shr, {from(0), shift});
        if (bits_ + 7 > word_bits) {
            value = builder_.either(
                value,
                builder_.apply(Opcode::Shl, {from(1), builder_.sub(builder_.constant(builder_.type(bits), 8), shift)}));
        }
        return with(Opcode::And, value, low_bits(bits_));
    }

    void store_lanes(Value bits, Value values, Value mask) {
        const Value live = mask != Value::None ? builder_.apply(Opcode::MaskBits, {mask})
                                               : builder_.constant(Scalar::U64, low_bits(gather_lanes_));
        const Value places = spill(builder_, bits);
        const Value codes = spill(builder_, values);
        builder_.for_range(builder_.index(0), builder_.index(gather_lanes_), [&](Value lane) {
            const Value is_live =
                with(Opcode::And, builder_.apply(Opcode::Shr, {live, builder_.convert(lane, Scalar::U64)}), 1);
            builder_.when(with(Opcode::NotEqual, is_live, 0), [&] {
                const auto at_lane = [&](Value memory, Scalar scalar) {
                    return read_at(builder_, builder_.apply(Opcode::Offset, {memory, with(Opcode::Shl, lane, 3)}), 0,
                                   scalar);
                };
                store_scalar(at_lane(places, Scalar::I64), field_, at_lane(codes, Scalar::U64));
            });
        });
    }

    Builder& builder_;
    const Op& op_;
    Value memory_;
    Addressing& addressing_;
    int gather_lanes_;
    bool is_load_;
    Type type_;
    int bits_ = 0;
    Field field_;
};

}  // namespace

Values access_bit_field(Builder& builder, const Op& access, Value memory, Addressing& addressing, int gather_lanes) {
    return BitFieldAccess(builder, access, memory, addressing, gather_lanes).run();
}

}  // namespace layc::passes
