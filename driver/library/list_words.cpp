#include "driver/library/list_words.hpp"

#include <algorithm>
#include <numeric>

#include "driver/library/transfers.hpp"

namespace layc::driver {

ListWords::ListWords(const std::string& name, const FileColumns& columns)
    : lists_(columns.schema().columns.size()), words_(name, 1, words_layout()) {
    const auto place = [&](std::size_t column) {
        return std::pair(columns.columns()[column].leaf, columns.columns()[column].slot);
    };
    for (const formats::ListField& list : columns.schema().lists) {
        std::vector<std::size_t>& scalars = order_.emplace_back(list.column_count);
        std::iota(scalars.begin(), scalars.end(), list.first_column);
        std::ranges::sort(scalars, {}, place);
    }
    std::ranges::sort(order_, {}, [&](const std::vector<std::size_t>& scalars) { return place(scalars.front()); });
}

std::vector<void*> ListWords::with_lists(std::vector<void*> columns) {
    for (const std::vector<std::size_t>& scalars : order_) {
        for (const std::size_t column : scalars) columns[column] = &lists_[column];
    }
    return columns;
}

void ListWords::pack(std::int64_t count) {
    if (order_.empty()) return;
    std::int64_t size = count * std::ssize(order_);
    for (const formats::Lists& lists : lists_) size += std::ssize(lists.items);
    words_.allocate({&size, 1});
    auto* word = reinterpret_cast<formats::Bits*>(descriptor().blocks[0]);
    for (std::int64_t row = 0; row < count; ++row) {
        for (const std::vector<std::size_t>& scalars : order_) {
            const std::size_t length = lists_[scalars.front()][row].size();
            *word++ = length;
            for (std::size_t item = 0; item < length; ++item) {
                for (const std::size_t column : scalars) *word++ = lists_[column][row][item];
            }
        }
    }
}

void ListWords::unpack(std::int64_t count) {
    if (order_.empty()) return;
    for (formats::Lists& lists : lists_) lists.clear();
    const auto* word = reinterpret_cast<const formats::Bits*>(descriptor().blocks[0]);
    for (std::int64_t row = 0; row < count; ++row) {
        for (const std::vector<std::size_t>& scalars : order_) {
            for (formats::Bits left = *word++; left > 0; --left) {
                for (const std::size_t column : scalars) lists_[column].items.push_back(*word++);
            }
            for (const std::size_t column : scalars) lists_[column].end_list();
        }
    }
}

void ListWords::release() {
    words_.release();
    for (formats::Lists& lists : lists_) lists = {};
}

}  // namespace layc::driver
