// The registers of an instruction set, included in its namespace once `register_bytes` is known.
//
// They are the compiler's own vector types, as __m256 is, but one for each lane type so that overloads tell them apart.
// Writing T(x) between two of one size keeps the bits and costs nothing.

using F32 [[gnu::vector_size(register_bytes)]] = float;
using I32 [[gnu::vector_size(register_bytes)]] = scalar::I32;
using U32 [[gnu::vector_size(register_bytes)]] = scalar::U32;
using F64 [[gnu::vector_size(register_bytes)]] = double;
using I64 [[gnu::vector_size(register_bytes)]] = scalar::I64;
using U64 [[gnu::vector_size(register_bytes)]] = scalar::U64;

/// Only for shuffles.
using Bytes [[gnu::vector_size(register_bytes)]] = scalar::U8;
/// Only for `f16` codes on their way from memory, one for each lane of F32.
using Halves [[gnu::vector_size(register_bytes / 2)]] = scalar::U16;

// As many 32-bit lanes as a register has 64-bit ones.
using HalfF32 [[gnu::vector_size(register_bytes / 2)]] = float;
using HalfI32 [[gnu::vector_size(register_bytes / 2)]] = scalar::I32;
using HalfU32 [[gnu::vector_size(register_bytes / 2)]] = scalar::U32;

template <class V>
using Lane = std::remove_cvref_t<decltype(V{}[0])>;
template <class V>
inline constexpr int lanes = sizeof(V) / sizeof(Lane<V>);
template <class V>
inline constexpr bool is_half = sizeof(V) < register_bytes;

/// The unsigned vector of the same shape.
template <class V>
using Unsigned = std::conditional_t<is_half<V>, HalfU32, std::conditional_t<sizeof(Lane<V>) == 4, U32, U64>>;
