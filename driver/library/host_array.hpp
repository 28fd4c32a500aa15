#pragma once

#include <lay/array.hpp>

#include <span>
#include <string>
#include <vector>

#include "ir/layout.hpp"

namespace layc::driver {

using Formats = std::vector<std::vector<std::int64_t>>;

/// What the runtime's allocator takes for an array, and then for each of its arenas.
Formats formats_of(const ir::Layout& layout);

/// Owns an array's memory, and that of its arenas. It knows the sizes of a layout's groups, and nothing of what is in
/// them.
class HostArray {
public:
    /// An empty array. The name is for messages.
    HostArray(std::string name, int rank, const ir::Layout& layout);
    HostArray(HostArray&& other) noexcept = default;
    HostArray& operator=(HostArray&& other) noexcept;
    ~HostArray() { release(); }

    const std::string& name() const { return name_; }
    lay::Array& descriptor() { return parts_.front(); }
    const lay::Array& descriptor() const { return parts_.front(); }
    std::vector<std::int64_t> extents() const { return {descriptor().extents, descriptor().extents + rank_}; }
    std::int64_t size() const { return lay::detail::element_count(descriptor(), rank_); }
    std::int64_t bytes_in_arenas() const;

    /// Replaces the contents with zeros. Only compiled code can do this for a user's order.
    void allocate(std::span<const std::int64_t> extents);
    void release();
    /// Replaces the contents with memory that it does not own: a block for each group of a dense layout without lists.
    void borrow(std::span<const std::int64_t> extents, std::vector<std::byte*> blocks);
    /// The same memory, which it does not own.
    HostArray alias() const;
    /// After a run on a device.
    void bring_to_host();
    HostArray copy() const;
    /// Becomes a copy of an array of the same layout, in the memory that it has if the extents are equal.
    void assign(const HostArray& other);

private:
    HostArray(std::string name, int rank, Formats formats);
    void require_memory(bool has_it) const;

    std::string name_;
    int rank_;
    Formats formats_;
    /// The array, and then its arenas.
    std::vector<lay::Array> parts_;
    std::vector<std::byte*> borrowed_;
};

}  // namespace layc::driver
