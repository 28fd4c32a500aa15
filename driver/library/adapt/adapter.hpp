// Decides, from the times that kernels take, when to profile them, and when to change their layouts.
#pragma once

#include <deque>
#include <mutex>

#include "driver/library/adapt/forecast.hpp"
#include "driver/library/adapt/options.hpp"
#include "driver/library/build.hpp"

namespace layc::driver {

/// A step is a call or, where a kernel has a pass loop, some of its passes. Times are in seconds. Layouts change at
/// most once, and perhaps back. Several threads may use it at once.
class Adapter {
public:
    using Compile = std::function<std::shared_ptr<const Build>(const Recipe&)>;

    /// What a step is about to work on, and what is known to come after.
    struct Outlook {
        std::string kernel;
        /// Of its arrays, by their type.
        std::map<int, std::int64_t> elements;
        std::set<int> pinned;
        double passes_left = 0;
        /// More passes than those may come.
        bool is_open = false;
    };

    struct Step {
        std::shared_ptr<const Build> build;
        /// For when the arrays cannot be given the layouts of the other. It may be null.
        std::shared_ptr<const Build> fallback;
        std::int64_t passes = 0;
    };

    /// The variants must outlive this.
    Adapter(const Variants& variants, AdaptOptions options, Compile compile, std::shared_ptr<const Build> first,
            double compile_time);

    /// This is where the time goes that deciding and compiling take.
    Step plan(const Outlook& outlook);
    /// The arrays of a step now have its layouts, or could not be given them.
    void converted(const Step& step);
    void could_not_convert(const Step& step, const std::string& reason);
    /// The counters are those that an instrumented step filled.
    void record(const Outlook& outlook, const Build& build, double time, std::int64_t passes,
                std::optional<ir::Counters> counters);

    std::shared_ptr<const Build> current() const;
    const AdaptOptions& options() const { return options_; }

private:
    enum class Phase { Watching, Sampling, Switching, OnTrial, Settled };

    /// The last few times for one element in one pass.
    struct Rates {
        std::deque<double> latest;

        void add(double rate);
        double median() const;
    };

    struct History {
        double time = 0;
        double passes = 0;
        /// In its last step.
        std::map<int, std::int64_t> elements;
        Rates before;
        Rates on_trial;
        std::optional<ir::Counters> counters;
        /// Those that the counters stand for.
        double counted_passes = 0;

        double pass_time() const;
    };

    void review(const Outlook& outlook);
    void decide(const Outlook& outlook);
    std::set<std::string> busy_kernels() const;
    double expected_gain(const Outlook& outlook) const;
    double expected_time(const std::string& kernel, const Outlook& outlook) const;
    double switching_time() const;
    void start_sampling();
    void finish_sampling();
    void start_switching();
    void judge_trial();
    void go_back(const std::string& reason);
    /// Runs it on a deep stack, and charges its time to adapting.
    void spend(const std::function<void()>& work);
    std::string changed_names() const;

    const Variants& variants_;
    AdaptOptions options_;
    Compile compile_;
    double compile_time_;

    mutable std::mutex mutex_;
    Phase phase_ = Phase::Watching;
    std::shared_ptr<const Build> first_;
    std::shared_ptr<const Build> instrumented_;
    std::shared_ptr<const Build> adapted_;
    std::shared_ptr<const Build> current_;
    std::map<std::string, History> histories_;
    std::set<int> pinned_;
    std::set<std::string> explained_;
    /// The kernels that the forecast is for.
    std::set<std::string> busy_;
    std::optional<Forecast> forecast_;
    bool has_sampled_ = false;
    /// In kernels, and in deciding.
    double running_time_ = 0;
    double spent_time_ = 0;
    /// The running time at which the phase next has a decision to make.
    double deadline_ = 0;
};

}  // namespace layc::driver
