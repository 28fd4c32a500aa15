// Arrays in a GPU's memory. They move but do not copy, and all that they do themselves is done when it returns.
#pragma once

#include <array>
#include <concepts>
#include <cstring>
#include <span>
#include <utility>
#include <vector>

#include "lay/call.hpp"
#include "lay/cuda/call.hpp"
#include "lay/cuda/view.cuh"

namespace lay::cuda {

/// An array's memory, in the format of <lay/array.hpp>.
class DeviceArray {
public:
    DeviceArray(const std::int64_t* format, int rank) : format_(format), rank_(rank) {}
    DeviceArray(DeviceArray&& other) noexcept
        : array_(std::exchange(other.array_, {})), format_(other.format_), rank_(other.rank_) {}
    DeviceArray& operator=(DeviceArray&& other) noexcept { return std::swap(array_, other.array_), *this; }
    ~DeviceArray() { lay::detail::release(array_); }

    std::size_t size() const { return static_cast<std::size_t>(count()); }
    bool empty() const { return count() == 0; }
    std::int64_t extent(int axis) const {
        if (axis < 0 || axis >= rank_) lay::detail::fail("error: an array of rank %i has no axis %i", rank_, axis);
        return array_.extents[axis];
    }

    /// What kernels are given.
    lay::detail::Argument argument() const { return {{array_, format_, rank_}}; }

    /// These take memory of the same format on the host.
    void upload(const lay::Array& from) {
        if (!lay::detail::have_one_shape(from, array_))
            check_room(lay::detail::allocate_like(array_, format_, from, rank_, &device_for(nullptr)));
        OnDefaultStream to(array_);
        lay::detail::copy_memory(from, to.array, format_, lay::detail::position_count(array_, rank_));
        wait();
    }
    void download(const lay::Array& to) const {
        wait();
        lay::detail::copy_memory(OnDefaultStream(array_).array, const_cast<lay::Array&>(to), format_,
                                 lay::detail::position_count(array_, rank_));
        wait();
    }

    /// Replaces the contents with zero bytes.
    void allocate(const std::int64_t* extents) {
        for (int axis = 0; axis < rank_; ++axis) lay::detail::check_extent(extents[axis]);
        check_room(lay::detail::allocate(array_, format_, extents, rank_, &device_for(nullptr)));
    }

protected:
    std::int64_t count() const { return lay::detail::element_count(array_, rank_); }

    lay::Array array_;

private:
    /// The array, as if this thread had just made it: the stream that a kernel grew it on may be gone.
    struct OnDefaultStream {
        explicit OnDefaultStream(const lay::Array& owner) : array(owner) {
            allocation.source.device = &device_for(nullptr);
            array.allocation = &allocation;
        }
        OnDefaultStream(const OnDefaultStream&) = delete;

        lay::detail::Allocation allocation{};
        lay::Array array;
    };

    static void check_room(bool has_room) {
        wait();
        if (!has_room) lay::detail::fail("error: there is not enough memory on the GPU for the array");
    }

    const std::int64_t* format_;
    int rank_;
};

/// A named array type. Its Traits give the `Host` container, the `Element` node of <lay/cuda/view.cuh>, the `format`
/// and its `description`, and the compiled function to `create` an array. If the host's layout is another, they say so
/// by `converts`, and have functions for `upload` and `download` between the two on the device.
template <class Traits>
class Array : private DeviceArray {
public:
    using Host = typename Traits::Host;
    using value_type = typename Host::value_type;
    template <bool Writable>
    using ViewOf = cuda::View<typename Traits::Element, Host::rank(), Traits::format[0], Writable>;
    using View = ViewOf<true>;
    using ConstView = ViewOf<false>;

    using DeviceArray::argument;
    using DeviceArray::empty;
    using DeviceArray::extent;
    using DeviceArray::size;

    static constexpr int rank() { return Host::rank(); }
    /// As a `layout` declaration spells it.
    static constexpr const char* layout() { return Traits::description; }

    Array() : DeviceArray(Traits::format, rank()) {}
    explicit Array(const Host& host) : Array() { copy_from(host); }
    /// Every element holds its defaults.
    template <std::integral... Extents>
        requires(sizeof...(Extents) == Host::rank())
    explicit Array(Extents... extents) : Array() {
        std::int64_t given[] = {static_cast<std::int64_t>(extents)...};
        void* arguments[] = {&array_, given};
        call(Traits::create(), arguments);
    }

    /// These two give the target the extents of the source.
    void copy_from(const Host& host) {
        if constexpr (Traits::converts) {
            DeviceArray staged = like_host();
            staged.upload(host.descriptor());
            convert(Traits::upload(), staged, *this);
        } else {
            upload(host.descriptor());
        }
    }

    void copy_to(Host& host) const {
        if (host.is_view() && std::memcmp(array_.extents, host.descriptor().extents, sizeof array_.extents) == 0) {
            // The rest of its last block may hold other elements.
            auto next = host.begin();
            for (const auto& element : to_host()) *next++ = static_cast<value_type>(element);
        } else if constexpr (Traits::converts) {
            DeviceArray staged = like_host();
            convert(Traits::download(), *this, staged);
            host.shape_like(staged.argument().region.array);
            staged.download(host.descriptor());
        } else {
            host.shape_like(array_);
            download(host.descriptor());
        }
    }

    Host to_host() const {
        Host host;
        copy_to(host);
        return host;
    }

    /// For the user's own device code, by value. It lasts until the array's extents or memory change.
    View view() { return {shape()}; }
    ConstView view() const { return {shape()}; }

private:
    static DeviceArray like_host() { return {Host::traits_type::format, rank()}; }

    static void convert(EntryFunction function, const DeviceArray& from, const DeviceArray& to) {
        void* arguments[] = {from.argument().pointer(), to.argument().pointer()};
        call(function, arguments);
    }

    Shape<Traits::format[0]> shape() const {
        Shape<Traits::format[0]> shape{};
        std::memcpy(shape.extents, array_.extents, sizeof shape.extents);
        shape.capacity = array_.capacity;
        std::memcpy(shape.strides.by_axis, array_.geometry.strides, sizeof shape.strides.by_axis);
        shape.strides.side = array_.geometry.side;
        if (array_.blocks != nullptr) std::memcpy(shape.blocks, array_.blocks, sizeof shape.blocks);
        return shape;
    }
};

/// Plain elements in row-major order, for a parameter whose array type has no name.
template <class Element, int Rank = 1>
class Buffer : private DeviceArray {
public:
    using Extents = std::array<std::int64_t, Rank>;

    using DeviceArray::argument;
    using DeviceArray::empty;
    using DeviceArray::extent;
    using DeviceArray::size;

    Buffer() : DeviceArray(format, Rank) {}
    /// Of zero bytes.
    template <std::integral... Lengths>
        requires(sizeof...(Lengths) == Rank)
    explicit Buffer(Lengths... extents) : Buffer() {
        allocate(Extents{static_cast<std::int64_t>(extents)...}.data());
    }
    explicit Buffer(std::span<const Element> elements)
        requires(Rank == 1)
        : Buffer(elements.size()) {
        copy_from(elements);
    }

    /// The span has as many elements as this.
    void copy_from(std::span<const Element> elements) { upload(as_array(elements).array); }
    void copy_to(std::span<Element> elements) const { download(as_array(elements).array); }

    /// On the device.
    Element* data() { return reinterpret_cast<Element*>(array_.blocks != nullptr ? array_.blocks[0] : nullptr); }
    const Element* data() const { return const_cast<Buffer&>(*this).data(); }

    std::vector<Element> to_host() const {
        std::vector<Element> elements(size());
        copy_to(elements);
        return elements;
    }

private:
    static constexpr std::int64_t format[] = {1, 1, sizeof(Element), 1, lay::detail::Order::dense};

    struct OnHost {
        OnHost(lay::Array like, const Element* elements)
            : memory(reinterpret_cast<std::byte*>(const_cast<Element*>(elements))), array(like) {
            array.blocks = &memory;
            array.allocation = nullptr;
        }
        OnHost(const OnHost&) = delete;

        std::byte* memory;
        lay::Array array;
    };

    OnHost as_array(std::span<const Element> elements) const {
        if (elements.size() != size()) {
            lay::detail::fail("error: cannot copy between %i elements and an array of %i",
                              static_cast<std::int64_t>(elements.size()), count());
        }
        return {array_, elements.data()};
    }
};

}  // namespace lay::cuda
