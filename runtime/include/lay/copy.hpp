// Copies between arrays of one element type, and to and from plain structs in row-major order.
//
// A header has a compiled function from each of its layouts to plain structs and back, and where they are few between
// any two. `lay_copy_function(source, target)` gives it for the tags in their traits. Like kernels, these have internal
// linkage, and so has all that names them.
#ifndef LAY_COPY_HPP
#define LAY_COPY_HPP

#include <cstdint>
#include <span>
#include <type_traits>

#include "lay/blocks.hpp"
#include "lay/call.hpp"
#include "lay/container.hpp"
#include "lay/error.hpp"
#include "lay/routines.hpp"

namespace lay {
namespace detail {

/// The tag of memory that lies as a C array of the element's struct does.
struct PlainMemory {};

template <class Work>
static void on_threads(Context& context, std::int64_t chunks, const Work& work) {
    const ChunkFunction body = [](void* inner, void* captures, std::int64_t chunk, std::int64_t worker) -> bool {
        return (*static_cast<const Work*>(captures))(inner, chunk, worker);
    };
    const std::int64_t workers = chunks < routines::workers(&context) ? chunks : routines::workers(&context);
    if (!routines::run_chunks(&context, reinterpret_cast<void*>(body), const_cast<Work*>(&work), chunks, workers, true))
        throw Error{context.error};
}

/// Between arrays of one format and geometry, whole blocks at a time.
[[maybe_unused]] static void copy_runs(const Region& from, const Region& to) {
    constexpr std::int64_t least_share = 1 << 20;
    Context context;
    use_threads(context);
    from.for_each_run([&](std::int64_t index, std::int64_t plane, const std::byte* origin, std::int64_t bytes) {
        const Group group(to.format, index);
        std::byte* const target = to.array.blocks[index] + plane * group.blocks(to.array.capacity) * group.block_bytes;
        const std::int64_t shares = bytes < context.threads * least_share ? 1 : context.threads;
        on_threads(context, shares, [&](void*, std::int64_t share, std::int64_t) {
            const std::int64_t begin = bytes * share / shares;
            std::memcpy(target + begin, origin + begin, static_cast<std::size_t>(bytes * (share + 1) / shares - begin));
            return true;
        });
    });
}

/// By way of plain structs, as many at a time as stay in the cache if the orders can be cut into rows.
template <class From, class To>
static void copy_in_stages(const Region& from, const Region& to) {
    constexpr std::int64_t stage_bytes = 128 << 10;
    constexpr std::int64_t step = granule(From::format, granule(To::format, cache_line));
    const std::int64_t total = from.array.extents[0];
    const std::int64_t row_bytes = from.count() / total * std::int64_t{sizeof(typename From::Element::Value)};
    const std::int64_t wanted = round_up(stage_bytes / row_bytes + 1, step);
    const std::int64_t rows =
        wanted < total && Order(From::format).has_slabs() && Order(To::format).has_slabs() ? wanted : total;

    Context context;
    use_threads(context);
    const std::int64_t chunks = (total + rows - 1) / rows;
    const std::int64_t spacing = round_up(rows * row_bytes, cache_line);
    void* const stages = context.hold(spacing * (chunks < context.threads ? chunks : context.threads), 0);
    check_memory(stages != nullptr);
    on_threads(context, chunks, [&](void* inner, std::int64_t chunk, std::int64_t worker) {
        const std::int64_t first = chunk * rows;
        const std::int64_t length = rows < total - first ? rows : total - first;
        std::byte* source_table[From::format[0]] = {};
        std::byte* target_table[To::format[0]] = {};
        std::byte* memory = static_cast<std::byte*>(stages) + worker * spacing;
        Array source = from.window(first, length, source_table);
        Array target = to.window(first, length, target_table);
        Array stage = source;
        stage.geometry = {};
        stage.capacity = element_count(stage, From::rank);
        stage.blocks = &memory;
        void* unpacking[] = {&source, &stage};
        void* packing[] = {&stage, &target};
        return lay_copy_function(typename From::Source{}, PlainMemory{})(inner, unpacking) &&
               lay_copy_function(PlainMemory{}, typename To::Target{})(inner, packing);
    });
}

/// The extents are equal.
template <class From, class To>
static void copy_arrays(const Array& source, const Array& target) {
    using FromTag = typename From::Source;
    using ToTag = typename To::Target;
    const Region from{source, From::format, From::rank};
    const Region to{target, To::format, To::rank};
    if (&source == &target || from.count() == 0) return;
    if (share_memory(from, to)) fail("error: cannot copy between arrays that share memory");
    if constexpr (From::has_lists) {
        copy_with_lists<From, To>(from, to);
    } else if constexpr (std::is_same_v<FromTag, PlainMemory> && std::is_same_v<ToTag, PlainMemory>) {
        copy_runs(from, to);
    } else if constexpr (requires { lay_copy_function(FromTag{}, ToTag{}); }) {
        void* arguments[] = {const_cast<Array*>(&source), const_cast<Array*>(&target)};
        run(lay_copy_function(FromTag{}, ToTag{}), arguments);
    } else {
        // The rest of a view's last block may hold other elements.
        const bool fills_blocks = to.is_owned() || to.positions() % granule(To::format) == 0;
        const bool are_alike = std::is_same_v<From, To> && have_one_shape(source, target);
        are_alike&& fills_blocks ? copy_runs(from, to) : copy_in_stages<From, To>(from, to);
    }
}

/// Plain structs with the extents of an array.
template <class Traits>
class Structs {
public:
    using Value = typename Traits::Element::Value;
    using Element = typename Traits::Element;
    using Source = PlainMemory;
    using Target = PlainMemory;
    static constexpr int rank = Traits::rank;
    static constexpr bool has_lists = Traits::has_lists;
    static constexpr std::int64_t format[] = {1, 1, sizeof(Value), 1, Order::dense};

    Structs(std::span<const Value> values, const Container<Traits>& like)
        : memory_(reinterpret_cast<std::byte*>(const_cast<Value*>(values.data()))), array_(like.descriptor()) {
        array_.capacity = Index(values.size()).value;
        array_.blocks = &memory_;
        array_.allocation = nullptr;
        array_.geometry = {};
        if (values.size() != like.size()) {
            fail("error: cannot copy between %i structs and an array of %i elements", array_.capacity,
                 Index(like.size()).value);
        }
    }
    Structs(const Structs&) = delete;

    const Array& descriptor() const { return array_; }

private:
    std::byte* memory_;
    Array array_;
};

}  // namespace detail

/// These take containers and views, whose extents must be equal. After a value that does not fit, `to` is valid but its
/// contents are unspecified.
template <detail::AnyArray From, detail::WritableArray To>
    requires(detail::TraitsOf<From>::rank == detail::TraitsOf<To>::rank &&
             std::is_same_v<detail::ElementOf<From>, detail::ElementOf<To>>)
static void copy(const From& from, To&& to) {
    for (int axis = 0; axis < detail::TraitsOf<From>::rank; ++axis) {
        if (from.extent(axis) == to.extent(axis)) continue;
        detail::fail("error: cannot copy between the extents %i and %i", from.extent(axis), to.extent(axis));
    }
    detail::copy_arrays<detail::TraitsOf<From>, detail::TraitsOf<To>>(from.array().descriptor(),
                                                                      to.array().descriptor());
}

template <detail::WritableArray To>
static void copy(std::span<const detail::ElementOf<To>> from, To&& to) {
    using Structs = detail::Structs<detail::TraitsOf<To>>;
    detail::copy_arrays<Structs, detail::TraitsOf<To>>(Structs(from, to.array()).descriptor(), to.array().descriptor());
}

template <detail::AnyArray From>
static void copy(const From& from, std::span<detail::ElementOf<From>> to) {
    using Structs = detail::Structs<detail::TraitsOf<From>>;
    detail::copy_arrays<detail::TraitsOf<From>, Structs>(from.array().descriptor(),
                                                         Structs(to, from.array()).descriptor());
}

}  // namespace lay

#endif
