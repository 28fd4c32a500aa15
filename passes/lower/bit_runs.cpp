#include "passes/lower/bit_runs.hpp"

#include <algorithm>
#include <bit>

#include "passes/lower/memory_builder.hpp"

namespace layc::passes {
namespace {

using namespace ir;

constexpr int lane_bits = 32;
constexpr int lane_bytes = lane_bits / byte_bits;
/// A shuffle of bytes is one instruction only if each stays within its segment of the register.
constexpr int segment_bytes = 16;
/// Wider codes can lie in five bytes.
constexpr int max_bits_in_four_bytes = 25;

/// A register, and which byte of the run each of its bytes is.
struct Window {
    Value words;
    std::vector<int> holds;

    void add(int first, int count) {
        for (int byte = first; byte < first + count; ++byte) holds.push_back(byte);
    }
};

class BitRun {
public:
    BitRun(Builder& builder, int bits, int lanes)
        : builder_(builder), bits_(bits), type_(Scalar::U32, lanes), bytes_(bits * lanes / 8) {}

    Value read(Value start) {
        if (bytes_ == 3) {
            const Value last = builder_.convert(read_at(builder_, start, 2, Scalar::U8), Scalar::U32);
            return spread(builder_.either(builder_.convert(read_at(builder_, start, 0, Scalar::U16), Scalar::U32),
                                          builder_.apply(Opcode::Shl, {last, builder_.constant(Scalar::U32, 16)})));
        }
        if (bytes_ <= 4)
            return spread(builder_.convert(read_at(builder_, start, 0, integer_of(8 * bytes_, false)), Scalar::U32));
        if (lane_bits % bits_ == 0 || (bits_ > max_bits_in_four_bytes && has_many_segments()))
            return masked(unpack(read_words(start)));
        return builder_.apply(Opcode::Shr, {at_top(read_window(start)), builder_.constant(type_, lane_bits - bits_)});
    }

    Value spread(Value word) {
        const Value words = builder_.splat(word, type_.lanes);
        if (bits_ > 1) return masked(builder_.apply(Opcode::Shr, {words, shifts()}));
        // A comparison of this with a constant folds to the mask itself.
        const Value own_bits = builder_.both(words, each([](int lane) { return 1 << lane; }));
        return builder_.select(builder_.apply(Opcode::NotEqual, {own_bits, zero()}), builder_.constant(type_, 1),
                               zero());
    }

    Value collect(Value codes) {
        if (bits_ == 1) return builder_.convert(flags(codes), Scalar::U32);
        return read_at(builder_, spill(builder_, pack(masked(codes))), 0, Scalar::U32);
    }

    void write(Value start, Value codes) {
        if (bits_ == 1)
            return write_at(builder_, start, 0, builder_.convert(flags(codes), integer_of(type_.lanes, false)));
        const Value words = spill(builder_, pack(masked(codes)));
        for (int done = 0; done < bytes_;) {
            const auto size = static_cast<int>(std::bit_floor(static_cast<unsigned>(std::min(bytes_ - done, 8))));
            write_at(builder_, start, done, read_at(builder_, words, done, integer_of(8 * size, false)));
            done += size;
        }
    }

private:
    int word_of(int lane) const { return lane * bits_ / lane_bits; }
    int shift_of(int lane) const { return lane * bits_ % lane_bits; }
    bool straddles(int lane) const { return shift_of(lane) + bits_ > lane_bits; }
    Value zero() { return builder_.constant(type_, 0); }
    Value flags(Value codes) {
        return builder_.apply(Opcode::MaskBits, {builder_.apply(Opcode::NotEqual, {codes, zero()})});
    }
    Value masked(Value codes) { return builder_.both(codes, builder_.constant(type_, low_bits(bits_))); }

    std::vector<std::int64_t> table(const std::function<int(int)>& number) const {
        std::vector<std::int64_t> numbers(type_.lanes);
        for (int lane = 0; lane < type_.lanes; ++lane) numbers[lane] = number(lane);
        return numbers;
    }

    Value each(const std::function<int(int)>& number) { return builder_.lanes(Scalar::U32, table(number)); }
    Value shifts() {
        return each([&](int lane) { return shift_of(lane); });
    }
    /// How many of a code's bits lie in its first word, where that is not all.
    Value first_parts() {
        return each([&](int lane) { return straddles(lane) ? lane_bits - shift_of(lane) : lane_bits - 1; });
    }

    /// A source past the last lane gives zero.
    Value pick(Value from, const std::function<int(int)>& source) {
        return builder_.shuffle(from, zero(), table(source));
    }

    bool has_many_segments() const { return type_.lanes * lane_bytes > 2 * segment_bytes; }

    /// Four or eight bytes, all over a register.
    Value read_repeated(Value start, int first, int size) {
        const Value piece = read_at(builder_, start, first, integer_of(size * byte_bits, false));
        return reinterpreted(builder_, builder_.splat(piece, type_.lanes * lane_bytes / size), type_);
    }

    /// Each segment gets the bytes of its own lanes. Where it can, it reads the two ends of the run, since AMD's
    /// processors do not prefetch for masked reads of AVX2.
    Window read_window(Value start) {
        const int size = static_cast<int>(std::bit_floor(static_cast<unsigned>(bytes_)));
        Window window{};
        if (size < segment_bytes) {
            const int words = size / lane_bytes;
            const Value head = read_repeated(start, 0, size);
            const Value tail = read_repeated(start, bytes_ - size, size);
            window.words =
                builder_.shuffle(head, tail, table([&](int lane) { return lane + lane / words % 2 * type_.lanes; }));
            for (int piece = 0; piece < type_.lanes / words; ++piece) window.add(piece % 2 * (bytes_ - size), size);
        } else if (has_many_segments()) {
            constexpr int words = segment_bytes / lane_bytes;
            const auto source = [&](int lane) { return word_of(lane - lane % words) + lane % words; };
            window.words = pick(read_words(start), source);
            for (int lane = 0; lane < type_.lanes; ++lane) window.add(source(lane) * lane_bytes, lane_bytes);
        } else {
            Values halves;
            for (const int first : {0, bytes_ - size}) {
                halves.push_back(builder_.insert({.code = Opcode::Read,
                                                  .operands = {offset_by(builder_, start, first)},
                                                  .immediate = lane_bytes,
                                                  .memory = Scalar::U32},
                                                 {Scalar::U32, type_.lanes / 2}));
                window.add(first, size);
            }
            window.words = builder_.insert({.code = Opcode::Concat, .operands = halves}, type_);
        }
        return window;
    }

    /// Each code in the high bits of its lane, with anything below.
    Value at_top(const Window& window) {
        const Value bytes = reinterpreted(builder_, window.words, {Scalar::U8, type_.lanes * lane_bytes});
        const auto bits_above = [&](int lane) { return -(lane + 1) * bits_ & (byte_bits - 1); };
        const auto last_four_bytes = [&](int skipped) {
            std::vector<std::int64_t> sources;
            for (int place = 0; place < std::ssize(window.holds); ++place) {
                const int lane = place / lane_bytes;
                const int end = ((lane + 1) * bits_ + bits_above(lane)) / byte_bits - skipped;
                const int wanted = std::max(end - lane_bytes + place % lane_bytes, lane * bits_ / byte_bits);
                const auto segment = window.holds.begin() + (place - place % segment_bytes);
                sources.push_back(std::find(segment, segment + segment_bytes, wanted) - window.holds.begin());
            }
            return reinterpreted(builder_, builder_.shuffle(bytes, bytes, sources), type_);
        };
        const Value high = builder_.apply(Opcode::Shl, {last_four_bytes(0), each(bits_above)});
        if (bits_ <= max_bits_in_four_bytes) return high;
        const Value rest = each([&](int lane) { return byte_bits - bits_above(lane); });
        return builder_.either(high, builder_.apply(Opcode::Shr, {last_four_bytes(1), rest}));
    }

    Value read_words(Value start) {
        // A masked read of so little would still be split wherever the register crosses a cache line.
        if (bytes_ == 8) return read_repeated(start, 0, bytes_);
        const Value is_used =
            builder_.less(each([](int lane) { return lane; }), builder_.constant(type_, (bytes_ + 3) / 4));
        return builder_.insert(
            {.code = Opcode::Read, .operands = {start, is_used}, .immediate = 4, .memory = Scalar::U32, .masked = true},
            type_);
    }

    Value unpack(Value words) {
        const Value low = builder_.apply(Opcode::Shr, {pick(words, [&](int lane) { return word_of(lane); }), shifts()});
        if (lane_bits % bits_ == 0) return low;
        const Value next = pick(words, [&](int lane) { return word_of(lane) + (straddles(lane) ? 1 : 0); });
        return builder_.either(low, builder_.apply(Opcode::Shl, {next, first_parts()}));
    }

    int first_lane_where(const std::function<bool(int)>& holds) const {
        int lane = 0;
        while (lane < type_.lanes && !holds(lane)) ++lane;
        return lane;
    }

    Value pack(Value codes) {
        // Each word's first lane collects the others that start in it, twice as many at every step.
        Value low = builder_.apply(Opcode::Shl, {codes, shifts()});
        for (int step = 1; step * bits_ < lane_bits && step < type_.lanes; step *= 2) {
            low = builder_.either(low, pick(low, [&](int lane) {
                                      return word_of(lane + step) == word_of(lane) ? std::min(lane + step, type_.lanes)
                                                                                   : type_.lanes;
                                  }));
        }
        const Value words =
            pick(low, [&](int word) { return first_lane_where([&](int lane) { return word_of(lane) == word; }); });
        if (lane_bits % bits_ == 0) return words;
        const Value rests = builder_.apply(Opcode::Shr, {codes, first_parts()});
        return builder_.either(
            words, pick(rests, [&](int word) {
                return first_lane_where([&](int lane) { return word_of(lane) == word - 1 && straddles(lane); });
            }));
    }

    Builder& builder_;
    int bits_;
    Type type_;
    int bytes_;
};

}  // namespace

Value read_bit_run(Builder& builder, Value start, int bits, int lanes) {
    return BitRun(builder, bits, lanes).read(start);
}

void write_bit_run(Builder& builder, Value start, int bits, Value codes) {
    BitRun(builder, bits, builder.type(codes).lanes).write(start, codes);
}

Value spread_bit_run(Builder& builder, Value word, int bits, int lanes) {
    return BitRun(builder, bits, lanes).spread(word);
}

Value collect_bit_run(Builder& builder, int bits, Value codes) {
    return BitRun(builder, bits, builder.type(codes).lanes).collect(codes);
}

}  // namespace layc::passes
