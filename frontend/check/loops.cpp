// `for`, `while`, and the jumps out of them.
#include <fmt/core.h>

#include <limits>

#include "frontend/check/checker.hpp"

namespace layc::frontend {

using typed::Statement;
using Role = typed::Variable::Role;

void Checker::loop(const ast::Statement& written, Statement& result) {
    result.kind = written.kind == ast::Statement::Kind::For ? Statement::Kind::For : Statement::Kind::While;
    if (written.is_parallel && !function_.is_kernel) {
        error(written.location, "a 'fn' cannot hold a 'parallel for'")
            .note(function_.location, fmt::format("make '{}' a 'kernel', or the loop an ordinary one", function_.name));
    }
    for (const ast::Expression& test : written.expressions) result.expressions.push_back(condition(test));
    const std::size_t pin_count = pins_.size();
    open_scope();
    loops_.push_back(&result);
    for (const ast::ForClause& clause : written.clauses) {
        result.clauses.push_back(clause.end ? range_clause(clause) : array_clause(clause));
        // Every clause but the first is evaluated inside the loop.
        result.is_parallel = written.is_parallel;
    }
    result.blocks.push_back(block(written.blocks[0]));
    loops_.pop_back();
    close_scope();
    pins_.resize(pin_count);
}

void Checker::jump(const ast::Statement& written) {
    const bool is_break = written.kind == ast::Statement::Kind::Break;
    if (loops_.empty()) {
        error(written.location, fmt::format("'{}' is not inside a loop", is_break ? "break" : "continue"));
    } else if (is_break && loops_.back()->is_parallel) {
        error(written.location, "'break' cannot leave a parallel loop, whose iterations have no order")
            .help("skip an iteration with 'continue', or make the loop an ordinary one");
    } else {
        (is_break ? loops_.back()->has_break : loops_.back()->has_continue) = true;
    }
}

typed::Clause Checker::range_clause(const ast::ForClause& written) {
    typed::Clause clause{{value(written.subject), value(*written.end)}, 1, written.is_inclusive};
    for (Expression& bound : clause.expressions) {
        if (bound.type.is_error() || bound.type.is_integer()) continue;
        bound = require_integer(std::move(bound), "a loop's bound");
    }
    Type counter = unify(clause.expressions, written.subject.location, "a loop's bounds");
    if (counter.is_untyped()) counter = Type::of(ir::Scalar::I64);
    for (Expression& bound : clause.expressions) bound = settle(std::move(bound));
    if (written.step) {
        constexpr std::int64_t largest = std::numeric_limits<std::int64_t>::max();
        clause.step = integer_in(*written.step, -largest, largest, "a loop's step").value_or(1);
        if (clause.step == 0) error(written.step->location, "a loop's step cannot be zero");
    }
    warn_if_never_run(written, clause);
    if (!written.indices.empty()) {
        error(written.indices[0].location, "a loop over a range takes a name without brackets, as in 'for i in 0..n'");
    }
    for (const ast::Name& name : written.indices) declare(name, {}, Role::Counter, false);
    if (written.variable) clause.counters.push_back(declare(*written.variable, counter, Role::Counter, false));
    return clause;
}

typed::Clause Checker::array_clause(const ast::ForClause& written) {
    Expression subject = expression(written.subject);
    if (subject.type.is_untyped()) subject = settle(std::move(subject));
    const Type whole = subject.type;
    std::size_t rank = whole.is_array() ? whole.rank : is_list(whole) ? 1 : whole.data.extents.size();
    const std::size_t given = written.indices.size();
    Type element;
    if (rank == 0 && !whole.is_error()) {
        Diagnostic& diagnostic =
            error(subject.location, fmt::format("a loop needs a range or an array, but this is {}", spell(whole)));
        if (whole.is_integer()) diagnostic.help("to count up to it, write '0..' before it");
    } else if (!whole.is_error() && (given > rank || (given > 0 && given < rank && whole.is_array()))) {
        error(written.indices[0].location, fmt::format("{} has rank {}, so the brackets need {} name{}", spell(whole),
                                                       rank, rank, rank == 1 ? "" : "s"));
    } else if (is_list(whole)) {
        element = item_of(whole);
    } else if (!whole.is_error()) {
        rank = given > 0 ? given : rank;
        element = Type::of(whole.data);
        if (!whole.is_array())
            element.data.extents.erase(element.data.extents.begin(), element.data.extents.begin() + rank);
    }

    const Expression* root = element.is_error() ? nullptr : root_of(subject);
    std::optional<Place> place = root != nullptr ? std::optional(locate(subject, ++moments_)) : std::nullopt;
    const bool is_mutable = root != nullptr && function_.variables[root->index].is_mutable;
    if (root != nullptr && written.variable) pin(subject, fmt::format("the loop's '{}'", written.variable->text));

    typed::Clause clause;
    for (std::size_t axis = 0; axis < (given > 0 ? given : rank); ++axis) {
        const ast::Name name = given > 0 ? written.indices[axis] : ast::Name{};
        clause.counters.push_back(declare(name, Type::of(ir::Scalar::I64), Role::Counter, false));
        if (place) place->steps.push_back(index_step(clause.counters.back()));
    }
    if (written.variable) {
        clause.element = declare(*written.variable, element, Role::Element, is_mutable);
        locals_[*clause.element].place = std::move(place);
    }
    clause.expressions.push_back(std::move(subject));
    return clause;
}

}  // namespace layc::frontend
