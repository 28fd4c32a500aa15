#include "passes/lower/widen_narrow_lanes.hpp"

#include "passes/rewrite.hpp"

namespace layc::passes {
namespace {

using namespace ir;

bool is_narrow(Type type) { return type.is_vector() && is_integer(type.scalar) && byte_size(type.scalar) < 4; }

/// Every narrow vector becomes i32 lanes with the same values. An operation that needs only its operands' low bits
/// reaches past their wrapping, which is then dead code unless something else looks at it.
class Widener {
public:
    explicit Widener(Function& function) : function_(function) {}

    void widen_in_place(const Values& values) {
        for (const Value value : values) {
            if (is_narrow(function_.type(value))) function_.values[index_of(value)].type.scalar = Scalar::I32;
        }
    }

    std::optional<Values> expand(Builder& builder, Op& op) {
        if (op.code == Opcode::Store) store(builder, op);
        if (op.results.size() != 1 || !op.regions.empty()) return std::nullopt;
        const Type type = function_.type(op.result());
        if (op.code == Opcode::Load && type.is_vector() && byte_size(type.scalar) < 4)
            return Values{load(builder, op, type)};
        if (is_narrow(type)) return Values{compute(builder, op, type)};
        if (op.code == Opcode::Convert && function_.type(op.operands[0]) == type) return op.operands;
        return std::nullopt;
    }

private:
    struct Wrapping {
        Value source;
        int bits;
    };

    static Scalar lanes_in_memory(Scalar leaf) { return is_signed(leaf) ? Scalar::I32 : Scalar::U32; }

    /// A value that agrees with this one in the bits that the type has.
    Value low_bits(Value value, Scalar scalar) const {
        const auto found = wrappings_.find(value);
        return found != wrappings_.end() && found->second.bits >= bit_size(scalar) ? found->second.source : value;
    }

    static Value zero_extend(Builder& builder, Value value, Scalar scalar) {
        return builder.both(value, builder.integer(builder.type(value), (1 << bit_size(scalar)) - 1));
    }

    Value wrap_lanes(Builder& builder, Value value, Scalar scalar) {
        Value wrapped = Value::None;
        if (is_signed(scalar)) {
            const Value spare = builder.integer(builder.type(value), 32 - bit_size(scalar));
            wrapped = builder.apply(Opcode::Shr, {builder.apply(Opcode::Shl, {value, spare}), spare});
        } else {
            wrapped = zero_extend(builder, value, scalar);
        }
        wrappings_[wrapped] = {value, bit_size(scalar)};
        return wrapped;
    }

    static Value load(Builder& builder, const Op& op, Type type) {
        const Type wide = type.with(lanes_in_memory(type.scalar));
        const Value lanes = builder.insert(op, wide);
        if (type.scalar != Scalar::Bool) return builder.bitcast(lanes, Scalar::I32);
        return builder.apply(Opcode::NotEqual, {lanes, builder.constant(wide, 0)});
    }

    void store(Builder& builder, Op& op) const {
        const Scalar leaf = builder.module().scalar(function_.storage(op.storage), op.leaf);
        Value& stored = op.operands[op.indices().size()];
        const Type wide = function_.type(stored).with(lanes_in_memory(leaf));
        if (!wide.is_vector() || byte_size(leaf) >= 4) return;
        if (leaf == Scalar::Bool) {
            const Value one = builder.constant(wide, 1);
            stored = builder.select(stored, one, builder.constant(wide, 0));
        } else {
            stored = builder.bitcast(low_bits(stored, leaf), wide.scalar);
        }
    }

    Value compute(Builder& builder, Op op, Type type) {
        const Scalar scalar = type.scalar;
        const auto emit = [&] { return builder.insert(op, type.with(Scalar::I32)); };
        switch (op.code) {
            case Opcode::Splat: return builder.splat(builder.convert(op.operands[0], Scalar::I32), type.lanes);
            case Opcode::Ramp:
                op.operands[0] = builder.convert(op.operands[0], Scalar::I32);
                return wrap_lanes(builder, emit(), scalar);
            case Opcode::Convert:
            case Opcode::Bitcast: {
                const Value lanes = builder.convert(low_bits(op.operands[0], scalar), Scalar::I32);
                return is_float(function_.type(op.operands[0]).scalar) ? lanes : wrap_lanes(builder, lanes, scalar);
            }
            case Opcode::Add:
            case Opcode::Sub:
            case Opcode::Mul: op.operands[1] = low_bits(op.operands[1], scalar); [[fallthrough]];
            case Opcode::Neg:
            case Opcode::Not:
            case Opcode::Shl: op.operands[0] = low_bits(op.operands[0], scalar); [[fallthrough]];
            case Opcode::Abs: return wrap_lanes(builder, emit(), scalar);
            case Opcode::Popcount:
                op.operands[0] = zero_extend(builder, low_bits(op.operands[0], scalar), scalar);
                return emit();
            default: return emit();
        }
    }

    Function& function_;
    std::unordered_map<Value, Wrapping> wrappings_;
};

}  // namespace

void widen_narrow_lanes(Module& module, Function& function) {
    Widener widener(function);
    walk(function.body, [&](const Op& op) {
        for (const Region& region : op.regions) widener.widen_in_place(region.arguments);
        if (!op.regions.empty()) widener.widen_in_place(op.results);
    });
    rewrite(module, function, [&](Builder& builder, Op& op) { return widener.expand(builder, op); });
}

}  // namespace layc::passes
