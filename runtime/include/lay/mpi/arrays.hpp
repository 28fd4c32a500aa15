// Arrays that are split over the ranks of a communicator.
#ifndef LAY_MPI_ARRAYS_HPP
#define LAY_MPI_ARRAYS_HPP

#include <concepts>
#include <cstdint>
#include <optional>
#include <utility>

#include "lay/call.hpp"
#include "lay/mpi/piece.hpp"

namespace lay::mpi {

/// Consecutive indices. Older versions of Clang cannot compile GCC's std::views::iota.
struct Indices {
    struct Numbers {
        using Value = std::int64_t;
        using Reference = std::int64_t;
        std::int64_t item(std::int64_t position) const { return position; }
    };

    std::int64_t first = 0;
    std::int64_t count = 0;

    lay::detail::Iterator<Numbers> begin() const { return {{}, first}; }
    lay::detail::Iterator<Numbers> end() const { return {{}, first + count}; }
    std::size_t size() const { return static_cast<std::size_t>(count); }
    bool empty() const { return count == 0; }
    std::int64_t front() const { return first; }
    std::int64_t back() const { return first + count - 1; }
};

/// It moves but does not copy. What is marked collective must be called by all ranks, and throws on all or none.
///
/// Its Traits give the ordinary `Whole` array of this type, on the host or on a GPU, and the `kind()`.
template <class Traits>
class Array {
public:
    using Whole = typename Traits::Whole;
    using value_type = typename Whole::value_type;

    static constexpr int rank() { return Whole::rank(); }

    /// Collective. Every element holds its defaults.
    template <std::integral... Extents>
        requires(sizeof...(Extents) == Whole::rank())
    Array(MPI_Comm communicator, Extents... extents) : Array(communicator) {
        const detail::Point given{static_cast<std::int64_t>(extents)...};
        world().together([&] {
            for (const std::int64_t extent : given) lay::detail::check_extent(extent);
            if (largest(given) != given)
                lay::detail::fail("error: the ranks give a distributed array different extents");
            piece().allocate(shape_, given.data());
        });
    }

    /// Collective, and empty.
    explicit Array(MPI_Comm communicator) {
        detail::Piece::of(shape_, detail::World::of(communicator), Traits::kind());
    }

    /// Collective. The elements are those of the root's array or, without a root, of the one that every rank has.
    Array(MPI_Comm communicator, const Whole& whole, std::optional<int> root = {}) : Array(communicator) {
        world().together([&] {
            check_root(root);
            detail::Point own{};
            const bool has_it = root.value_or(world().rank()) == world().rank();
            for (int axis = 0; has_it && axis < rank(); ++axis) own[axis] = whole.extent(axis);
            const detail::Point extents = largest(own);
            if (has_it && extents != own)
                lay::detail::fail("error: the ranks give a distributed array different extents");
            piece().allocate(shape_, extents.data());
            if constexpr (is_on_host) {
                // A view's padding may not be that of its type.
                if (whole.is_view()) return piece().copy_from(descriptor_of(owning_copy(whole)), root);
            }
            piece().copy_from(descriptor_of(whole), root);
        });
    }

    Array(Array&& other) noexcept { std::swap(shape_, other.shape_); }
    Array& operator=(Array&& other) noexcept { return std::swap(shape_, other.shape_), *this; }
    ~Array() { lay::detail::release(shape_); }

    /// These two are of the whole array.
    std::size_t size() const { return static_cast<std::size_t>(lay::detail::element_count(shape_, rank())); }
    std::int64_t extent(int axis) const { return shape_.extents[checked(axis)]; }

    /// The global indices that this rank owns along an axis. A kernel may change them.
    Indices owned(int axis = 0) const { return indices(piece().holding().box, checked(axis)); }
    /// The same with its ghosts, which across a periodic boundary lie outside the extents.
    Indices held(int axis = 0) const { return indices(piece().holding().memory, checked(axis)); }

    template <std::integral... Place>
        requires(sizeof...(Place) == Whole::rank())
    bool owns(Place... place) const {
        return holds(piece().holding().box, {static_cast<std::int64_t>(place)...});
    }

    /// By global indices. It throws unless this rank holds the element.
    template <std::integral... Place>
        requires(sizeof...(Place) == Whole::rank())
    decltype(auto) operator()(Place... place) {
        piece().is_touched = true;
        return element<true>({static_cast<std::int64_t>(place)...}, std::index_sequence_for<Place...>());
    }

    template <std::integral... Place>
        requires(sizeof...(Place) == Whole::rank())
    decltype(auto) operator()(Place... place) const {
        return element<false>({static_cast<std::int64_t>(place)...}, std::index_sequence_for<Place...>());
    }

    decltype(auto) operator[](std::int64_t index) { return (*this)(index); }
    decltype(auto) operator[](std::int64_t index) const { return (*this)(index); }

    /// Collective. Refreshes all ghosts, for host code that reads them. Kernels see to their own.
    void exchange() { piece().exchange_all(); }

    /// Collective. The whole array, on the root or without one on every rank. The others get an empty one.
    Whole gather(std::optional<int> root = {}) const {
        Whole whole;
        world().together([&] {
            check_root(root);
            if (root.value_or(world().rank()) == world().rank()) {
                whole = [&]<std::size_t... Axes>(std::index_sequence<Axes...>) {
                    return Whole(shape_.extents[Axes]...);
                }(std::make_index_sequence<rank()>());
            }
            piece().copy_to(descriptor_of(whole), root);
        });
        return whole;
    }

    /// Collective. A new communicator with the topology of the ranks' boxes, which the caller frees. Ranks that own
    /// no box get MPI_COMM_NULL.
    MPI_Comm cartesian() const {
        const detail::Frame& frame = piece().frame();
        std::array<int, detail::max_axes> parts{};
        std::array<int, detail::max_axes> wraps{};
        int place = 0;
        for (int axis = 0; axis < rank(); ++axis) {
            parts[axis] = static_cast<int>(frame.axes[axis].parts());
            wraps[axis] = piece().kind().needs[axis].wraps ? 1 : 0;
            place = place * parts[axis] + static_cast<int>(frame.axes[axis].part_of(world().rank()));
        }
        MPI_Comm owners = MPI_COMM_NULL;
        MPI_Comm grid = MPI_COMM_NULL;
        MPI_Comm_split(world().communicator(), world().rank() < frame.ranks() ? 0 : MPI_UNDEFINED, place, &owners);
        if (owners == MPI_COMM_NULL) return grid;
        MPI_Cart_create(owners, rank(), parts.data(), wraps.data(), 0, &grid);
        MPI_Comm_free(&owners);
        return grid;
    }

    /// What kernels are given, and what tells them apart.
    lay::Array& shape() const { return shape_; }
    lay::detail::Argument argument() const {
        static const lay::Array no_memory;
        return {{no_memory, piece().kind().format(), rank()}, this};
    }

private:
    static constexpr bool is_on_host = requires(const Whole& whole) { whole.descriptor(); };

    static lay::Array& descriptor_of(const Whole& whole) {
        if constexpr (is_on_host) {
            return const_cast<lay::Array&>(whole.descriptor());
        } else {
            return *static_cast<lay::Array*>(whole.argument().pointer());
        }
    }

    static Whole owning_copy(const Whole& view) {
        Whole copy = [&]<std::size_t... Axes>(std::index_sequence<Axes...>) {
            return Whole(view.extent(Axes)...);
        }(std::make_index_sequence<rank()>());
        auto next = copy.begin();
        for (const auto& each : view) *next++ = static_cast<value_type>(each);
        return copy;
    }

    static int checked(int axis) {
        if (axis < 0 || axis >= rank()) lay::detail::fail("error: an array of rank %i has no axis %i", rank(), axis);
        return axis;
    }

    static Indices indices(const detail::Box& box, int axis) {
        return {box.first[axis], box.empty() ? 0 : box.length(axis)};
    }

    static bool holds(const detail::Box& box, const detail::Point& at) {
        return !(box & detail::Box{at, {at[0] + 1, at[1] + 1, at[2] + 1, at[3] + 1}}).empty();
    }

    detail::Piece& piece() const {
        if (shape_.allocation == nullptr) lay::detail::fail("error: this distributed array has been moved from");
        return detail::Piece::of(shape_);
    }

    detail::World& world() const { return *piece().world(); }

    void check_root(std::optional<int> root) const {
        if (root && (*root < 0 || *root >= world().size()))
            lay::detail::fail("error: the root %i is none of the %i ranks", *root, world().size());
    }

    detail::Point largest(detail::Point numbers) const {
        std::array<detail::Term, detail::max_axes> terms;
        for (int axis = 0; axis < detail::max_axes; ++axis) terms[axis] = {numbers[axis], detail::Combine::Max};
        world().combine(terms);
        for (int axis = 0; axis < detail::max_axes; ++axis) numbers[axis] = terms[axis].word;
        return numbers;
    }

    template <bool Writable, std::size_t... Axes>
    decltype(auto) element(const detail::Point& at, std::index_sequence<Axes...>) const {
        static_assert(is_on_host, "the elements of this array are on a GPU; gather it");
        using Plain = typename Whole::traits_type;
        const detail::Box& memory = piece().holding().memory;
        if (!holds(memory, at))
            lay::detail::fail("error: rank %i does not hold this element, whose first index is %i", world().rank(),
                              at[0]);
        return Plain::Element::bind(
            typename lay::detail::Elements<Plain, Writable>::At{&piece().local(), {at[Axes] - memory.first[Axes]...}});
    }

    mutable lay::Array shape_;
};

}  // namespace lay::mpi

#endif
