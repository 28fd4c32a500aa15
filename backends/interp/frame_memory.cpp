// Logical access, memory and calls into the runtime.
#include <lay/routines.hpp>

#include <cstring>

#include "backends/interp/frame.hpp"
#include "ir/evaluate.hpp"
#include "support/diagnostics.hpp"

namespace layc::interp {

using namespace ir;

namespace {

/// Fills memory whose contents are unspecified, so that IR which relies on them gives wrong results at once.
constexpr int poison = 0xa5;

template <class Word>
Bits read_word(const std::byte* at) {
    Word word;
    std::memcpy(&word, at, sizeof word);
    return word;
}

Bits read(const std::byte* at, Scalar memory, Scalar result) {
    const int size = byte_size(memory);
    const Bits raw = size == 8   ? read_word<std::uint64_t>(at)
                     : size == 4 ? read_word<std::uint32_t>(at)
                     : size == 2 ? read_word<std::uint16_t>(at)
                                 : read_word<std::uint8_t>(at);
    return memory == result ? wrap(memory, raw) : wrap(result, wrap(memory, raw));
}

void write(std::byte* at, Scalar memory, Bits bits) { std::memcpy(at, &bits, byte_size(memory)); }

Bits bits_of(const void* pointer) { return reinterpret_cast<Bits>(pointer); }

}  // namespace

bool Frame::perform(const Instruction& instruction) {
    const Op& op = *instruction.op;
    Bits& out = slots_[instruction.out];
    switch (instruction.code) {
        case Opcode::Load:
        case Opcode::Store:
        case Opcode::Accumulate: return access(instruction);
        case Opcode::Check: {
            if (slots_[instruction.a] != 0) return true;
            const Bits last = slots_[instruction.operands.back()];
            return fail(instruction.messages[0], slots_[instruction.b], slots_[instruction.c], last);
        }
        case Opcode::Print:
            for (std::size_t index = 0; index < instruction.messages.size(); ++index) {
                const Bits value = index < instruction.operands.size() ? slots_[instruction.operands[index]] : 0;
                lay::routines::print(&context_, const_cast<char*>(instruction.messages[index].c_str()), value, 0, 0);
            }
            break;
        case Opcode::Declare: declare(op.storage); break;
        case Opcode::Extent: out = array(op.storage).extents[op.immediate]; break;
        case Opcode::Allocate:
        case Opcode::Resize:
        case Opcode::Append: return reshape(instruction);
        case Opcode::Take:
        case Opcode::Renew: return change_arena(instruction);
        case Opcode::Release: lay::detail::release(array(op.storage)); break;
        case Opcode::Swap: std::swap(array(op.storage), array(op.other)); break;
        case Opcode::Descriptor:
        case Opcode::Table: out = bits_of(places_[index_of(op.storage)]); break;
        case Opcode::Bind: places_[index_of(op.storage)] = reinterpret_cast<void*>(slots_[instruction.a]); break;
        case Opcode::Spares:
            // The slot remembers them from the first run.
            if (out == 0) out = bits_of(lay::routines::temporaries(&context_, lay::max_workers));
            if (out == 0) throw std::bad_alloc();
            break;
        case Opcode::Capacity: out = array(op.storage).capacity; break;
        case Opcode::Stack: out = bits_of(std::memset(reserve(op.immediate), poison, op.immediate)); break;
        case Opcode::Text: out = bits_of(op.text[0].c_str()); break;
        case Opcode::FunctionAddress: out = bits_of(&programs_[op.immediate]); break;
        case Opcode::Offset: out = slots_[instruction.a] + slots_[instruction.b]; break;
        case Opcode::Read:
        case Opcode::Write:
        case Opcode::Gather:
        case Opcode::Scatter: access_memory(instruction); break;
        case Opcode::Opaque: out = slots_[instruction.a]; break;
        case Opcode::Fence: break;
        case Opcode::Call: out = call(instruction); break;
        case Opcode::Prefetch: break;
        case Opcode::Fail: return false;
        default: throw InternalError("the interpreter cannot run " + std::string(info(op.code).name));
    }
    return true;
}

bool Frame::fail(const std::string& format, Bits a, Bits b, Bits c) {
    context_.error = {format.c_str(), {a, b, c}};
    return false;
}

std::byte* Frame::reserve(std::int64_t bytes) {
    memory_.push_back(std::make_unique_for_overwrite<std::byte[]>(bytes + lay::detail::cache_line));
    return lay::detail::align(memory_.back().get(), lay::detail::cache_line);
}

void Frame::declare(StorageId local) {
    const Storage& storage = program_.function->storage(local);
    const std::int64_t bytes = product(storage.extents) * storage.type.lanes * byte_size(storage.type.scalar);
    void*& place = places_[index_of(local)];
    if (place == nullptr) place = reserve(bytes);
    std::memset(place, poison, bytes);
}

std::byte* Frame::locate(const Instruction& instruction, int lane) {
    void* const place = places_[index_of(instruction.op->storage)];
    const std::int64_t size = byte_size(instruction.memory);
    if (instruction.indices.empty()) {
        const bool is_vector = lane > 0 && program_.function->storage(instruction.op->storage).type.is_vector();
        return static_cast<std::byte*>(place) + (is_vector ? lane * size : 0);
    }
    const auto* owner = instruction.indices[0].extent < 0 ? static_cast<const lay::Array*>(place) : nullptr;
    Bits position = 0;
    Bits slot = 0;
    int axis = 0;
    for (const Instruction::Index& index : instruction.indices) {
        const Bits value = slots_[index.slot + index.step * lane];
        const Bits extent = index.extent < 0 ? owner->extents[axis++] : index.extent;
        if (value >= extent) {
            fail(instruction.messages[0], value, extent);
            return nullptr;
        }
        Bits& total = index.extent < 0 ? position : slot;
        total = total * extent + value;
    }
    if (owner == nullptr) return static_cast<std::byte*>(place) + slot * size;
    return owner->blocks[instruction.op->leaf] + (slot * owner->capacity + position) * size;
}

bool Frame::access(const Instruction& instruction) {
    const Scalar scalar = instruction.type.scalar;
    for (int lane = 0; lane < instruction.type.lanes; ++lane) {
        if (instruction.mask != 0 && slots_[instruction.mask + lane] == 0) {
            if (instruction.code == Opcode::Load) slots_[instruction.out + lane] = 0;
            continue;
        }
        std::byte* const at = locate(instruction, lane);
        if (at == nullptr) return false;
        if (instruction.code == Opcode::Load) {
            slots_[instruction.out + lane] = read(at, instruction.memory, scalar);
            continue;
        }
        Bits value = slots_[instruction.stored + lane];
        if (instruction.code == Opcode::Accumulate) {
            value = evaluate(instruction.op->combine, scalar, scalar, read(at, instruction.memory, scalar), value);
        }
        write(at, instruction.memory, value);
    }
    return true;
}

bool Frame::reshape(const Instruction& instruction) {
    lay::Array& changed = array(instruction.op->storage);
    std::int64_t extents[std::extent_v<decltype(lay::Array::extents)>] = {};
    std::int64_t rank = 0;
    for (const Slot slot : instruction.operands) {
        extents[rank] = static_cast<std::int64_t>(slots_[slot]);
        if (extents[rank++] < 0) return fail(instruction.messages[0], slots_[slot]);
    }
    if (instruction.code == Opcode::Append) {
        slots_[instruction.out] = changed.extents[0];
        extents[0] = changed.extents[0] + 1;
    }
    const std::int64_t* format = instruction.format.data();
    const bool done = instruction.code == Opcode::Allocate ? lay::detail::allocate(changed, format, extents, rank)
                                                           : lay::detail::resize(changed, format, extents[0]);
    return done || fail(instruction.messages[1]);
}

bool Frame::change_arena(const Instruction& instruction) {
    lay::Array& arena = array(instruction.op->storage);
    const std::int64_t* format = instruction.format.data();
    const auto a = static_cast<std::int64_t>(slots_[instruction.a]);
    const auto b = static_cast<std::int64_t>(slots_[instruction.b]);
    const auto c = static_cast<std::int64_t>(slots_[instruction.c]);
    if (instruction.code == Opcode::Renew)
        return lay::detail::renew(arena, array(instruction.op->other), format, a, b, c) ||
               fail(instruction.messages[1]);
    const std::int64_t start = lay::detail::take(arena, format, a, b, c, nullptr);
    slots_[instruction.out] = start;
    return start >= 0 || fail(instruction.messages[1]);
}

void Frame::access_memory(const Instruction& instruction) {
    const bool is_indirect = instruction.code == Opcode::Gather || instruction.code == Opcode::Scatter;
    const Bits bytes = static_cast<Bits>(instruction.type.lanes) * byte_size(instruction.memory);
    if (instruction.op->streaming && instruction.type.is_vector() && slots_[instruction.a] % bytes != 0) {
        throw InternalError("a streaming write is not aligned");
    }
    const bool reads = instruction.code == Opcode::Read || instruction.code == Opcode::Gather;
    for (int lane = 0; lane < instruction.type.lanes; ++lane) {
        const bool is_live = instruction.mask == 0 || slots_[instruction.mask + lane] != 0;
        const Bits offset =
            is_indirect ? slots_[instruction.b + lane] : static_cast<Bits>(instruction.op->immediate) * lane;
        auto* const at = reinterpret_cast<std::byte*>(slots_[instruction.a] + offset);
        if (reads) {
            slots_[instruction.out + lane] = is_live ? read(at, instruction.memory, instruction.type.scalar) : 0;
        } else if (is_live) {
            write(at, instruction.memory, slots_[instruction.stored + lane]);
        }
    }
}

Bits Frame::call(const Instruction& instruction) {
    namespace routines = lay::routines;
    const auto bits = [&](std::size_t index) { return slots_[instruction.operands.at(index)]; };
    const auto pointer = [&](std::size_t index) { return reinterpret_cast<void*>(bits(index)); };
    const auto number = [&](std::size_t index) { return static_cast<std::int64_t>(bits(index)); };
    switch (static_cast<Routine>(instruction.op->immediate)) {
        case Routine::Allocate: return routines::allocate(&context_, pointer(0), pointer(1), pointer(2), number(3));
        case Routine::Resize: return routines::resize(&context_, pointer(0), pointer(1), number(2));
        case Routine::Release: routines::release(&context_, pointer(0)); break;
        case Routine::Swap: routines::swap(&context_, pointer(0), pointer(1)); break;
        case Routine::Take: return routines::take(&context_, pointer(0), pointer(1), number(2), number(3), number(4));
        case Routine::Renew:
            return routines::renew(&context_, pointer(0), pointer(1), pointer(2), number(3), number(4), number(5));
        case Routine::Temporaries: return bits_of(routines::temporaries(&context_, number(0)));
        case Routine::Scratch: return bits_of(routines::scratch(&context_, number(0)));
        case Routine::Workers: return routines::workers(&context_);
        case Routine::RunChunks: return call_chunks(instruction);
        case Routine::Launch:
        case Routine::Transfer:
        case Routine::Synchronize: throw InternalError("the interpreter has no device");
        case Routine::AskRanks:
            return routines::ask_ranks(&context_, number(0), pointer(1), pointer(2), number(3), number(4), number(5),
                                       number(6));
        case Routine::RankArray: return bits_of(routines::rank_array(&context_, number(0)));
        case Routine::Print: routines::print(&context_, pointer(0), bits(1), bits(2), bits(3)); break;
        case Routine::ReadWord: return routines::read_word(&context_, pointer(0));
        case Routine::MergeWord: routines::merge_word(&context_, pointer(0), bits(1), bits(2)); break;
        case Routine::Fail: routines::fail(&context_, pointer(0), bits(1), bits(2), bits(3)); break;
    }
    return 0;
}

}  // namespace layc::interp
