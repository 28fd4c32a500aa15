// Every shape of memory access, included in an instruction set's namespace after the instructions that it has.
//
// `Memory` is the type of a lane in memory, and `stride` the bytes from one lane to the next. No access touches a byte
// outside its lanes, or one in a lane that its mask leaves out: that may be unmapped, or another thread's.
// `has_masks<Memory>` says whether such lanes can be loaded and stored under a mask, and with 4 or 8 bytes gathered.

namespace by_lane {

/// Where each lane is, if they are evenly spaced.
template <scalar::I64 stride>
struct Strided {
    LAY_INLINE scalar::I64 operator[](int lane) const { return scalar::mul<scalar::I64>(lane, stride); }
};

template <class V, class Memory, class Offsets>
LAY_INLINE Lane<V> read_lane(void* pointer, Offsets offsets, int lane) {
    return static_cast<Lane<V>>(scalar::read<Memory>(scalar::offset(pointer, offsets[lane])));
}

template <class Memory, class V, class Offsets>
LAY_INLINE void write_lane(void* pointer, Offsets offsets, V value, int lane) {
    scalar::write(scalar::offset(pointer, offsets[lane]), static_cast<Memory>(value[lane]));
}

// Spelled out, because a loop would build the vector in memory and then stall on reading it back.
template <class V, class Memory, class Offsets, int... lane>
LAY_INLINE V read(void* pointer, Offsets offsets, std::integer_sequence<int, lane...>) {
    return V{read_lane<V, Memory>(pointer, offsets, lane)...};
}

/// Lanes that are left out read a live one instead, which saves a branch for each.
template <class V, class Memory, class Offsets, int... lane>
LAY_INLINE V read(void* pointer, Offsets offsets, scalar::U64 live, std::integer_sequence<int, lane...>) {
    if (live == 0) return V{};
    const int first = __builtin_ctzll(live);
    return V{read_lane<V, Memory>(pointer, offsets, (live >> lane & 1) != 0 ? lane : first)...};
}

template <class Memory, class V, class Offsets, int... lane>
LAY_INLINE void write(void* pointer, Offsets offsets, V value, std::integer_sequence<int, lane...>) {
    (write_lane<Memory>(pointer, offsets, value, lane), ...);
}

template <class Memory, class V, class Offsets>
LAY_INLINE void write_live(void* pointer, Offsets offsets, V value, scalar::U64 live) {
    for (; live != 0; live &= live - 1) write_lane<Memory>(pointer, offsets, value, __builtin_ctzll(live));
}

template <class V>
using All = std::make_integer_sequence<int, lanes<V>>;

template <class V, int... lane>
LAY_INLINE V reverse(V x, std::integer_sequence<int, lane...>) {
    return V{x[lanes<V> - 1 - lane]...};
}

template <class V, scalar::I64 stride, int... lane>
LAY_INLINE V offsets(std::integer_sequence<int, lane...>) {
    return V{static_cast<Lane<V>>(lane * stride)...};
}

}  // namespace by_lane

template <class V>
using MaskOf = std::conditional_t<lanes<V> == lanes<U32>, Mask32, Mask64>;

template <class Memory>
inline constexpr scalar::I64 size_of = sizeof(Memory);
template <class Memory>
inline constexpr bool is_narrow = sizeof(Memory) < 4;
template <class Memory>
inline constexpr bool has_gathers = has_masks<Memory> && !is_narrow<Memory>;

/// The offsets that gather and scatter instructions take for a whole register, and whether a stride's fit them.
template <class V>
using OffsetsOf = std::conditional_t<sizeof(Lane<V>) == 4, I32, I64>;
template <scalar::I64 stride>
inline constexpr bool is_near = stride > -(1 << 26) && stride < (1 << 26);

template <class V>
LAY_INLINE V reverse(V x) {
    return by_lane::reverse(x, by_lane::All<V>{});
}

template <class V>
LAY_INLINE bool all(MaskOf<V> mask) {
    return mask_bits(mask) + 1 == 1U << lanes<V>;
}

template <class V, class Memory = Lane<V>, scalar::I64 stride = size_of<Memory>>
LAY_INLINE V read(void* pointer) {
    if constexpr (stride == -size_of<Memory>) {
        return reverse(read<V, Memory>(scalar::offset(pointer, (lanes<V> - 1) * stride)));
    } else if constexpr (stride != size_of<Memory>) {
        // Single loads are no slower than a gather instruction, and far faster on some processors.
        return by_lane::read<V, Memory>(pointer, by_lane::Strided<stride>{}, by_lane::All<V>{});
    } else if constexpr (is_half<V> && std::is_same_v<Memory, Lane<V>>) {
        return scalar::read<V>(pointer);
    } else if constexpr (is_narrow<Memory>) {
        return V(load_extended<Memory>(pointer));
    } else {
        return load<V>(pointer);
    }
}

template <class V, class Memory = Lane<V>, scalar::I64 stride = size_of<Memory>>
LAY_INLINE V read(void* pointer, MaskOf<V> mask) {
    if constexpr (stride == -size_of<Memory> && has_masks<Memory>) {
        return reverse(read<V, Memory>(scalar::offset(pointer, (lanes<V> - 1) * stride), reverse_mask(mask)));
    } else if constexpr (stride == size_of<Memory> && has_masks<Memory>) {
        return load_masked<V, Memory>(pointer, mask);
    } else if constexpr (has_gathers<Memory> && is_near<stride>) {
        return V(gather_masked<Unsigned<V>>(pointer, by_lane::offsets<OffsetsOf<V>, stride>(by_lane::All<V>{}), mask));
    } else {
        if (all<V>(mask)) return read<V, Memory, stride>(pointer);
        const V value =
            by_lane::read<V, Memory>(pointer, by_lane::Strided<stride>{}, mask_bits(mask), by_lane::All<V>{});
        return select(mask, value, V{});
    }
}

template <class V, class Memory = Lane<V>, scalar::I64 stride = size_of<Memory>>
LAY_INLINE void write(void* pointer, V value) {
    if constexpr (stride == -size_of<Memory>) {
        write<V, Memory>(scalar::offset(pointer, (lanes<V> - 1) * stride), reverse(value));
    } else if constexpr (stride != size_of<Memory>) {
        by_lane::write<Memory>(pointer, by_lane::Strided<stride>{}, value, by_lane::All<V>{});
    } else if constexpr (is_narrow<Memory>) {
        store_cut<Memory>(pointer, U32(value));
    } else {
        store(pointer, value);
    }
}

template <class V, class Memory = Lane<V>, scalar::I64 stride = size_of<Memory>>
LAY_INLINE void write(void* pointer, V value, MaskOf<V> mask) {
    if constexpr (stride == -size_of<Memory> && has_masks<Memory>) {
        write<V, Memory>(scalar::offset(pointer, (lanes<V> - 1) * stride), reverse(value), reverse_mask(mask));
    } else if constexpr (stride == size_of<Memory> && has_masks<Memory>) {
        store_masked<Memory>(pointer, value, mask);
    } else if (all<V>(mask)) {
        write<V, Memory, stride>(pointer, value);
    } else {
        by_lane::write_live<Memory>(pointer, by_lane::Strided<stride>{}, value, mask_bits(mask));
    }
}

/// Gives 64-bit lanes, or a half register.
template <class V, class Memory = Lane<V>>
LAY_INLINE V gather(void* pointer, I64 offsets, Mask64 mask) {
    if constexpr (has_gathers<Memory>) {
        return V(gather_masked<Unsigned<V>>(pointer, offsets, mask));
    } else {
        const V value = by_lane::read<V, Memory>(pointer, offsets, mask_bits(mask), by_lane::All<V>{});
        if constexpr (is_half<V>) {
            return low_half(select(concat_masks(mask, mask), concat(value, value), decltype(concat(value, value)){}));
        } else {
            return select(mask, value, V{});
        }
    }
}

template <class V, class Memory = Lane<V>>
LAY_INLINE V gather(void* pointer, I64 offsets) {
    return by_lane::read<V, Memory>(pointer, offsets, by_lane::All<V>{});
}

/// The highest lane wins.
template <class V, class Memory = Lane<V>>
LAY_INLINE void scatter(void* pointer, I64 offsets, V value, Mask64 mask) {
    if constexpr (has_gathers<Memory>) {
        scatter_masked(pointer, offsets, Unsigned<V>(value), mask);
    } else {
        by_lane::write_live<Memory>(pointer, offsets, value, mask_bits(mask));
    }
}

template <class V, class Memory = Lane<V>>
LAY_INLINE void scatter(void* pointer, I64 offsets, V value) {
    by_lane::write<Memory>(pointer, offsets, value, by_lane::All<V>{});
}
