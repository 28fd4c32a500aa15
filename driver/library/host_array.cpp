#include "driver/library/host_array.hpp"

#include <lay/cuda/device.hpp>
#include <utility>

#include <algorithm>
#include "driver/library/errors.hpp"
#include "ir/array_operations.hpp"

namespace layc::driver {

Formats formats_of(const ir::Layout& layout) {
    const std::vector<ir::Bits> table = ir::format_table(layout);
    Formats formats{{table.begin(), table.end()}};
    for (const ir::Layout& arena : layout.arenas) formats.push_back(formats_of(arena).front());
    return formats;
}

HostArray::HostArray(std::string name, int rank, const ir::Layout& layout)
    : HostArray(std::move(name), rank, formats_of(layout)) {}

HostArray::HostArray(std::string name, int rank, Formats formats)
    : name_(std::move(name)), rank_(rank), formats_(std::move(formats)), parts_(formats_.size()) {}

HostArray& HostArray::operator=(HostArray&& other) noexcept {
    std::swap(name_, other.name_);
    std::swap(rank_, other.rank_);
    std::swap(formats_, other.formats_);
    std::swap(parts_, other.parts_);
    std::swap(borrowed_, other.borrowed_);
    other.release();
    return *this;
}

void HostArray::require_memory(bool has_it) const {
    if (!has_it) throw Error(ir::out_of_memory_text(name_).front());
}

void HostArray::allocate(std::span<const std::int64_t> extents) {
    release();
    require_memory(lay::detail::allocate(descriptor(), formats_[0].data(), extents.data(), rank_));
}

void HostArray::release() {
    for (lay::Array& part : parts_) lay::detail::release(part);
}

void HostArray::borrow(std::span<const std::int64_t> extents, std::vector<std::byte*> blocks) {
    release();
    borrowed_ = std::move(blocks);
    std::ranges::copy(extents, descriptor().extents);
    descriptor().capacity = size();
    descriptor().blocks = borrowed_.data();
    constexpr std::int64_t dense[] = {0, lay::detail::Order::dense};
    require_memory(lay::detail::measure(descriptor().geometry, lay::detail::Order(dense), extents.data(), rank_));
}

HostArray HostArray::alias() const {
    HostArray twin(name_, rank_, formats_);
    twin.parts_ = parts_;
    for (lay::Array& part : twin.parts_) part.allocation = nullptr;
    return twin;
}

std::int64_t HostArray::bytes_in_arenas() const {
    std::size_t bytes = 0;
    for (const lay::Array& arena : std::span(parts_).subspan(1)) {
        if (arena.allocation != nullptr) bytes += static_cast<const lay::detail::Allocation*>(arena.allocation)->bytes;
    }
    return static_cast<std::int64_t>(bytes);
}

void HostArray::bring_to_host() {
    for (std::size_t index = 0; index < parts_.size(); ++index)
        require_memory(lay::detail::move_to(parts_[index], formats_[index].data(), nullptr));
}

HostArray HostArray::copy() const {
    HostArray twin(name_, rank_, formats_);
    twin.assign(*this);
    return twin;
}

void HostArray::assign(const HostArray& other) {
    for (std::size_t index = 0; index < parts_.size(); ++index) {
        const lay::Array& from = other.parts_[index];
        lay::Array& to = parts_[index];
        const int rank = index == 0 ? rank_ : 1;
        if (!std::ranges::equal(from.extents, to.extents)) {
            lay::detail::release(to);
            require_memory(lay::detail::allocate_like(to, formats_[index].data(), from, rank));
        }
        lay::detail::copy_memory(from, to, formats_[index].data(), lay::detail::position_count(to, rank));
    }
}

}  // namespace layc::driver
