#include <fmt/core.h>

#include <algorithm>

#include "driver/embedding/states.hpp"

namespace lay::jit {
namespace {

/// The column that a field's name stands for, in elements that the array has.
driver::ArrayKind::Span find_span(const driver::LiveArray::Contents& array, std::string_view field, bool is_list,
                                  std::int64_t first, std::optional<std::int64_t> count) {
    const std::string& type = array.kind->name();
    const std::vector<ir::Column>& columns = array.kind->columns();
    const auto found = std::ranges::find(columns, field, &ir::Column::path);
    if (found == columns.end()) {
        std::vector<std::string> names;
        for (const ir::Column& column : columns) names.push_back(column.path);
        throw Error(fmt::format("'{}' has no field '{}'; {}", type, field,
                                names.front().empty() ? "it holds scalars, whose name is empty"
                                                      : driver::known_names_hint(field, names, "fields")));
    }
    if (array.kind->stored().type.leaves[found->leaf].is_item() != is_list) {
        throw Error(fmt::format("'{}' is {}", driver::full_name(type, *found),
                                is_list ? "no list, so each element has one number"
                                        : "a list, so each element has a std::vector of numbers"));
    }
    const std::int64_t size = array.memory.size();
    if (first < 0 || first > size)
        throw Error(fmt::format("position {} is outside '{}', whose size is {}", first, type, size));
    if (count && (*count < 0 || *count > size - first))
        throw Error(
            fmt::format("{} elements from position {} are outside '{}', whose size is {}", *count, first, type, size));
    return {*found, first, count.value_or(size - first)};
}

}  // namespace

std::shared_ptr<driver::LiveArray::Contents> Array::State::valid_contents() const {
    auto contents = live.contents();
    if (!bound.empty()) contents->kind->validate(contents->memory);
    return contents;
}

std::vector<std::int64_t> Array::extents() const {
    const std::shared_lock lock(state_->mutex);
    return state_->live.contents()->memory.extents();
}

std::int64_t Array::size() const { return ir::product(extents()); }

std::vector<Field> Array::fields() const {
    const auto kind = state_->live.contents()->kind;
    std::vector<Field> fields;
    for (const ir::Column& column : kind->columns()) {
        const ir::Leaf& leaf = kind->stored().type.leaves[column.leaf];
        fields.push_back({column.path, std::string(ir::name_of(leaf.scalar)), leaf.is_item()});
    }
    return fields;
}

std::string Array::layout() const { return state_->live.contents()->kind->layout_text(); }

Result<void> Array::write(const std::string& path) const {
    return guarded([&] {
        const std::shared_lock lock(state_->mutex);
        const auto contents = state_->valid_contents();
        contents->kind->with_view(contents->memory, [&](const auto& view) {
            layc::formats::check_writable(path, view.schema);
            layc::formats::write(path, view);
        });
    });
}

Result<void> Array::load(std::string_view field, bool is_list, std::int64_t first, std::optional<std::int64_t> count,
                         const detail::Sink& take) const {
    return guarded([&] {
        const std::shared_lock lock(state_->mutex);
        const auto contents = state_->live.contents();
        const driver::ArrayKind::Span span = find_span(*contents, field, is_list, first, count);
        const ir::Scalar scalar = contents->kind->stored().type.leaves[span.column.leaf].scalar;
        ir::Bits items_left = 0;
        contents->kind->get(contents->memory, span, [&](std::span<const ir::Bits> words) {
            for (const ir::Bits word : words) {
                const bool is_length = is_list && items_left == 0;
                items_left = is_length ? word : items_left - 1;
                take(is_length ? Number(word) : number_in(scalar, word));
            }
        });
    });
}

Result<void> Array::store(std::string_view field, bool is_list, std::int64_t first, std::int64_t count,
                          const std::function<void(const detail::Sink&)>& give) {
    return guarded([&] {
        const std::scoped_lock lock(state_->mutex);
        const auto contents = state_->live.contents();
        const driver::ArrayKind::Span span = find_span(*contents, field, is_list, first, count);
        const ir::Leaf& leaf = contents->kind->stored().type.leaves[span.column.leaf];
        const std::string place = driver::full_name(contents->kind->name(), span.column);
        if (state_->is_const) throw Error(fmt::format("'{}' cannot be set, since it is bound to const memory", place));
        std::vector<ir::Bits> words;
        ir::Bits items_left = 0;
        give([&](const Number& number) {
            if (!is_list || items_left > 0) return --items_left, words.push_back(bits_for(leaf.scalar, number, place));
            items_left = words.emplace_back(detail::number_as<ir::Bits>(number));
            if (items_left > static_cast<ir::Bits>(leaf.list->bound))
                throw Error(fmt::format("the list '{}' cannot have {} items: it holds at most {}", place, items_left,
                                        leaf.list->bound));
        });
        contents->kind->set(contents->memory, span, words);
    });
}

}  // namespace lay::jit
