#pragma once

#include <deque>

#include "driver/library/array_argument.hpp"
#include "driver/library/engine.hpp"

namespace layc::driver {

/// The part of a KernelRun that differs if layouts may change: it has the kernel, and takes over the arrays.
class AdaptiveRun {
public:
    /// The program has just one kernel, and has chosen its layouts.
    AdaptiveRun(Program& program, int threads, const AdaptOptions& options);

    /// One for each parameter, in order. The value must outlive this.
    void add(Value& value) { arguments_.emplace_back(&value); }
    void add(ArrayArgument& filled);

    /// Keeps the arrays that the kernel can change, so that each of this many calls starts with the same.
    void expect_calls(std::int64_t calls);
    void restore();
    void call(Value* result, std::FILE* output);

    /// After the last call.
    void with_view(std::size_t position, const std::function<void(const formats::ArrayView&)>& use);

private:
    /// Why no layout can change in this many calls, or nothing.
    std::string obstacle(std::int64_t calls) const;

    ir::Kernel kernel_;
    AdaptOptions options_;
    Engine engine_;
    std::deque<LiveArray> arrays_;
    std::vector<std::variant<Value*, LiveArray*>> arguments_;
    std::map<LiveArray*, LiveArray> saved_;
    std::int64_t calls_left_ = 1;
};

}  // namespace layc::driver
