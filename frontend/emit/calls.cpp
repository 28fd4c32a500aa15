// Inlining, and the limits on what it may grow to.
#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "frontend/emit/emitter.hpp"
#include "frontend/limits.hpp"

namespace layc::frontend {

using namespace ir;

namespace {

/// Keeps the loops and branches of a built-in function out of explanations and profiles.
void hide_control(Op& op) {
    op.synthetic = !op.regions.empty();
    for (Region& region : op.regions) std::ranges::for_each(region.ops, hide_control);
}

}  // namespace

void Emitter::run_kernel(const typed::Function& kernel, std::vector<Parts> arguments, const Parts& results) {
    builder_.location = kernel.location;
    for (std::size_t at = 0; at < arguments.size(); ++at) {
        if (kernel.variables[at].type.is_value()) arguments[at] = parts_.read(std::move(arguments[at]));
    }
    parts_.store(results, inline_call(kernel, std::move(arguments)));
    builder_.yield();
}

void Emitter::run_expression(const Expression& expression, const Parts& results) {
    const typed::Function outside{.records = &builder_.module().records};
    Frame frame{&outside};
    frame_ = &frame;
    parts_.store(results, evaluate(expression));
    builder_.yield();
    frame_ = nullptr;
}

void Emitter::run_fragment(const typed::Function& fragment) {
    is_fragment_ = true;
    builder_.location = fragment.location;
    Function& function = builder_.function();
    std::vector<Parts> arguments;
    for (const typed::Variable& parameter : std::span(fragment.variables).first(fragment.parameter_count)) {
        function.body.arguments.push_back(function.new_value(parameter.type.data.scalar, parameter.name));
        arguments.push_back({parts_.scalar(function.body.arguments.back())});
    }
    builder_.yield({inline_call(fragment, std::move(arguments)).front().value});
}

void Emitter::move_to(Location location) {
    if (!frame_->function->is_prelude) builder_.location = location;
    const Function& function = builder_.function();
    const std::size_t size = std::max(++steps_ / 4, function.values.size() + function.storages.size());
    workspace_.program_size += size - std::exchange(size_, size);
    if (size <= limits::kernel_size && workspace_.program_size <= limits::program_size) return;
    const bool is_alone = size > limits::kernel_size;
    throw LimitExceeded{
        function.location,
        fmt::format("{} too large once every call is inlined: the limit is {} operations",
                    is_alone ? "this is" : "the program is", is_alone ? limits::kernel_size : limits::program_size)};
}

void Emitter::nested(const std::function<void()>& fill) {
    if (++nesting_ > limits::region_nesting) {
        throw LimitExceeded{builder_.location,
                            fmt::format("loops and branches nest too deeply here: the limit is {}, through all calls",
                                        limits::region_nesting)};
    }
    fill();
    --nesting_;
}

std::vector<Leaf> Emitter::leaves(const typed::Type& type) const {
    return leaves_of(*frame_->function->records, {.type = type.data});
}

void Emitter::name(Value value, const std::string& text) {
    std::string& known = builder_.function().values[index_of(value)].name;
    if (known.empty()) known = text;
}

Parts Emitter::call(const Expression& expression) {
    const typed::Function& callee = *expression.callee;
    const auto& operands = expression.operands;
    const auto last_effect = std::find_if(operands.rbegin(), operands.rend(), std::mem_fn(&Expression::has_effects));
    std::vector<Parts> arguments(callee.parameter_count);
    Parts written;
    std::vector<Loan> loans;
    for (auto operand = operands.begin(); operand != operands.end(); ++operand) {
        const int slot = expression.slots[operand - operands.begin()];
        const typed::Variable& parameter = callee.variables[slot];
        Parts& argument = arguments[slot];
        if (parameter.is_mutable || parameter.type.is_array()) {
            argument = locate(*operand, parameter.is_mutable ? Use::Write : Use::Read);
            if (parameter.is_mutable) written.insert(written.end(), argument.begin(), argument.end());
        } else {
            argument = evaluate(*operand);
            if (operand + 1 < last_effect.base()) argument = parts_.keep(std::move(argument));
        }
        if (parameter.type.is_array()) continue;
        const std::string holder = fmt::format("the parameter '{}' of '{}'", parameter.name, callee.name);
        loans.push_back(parameter.is_mutable ? loans_.pin(argument, holder) : loans_.lend(argument, holder));
    }
    move_to(expression.mark);
    for (std::size_t slot = 0; slot < arguments.size() && !written.empty(); ++slot) {
        if (!callee.variables[slot].is_mutable) arguments[slot] = parts_.keep(std::move(arguments[slot]), &written);
    }
    check_apart(expression, arguments);
    Parts result = inline_call(callee, std::move(arguments));
    for (const Loan& loan : loans) loans_.end(loan);
    return result;
}

void Emitter::check_apart(const Expression& call, const std::vector<Parts>& arguments) {
    const auto& parameters = call.callee->variables;
    std::map<std::pair<StorageId, int>, std::vector<std::pair<std::size_t, const Part*>>> users;
    for (std::size_t slot = 0; slot < arguments.size(); ++slot) {
        if (!parameters[slot].is_mutable || parameters[slot].type.is_array()) continue;
        std::map<std::size_t, std::pair<const Part*, const Part*>> rivals;
        for (const Part& part : arguments[slot]) {
            auto& earlier = users[{part.storage, part.leaf}];
            for (const auto& [other, other_part] : earlier) rivals.try_emplace(other, &part, other_part);
            earlier.emplace_back(slot, &part);
        }
        for (const auto& [other, pair] : rivals) {
            move_to(call.mark);
            const auto& [mine, theirs] = pair;
            Value differ = builder_.boolean(false);
            for (std::size_t axis = 0; axis < std::min(mine->indices.size(), theirs->indices.size()); ++axis) {
                differ = builder_.either(
                    differ, builder_.apply(Opcode::NotEqual, {mine->indices[axis], theirs->indices[axis]}));
            }
            builder_.check(differ,
                           {fmt::format("one place is passed twice to '{}', as its 'mut' parameters '{}' and '{}'",
                                        call.callee->name, parameters[other].name, parameters[slot].name)});
        }
    }
}

Parts Emitter::inline_call(const typed::Function& callee, std::vector<Parts> arguments) {
    for (std::size_t at = 0; at < arguments.size(); ++at) {
        if (arguments[at].size() == 1 && arguments[at][0].value != Value::None) {
            name(arguments[at][0].value, callee.variables[at].name);
        }
    }
    Frame frame{&callee, std::move(arguments)};
    frame.variables.resize(callee.variables.size());
    Frame* const caller = std::exchange(frame_, &frame);
    const Location location = builder_.location;
    const bool was_fast = builder_.fast;
    if (callee.is_kernel || callee.is_prelude) builder_.fast = callee.is_fast;

    const bool has_result = callee.result.is_value();
    const bool ends_in_return = !callee.body.empty() && callee.body.back().kind == Statement::Kind::Return;
    const bool runs_straight = ends_in_return ? callee.return_count == 1 : callee.return_count == 0 && !has_result;
    if (!runs_straight && has_result) frame.result = parts_.declare(leaves(callee.result), "", false);
    std::list<Op>& ops = builder_.region().ops;
    const std::size_t earlier = ops.size();
    labelled(frame.return_label, !runs_straight, [&] { block(callee.body); });
    if (callee.is_prelude) std::for_each_n(ops.rbegin(), ops.size() - earlier, hide_control);

    builder_.fast = was_fast;
    builder_.location = location;
    frame_ = caller;
    return parts_.read(std::move(frame.result));
}

void Emitter::return_statement(const Statement& statement) {
    Parts value = statement.expressions.empty() ? Parts{} : evaluate(statement.expressions[0]);
    move_to(statement.location);
    if (frame_->return_label == Label::None) {
        frame_->result = parts_.keep(std::move(value));
    } else {
        store(frame_->result, value);
        builder_.leave(frame_->return_label);
    }
}

Value Emitter::call_prelude(std::string_view stem, const Values& operands) {
    std::vector<Parts> arguments;
    for (const Value operand : operands) arguments.push_back({parts_.scalar(operand)});
    const std::string function = fmt::format("{}_{}", stem, name_of(builder_.type(operands[0]).scalar));
    return inline_call(workspace_.prelude(function), std::move(arguments)).front().value;
}

}  // namespace layc::frontend
