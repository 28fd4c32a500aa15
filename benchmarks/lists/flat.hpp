// Lists in flat arrays, which C++ programs turn to when a std::vector for each object is too slow.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "contender.hpp"

/// All lists one after another, on huge pages: compressed sparse rows.
class FlatLists {
public:
    template <class Objects, class List>
    FlatLists(const Objects& objects, List list_of) : starts_(contender::allocate<std::int32_t>(objects.size() + 1)) {
        starts_[0] = 0;
        for (std::size_t i = 0; i < objects.size(); ++i)
            starts_[i + 1] = starts_[i] + static_cast<std::int32_t>(list_of(objects[i]).size());
        items_ = contender::allocate<std::int32_t>(starts_[objects.size()]);
        for (std::size_t i = 0; i < objects.size(); ++i) std::ranges::copy(list_of(objects[i]), items_ + starts_[i]);
    }

    std::span<std::int32_t> operator[](std::size_t i) const { return {items_ + starts_[i], items_ + starts_[i + 1]}; }

private:
    std::int32_t* starts_;
    std::int32_t* items_ = nullptr;
};

/// One field of every object, on huge pages.
template <class Objects, class Field>
auto* column(const Objects& objects, Field field) {
    auto* values = contender::allocate<std::remove_cvref_t<decltype(objects[0].*field)>>(objects.size());
    for (std::size_t i = 0; i < objects.size(); ++i) values[i] = objects[i].*field;
    return values;
}
