// Statements other than loops.
#include "frontend/emit/emitter.hpp"
#include "frontend/limits.hpp"
#include "ir/array_operations.hpp"

namespace layc::frontend {

using namespace ir;

namespace {

/// A longer chain of `else if` is laid out flat, so that its length is no depth.
constexpr std::size_t nested_arms = 16;

bool is_accumulation(Operation operation) {
    return operation == Operation::Add || operation == Operation::Subtract || operation == Operation::Min ||
           operation == Operation::Max || info(operation).domain == Domain::IntegersOrBools;
}

}  // namespace

void Emitter::block(const typed::Block& statements) {
    const DepthGuard guard(workspace_.depth, builder_.location, 2);
    for (const Statement& item : statements) {
        statement(item);
        if (builder_.terminated()) return;
    }
    for (const Statement& item : statements) {
        if (item.kind != typed::Statement::Kind::NewArray) continue;
        const StorageId local = frame_->variables[item.variable].front().storage;
        // A returned list stays where it is.
        if (std::ranges::count(frame_->result, local, &Part::storage) == 0)
            builder_.insert({.code = Opcode::Release, .storage = local});
    }
}

void Emitter::statement(const Statement& statement) {
    move_to(statement.location);
    switch (statement.kind) {
        case typed::Statement::Kind::Define: return define(statement);
        case typed::Statement::Kind::NewArray: return new_array(statement);
        case typed::Statement::Kind::Assign: return assign(statement);
        case typed::Statement::Kind::Evaluate: {
            const Expression& done = statement.expressions[0];
            const bool pops = done.kind == Expression::Kind::Operator && done.operation == Operation::Pop &&
                              done.operands[0].type.is_array();
            pops ? (move_to(done.mark), pop(array(done.operands[0]), false)) : evaluate(done);
            return;
        }
        case typed::Statement::Kind::If:
            return statement.expressions.size() > nested_arms ? long_branch(statement) : branch(statement, 0);
        case typed::Statement::Kind::While:
        case typed::Statement::Kind::For: return loop(statement);
        case typed::Statement::Kind::Break: return builder_.leave(frame_->break_label);
        case typed::Statement::Kind::Continue: return builder_.leave(frame_->continue_label);
        case typed::Statement::Kind::Return: return return_statement(statement);
        case typed::Statement::Kind::Assert: {
            const Value holds = scalar(statement.expressions[0]);
            move_to(statement.location);
            const bool has_message = statement.expressions.size() > 1;
            builder_.check(holds, {"assertion failed" + (has_message ? ": " + statement.expressions[1].text : "")});
            return;
        }
        case typed::Statement::Kind::Nested: return block(statement.blocks[0]);
    }
}

void Emitter::define(const Statement& statement) {
    const typed::Variable& variable = frame_->function->variables[statement.variable];
    Parts value = evaluate(statement.expressions[0]);
    move_to(variable.location);
    const std::vector<Leaf> shape = leaves(variable.type);
    if (variable.is_mutable) {
        Parts place = parts_.declare(shape, variable.name, true);
        parts_.store(place, value);
        value = std::move(place);
    } else {
        move_to(statement.expressions[0].location);
        value = parts_.keep(std::move(value));
        for (std::size_t leaf = 0; leaf < shape.size(); ++leaf) {
            if (shape[leaf].extents.empty()) name(value[leaf].value, leaf_name(variable.name, shape[leaf]));
        }
    }
    frame_->variables[statement.variable] = std::move(value);
}

void Emitter::new_array(const Statement& statement) {
    const typed::Variable& variable = frame_->function->variables[statement.variable];
    const StorageId storage = builder_.function().new_storage(
        {Storage::Kind::LocalArray, variable.name, variable.location, *variable.type.array_type});
    Values extents;
    for (const Expression& extent : statement.expressions) extents.push_back(extent_value(extent, storage));
    move_to(statement.location);
    create_array(builder_, storage, extents);
    frame_->variables[statement.variable] = {Part{.storage = storage}};
}

void Emitter::assign(const Statement& statement) {
    const Expression& left = statement.expressions[0];
    Parts value = evaluate(statement.expressions[1]);
    if (left.has_effects) value = parts_.keep(std::move(value));
    const Loan loan = loans_.lend(value, "the right side");
    const Parts place = locate(left, Use::Write);
    loans_.end(loan);
    move_to(left.location);
    value = parts_.keep(std::move(value), &place);
    if (!statement.operation) {
        parts_.check_limits(place, value);
        return store(place, value);
    }
    auto source = value.begin();
    for (const Part& target : place) {
        const Part& given = *source++;
        for_each_slot(builder_, target.extents, [&](const Values& inner) {
            const Values indices = joined(target.indices, inner);
            const Value operand = parts_.at(given, inner);
            if (is_accumulation(*statement.operation) && !is_fragment_) {
                builder_.update(*info(*statement.operation).opcode, target.storage, target.leaf, indices, operand);
                return;
            }
            const Value result = compute(*statement.operation, {parts_.at(target, inner), operand});
            check_limits(builder_, target.storage, target.leaf, result);
            builder_.store(target.storage, target.leaf, indices, result);
        });
    }
}

void Emitter::branch(const Statement& statement, std::size_t arm) {
    if (arm == statement.blocks.size()) return;
    if (arm == statement.expressions.size()) return block(statement.blocks[arm]);
    const Value condition = scalar(statement.expressions[arm]);
    move_to(statement.expressions[arm].location);
    nested([&] {
        builder_.branch(
            condition, {}, [&] { return block(statement.blocks[arm]), Values{}; },
            [&] { return branch(statement, arm + 1), Values{}; });
    });
}

void Emitter::long_branch(const Statement& statement) {
    Label done = Label::None;
    labelled(done, true, [&] {
        auto body = statement.blocks.begin();
        for (const Expression& condition : statement.expressions) {
            builder_.when(scalar(condition), [&] {
                nested([&] { block(*body++); });
                if (!builder_.terminated()) builder_.leave(done);
            });
        }
        if (body != statement.blocks.end()) block(*body);
    });
}

}  // namespace layc::frontend
