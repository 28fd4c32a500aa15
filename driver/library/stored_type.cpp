#include "driver/library/stored_type.hpp"

#include <algorithm>
#include <set>

#include "ir/fragments.hpp"
#include "ir/printer.hpp"

namespace layc::driver {
namespace {

/// Empty names too.
void for_each_fragment_name(ir::LayoutPlan& plan, const std::function<void(std::string&)>& visit) {
    for (ir::Cell& cell : plan.cells) {
        if (cell.encoding) visit(cell.encoding->encode), visit(cell.encoding->decode);
    }
    if (plan.order) visit(plan.order->index_function), visit(plan.order->size_function);
}

/// It has no locations, which would be in files that the module lacks.
std::shared_ptr<const ir::Function> renamed(const std::shared_ptr<const ir::Function>& fragment, std::string name) {
    const ir::Module holder{.fragments = {fragment}};
    auto copy = std::make_shared<ir::Function>();
    copy->name = std::move(name);
    for (const ir::Value argument : fragment->body.arguments)
        copy->body.arguments.push_back(copy->new_value(fragment->type(argument)));
    ir::Builder builder(holder, *copy);
    builder.yield(ir::inline_fragment(builder, fragment->name, copy->body.arguments));
    walk(copy->body, [](ir::Op& op) { op.location = {}; });
    return copy;
}

std::vector<std::string> fragment_texts(const StoredType& stored) {
    std::vector<std::string> texts;
    for (const auto& fragment : stored.fragments)
        texts.push_back(ir::to_string({}, *renamed(fragment, fragment->name)));
    return texts;
}

bool allow_the_same(const ir::Leaf& first, const ir::Leaf& second) {
    const auto allowed = [](const ir::Leaf& leaf) {
        const ir::Limits limits = leaf.limits.value_or(ir::Limits{});
        return std::tuple(leaf.limits.has_value(), limits.low, limits.high, leaf.list ? leaf.list->bound : 0,
                          leaf.tolerance && !leaf.tolerance->is_absolute);
    };
    return allowed(first) == allowed(second);
}

}  // namespace

StoredType::StoredType(const ir::Module& module, int array_type)
    : type(module.array_types[array_type]), records(module.records) {
    type.arena_types.clear();
    std::set<std::string> names;
    for_each_fragment_name(type.layout.plan, [&](const std::string& name) { names.insert(name); });
    for (const auto& fragment : module.fragments) {
        if (names.contains(fragment->name)) fragments.push_back(fragment);
    }
}

int StoredType::add_to(ir::Module& module) const {
    const auto first_record = static_cast<int>(module.records.size());
    const auto move_over = [&](ir::Field& field) {
        if (field.type.record) *field.type.record += first_record;
    };
    for (const ir::Record& record : records)
        std::ranges::for_each(module.records.emplace_back(record).fields, move_over);

    const auto rename = [&](std::string& name) {
        const auto is_taken = [&](const auto& fragment) { return fragment->name == name; };
        while (std::ranges::any_of(module.fragments, is_taken)) name += '\'';
    };
    ir::ArrayType added{.name = type.name, .element = type.element, .rank = type.rank, .request = type.layout.plan};
    for_each_fragment_name(added.request, rename);
    std::vector<std::shared_ptr<const ir::Function>> copies;
    for (const auto& fragment : fragments) {
        std::string name = fragment->name;
        rename(name);
        copies.push_back(renamed(fragment, name));
    }
    module.fragments.insert(module.fragments.end(), copies.begin(), copies.end());

    move_over(added.element);
    added.leaves = ir::leaves_of(module.records, added.element);
    added.layout = ir::lay_out(module.records, added.element, added.request);
    module.array_types.push_back(std::move(added));
    return static_cast<int>(module.array_types.size() - 1);
}

bool have_one_element(const StoredType& first, const StoredType& second) {
    const auto describe = [](const StoredType& stored) {
        return [&stored](const ir::Leaf& leaf) {
            const ir::Record named = leaf.named_type ? stored.records[*leaf.named_type] : ir::Record{};
            return std::tuple(leaf.path, leaf.scalar, leaf.extents, named.cases, named.external.has_value(),
                              leaf.list ? leaf.list->distance : -1, leaf.list ? leaf.list->axis : -1);
        };
    };
    return first.type.rank == second.type.rank &&
           std::ranges::equal(first.type.leaves, second.type.leaves, {}, describe(first), describe(second));
}

bool lie_alike(const StoredType& first, const StoredType& second) {
    const ir::Layout& one = first.type.layout;
    const ir::Layout& other = second.type.layout;
    const auto place = [](const ir::Placement& at) {
        return std::tie(at.group, at.offset, at.lane_stride, at.inner_strides, at.bits);
    };
    return have_one_element(first, second) &&
           std::ranges::equal(first.type.leaves, second.type.leaves, allow_the_same) &&
           one.plan.groups == other.plan.groups && one.plan.cells == other.plan.cells && one.order() == other.order() &&
           ir::format_table(one) == ir::format_table(other) &&
           std::ranges::equal(one.placements, other.placements, {}, place, place) &&
           fragment_texts(first) == fragment_texts(second);
}

}  // namespace layc::driver
