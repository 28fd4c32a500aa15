#include "frontend/constants.hpp"

#include <fmt/core.h>

#include "frontend/emit/emit.hpp"
#include "frontend/limits.hpp"
#include "ir/evaluate.hpp"

namespace layc::frontend {
namespace {

using ir::Bits;
using ir::index_of;
using ir::Op;
using ir::Opcode;

struct Failure {
    Location location;
    std::string message;
};

/// Runs logical IR that touches no array.
class Evaluator {
public:
    Evaluator(const ir::Function& function, std::int64_t& steps)
        : function_(function), steps_(steps), values_(function.values.size()) {
        for (const ir::Storage& storage : function.storages) {
            spend(ir::product(storage.extents));
            memory_.emplace_back(storage.contents).resize(ir::product(storage.extents));
        }
    }

    /// Gives the Yield or Leave that ended it.
    const Op& run(const ir::Region& region) {
        for (const Op& op : region.ops) {
            spend(1);
            if (ir::is_terminator(op.code)) return op;
            if (op.regions.empty()) {
                step(op);
                continue;
            }
            const Op* end = enter(op);
            if (end == nullptr) continue;
            if (end->code == Opcode::Leave && (op.code != Opcode::Scope || op.label != end->label)) return *end;
            for (std::size_t at = 0; at < op.results.size(); ++at) value(op.results[at]) = value(end->operands[at]);
        }
        throw InternalError("a region has no end");
    }

    const std::vector<Bits>& contents(ir::StorageId storage) const { return memory_[index_of(storage)]; }

private:
    Bits& value(ir::Value id) { return values_[index_of(id)]; }
    ir::Scalar scalar(ir::Value id) const { return function_.type(id).scalar; }

    void spend(std::int64_t steps) {
        if ((steps_ += steps) <= limits::constant_steps) return;
        throw LimitExceeded{function_.location, fmt::format("constants take too long to compute: the limit is {} steps",
                                                            limits::constant_steps)};
    }

    const Op* enter(const Op& op) {
        if (op.code == Opcode::If) return &run(op.regions[value(op.operands[0]) != 0 ? 0 : 1]);
        if (op.code == Opcode::Scope) return &run(op.body());
        const bool is_counted = op.code == Opcode::For;
        const auto bound = [&](int which) { return static_cast<std::int64_t>(value(op.operands[which])); };
        for (std::int64_t index = is_counted ? bound(0) : 0; !is_counted || index < bound(1); ++index) {
            if (is_counted) value(op.body().arguments[0]) = index;
            if (const Op& end = run(op.body()); end.code == Opcode::Leave) return &end;
        }
        return nullptr;
    }

    Bits& place(const Op& op) {
        auto extent = function_.storage(op.storage).extents.begin();
        std::size_t slot = 0;
        for (const ir::Value index : op.indices()) slot = slot * *extent++ + value(index);
        return memory_[index_of(op.storage)].at(slot);
    }

    void step(const Op& op) {
        const auto operand = [&](std::size_t at) { return at < op.operands.size() ? value(op.operands[at]) : 0; };
        switch (op.code) {
            case Opcode::Constant: value(op.result()) = op.immediate; return;
            case Opcode::Declare: return;
            case Opcode::Load: value(op.result()) = place(op); return;
            case Opcode::Store: place(op) = value(op.stored()); return;
            case Opcode::Update:
                place(op) =
                    evaluate(op.combine, scalar(op.stored()), scalar(op.stored()), place(op), value(op.stored()));
                return;
            case Opcode::Check:
                if (operand(0) == 0) throw Failure{op.location, message(op)};
                return;
            default: break;
        }
        if (!ir::is_arithmetic(op.code)) throw Failure{op.location, "only a kernel can print or make an array"};
        value(op.result()) =
            evaluate(op.code, scalar(op.result()), scalar(op.operands.back()), operand(0), operand(1), operand(2));
    }

    std::string message(const Op& check) {
        std::string text = check.text[0];
        for (std::size_t at = 1; at < check.operands.size(); ++at) {
            text += to_string(scalar(check.operands[at]), value(check.operands[at])) + check.text[at];
        }
        return text;
    }

    const ir::Function& function_;
    std::int64_t& steps_;
    std::vector<Bits> values_;
    std::vector<std::vector<Bits>> memory_;
};

}  // namespace

typed::Constant make_constant(std::vector<ir::Leaf> leaves) {
    return std::make_shared<const std::vector<ir::Leaf>>(std::move(leaves));
}

typed::Constant make_constant(ir::Scalar scalar, Bits bits) {
    return make_constant({ir::Leaf{.scalar = scalar, .defaults = {bits}}});
}

std::vector<Bits> by_column(const std::vector<ir::Record>& records, const ir::DataType& type,
                            const typed::Constant& constant) {
    std::vector<Bits> columns;
    if (type.record) {
        for (const auto& column : columns_of(records, type)) {
            columns.push_back((*constant)[column.leaf].default_at(column.slot));
        }
    } else {
        columns.resize(ir::product(type.extents));
        std::int64_t slot = 0;
        for (Bits& bits : columns) bits = constant->front().default_at(slot++);
    }
    return columns;
}

typed::Constant evaluate_constant(const typed::Expression& expression, const ir::Module& module, Workspace& workspace) {
    if (expression.kind == typed::Expression::Kind::Constant) return expression.constant;
    const ir::Function function = emit_expression(expression, module, workspace);
    try {
        Evaluator evaluator(function, workspace.constant_steps);
        evaluator.run(function.body);
        std::vector<ir::Leaf> leaves = leaves_of(module.records, {.type = expression.type.data});
        auto result = function.parameters.begin();
        for (ir::Leaf& leaf : leaves) {
            // Its lists are empty, and their items keep the defaults that they declare.
            if (!leaf.list) leaf.defaults = evaluator.contents(*result);
            ++result;
        }
        return make_constant(std::move(leaves));
    } catch (const Failure& failure) {
        workspace.diagnostics.error(expression.location, "this constant cannot be computed: " + failure.message)
            .note(failure.location, "it stops here");
        return nullptr;
    }
}

std::optional<std::string> constant_failure(const typed::Expression& expression, const ir::Module& module,
                                            Workspace& workspace) {
    const ir::Function function = emit_expression(expression, module, workspace);
    try {
        Evaluator(function, workspace.constant_steps).run(function.body);
        return std::nullopt;
    } catch (const Failure& failure) {
        return failure.message;
    }
}

}  // namespace layc::frontend
