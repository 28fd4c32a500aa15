#pragma once

#include "driver/library/tuning/outcome.hpp"

namespace layc::driver {

using Seconds = std::chrono::duration<double>;
/// What follows `layout Name =`, by name.
using LayoutTexts = std::map<std::string, std::string>;

struct TuneRequest {
    RunRequest run;
    Seconds budget{30};
    /// Told how much of the work is done, from 0 to 1. It may be empty.
    std::function<void(double fraction)> progress;
};

/// Measures one kernel on one set of data under many layouts, within a budget.
class Bench {
public:
    /// The program must outlive this. Its layouts are not chosen yet.
    Bench(const Program& program, const TuneRequest& request);

    const ir::Kernel& kernel() const { return kernel_; }
    const RunRequest& request() const { return request_; }
    /// The named array types that the kernel uses.
    const std::vector<int>& types() const { return types_; }
    /// Their layouts in a module that has chosen them.
    std::vector<reports::LayoutPanel> panels(const ir::Module& chosen) const;

    /// Runs it for its share of the time that is left for this many trials. The first trial is the reference for all
    /// others. A failure of that one is thrown, and of the others recorded.
    reports::Trial measure(const LayoutTexts& layouts, std::size_t trials_left);

    Seconds time_left() const { return deadline_ - Clock::now(); }
    /// Whether a trial like the last would end within the budget.
    bool has_time() const { return time_left() > least_trial_time_; }

private:
    using Clock = std::chrono::steady_clock;

    void run(const LayoutTexts& layouts, Seconds share, reports::Trial& trial);

    const Program& program_;
    const ir::Kernel& kernel_;
    RunRequest request_;
    std::function<void(double)> progress_;
    Seconds budget_;
    std::chrono::time_point<Clock, Seconds> deadline_;
    std::vector<int> types_;
    std::optional<Outcome> reference_;
    Seconds least_trial_time_{0};
    double trials_done_ = 0;
};

/// Of a module whose layouts are chosen.
LayoutTexts layout_texts(const ir::Module& module);

}  // namespace layc::driver
