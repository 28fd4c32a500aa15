// Arrays over memory that something else owns.
#ifndef LAY_VIEW_HPP
#define LAY_VIEW_HPP

#include <array>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <span>
#include <type_traits>

#include "lay/container.hpp"
#include "lay/copy.hpp"
#include "lay/guarded.hpp"
#include "lay/placing.hpp"
#include "lay/scalars.hpp"

namespace lay {

/// `View<Bodies>` or `View<const Bodies>` passes wherever a reference to that does, but keeps its extents. As with a
/// std::span, copies are shallow and the memory must outlive them. Making one throws unless the memory is large enough,
/// aligned, and within the fields' limits.
template <class Owner>
class View {
    using Traits = typename Owner::traits_type;
    static constexpr bool is_writable = !std::is_const_v<Owner>;
    template <class Type>
    using Like = std::conditional_t<is_writable, Type, const Type>;
    static constexpr detail::Order order{Traits::format};

public:
    using traits_type = Traits;
    using value_type = typename Owner::value_type;

    /// Over plain structs, for a layout that is `aos` and row-major, states no padding, and stores every leaf as
    /// declared.
    explicit View(std::span<Like<value_type>> structs)
        requires(Traits::rank == 1)
        : View(structs, structs.size()) {}

    template <class... Extents>
        requires(sizeof...(Extents) == Traits::rank)
    View(std::span<Like<value_type>> structs, const Extents&... extents) : View(shape(extents...)) {
        if (!Traits::views_structs) {
            throw Error{Message{"error: a view over plain structs needs `layout ", {}}, Message{Traits::name, {}},
                        Message{Traits::rank == 1 ? " = aos;`" : " = aos row_major;`", {}},
                        Message{", but the layout is ", {}}, Message{Traits::description, {}}};
        }
        constexpr std::int64_t dense[] = {0, detail::Order::dense};
        detail::measure(array_.array_.geometry, detail::Order(dense), array_.array_.extents, Traits::rank);
        place(std::array{structs});
    }

    /// Over one piece of memory for each of `blocks()`, such as the columns of `soa`. A strided order must state its
    /// padding, since the caller has to know it.
    template <class Blocks = std::initializer_list<Block<Like<std::byte>>>, class... Extents>
        requires(sizeof...(Extents) == Traits::rank)
    static View of_blocks(const Blocks& blocks, const Extents&... extents) {
        static_assert(std::is_convertible_v<decltype(*std::data(blocks)), Block<Like<std::byte>>>);
        if (order.kind() == detail::Order::self_padding) {
            throw Error{Message{"error: a view over blocks needs the padding stated in `layout ", {}},
                        Message{Traits::name, {}}, Message{"`, as in `row_major pad(0)`", {}}};
        }
        View view(shape(extents...));
        view.place(blocks);
        return view;
    }

    /// Over one piece of at least `buffer_size` bytes, such as a mapped file.
    template <class... Extents>
        requires(sizeof...(Extents) == Traits::rank)
    static View of_buffer(Block<Like<std::byte>> buffer, const Extents&... extents) {
        View view(shape(extents...));
        Array& array = view.array_.array_;
        array.capacity = detail::position_count(array, Traits::rank);
        const std::int64_t bytes = detail::place_in_buffer(Traits::format, Traits::needs, array.capacity);
        for (const detail::GroupNeeds& needs : Traits::needs) {
            detail::check_block(buffer.bytes.data(), buffer.bytes.size(), 0, needs, bytes);
        }
        detail::place_in_buffer(Traits::format, Traits::needs, array.capacity,
                                const_cast<std::byte*>(buffer.bytes.data()), array.blocks);
        view.check_values();
        return view;
    }

    template <class... Extents>
        requires(sizeof...(Extents) == Traits::rank)
    static std::size_t buffer_size(const Extents&... extents) {
        const std::int64_t count = detail::position_count(shape(extents...), Traits::rank);
        return static_cast<std::size_t>(detail::place_in_buffer(Traits::format, Traits::needs, count));
    }

    /// Over `length` steps of the first axis. That must be the slowest of a strided order, unless they are all of
    /// it, and they must start at a multiple of `granule()` positions.
    View(Owner& whole, Index first, Index length) : View(Array{}) {
        if (first.value < 0 || length.value < 0 || length.value > whole.extent(0) - first.value) {
            detail::fail("error: a subrange of %i from index %i is outside an array whose extent is %i", length.value,
                         first.value, whole.extent(0));
        }
        if (!order.has_slabs() && length.value != whole.extent(0)) {
            throw Error{
                Message{"error: a subrange needs an order whose slowest axis is the first, but the layout is ", {}},
                Message{Traits::description, {}}};
        }
        const std::int64_t skipped = whole.region().positions_before(first.value);
        if (length.value > 0 && skipped % Owner::granule() != 0) {
            detail::fail("error: a subrange cannot start at element %i, only at a multiple of %i", skipped,
                         Owner::granule());
        }
        Array& array = array_.array_;
        void* const allocation = array.allocation;
        array = whole.region().window(first.value, length.value, array.blocks);
        array.allocation = allocation;
        if constexpr (Traits::has_lists) detail::Lists<Traits>::share_arenas(whole.array_, array_.array_);
    }

    View(Owner& whole) : View(whole, 0, whole.extent(0)) {}
    View(std::remove_const_t<Owner>&&) = delete;
    View(const View& other) : View(other.array()) {}
    View(const View<std::remove_const_t<Owner>>& other)
        requires(!is_writable)
        : View(other.array()) {}
    View(View&&) noexcept = default;
    View& operator=(View other) noexcept {
        array_.swap(other.array_);
        return *this;
    }

    Owner& array() const { return array_; }
    operator Owner&() const { return array_; }

    std::size_t size() const { return array_.size(); }
    bool empty() const { return array_.empty(); }
    std::int64_t extent(Index axis) const { return array_.extent(axis); }
    auto begin() const { return array().begin(); }
    auto end() const { return array().end(); }
    auto blocks() const { return array().blocks(); }

    [[gnu::always_inline]] decltype(auto) operator[](Index index) const { return array()[index]; }
    template <class... Indices>
    [[gnu::always_inline]] decltype(auto) operator()(const Indices&... indices) const {
        return array()(indices...);
    }
    template <class... Indices>
    decltype(auto) at(const Indices&... indices) const {
        return array().at(indices...);
    }

private:
    template <class... Extents>
    static Array shape(const Extents&... extents) {
        static_assert(!Traits::has_lists,
                      "an array whose elements hold lists must own its memory: use its container, and lay::copy");
        (detail::check_extent(Index(extents).value), ...);
        return detail::shape_of_view(Traits::format, detail::measured_extents<Traits>({Index(extents).value...}).data(),
                                     Traits::rank);
    }

    explicit View(const Array& like) {
        Array& array = array_.array_;
        array = detail::borrow(Traits::format, detail::copy_arrays<Traits, Traits>);
        for (int axis = 0; axis < Traits::rank; ++axis) array.extents[axis] = like.extents[axis];
        array.geometry = like.geometry;
    }

    template <class Blocks>
    void place(const Blocks& blocks) {
        if (std::size(blocks) != Traits::block_count) {
            detail::fail("error: a view is given %i blocks, but its layout has %i", Index(std::size(blocks)).value,
                         Traits::block_count);
        }
        detail::place_in_blocks(array_.array_, Traits::format, Traits::needs, Traits::rank, std::data(blocks));
        if (is_writable && detail::overlaps(array_.region(), array_.region()) > std::int64_t{Traits::block_count}) {
            detail::fail("error: the blocks of a view overlap");
        }
        check_values();
    }

    /// Compiled code relies on limits, and nothing has guarded the stores into this memory.
    void check_values() const {
        if constexpr (order.kind() == detail::Order::bricks)
            detail::check_brick_table(array_.array_, Traits::format, Traits::rank);
        if constexpr (Traits::has_exact_limits) {
            detail::NoPath path;
            for (value_type value : array()) {
                detail::each_scalar<typename Traits::Element>(value, false, path,
                                                              []<class Node>(Node, auto& leaf, bool) {
                                                                  if constexpr (Node::Rule::is_exact)
                                                                      detail::check_limits<typename Node::Rule>(leaf);
                                                              });
            }
        }
    }

    mutable std::remove_const_t<Owner> array_;
};

/// A view of part of a container or of another view.
template <detail::AnyArray Whole>
    requires(std::is_lvalue_reference_v<Whole> || !std::is_base_of_v<Container<detail::TraitsOf<Whole>>, Whole>)
auto subrange(Whole&& whole, Index first, Index length) {
    return View<std::remove_reference_t<decltype(whole.array())>>(whole.array(), first, length);
}

}  // namespace lay

#endif
