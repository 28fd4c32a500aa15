#pragma once

#include <lay/array.hpp>

#include <span>
#include <string>
#include <vector>

#include "ir/layout.hpp"

namespace layc::driver {

/// Owns an array's memory. It knows the sizes of a layout's groups, and nothing of what is in them.
class HostArray {
public:
    /// An empty array. The name is for messages.
    HostArray(std::string name, int rank, const ir::Layout& layout);
    HostArray(HostArray&& other) noexcept;
    HostArray& operator=(HostArray&&) = delete;
    ~HostArray() { release(); }

    lay::Array& descriptor() { return array_; }
    const lay::Array& descriptor() const { return array_; }
    std::vector<std::int64_t> extents() const { return {array_.extents, array_.extents + rank_}; }

    /// Replaces the contents with zeros. Only compiled code can do this for a user's order.
    void allocate(std::span<const std::int64_t> extents);
    void release() { lay::detail::release(array_); }
    /// After a run on a device.
    void bring_to_host();
    HostArray copy() const;
    /// Becomes a copy of an array of the same layout, in the memory that it has if the extents are equal.
    void assign(const HostArray& other);

private:
    HostArray(std::string name, int rank, std::vector<std::int64_t> format);

    std::string name_;
    int rank_;
    std::vector<std::int64_t> format_;
    lay::Array array_;
};

}  // namespace layc::driver
