// The rules about changing things: what is mutable, what may alias, and what parallel loops cannot do.
//
// No call passes one array twice if either may change. So within a function different arrays never overlap where it
// matters, and each function can be checked alone, from a summary of those that it calls.
#include <fmt/core.h>

#include <algorithm>

#include "frontend/check/checker.hpp"

namespace layc::frontend {

using typed::Expression;
using Role = typed::Variable::Role;

Place Checker::locate(const Expression& expression, int moment) const {
    Place place = place_of(expression, function_, moment);
    if (const auto& element = locals_[place.variable].place) {
        place.steps.insert(place.steps.begin(), element->steps.begin(), element->steps.end());
        place.variable = element->variable;
    }
    return place;
}

bool Checker::require_mutable(const Expression& place, const std::string& what) {
    if (place.type.is_error()) return false;
    const Expression* root = root_of(place);
    if (root == nullptr) {
        error(place.location, fmt::format("{} needs a variable, a field or an element to change, but this is {}", what,
                                          first_variable(place) == nullptr ? "a constant" : "a computed value"));
        return false;
    }
    const typed::Variable& named = function_.variables[root->index];
    if (named.is_mutable) return true;
    const typed::Variable& owner = function_.variables[locate(*root, 0).variable];
    Diagnostic& diagnostic =
        error(place.location, fmt::format("{} cannot change '{}', which is read-only", what, named.name));
    if (owner.role == Role::Parameter && (owner.type.is_array() || !function_.is_kernel)) {
        diagnostic.note(owner.location,
                        fmt::format("to change it, declare '{}: mut {}'", owner.name, spell(owner.type)));
    } else if (locals_[root->index].is_copy) {
        diagnostic.note(named.location,
                        "it is a copy: assign to the array's element itself, or use 'var' to change the copy");
    } else if (owner.role == Role::Local) {
        diagnostic.note(owner.location, fmt::format("to change it, declare '{}' with 'var'", owner.name));
    } else {
        diagnostic.note(owner.location, "it is declared here").help("copy it into a 'var', and change that");
    }
    return false;
}

void Checker::pin(const Expression& element, std::string holder) {
    pins_.push_back({locate(element, 0).variable, element.location, std::move(holder)});
}

void Checker::note_reshape(const Expression& array, Location location, const std::string& what) {
    typed::Variable& variable = function_.variables[array.index];
    variable.is_reshaped = true;
    const auto held = std::ranges::find(pins_, array.index, &Pin::array);
    if (held == pins_.end()) return;
    error(location, fmt::format("'{}' may move the elements of '{}' while {} names one of them", what, variable.name,
                                held->holder))
        .note(held->location, "the element is named here")
        .help(fmt::format("use an index instead, as in 'for [i] in {0}' and '{0}[i]'", variable.name));
}

bool Checker::is_in_parallel_loop() const { return std::ranges::any_of(loops_, &typed::Statement::is_parallel); }

void Checker::note_serial_work(Location location, const std::string& what) {
    if (!function_.serial_work) function_.serial_work = {location, what};
    if (is_in_parallel_loop()) error(location, what + " is not allowed in a parallel loop");
}

void Checker::check_aliasing(const Expression& call, const std::vector<bool>& is_mutable) {
    std::vector<std::pair<std::size_t, Place>> references;
    ++moments_;
    for (std::size_t at = 0; at < is_mutable.size(); ++at) {
        const Expression& operand = call.operands[at];
        moments_ += operand.has_effects ? 1 : 0;
        if (!is_mutable[at] && !operand.type.is_array()) continue;
        Place place = locate(operand, moments_);
        moments_ += operand.has_effects ? 1 : 0;
        for (const auto& [earlier, other] : references) {
            if (!(is_mutable[at] || is_mutable[earlier]) || !place.overlaps(other)) continue;
            const std::string& variable = function_.variables[place.variable].name;
            const bool is_whole = place.steps.empty() && other.steps.empty();
            error(operand.location, fmt::format("{}'{}' is passed twice to a call that may change it",
                                                is_whole ? "" : "a part of ", variable))
                .note(call.operands[earlier].location, "it is also passed here");
            return;
        }
        references.emplace_back(at, std::move(place));
    }
}

}  // namespace layc::frontend
