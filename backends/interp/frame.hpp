#pragma once

#include <lay/context.hpp>

#include <memory>
#include <span>
#include <vector>

#include "backends/interp/program.hpp"

namespace layc::interp {

/// One run of one function: its values, and the memory of its own storages.
class Frame {
public:
    /// `programs` are the module's, which FunctionAddress names.
    Frame(std::span<const Program> programs, const Program& program, lay::Context& context);
    Frame(const Frame&) = delete;
    Frame& operator=(const Frame&) = delete;
    ~Frame();

    bool run_entry(void** arguments);

private:
    /// How a block ended. A Yield or Leave has put its values in `transfer_`.
    enum class Ending { Yield, Leave, Fail };

    bool run_function(std::initializer_list<ir::Bits> signature);
    Ending run(const Block& block);
    Ending run_control(const Instruction& instruction);
    Ending run_for(const Instruction& instruction);
    Ending run_chunks(const Instruction& instruction);
    void send(std::span<const Slot> from);
    void receive(std::span<const Slot> to);

    void compute(const Instruction& instruction);
    void rearrange_lanes(const Instruction& instruction);

    // These return false after a run error.
    bool access(const Instruction& instruction);
    bool reshape(const Instruction& instruction);
    bool change_arena(const Instruction& instruction);
    bool perform(const Instruction& instruction);
    bool fail(const std::string& format, ir::Bits a = 0, ir::Bits b = 0, ir::Bits c = 0);
    /// Null after a run error.
    std::byte* locate(const Instruction& instruction, int lane);

    void declare(ir::StorageId local);
    void access_memory(const Instruction& instruction);
    ir::Bits call(const Instruction& instruction);
    bool call_chunks(const Instruction& instruction);
    std::byte* reserve(std::int64_t bytes);
    lay::Array& array(ir::StorageId id) { return *static_cast<lay::Array*>(places_[ir::index_of(id)]); }

    std::span<const Program> programs_;
    const Program& program_;
    lay::Context& context_;
    std::vector<ir::Bits> values_;
    ir::Bits* slots_;
    std::vector<ir::Bits> transfer_;
    ir::Label leaving_ = ir::Label::None;
    /// For each storage, its lay::Array or its scalars.
    std::vector<void*> places_;
    std::vector<lay::Array> local_arrays_;
    std::vector<std::unique_ptr<std::byte[]>> memory_;
};

}  // namespace layc::interp
