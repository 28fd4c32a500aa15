// Masks for an instruction set that keeps them in vector registers, included in its namespace after `splat`.

using Mask32 = I32;
using Mask64 = I64;

LAY_INLINE Mask32 splat_mask32(bool x) { return splat(-scalar::I32{x}); }
LAY_INLINE Mask64 splat_mask64(bool x) { return splat(-scalar::I64{x}); }

// The compiler makes the comparisons that have no instruction from those that do, and cancels negations.
// clang-format off
template <class V> using Compared = std::conditional_t<sizeof(Lane<V>) == 4, Mask32, Mask64>;
template <class V> LAY_INLINE Compared<V> equal(V a, V b) { return Compared<V>(a == b); }
template <class V> LAY_INLINE Compared<V> not_equal(V a, V b) { return Compared<V>(a != b); }
template <class V> LAY_INLINE Compared<V> less(V a, V b) { return Compared<V>(a < b); }
template <class V> LAY_INLINE Compared<V> less_equal(V a, V b) { return Compared<V>(a <= b); }
// clang-format on
