#include "migrate/rewrite/accesses.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace layc::migrate {
namespace {

using Edits = std::optional<std::vector<Edit>>;

class AccessRewriter {
public:
    AccessRewriter(Workshop& workshop, const Uses& uses)
        : workshop_(workshop),
          context_(workshop.context),
          program_(context_.program),
          subject_(context_.subject),
          uses_(uses) {
        for (const Symbol& symbol : program_.symbols) {
            if (symbol.name == subject_.name && symbol.function != none) without_array_.insert(symbol.function);
        }
        // Under `default(none)` the array's name would have to be listed.
        for (const Pragma& pragma : context_.index.pragmas()) {
            for (const NodeId statement : pragma.statements) without_array_.insert(program_.function_of(statement));
        }
    }

    void rewrite(const Access& access) {
        const SymbolId function = program_.function_of(access.node);
        if (!access.column->is_moved || !subject_.may_see_columns(function)) return;
        const std::optional<Owner> owner = workshop_.owners.of(access.pointer);
        if (!owner) return;
        Target target{access, *owner, access.node};
        if (access.column->is_split) {
            const Nodes subscripts = component_subscripts(program_, access);
            if (subscripts.empty()) return;
            target.whole = subscripts.back();
            for (const NodeId subscript : subscripts) target.components.push_back(program_.index_operand(subscript));
        }
        Edits edits;
        if (workshop_.flow.needs_lookup(access.pointer) || !subject_.always_sees_columns(function)) {
            edits = checked_form(target);
        } else {
            edits = direct_form(target);
            if (!edits) edits = pointer_form(target);
        }
        workshop_.editor.add(target.whole, edits, target.whole);
    }

    void rewrite(const Whole& whole) {
        if (!subject_.may_see_columns(program_.function_of(whole.node)) || copied_.contains(whole.node)) return;
        const std::optional<Owner> owner = workshop_.owners.of(whole.pointer);
        if (!owner) return;
        if (!program_.is_written(whole.node)) return add_call(whole.node, "get", *owner, {whole.node}, none);
        const NodeId assignment = program_.user(whole.node);
        const NodeId value = program_.child(assignment, 1);
        const auto source = uses_.wholes.find(program_.bare(value));
        const std::optional<Owner> other =
            source == uses_.wholes.end() ? std::nullopt : workshop_.owners.of(source->second.pointer);
        if (other && workshop_.owners.are_same(*owner, *other) && program_.is_discarded(assignment)) {
            copied_.insert(source->first);
            return add_call(assignment, "copy", *owner, {assignment + 1, value}, none);
        }
        add_call(assignment, "set", *owner, {assignment + 1}, value);
    }

private:
    struct Target {
        Access access;
        Owner owner;
        /// With a split member's subscripts, whose indices are `components`.
        NodeId whole;
        Nodes components;
    };

    std::optional<Site> site_for(const Target& target, Nodes parts) const {
        parts.insert(parts.end(), target.components.begin(), target.components.end());
        parts.push_back(workshop_.names.needed_part(target.owner));
        return Site::find(context_, target.whole, parts);
    }

    /// What the text calls the member: in a macro it may be a parameter.
    std::string member_word(const Target& target, const Site& site) const {
        const bool follows_mark = site.last_word(1) == "." || site.last_word(1) == "->";
        return std::string(target.components.empty() && follows_mark
                               ? site.last_word()
                               : context_.name(program_[target.access.node].symbol));
    }

    /// The text from the column's name to the bracket before the index, and that after the index.
    std::pair<std::string, std::string> around_index(const Target& target, const Site& site) const {
        const std::string word = member_word(target, site);
        if (target.access.column->field->is_anonymous_union) return {target.access.column->name + "[", "]." + word};
        std::string opening = word;
        for (const NodeId component : target.components) opening += fmt::format("[{}]", site.text(component));
        return {opening + "[", "]"};
    }

    /// `P[i].x` becomes `P_SoA.x[i]`.
    Edits direct_form(const Target& target) {
        NodeId array = program_.bare(target.access.pointer);
        NodeId index = target.access.index;
        if (index == none && program_.is(array, Kind::Binary) && program_.is(array, Operation::Add)) {
            index = program_.child(array, 1);
            array = program_.bare(array + 1);
        }
        if (!context_.is_array(array) || subject_.only_holder != none) return std::nullopt;
        const NodeId holder = workshop_.names.needed_part(target.owner);
        const std::optional<Site> site = site_for(target, {index});
        if (!site || (site->macro() != nullptr && std::ranges::count(site->macro()->parameters, subject_.name) > 0))
            return std::nullopt;
        if (!workshop_.names.at(target.whole, *site, target.owner)) return std::nullopt;
        const auto [opening, closing] = around_index(target, *site);
        Words texts{subject_.soa + "." + opening};
        Nodes kept;
        if (holder != none) {
            texts = {"", (program_.is(target.owner.member, Kind::Arrow) ? "->" : ".") + texts[0]};
            kept.push_back(holder);
        }
        if (index == none) texts.back() += "0" + closing;
        if (index != none) texts.push_back(closing);
        if (index != none) kept.push_back(index);
        return site->reshape(texts, kept, {subject_.name, member_word(target, *site)}, target.components);
    }

    /// Whether the array's own name can stand for its start, which lets compilers see through `&P[i] - P`.
    bool can_name_array(const Target& target, const Site& site) const {
        const Symbol& array = program_.symbols[subject_.array];
        const Nodes leaves = workshop_.flow.leaves(target.access.pointer);
        if (!subject_.is_single || subject_.only_holder != none ||
            (site.macro() != nullptr && std::ranges::count(site.macro()->parameters, array.name) > 0))
            return false;
        if (std::ranges::all_of(leaves,
                                [&](NodeId leaf) { return context_.is_array(leaf) && !program_.is_written(leaf); }))
            return true;
        const Position use = program_.at(target.whole);
        return array.kind == Symbol::Kind::Global && site.macro() == nullptr &&
               !without_array_.contains(program_.function_of(target.whole)) &&
               !workshop_.flow.origin(target.access.pointer).unsettled &&
               std::ranges::any_of(array.declarations, [&](const Declaration& declaration) {
                   const Position at = declaration.name;
                   if (at.file == use.file) return at < use && context_.files[at.file].outline.branch_at(at.offset) < 0;
                   return subject_.definitions.size() == 1 && at.file == subject_.definitions[0]->definition.file &&
                          context_.files[use.file].is_main &&
                          context_.files[at.file].outline.branch_at(at.offset) ==
                              context_.files[at.file].outline.branch_at(subject_.definitions[0]->definition.begin);
               });
    }

    /// `p->x` becomes `P_SoA.x[p - P]`.
    Edits pointer_form(const Target& target) {
        const Access& access = target.access;
        for (const bool keeps_element : {false, true}) {
            if (keeps_element && program_.is(access.node, Kind::Arrow)) break;
            Nodes kept{keeps_element ? access.node + 1 : access.pointer};
            if (!keeps_element && access.index != none) kept.push_back(access.index);
            const std::optional<Site> site = site_for(target, kept);
            const auto name = site ? workshop_.names.at(target.whole, *site, target.owner) : std::nullopt;
            if (!name) continue;
            std::string base =
                subject_.is_embedded() ? fmt::format("{}_BASE({})", subject_.soa, name->address) : name->prefix + "AoS";
            if (can_name_array(target, *site)) base = subject_.name;
            const auto [opening, closing] = around_index(target, *site);
            Words texts{name->prefix + opening + (keeps_element ? "&" : ""), " - " + base};
            if (kept.size() == 2) {
                const bool is_simple = site->macro() == nullptr && program_[access.index].kind <= Kind::Unary;
                texts.back() += is_simple ? " + " : " + (";
                texts.emplace_back(is_simple ? "" : ")");
            }
            texts.back() += closing;
            if (Edits edits = site->reshape(texts, kept, {member_word(target, *site)}, target.components)) return edits;
        }
        return std::nullopt;
    }

    /// `p->x` becomes `(*P_SoA_at_x(&P_SoA, p))`, which looks at where `p` points.
    Edits checked_form(const Target& target) {
        const Column& column = *target.access.column;
        const std::string& member = context_.name(program_[target.access.node].symbol);
        const NodeId kept = target.access.node + 1;
        const std::optional<Site> site = site_for(target, {kept});
        const auto name = site ? workshop_.names.at(target.whole, *site, target.owner) : std::nullopt;
        if (!name) return std::nullopt;
        workshop_.needs.checked_columns.insert(&column);
        const std::string call = fmt::format("{}_at_{}({}, {}", subject_.soa, column.name, name->address,
                                             program_.is(target.access.node, Kind::Arrow) ? "" : "&");
        return site->reshape(column.field->is_anonymous_union ? Words{call, ")->" + member} : Words{"(*" + call, "))"},
                             {kept}, {member});
    }

    /// Makes a node a call that takes the addresses of these elements, and perhaps a value.
    void add_call(NodeId node, const std::string& function, const Owner& owner, const Nodes& elements, NodeId value) {
        for (const bool drops_stars : {true, false}) {
            Words texts;
            Nodes kept;
            for (const NodeId element : elements) {
                const bool is_starred = drops_stars && program_.is(element, Kind::Dereference);
                texts.emplace_back(is_starred ? ", " : ", &");
                kept.push_back(is_starred ? element + 1 : element);
            }
            if (value != none) texts.emplace_back(", ");
            if (value != none) kept.push_back(value);
            texts.emplace_back(")");
            Nodes parts = kept;
            parts.push_back(workshop_.names.needed_part(owner));
            const std::optional<Site> site = Site::find(context_, node, parts);
            const auto name = site ? workshop_.names.at(node, *site, owner) : std::nullopt;
            if (!name) continue;
            texts[0].insert(0, fmt::format("{}_{}({}", subject_.soa, function, name->address));
            if (const Edits edits = site->reshape(texts, kept, {})) return workshop_.editor.add(node, edits);
        }
        workshop_.editor.add(node, std::nullopt, node);
    }

    Workshop& workshop_;
    const Context& context_;
    const Program& program_;
    const Subject& subject_;
    const Uses& uses_;
    /// The functions in which the array's name may not mean the array.
    Symbols without_array_;
    std::set<NodeId> copied_;
};

}  // namespace

void rewrite_accesses(Workshop& workshop, const Uses& uses) {
    AccessRewriter rewriter(workshop, uses);
    for (const Access& access : uses.accesses) rewriter.rewrite(access);
    for (const auto& [node, whole] : uses.wholes) rewriter.rewrite(whole);
}

}  // namespace layc::migrate
