#include "ir/verifier.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <unordered_map>
#include <utility>

#include "support/diagnostics.hpp"

namespace layc::ir {
namespace {

using Types = std::vector<Type>;

class Verifier {
public:
    Verifier(const Module& module, const Function& function)
        : module_(module), function_(function), state_(function.values.size()), declared_(function.storages.size()) {}

    void run() {
        const bool gives_value = function_.kind == Function::Kind::Accessor && !function_.body.ops.empty();
        region(function_.body, nullptr, gives_value ? types(function_.body.ops.back().operands) : Types{});
    }

private:
    enum class State : std::uint8_t { Undefined, Visible, Ended };

    void require(bool holds, const char* rule) const {
        if (holds) return;
        std::string where;
        if (current_ != nullptr) {
            where = fmt::format(", {} from line {}", info(current_->code).name, current_->location.line);
            for (const Value operand : current_->operands) where += fmt::format(" %{}", index_of(operand));
        }
        throw InternalError(fmt::format("invalid IR in {}{}: {}", function_.name, where, rule));
    }

    Types types(std::span<const Value> values) const {
        Types result;
        for (const Value value : values) result.push_back(function_.type(value));
        return result;
    }

    void define(const Values& values, const Op* op) {
        for (const Value value : values) {
            require(state_.at(index_of(value)) == State::Undefined, "a value is defined twice");
            require(function_.definition(value) == op, "a value does not point at its definition");
            state_[index_of(value)] = State::Visible;
        }
    }

    void region(const Region& body, const Op* owner, const Types& yields) {
        define(body.arguments, owner);
        require(!body.ops.empty(), "a region is empty");
        for (const Op& op : body.ops) {
            current_ = &op;
            require(is_terminator(op.code) == (&op == &body.ops.back()), "a region must end in its only terminator");
            operation(op);
            if (op.code == Opcode::Yield) require(types(op.operands) == yields, "it yields the wrong types");
            define(op.results, &op);
        }
        for (const Value argument : body.arguments) state_[index_of(argument)] = State::Ended;
        for (const Op& op : body.ops) {
            for (const Value result : op.results) state_[index_of(result)] = State::Ended;
            if (op.code == Opcode::Declare) --declared_[index_of(op.storage)];
        }
        current_ = owner;
    }

    void operation(const Op& op) {
        for (const Value operand : op.operands) {
            require(index_of(operand) < state_.size() && state_[index_of(operand)] == State::Visible,
                    "an operand is not in scope");
        }
        const int count = info(op.code).operand_count;
        require(count < 0 || std::cmp_equal(count, op.operands.size()), "wrong number of operands");
        if (op.masked) require(function_.type(op.mask()).scalar == Scalar::Bool, "a mask must be of bools");
        if (op.code == Opcode::Declare) ++declared_.at(index_of(op.storage));
        if (op.code == Opcode::Check) {
            require(function_.type(op.operands[0]) == Scalar::Bool, "a check needs a scalar condition");
            require(op.text.size() == op.operands.size() && op.operands.size() <= 4, "text and values do not match");
        }
        if (op.code == Opcode::Print) require(op.text.size() == op.operands.size() + 1, "text and values do not match");
        if (is_arithmetic(op.code)) arithmetic(op);
        if (is_access(op.code)) access(op);
        if (info(op.code).effect == Effect::Control) control(op);
    }

    void arithmetic(const Op& op) const {
        require(op.results.size() == 1, "arithmetic has one result");
        const Type result = function_.type(op.result());
        if (op.code == Opcode::Constant) {
            return require(wrap(result.scalar, op.immediate) == static_cast<Bits>(op.immediate), "stray bits");
        }
        Types operands = types(op.operands);
        if (op.code == Opcode::Select) {
            require(operands[0] == result.with(Scalar::Bool), "the condition has the wrong type");
            operands.erase(operands.begin());
        }
        const Type operand = operands[0];
        require(std::all_of(operands.begin(), operands.end(), [&](Type type) { return type == operand; }),
                "the operands differ in type");
        if (op.code == Opcode::FromHalf || op.code == Opcode::ToHalf) {
            const auto [single, code] =
                op.code == Opcode::ToHalf ? std::pair(operand, result) : std::pair(result, operand);
            const bool is_packed = op.code == Opcode::FromHalf && code.is_vector() && code.scalar == Scalar::U16;
            return require(single.scalar == Scalar::F32 && code == single.with(is_packed ? Scalar::U16 : Scalar::U32),
                           "it is between f32 and u32");
        }
        if (op.code == Opcode::Bitcast && operand.lanes != result.lanes) {
            return require(operand.lanes * byte_size(operand.scalar) == result.lanes * byte_size(result.scalar),
                           "sizes differ");
        }
        const bool is_cast = op.code == Opcode::Convert || op.code == Opcode::Bitcast;
        require(result == operand.with(is_comparison(op.code) ? Scalar::Bool
                                       : is_cast              ? result.scalar
                                                              : operand.scalar),
                "the result has the wrong type");
        if (op.code == Opcode::Bitcast) require(byte_size(result.scalar) == byte_size(operand.scalar), "sizes differ");
        if (op.code >= Opcode::Sqrt) require(is_float(operand.scalar), "it takes floats");
        if (op.code == Opcode::Rem || (op.code >= Opcode::And && op.code <= Opcode::TrailingZeros)) {
            require(!is_float(operand.scalar), "it takes no floats");
        }
    }

    void access(const Op& op) const {
        const Storage& storage = function_.storages.at(index_of(op.storage));
        if (storage.kind == Storage::Kind::Local)
            require(declared_[index_of(op.storage)] > 0, "the local is not declared");
        const Leaf leaf = module_.leaf(storage, op.leaf);
        require(op.indices().size() == module_.rank(storage) + leaf.extents.size(), "wrong number of indices");
        const Type value = function_.type(op.code == Opcode::Load ? op.result() : op.stored());
        const bool is_widened = value.is_vector() && byte_size(leaf.scalar) < 4;
        require(value.scalar == (op.code == Opcode::Grow ? Scalar::I64 : leaf.scalar) || is_widened,
                "the value is not of the leaf's type");
        for (const Type index : types(op.indices())) {
            require(index.scalar == Scalar::I64, "an index must be an i64");
            require(!index.is_vector() || index.lanes == value.lanes, "an index has the wrong lanes");
        }
    }

    void control(const Op& op) {
        const Types results = types(op.results);
        switch (op.code) {
            case Opcode::If:
                require(op.regions.size() == 2 && function_.type(op.operands[0]) == Scalar::Bool, "malformed branch");
                for (const Region& side : op.regions) region(side, &op, results);
                break;
            case Opcode::For: {
                Types expected = results;
                expected.insert(expected.begin(), Scalar::I64);
                require(types(op.body().arguments) == expected, "the arguments do not match the results");
                expected.insert(expected.begin(), Scalar::I64);
                require(types(op.operands) == expected, "the operands do not match the results");
                region(op.body(), &op, results);
                break;
            }
            case Opcode::Loop:
                require(results.empty() && types(op.operands) == types(op.body().arguments), "malformed loop");
                region(op.body(), &op, types(op.operands));
                break;
            case Opcode::Scope:
                require(scopes_.emplace(op.label, results).second, "a label is in use");
                region(op.body(), &op, results);
                scopes_.erase(op.label);
                break;
            case Opcode::Launch:
            case Opcode::Chunks: region(op.body(), &op, {}); break;
            case Opcode::Leave:
                require(scopes_.contains(op.label), "it is not inside its scope");
                require(scopes_[op.label] == types(op.operands), "it gives the wrong types");
                break;
            default: break;
        }
    }

    const Module& module_;
    const Function& function_;
    std::vector<State> state_;
    std::vector<int> declared_;
    std::unordered_map<Label, Types> scopes_;
    const Op* current_ = nullptr;
};

}  // namespace

void verify(const Module& module, const Function& function) { Verifier(module, function).run(); }

}  // namespace layc::ir
