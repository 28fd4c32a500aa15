#include "migrate/rewrite/openmp.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "migrate/analysis/scopes.hpp"

namespace layc::migrate {
namespace {

/// Clauses under which the array stays the one block that it is.
bool leaves_array_alone(std::string_view clause, bool is_fixed) {
    return std::ranges::count(
               Words{"shared", "aligned", "depend", "uniform", "flush", "nontemporal", "if", "num_threads", "schedule"},
               clause) > 0 ||
           (clause == "firstprivate" && !is_fixed);
}

void rewrite_pragma(Workshop& workshop, const Scopes& scopes, const Pragma& pragma) {
    const Context& context = workshop.context;
    const Subject& subject = context.subject;
    const Outline& outline = context.files[pragma.file].outline;
    const Directive& directive = outline.directives[pragma.directive];
    const Position start{pragma.file, directive.begin};
    std::set<std::string> needed;
    for (const NodeId statement : pragma.statements) needed.merge(workshop.names.variables_in(statement));
    const bool is_rewritten =
        std::ranges::any_of(pragma.statements, [&](NodeId each) { return workshop.editor.has_edits_in(each); });
    if (is_rewritten && (outline.word(directive.first + 2) == "acc" || outline.word(directive.first + 3) == "target")) {
        return context.problems.refuse(
            start,
            fmt::format("this code runs on a device, to which the columns of '{}' are not copied", subject.name));
    }

    const bool means_array = scopes.meanings(subject.name, start) == std::vector{subject.array};
    bool has_default = false;
    int shared_array = -1;
    for (int clause = directive.first + 3; clause < directive.last; ++clause) {
        if (outline.word(clause + 1) != "(") continue;
        const int close = std::max(outline.closer(clause + 1), clause);
        has_default |= outline.word(clause) == "default" && outline.word(clause + 2) != "shared";
        for (int item = clause + 2; item < close; ++item) {
            needed.erase(std::string(outline.word(item)));
            const int next = outline.word(item + 1) == "[" ? outline.closer(item + 1) + 1 : item + 1;
            if (!means_array || outline.word(item) != subject.name || outline.word(next) == "." ||
                outline.word(next) == "->")
                continue;
            if (outline.word(clause) == "shared") shared_array = item;
            if (leaves_array_alone(outline.word(clause), subject.is_fixed)) continue;
            context.problems.refuse(
                {pragma.file, outline.tokens[item].begin},
                fmt::format("'{}' gives '{}' copies, which would have no columns", outline.word(clause), subject.name));
        }
        clause = close;
    }
    // A variable that the statement declares cannot be listed, and need not be.
    std::erase_if(needed, [&](const std::string& name) {
        return std::ranges::any_of(pragma.statements, [&](NodeId statement) {
            const auto declares = [&](const Node& node) {
                return node.kind == Kind::Variable &&
                       (context.name(node.symbol) == name || (node.symbol == subject.array && name == subject.soa));
            };
            return std::any_of(context.program.nodes.begin() + statement,
                               context.program.nodes.begin() + context.program[statement].end, declares);
        });
    });
    if (needed.empty() || (shared_array < 0 && !has_default)) return;
    const Offset at = outline.tokens[shared_array >= 0 ? shared_array : directive.last - 1].end();
    const std::string list = fmt::format("{}", fmt::join(needed, ", "));
    workshop.edits.push_back({{pragma.file, at, at}, shared_array >= 0 ? ", " + list : " shared(" + list + ")"});
}

}  // namespace

void rewrite_pragmas(Workshop& workshop) {
    const Scopes scopes(workshop.context);
    for (const Pragma& pragma : workshop.context.index.pragmas()) rewrite_pragma(workshop, scopes, pragma);
}

}  // namespace layc::migrate
