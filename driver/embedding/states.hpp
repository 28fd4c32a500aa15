// What the handles of <lay/jit.hpp> refer to, and what their functions share.
#pragma once

#include <lay/jit.hpp>

#include <shared_mutex>

#include "driver/library/engine.hpp"

namespace lay::jit {

namespace driver = layc::driver;
namespace ir = layc::ir;

struct Array::State {
    /// Its module's, which need not last.
    std::shared_ptr<const void> identity;
    /// Index into that module's array types.
    int type;
    driver::LiveArray live;
    /// Of the user's memory, if it lies in that.
    std::vector<std::span<const std::byte>> bound = {};
    bool is_const = false;
    std::shared_mutex mutex = {};

    /// After checking the user's memory, which may have changed.
    std::shared_ptr<driver::LiveArray::Contents> valid_contents() const;
};

struct Module::State {
    State(const driver::Program& program, const Options& options);

    /// Throws unless there is one of this name.
    int find_type(std::string_view name) const;
    std::shared_ptr<Array::State> hold(int type, std::shared_ptr<const driver::ArrayKind> kind,
                                       driver::HostArray memory) const;

    std::shared_ptr<const void> identity = std::make_shared<char>();
    ir::Machine machine;
    int threads;
    std::FILE* output;
    std::vector<Diagnostic> warnings;
    std::vector<ir::Record> records;
    /// Both in the same order.
    std::vector<ir::Kernel> signatures;
    std::vector<Kernel> kernels;
    std::map<std::string, int> types;
    driver::Engine engine;
};

Diagnostic diagnostic_of(const driver::Finding& finding);
/// Of the exception that is being handled.
Error current_error();

template <class Work, class T = std::invoke_result_t<Work>>
Result<T> guarded(const Work& work) {
    try {
        if constexpr (std::is_void_v<T>) {
            return work(), Result<void>();
        } else {
            return work();
        }
    } catch (const std::exception&) {
        return current_error();
    }
}

Number number_in(ir::Scalar scalar, ir::Bits bits);
/// Throws unless it fits. The message names the place.
ir::Bits bits_for(ir::Scalar scalar, const Number& number, const std::string& place);

/// Throws unless they suit the type.
void check_extents(const driver::ArrayKind& kind, const std::vector<std::int64_t>& extents);
bool overlap(std::span<const std::byte> first, std::span<const std::byte> second);

}  // namespace lay::jit
