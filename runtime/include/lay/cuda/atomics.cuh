// Updates of a place that other threads update too, for every scalar type at any address.
#ifndef LAY_CUDA_ATOMICS_CUH
#define LAY_CUDA_ATOMICS_CUH

#include "lay/cuda/memory.cuh"

namespace lay::cuda::scalar {

/// For a T that lies within an aligned word of this type.
template <Combine How, class Unit, class T>
LAY_DEVICE void compare_and_swap(void* pointer, T value) {
    const auto lead = static_cast<unsigned>(reinterpret_cast<U64>(pointer) % sizeof(Unit));
    Unit* const word = pointer_to<Unit>(offset(pointer, -I64(lead)));
    const Unit mask = Unit(Bits<T>(~0ULL)) << 8 * lead;
    for (Unit seen = load_relaxed(word);;) {
        const T updated = combine<How>(from_word<T>(Word<T>(seen >> 8 * lead)), value);
        const Unit wanted = (seen & ~mask) | Unit(word_of(updated)) << 8 * lead;
        const Unit found = wanted == seen ? seen : atomicCAS(word, seen, wanted);
        if (found == seen) return;
        seen = found;
    }
}

/// For a T that straddles two words, which no instruction covers. Threads of one warp can wait for each other on every
/// GPU since Volta.
template <Combine How, class T>
LAY_DEVICE void update_under_lock(void* pointer, T value) {
    constexpr unsigned lock_count = 1021;
    static unsigned locks[lock_count];
    unsigned* const lock = &locks[reinterpret_cast<U64>(pointer) % lock_count];
    while (atomicCAS(lock, 0U, 1U) != 0) __nanosleep(32);
    __threadfence();
    Word<T> word = 0;
    for (unsigned byte = 0; byte < sizeof(T); ++byte) {
        word |= Word<T>(load_relaxed(pointer_to<U8>(offset(pointer, byte)))) << 8 * byte;
    }
    word = word_of(combine<How>(from_word<T>(word), value));
    for (unsigned byte = 0; byte < sizeof(T); ++byte) {
        store_relaxed(pointer_to<U8>(offset(pointer, byte)), U8(word >> 8 * byte));
    }
    __threadfence();
    atomicExch(lock, 0U);
}

/// Shared memory has no instruction for this, but nobody reads the sum before a barrier, so its halves can go apart.
LAY_DEVICE void add_by_halves(void* pointer, U64 value) {
    const U32 before = atomicAdd(pointer_to<U32>(pointer), U32(value));
    const U32 high = U32(value >> 32) + (U32(before + U32(value)) < before ? 1U : 0U);
    if (high != 0) atomicAdd(pointer_to<U32>(offset(pointer, 4)), high);
}

template <Combine How, class T>
LAY_DEVICE void update_aligned(void* pointer, T value) {
    if constexpr (How == Combine::Identity) {
        store_relaxed(pointer_to<Bits<T>>(pointer), bitcast<Bits<T>>(value));
    } else if constexpr (sizeof(T) < 4) {
        compare_and_swap<How, U32>(pointer, value);
    } else if constexpr (How == Combine::Min) {
        atomicMin(pointer_to<T>(pointer), value);
    } else if constexpr (How == Combine::Max) {
        atomicMax(pointer_to<T>(pointer), value);
    } else {
        Word<T>* const word = pointer_to<Word<T>>(pointer);
        if constexpr (How == Combine::And) atomicAnd(word, word_of(value));
        if constexpr (How == Combine::Or) atomicOr(word, word_of(value));
        if constexpr (How == Combine::Xor) atomicXor(word, word_of(value));
        if constexpr (How == Combine::Add) {
            sizeof(T) == 8 && __isShared(word) ? add_by_halves(pointer, word_of(value))
                                               : void(atomicAdd(word, word_of(value)));
        }
    }
}

/// The instruction takes subnormals for zero. Beside a value this large they vanish anyway, and no sum is one.
template <>
LAY_DEVICE void update_aligned<Combine::Add, float>(void* pointer, float value) {
    abs(value) >= 0x1p-100F ? void(atomicAdd(pointer_to<float>(pointer), value))
                            : compare_and_swap<Combine::Add, U32>(pointer, value);
}

template <>
LAY_DEVICE void update_aligned<Combine::Add, double>(void* pointer, double value) {
    atomicAdd(pointer_to<double>(pointer), value);
}

template <Combine How, unsigned Alignment, class T>
LAY_DEVICE void atomic(void* pointer, T value) {
    constexpr bool is_float = T(0.5) != T(0) && sizeof(T) >= 4;
    if constexpr (Alignment < sizeof(T)) {
        const bool straddles = reinterpret_cast<U64>(pointer) % 8 + sizeof(T) > 8;
        straddles ? update_under_lock<How>(pointer, value) : compare_and_swap<How, U64>(pointer, value);
    } else if constexpr (is_float && (How == Combine::Min || How == Combine::Max)) {
        compare_and_swap<How, Word<T>>(pointer, value);
    } else {
        update_aligned<How>(pointer, value);
    }
}

LAY_DEVICE I64 fetch_add(void* word, I64 value) { return I64(atomicAdd(pointer_to<U64>(word), U64(value))); }

/// These two are for aligned words that other threads write too.
LAY_DEVICE U64 read_word(void* word) { return load_relaxed(pointer_to<U64>(word)); }

LAY_DEVICE void merge_word(void* word, U64 mask, U64 bits) {
    U64* const place = pointer_to<U64>(word);
    // Single bits are the most crowded, and need no second try.
    if ((mask & (mask - 1)) == 0) return void(bits != 0 ? atomicOr(place, mask) : atomicAnd(place, ~mask));
    for (U64 seen = load_relaxed(place); (seen & mask) != bits;) {
        const U64 found = atomicCAS(place, seen, (seen & ~mask) | bits);
        if (found == seen) return;
        seen = found;
    }
}

}  // namespace lay::cuda::scalar

#endif
