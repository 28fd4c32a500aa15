#ifndef LAY_ITERATOR_HPP
#define LAY_ITERATOR_HPP

// <span> brings the iterator tags and std::reverse_iterator at a third of the compile time of <iterator>.
#include <compare>
#include <cstddef>
#include <cstdint>
#include <span>
#include <type_traits>

namespace lay {

/// An index or a size: any integer, or a proxy for one, without a warning about its sign or width.
struct Index {
    std::int64_t value;

    template <class Integer>
        requires std::is_integral_v<decltype(+std::declval<const Integer&>())>
    [[gnu::always_inline]] constexpr Index(const Integer& integer) : value(static_cast<std::int64_t>(integer)) {}
};

namespace detail {

/// Walks the items of a Source, a small value with the types `Value` and `Reference` and a function `item(index)`.
template <class Source>
class Iterator {
public:
    using iterator_category = std::random_access_iterator_tag;
    using difference_type = std::ptrdiff_t;
    using value_type = typename Source::Value;
    using reference = typename Source::Reference;

    /// Keeps a proxy alive for the length of `iterator->field`.
    struct pointer {
        reference target;
        auto* operator->() const { return &target; }
    };

    Iterator() = default;
    Iterator(const Source& source, difference_type index) : source_(source), index_(index) {}

    template <class Mutable>
        requires std::is_convertible_v<Mutable, Source>
    Iterator(const Iterator<Mutable>& other) : source_(other.source_), index_(other.index_) {}

    [[gnu::always_inline]] reference operator*() const { return source_.item(index_); }
    [[gnu::always_inline]] reference operator[](difference_type step) const { return source_.item(index_ + step); }
    [[gnu::always_inline]] pointer operator->() const { return {**this}; }

    Iterator& operator+=(difference_type step) {
        index_ += step;
        return *this;
    }
    Iterator& operator-=(difference_type step) { return *this += -step; }
    Iterator& operator++() { return *this += 1; }
    Iterator& operator--() { return *this -= 1; }
    Iterator operator++(int) { return {source_, index_++}; }
    Iterator operator--(int) { return {source_, index_--}; }

    friend Iterator operator+(Iterator at, difference_type step) { return at += step; }
    friend Iterator operator+(difference_type step, Iterator at) { return at += step; }
    friend Iterator operator-(Iterator at, difference_type step) { return at -= step; }
    friend difference_type operator-(const Iterator& a, const Iterator& b) { return a.index_ - b.index_; }
    friend bool operator==(const Iterator& a, const Iterator& b) { return a.index_ == b.index_; }
    friend std::strong_ordering operator<=>(const Iterator& a, const Iterator& b) { return a.index_ <=> b.index_; }

    /// What an algorithm sets aside must be a value, since it then overwrites the place.
    [[gnu::always_inline]] friend value_type iter_move(const Iterator& at) { return *at; }

private:
    template <class>
    friend class Iterator;

    Source source_{};
    difference_type index_ = 0;
};

}  // namespace detail
}  // namespace lay

#endif
