// Partial results of any scalar type and operator, as one MPI reduction combines them.
#ifndef LAY_MPI_TERMS_HPP
#define LAY_MPI_TERMS_HPP

#include <cstdint>
#include <cstring>
#include <type_traits>

namespace lay::mpi::detail {

/// In the order of the compiler's own.
enum class Scalar : std::int32_t { Bool, I8, I16, I32, I64, U8, U16, U32, U64, F32, F64 };
enum class Combine : std::int32_t { Absent, Add, Min, Max, And, Or, Xor };

struct Term {
    /// The value is in its low bytes.
    std::int64_t word = 0;
    Combine combine = Combine::Absent;
    Scalar scalar = Scalar::I64;
};

/// Calls `visit` with a zero of the type.
template <class Visit>
auto with_scalar(Scalar scalar, const Visit& visit) {
    switch (scalar) {
        case Scalar::I8: return visit(std::int8_t{});
        case Scalar::I16: return visit(std::int16_t{});
        case Scalar::I32: return visit(std::int32_t{});
        case Scalar::I64: return visit(std::int64_t{});
        case Scalar::U16: return visit(std::uint16_t{});
        case Scalar::U32: return visit(std::uint32_t{});
        case Scalar::U64: return visit(std::uint64_t{});
        case Scalar::F32: return visit(float{});
        case Scalar::F64: return visit(double{});
        default: return visit(std::uint8_t{});
    }
}

inline Term combined(Term first, const Term& second) {
    if (first.combine == Combine::Absent) return second;
    switch (second.combine) {
        case Combine::Absent: return first;
        case Combine::And: return first.word &= second.word, first;
        case Combine::Or: return first.word |= second.word, first;
        case Combine::Xor: return first.word ^= second.word, first;
        default: break;
    }
    with_scalar(first.scalar, [&]<class Number>(Number a) {
        Number b{};
        std::memcpy(&a, &first.word, sizeof a);
        std::memcpy(&b, &second.word, sizeof b);
        if (first.combine != Combine::Add) {
            a = (first.combine == Combine::Min ? b < a : a < b) ? b : a;
        } else if constexpr (std::is_integral_v<Number>) {
            a = static_cast<Number>(static_cast<std::uint64_t>(a) + static_cast<std::uint64_t>(b));
        } else {
            a += b;
        }
        std::memcpy(&first.word, &a, sizeof a);
    });
    return first;
}

}  // namespace lay::mpi::detail

#endif
