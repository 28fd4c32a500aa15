// What the compiler says of an array type that is split over ranks, and memory of that type.
#ifndef LAY_MPI_KIND_HPP
#define LAY_MPI_KIND_HPP

#include <cstdint>
#include <functional>
#include <memory>
#include <new>
#include <vector>

#include "lay/array.hpp"
#include "lay/error.hpp"
#include "lay/mpi/boxes.hpp"

namespace lay::mpi::detail {

using lay::detail::Group;
using lay::detail::Order;

/// A flag for each leaf of an element. A list counts as the leaf of its length.
using Leaves = std::vector<char>;

inline void require_memory(bool has_it) {
    if (!has_it) throw std::bad_alloc();
}

struct Kind {
    /// Calls a compiled function, and throws its error.
    using Function = std::function<void(void** arguments)>;

    /// What the loops that use the type need of one axis.
    struct Needs {
        /// The furthest constant step to a neighbour.
        std::int64_t reach = 0;
        /// Whether ghosts continue across the two ends.
        bool wraps = false;
        /// Cuts and ghosts come in multiples of this, which is a brick.
        std::int64_t granule = 1;
        bool may_split = false;
    };

    struct Leaf {
        std::int64_t scalars = 0;
        std::vector<std::int64_t> groups;
    };

    /// See ir/distribution.hpp for the table.
    explicit Kind(const std::int64_t* table) {
        const auto next = [&] { return *table++; };
        const auto next_list = [&] {
            const std::int64_t count = next();
            table += count;
            return std::vector(table - count, table);
        };
        rank = static_cast<int>(next());
        word_bytes = next();
        has_lists = next() != 0;
        ghost_depth = next();
        for (int axis = 0; axis < rank; ++axis) needs[axis] = {next(), next() != 0, next(), next() != 0};
        leaves.resize(static_cast<std::size_t>(next()));
        for (Leaf& leaf : leaves) leaf = {next(), next_list()};
        formats.resize(static_cast<std::size_t>(next()));
        for (std::vector<std::int64_t>& each : formats) each = next_list();
    }

    const std::int64_t* format() const { return formats.front().data(); }
    Order order() const { return Order(format()); }
    Leaves all_leaves() const { return Leaves(leaves.size(), 1); }
    /// From the slowest in memory.
    int axis_at(int level) const {
        return order().kind() <= Order::self_padding ? static_cast<int>(order().axis(level)) : level;
    }

    int rank = 1;
    /// Of each scalar that `pack` writes.
    std::int64_t word_bytes = 0;
    bool has_lists = false;
    /// What the user asks for, or 0.
    std::int64_t ghost_depth = 0;
    std::array<Needs, max_axes> needs{};
    std::vector<Leaf> leaves;
    /// Of the array, and then of its arenas.
    std::vector<std::vector<std::int64_t>> formats;
    /// Each is empty where it is not needed.
    Function fill, pack, unpack;
    /// Where its arrays are, unless on the host.
    DeviceMemory* device = nullptr;
};

/// An ordinary array on this rank, with its arenas.
class LocalArray {
public:
    /// Of zero bytes.
    LocalArray(const Kind& kind, const Point& extents) : parts_(kind.formats.size()), array_(parts_.data()) {
        require_memory(lay::detail::allocate(*array_, kind.format(), extents.data(), kind.rank, kind.device));
    }
    explicit LocalArray(Array& borrowed) : array_(&borrowed) {}
    LocalArray(const LocalArray&) = delete;
    LocalArray& operator=(const LocalArray&) = delete;
    ~LocalArray() {
        for (Array& part : parts_) lay::detail::release(part);
    }

    Array& array() const { return *array_; }

    Point extents(int rank) const {
        Point all{1, 1, 1, 1};
        std::copy_n(array_->extents, rank, all.begin());
        return all;
    }

    void fill_with_defaults(const Kind& kind) const {
        void* arguments[] = {array_};
        if (kind.fill) kind.fill(arguments);
    }

    /// Where a plane of a group starts.
    std::byte* plane(const Kind& kind, std::int64_t index, std::int64_t plane) const {
        const Group group(kind.format(), index);
        return array_->blocks[index] + plane * group.blocks(array_->capacity) * group.block_bytes;
    }

private:
    std::vector<Array> parts_;
    Array* array_;
};

using SharedArray = std::shared_ptr<LocalArray>;

/// Either side may be on the device, if there is one.
inline void copy_bytes(DeviceMemory* device, void* to, const void* from, std::int64_t bytes) {
    if (bytes == 0) return;
    if (device == nullptr) return void(std::memcpy(to, from, static_cast<std::size_t>(bytes)));
    device->copy(to, from, static_cast<std::size_t>(bytes));
    device->wait();
}

}  // namespace lay::mpi::detail

#endif
