// Arrays in a GPU's memory. They move but do not copy, and all that they do themselves is done when it returns.
#ifndef LAY_CUDA_ARRAYS_HPP
#define LAY_CUDA_ARRAYS_HPP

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

static_assert(sizeof(Descriptor) == sizeof(lay::Array));

/// An array's memory, in the format of <lay/array.hpp>. Its parts are the array itself and then its arenas.
template <std::size_t Arenas>
class DeviceArray {
public:
    DeviceArray(const std::int64_t* format, int rank, std::array<const std::int64_t*, Arenas> arena_formats = {})
        : format_(format), arena_formats_(arena_formats), rank_(rank) {}
    DeviceArray(DeviceArray&& other) noexcept : DeviceArray(other.format_, other.rank_, other.arena_formats_) {
        std::swap(array_, other.array_);
    }
    DeviceArray& operator=(DeviceArray&& other) noexcept { return std::swap(array_, other.array_), *this; }
    ~DeviceArray() {
        for (std::size_t index = 0; index <= Arenas; ++index) lay::detail::release(part(array_, index));
    }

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
        if (Arenas > 0 || !lay::detail::have_one_shape(from, array_)) {
            DeviceArray fresh(format_, rank_, arena_formats_);
            for (std::size_t index = 0; index <= Arenas; ++index) {
                check_room(lay::detail::allocate_like(part(fresh.array_, index), region(index).format,
                                                      part(from, index), region(index).rank, &device_for(nullptr)));
            }
            std::swap(array_, fresh.array_);
        }
        for (std::size_t index = 0; index <= Arenas; ++index) {
            OnDefaultStream to(part(array_, index));
            lay::detail::copy_memory(part(from, index), to.array, region(index).format, region(index).positions());
        }
        wait();
    }
    void download(const lay::Array& to) const {
        wait();
        for (std::size_t index = 0; index <= Arenas; ++index) {
            lay::detail::copy_memory(OnDefaultStream(part(array_, index)).array, part(to, index), region(index).format,
                                     region(index).positions());
        }
        wait();
    }

    /// Replaces the contents with zero bytes.
    void allocate(const std::int64_t* extents) {
        for (int axis = 0; axis < rank_; ++axis) lay::detail::check_extent(extents[axis]);
        check_room(lay::detail::allocate(array_, format_, extents, rank_, &device_for(nullptr)));
    }

protected:
    std::int64_t count() const { return lay::detail::element_count(array_, rank_); }

    lay::detail::Region region(std::size_t index) const {
        if constexpr (Arenas > 0) {
            if (index > 0) return {part(array_, index), arena_formats_[index - 1], 1};
        }
        return {array_, format_, rank_};
    }

    lay::detail::WithArenas<Arenas> array_;

private:
    static lay::Array& part(const lay::Array& whole, [[maybe_unused]] std::size_t index) {
        auto& first = const_cast<lay::Array&>(whole);
        if constexpr (Arenas > 0) {
            if (index > 0) return static_cast<lay::detail::WithArenas<Arenas>&>(first).arenas[index - 1];
        }
        return first;
    }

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
    std::array<const std::int64_t*, Arenas> arena_formats_;
    int rank_;
};

/// A named array type. Its Traits give the `Host` container, the `Element` node of <lay/cuda/view.cuh>, the `format`
/// and its `description`, the `arena_formats`, the `most_groups` of any of those, and the compiled function to `create`
/// an array. If the host's layout is another, they say so by `converts`, and have functions for `upload` and `download`
/// between the two on the device.
template <class Traits>
class Array : private DeviceArray<Traits::arena_formats.size()> {
    static constexpr int parts = 1 + Traits::arena_formats.size();
    using Base = DeviceArray<parts - 1>;
    using Base::array_;

public:
    using Host = typename Traits::Host;
    using value_type = typename Host::value_type;
    template <bool Writable>
    using ViewOf = cuda::View<typename Traits::Element, Host::rank(), Traits::most_groups, parts, Writable>;
    using View = ViewOf<true>;
    using ConstView = ViewOf<false>;

    using Base::argument;
    using Base::empty;
    using Base::extent;
    using Base::size;

    static constexpr int rank() { return Host::rank(); }
    /// As a `layout` declaration spells it.
    static constexpr const char* layout() { return Traits::description; }

    Array() : Base(Traits::format, rank(), Traits::arena_formats) {}
    explicit Array(const Host& host) : Array() { copy_from(host); }
    /// Every element holds its defaults.
    template <std::integral... Extents>
        requires(sizeof...(Extents) == Host::rank())
    explicit Array(Extents... extents) : Array() {
        std::int64_t given[] = {static_cast<std::int64_t>(extents)...};
        void* arguments[] = {argument().pointer(), given};
        call(Traits::create(), arguments);
    }

    /// These two give the target the extents of the source.
    void copy_from(const Host& host) {
        // The rest of a view's last block may hold other elements' lists.
        if (Host::traits_type::has_lists && host.is_view()) return copy_from(Host(host));
        if constexpr (Traits::converts) {
            auto staged = like_host();
            staged.upload(host.descriptor());
            convert(Traits::upload(), staged.argument(), argument());
        } else {
            this->upload(host.descriptor());
        }
    }

    void copy_to(Host& host) const {
        if (host.is_view() && std::memcmp(array_.extents, host.descriptor().extents, sizeof array_.extents) == 0) {
            // The rest of its last block may hold other elements.
            auto next = host.begin();
            for (const auto& element : to_host()) *next++ = static_cast<value_type>(element);
        } else if constexpr (Traits::converts) {
            auto staged = like_host();
            convert(Traits::download(), argument(), staged.argument());
            host.shape_like(staged.argument().region.array);
            staged.download(host.descriptor());
        } else {
            host.shape_like(array_);
            this->download(host.descriptor());
        }
    }

    Host to_host() const {
        Host host;
        copy_to(host);
        return host;
    }

    /// For the user's own device code, by value. It lasts until the array's extents or memory change.
    View view() { return {shapes()}; }
    ConstView view() const { return {shapes()}; }

private:
    static auto like_host() {
        using Other = typename Host::traits_type;
        if constexpr (Other::has_lists) {
            return DeviceArray<Other::arena_formats.size()>(Other::format, rank(), Other::arena_formats);
        } else {
            return DeviceArray<0>(Other::format, rank());
        }
    }

    static void convert(EntryFunction function, const lay::detail::Argument& from, const lay::detail::Argument& to) {
        void* arguments[] = {from.pointer(), to.pointer()};
        call(function, arguments);
    }

    Shapes<Traits::most_groups, parts> shapes() const {
        Shapes<Traits::most_groups, parts> all{};
        std::size_t index = 0;
        for (auto& shape : all.each) {
            const lay::detail::Region own = this->region(index++);
            std::memcpy(shape.extents, own.array.extents, sizeof shape.extents);
            shape.capacity = own.array.capacity;
            std::memcpy(shape.strides.by_axis, own.array.geometry.strides, sizeof shape.strides.by_axis);
            shape.strides.side = own.array.geometry.side;
            for (std::int64_t group = 0; group < own.format[0] && own.array.blocks != nullptr; ++group)
                shape.blocks[group] = own.array.blocks[group];
        }
        return all;
    }
};

/// Plain elements in row-major order, for a parameter whose array type has no name.
template <class Element, int Rank = 1>
class Buffer : private DeviceArray<0> {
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

#endif
