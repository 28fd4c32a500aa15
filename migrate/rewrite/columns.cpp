#include "migrate/rewrite/columns.hpp"

#include <fmt/core.h>

namespace layc::migrate {

std::optional<std::string> ColumnNames::holder_text(NodeId node, const Site& site, const Owner& owner) {
    const NodeId holder = owner.member + 1;
    // A macro's parameter may be any expression.
    const bool is_bare = site.macro() == nullptr || program_.is(holder, Kind::Parentheses);
    if (owner.is_at_hand) return fmt::format(is_bare ? fmt::runtime("{}") : fmt::runtime("({})"), site.text(holder));
    if (site.macro() != nullptr) return std::nullopt;
    for (NodeId id = holder; id < program_[holder].end; ++id) {
        if (program_.is(id, Kind::Reference)) variables_.emplace(node, context_.name(program_[id].symbol));
    }
    for (const Spelling& spelling : program_.spellings(holder)) {
        if (program_[holder].span.contains(spelling.span.start()))
            return std::string(context_.files.text(spelling.span));
    }
    return std::nullopt;
}

std::optional<ColumnNames::Name> ColumnNames::at(NodeId node, const Site& site, const Owner& owner) {
    const std::string& soa = context_.subject.soa;
    if (owner.parameter != none) {
        const std::string name = context_.name(owner.parameter) + "_SoA";
        if (parameters_.insert(owner.parameter).second) new_parameters_.push_back(owner.parameter);
        variables_.emplace(node, name);
        return Name{name, name + "->"};
    }
    if (owner.member == none) {
        variables_.emplace(node, soa);
        return Name{"&" + soa, soa + "."};
    }
    const auto holder = holder_text(node, site, owner);
    if (!holder) return std::nullopt;
    const bool is_arrow = program_.is(owner.member, Kind::Arrow);
    const std::string object = *holder + (is_arrow ? "->" : ".") + soa;
    const TypeId type = program_[owner.member + 1].type;
    const bool is_const = (is_arrow ? program_.inner(type) : program_.types[type]).is_const;
    return Name{fmt::format("{}&{}", is_const ? "(struct " + soa + "_t *) " : "", object), object + "."};
}

std::set<std::string> ColumnNames::variables_in(NodeId statement) const {
    std::set<std::string> names;
    for (auto entry = variables_.lower_bound(statement); entry != variables_.lower_bound(program_[statement].end);
         ++entry) {
        names.insert(entry->second);
    }
    return names;
}

}  // namespace layc::migrate
