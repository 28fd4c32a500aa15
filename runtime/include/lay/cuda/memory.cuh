// Untyped memory. A GPU faults on a misaligned access, so each says what its address is a multiple of.
#ifndef LAY_CUDA_MEMORY_CUH
#define LAY_CUDA_MEMORY_CUH

#include "lay/cuda/arithmetic.cuh"

namespace lay::cuda::scalar {

/// Adjacent scalars, which one instruction moves.
template <class T, int Count>
struct Vector {
    T lanes[Count];
};

/// A T as the widest pieces that its alignment allows. Memory is seen only as these, whatever was stored there.
template <class T, unsigned Alignment>
struct __attribute__((may_alias, aligned(Alignment))) Pieces {
    using Piece = typename UnsignedOf<(Alignment > 8 ? 4 : Alignment)>::Type;
    Piece each[sizeof(T) / sizeof(Piece)];
};

LAY_DEVICE void* offset(void* pointer, I64 bytes) { return offset_address(pointer, bytes); }

template <class T, unsigned Alignment = sizeof(T)>
LAY_DEVICE T read(void* pointer) {
    const Pieces<T, Alignment> pieces = *pointer_to<Pieces<T, Alignment>>(pointer);
    return bitcast<T>(pieces);
}

template <>
LAY_DEVICE bool read<bool, 1>(void* pointer) {
    return read<U8>(pointer) != 0;
}

template <unsigned Alignment, class T>
LAY_DEVICE void write(void* pointer, T value) {
    *pointer_to<Pieces<T, Alignment>>(pointer) = bitcast<Pieces<T, Alignment>>(value);
}

}  // namespace lay::cuda::scalar

#endif
