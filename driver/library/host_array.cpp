#include "driver/library/host_array.hpp"

#include <lay/cuda/device.hpp>
#include <utility>

#include "driver/library/errors.hpp"
#include "ir/array_operations.hpp"

namespace layc::driver {
namespace {

std::vector<std::int64_t> format_of(const ir::Layout& layout) {
    const std::vector<ir::Bits> table = ir::format_table(layout);
    return {table.begin(), table.end()};
}

}  // namespace

HostArray::HostArray(std::string name, int rank, const ir::Layout& layout)
    : HostArray(std::move(name), rank, format_of(layout)) {}

HostArray::HostArray(std::string name, int rank, std::vector<std::int64_t> format)
    : name_(std::move(name)), rank_(rank), format_(std::move(format)) {}

HostArray::HostArray(HostArray&& other) noexcept
    : name_(std::move(other.name_)),
      rank_(other.rank_),
      format_(std::move(other.format_)),
      array_(std::exchange(other.array_, {})) {}

void HostArray::allocate(std::span<const std::int64_t> extents) {
    release();
    if (!lay::detail::allocate(array_, format_.data(), extents.data(), rank_)) {
        throw Error(ir::out_of_memory_text(name_).front());
    }
}

void HostArray::bring_to_host() {
    if (!lay::detail::move_to(array_, format_.data(), nullptr)) throw Error(ir::out_of_memory_text(name_).front());
}

HostArray HostArray::copy() const {
    HostArray twin(name_, rank_, format_);
    twin.assign(*this);
    return twin;
}

void HostArray::assign(const HostArray& other) {
    if (extents() != other.extents()) {
        release();
        if (!lay::detail::allocate_like(array_, format_.data(), other.array_, rank_))
            throw Error(ir::out_of_memory_text(name_).front());
    }
    lay::detail::copy_memory(other.array_, array_, format_.data(), lay::detail::position_count(array_, rank_));
}

}  // namespace layc::driver
