#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "ir/function.hpp"

namespace layc::passes {

/// The values in scope, by what they compute. It is a stack with a hash index, in three flat arrays: a node for each
/// operation would scatter the IR over the heap, and slow every later walk of a long function.
class AvailableValues {
public:
    /// Everything that decides an operation's result, as numbers.
    using Key = std::span<const std::int64_t>;

    explicit AvailableValues(std::size_t expected) : newest_(std::bit_ceil(expected), none) {}

    /// The value that has this key already, or else `value`, which then has it.
    ir::Value find_or_add(Key key, ir::Value value) {
        const std::string_view bytes(reinterpret_cast<const char*>(key.data()), key.size_bytes());
        const std::size_t bucket = std::hash<std::string_view>()(bytes) & (newest_.size() - 1);
        for (std::uint32_t at = newest_[bucket]; at != none; at = entries_[at].older) {
            const Entry& entry = entries_[at];
            if (std::ranges::equal(key, Key(keys_).subspan(entry.key_start, entry.key_size))) return entry.value;
        }
        entries_.push_back({keys_.size(), key.size(), bucket, newest_[bucket], value});
        newest_[bucket] = static_cast<std::uint32_t>(entries_.size() - 1);
        keys_.insert(keys_.end(), key.begin(), key.end());
        return value;
    }

    std::size_t size() const { return entries_.size(); }

    /// Forgets all but the oldest `count`.
    void keep(std::size_t count) {
        for (; entries_.size() > count; entries_.pop_back()) {
            newest_[entries_.back().bucket] = entries_.back().older;
            keys_.resize(entries_.back().key_start);
        }
    }

private:
    static constexpr std::uint32_t none = 0xffffffff;

    struct Entry {
        std::size_t key_start;
        std::size_t key_size;
        std::size_t bucket;
        /// The next in its bucket.
        std::uint32_t older;
        ir::Value value;
    };

    std::vector<std::uint32_t> newest_;
    std::vector<Entry> entries_;
    std::vector<std::int64_t> keys_;
};

}  // namespace layc::passes
