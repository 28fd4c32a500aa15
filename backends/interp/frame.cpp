// Control and arithmetic. What touches memory is in frame_memory.cpp.
#include "backends/interp/frame.hpp"

#include <algorithm>

#include "backends/interp/preconditions.hpp"
#include "ir/evaluate.hpp"

namespace layc::interp {

using namespace ir;

namespace {

/// Each worker takes one run of chunks, which suits ordered and unordered jobs alike.
Bits worker_of(std::int64_t chunk, std::int64_t chunks, std::int64_t workers) {
    return ((chunk + 1) * std::max<std::int64_t>(workers, 1) - 1) / chunks;
}

}  // namespace

Frame::Frame(std::span<const Program> programs, const Program& program, lay::Context& context)
    : programs_(programs),
      program_(program),
      context_(context),
      values_(program.slot_count),
      slots_(values_.data()),
      transfer_(program.transfer_count),
      places_(program.function->storages.size()),
      local_arrays_(places_.size()) {
    for (std::size_t index = 0; index < places_.size(); ++index) {
        const Storage::Kind kind = program.function->storages[index].kind;
        if (kind == Storage::Kind::LocalArray) places_[index] = &local_arrays_[index];
        if (kind == Storage::Kind::Table) places_[index] = const_cast<std::byte*>(program.tables[index].data());
    }
}

Frame::~Frame() {
    for (lay::Array& local : local_arrays_) lay::detail::release(local);
}

bool Frame::run_entry(void** arguments) {
    if (!program_.is_memory_ir) {
        void** next = arguments;
        for (const StorageId parameter : program_.function->parameters) places_[index_of(parameter)] = *next++;
    }
    return run_function({reinterpret_cast<Bits>(&context_), reinterpret_cast<Bits>(arguments)});
}

bool Frame::run_function(std::initializer_list<Bits> signature) {
    const Bits* next = signature.end() - program_.body.arguments.size();
    for (const Slot slot : program_.body.arguments) slots_[slot] = *next++;
    return run(program_.body) != Ending::Fail;
}

Frame::Ending Frame::run(const Block& block) {
    for (const Instruction* next = block.instructions.data();; ++next) {
        const Opcode code = next->code;
        if (code <= Opcode::RsqrtEstimate) {
            compute(*next);
        } else if (code <= Opcode::Concat) {
            rearrange_lanes(*next);
        } else if (code <= Opcode::Chunks) {
            if (const Ending ending = run_control(*next); ending != Ending::Yield) return ending;
        } else if (code <= Opcode::Leave) {
            send(next->operands);
            leaving_ = next->op->label;
            return code == Opcode::Yield ? Ending::Yield : Ending::Leave;
        } else if (!perform(*next)) {
            return Ending::Fail;
        }
    }
}

void Frame::send(std::span<const Slot> from) {
    Bits* next = transfer_.data();
    for (const Slot slot : from) *next++ = slots_[slot];
}

void Frame::receive(std::span<const Slot> to) {
    const Bits* next = transfer_.data();
    for (const Slot slot : to) slots_[slot] = *next++;
}

Frame::Ending Frame::run_control(const Instruction& instruction) {
    Ending ending = Ending::Yield;
    switch (instruction.code) {
        case Opcode::If: ending = run(instruction.blocks[slots_[instruction.a] != 0 ? 0 : 1]); break;
        case Opcode::For: ending = run_for(instruction); break;
        case Opcode::Chunks: ending = run_chunks(instruction); break;
        case Opcode::Loop:
            send(instruction.operands);
            while (ending == Ending::Yield) {
                receive(instruction.blocks[0].arguments);
                ending = run(instruction.blocks[0]);
            }
            break;
        default:
            ending = run(instruction.blocks[0]);
            if (ending == Ending::Leave && leaving_ == instruction.op->label) ending = Ending::Yield;
    }
    if (ending == Ending::Yield) receive(instruction.results);
    return ending;
}

Frame::Ending Frame::run_for(const Instruction& instruction) {
    const Block& body = instruction.blocks[0];
    const auto carried = std::span(body.arguments).subspan(1);
    const auto end = static_cast<std::int64_t>(slots_[instruction.b]);
    send(std::span(instruction.operands).subspan(2));
    for (auto index = static_cast<std::int64_t>(slots_[instruction.a]); index < end; ++index) {
        slots_[body.arguments[0]] = index;
        receive(carried);
        if (const Ending ending = run(body); ending != Ending::Yield) return ending;
    }
    return Ending::Yield;
}

Frame::Ending Frame::run_chunks(const Instruction& instruction) {
    const Block& body = instruction.blocks[0];
    const auto chunks = static_cast<std::int64_t>(slots_[instruction.a]);
    for (std::int64_t chunk = 0; chunk < chunks; ++chunk) {
        slots_[body.arguments[0]] = chunk;
        slots_[body.arguments[1]] = worker_of(chunk, chunks, static_cast<std::int64_t>(slots_[instruction.b]));
        if (const Ending ending = run(body); ending != Ending::Yield) return ending;
    }
    return Ending::Yield;
}

bool Frame::call_chunks(const Instruction& instruction) {
    const Program& body = *reinterpret_cast<const Program*>(slots_[instruction.a]);
    const auto chunks = static_cast<std::int64_t>(slots_[instruction.c]);
    const auto workers = static_cast<std::int64_t>(slots_[instruction.operands[3]]);
    for (std::int64_t chunk = 0; chunk < chunks; ++chunk) {
        lay::Context inner;
        if (!Frame(programs_, body, inner)
                 .run_function({reinterpret_cast<Bits>(&inner), slots_[instruction.b], static_cast<Bits>(chunk),
                                worker_of(chunk, chunks, workers)})) {
            context_.error = inner.error;
            return false;
        }
    }
    return true;
}

void Frame::compute(const Instruction& instruction) {
    Bits* const out = slots_ + instruction.out;
    if (instruction.code == Opcode::Constant) {
        for (int lane = 0; lane < instruction.type.lanes; ++lane) out[lane] = instruction.op->immediate;
        return;
    }
    const Scalar result = instruction.type.scalar;
    const Scalar operand = instruction.operand.scalar;
    if (instruction.code == Opcode::Bitcast && instruction.operand.lanes != instruction.type.lanes) {
        const Bits* const in = slots_ + instruction.a;
        const int step = std::min(bit_size(operand), bit_size(result));
        for (int lane = 0; lane < instruction.type.lanes; ++lane) {
            Bits bits = 0;
            for (int done = 0; done < bit_size(result); done += step) {
                const int at = lane * bit_size(result) + done;
                bits |= (in[at / bit_size(operand)] >> at % bit_size(operand) & low_bits(step)) << done;
            }
            out[lane] = wrap(result, bits);
        }
        return;
    }
    for (int lane = 0; lane < instruction.type.lanes; ++lane) {
        // An operand that is lacking reads some slot in range, and is ignored.
        const Bits a = slots_[instruction.a + lane];
        const Bits b = slots_[instruction.b + lane];
        if (program_.is_memory_ir) require_defined(*program_.function, *instruction.op, result, operand, a, b);
        out[lane] = evaluate(instruction.code, result, operand, a, b, slots_[instruction.c + lane]);
    }
}

void Frame::rearrange_lanes(const Instruction& instruction) {
    Bits* const out = slots_ + instruction.out;
    const Bits* const in = slots_ + instruction.a;
    const int lanes = instruction.type.lanes;
    const auto immediate = static_cast<Bits>(instruction.op->immediate);
    switch (instruction.code) {
        case Opcode::Splat: std::fill_n(out, lanes, *in); break;
        case Opcode::Ramp:
            for (int lane = 0; lane < lanes; ++lane) out[lane] = wrap(instruction.type.scalar, *in + immediate * lane);
            break;
        case Opcode::Lanes: std::copy_n(instruction.op->numbers.begin(), lanes, out); break;
        case Opcode::Shuffle:
            for (int lane = 0; lane < lanes; ++lane) {
                const std::int64_t source = instruction.op->numbers[lane];
                out[lane] = source < lanes ? in[source] : slots_[instruction.b + source - lanes];
            }
            break;
        case Opcode::Half: std::copy_n(in + immediate * lanes, lanes, out); break;
        case Opcode::Concat: std::copy_n(slots_ + instruction.b, lanes / 2, std::copy_n(in, lanes / 2, out)); break;
        default: {
            Bits bits = 0;
            for (int lane = 0; lane < instruction.operand.lanes; ++lane) bits |= in[lane] << (lane % 64);
            *out = instruction.code == Opcode::Any ? bits != 0 : bits;
        }
    }
}

}  // namespace layc::interp
