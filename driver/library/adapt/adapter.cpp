#include "driver/library/adapt/adapter.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <limits>

#include "driver/library/errors.hpp"
#include "frontend/deep_stack.hpp"

namespace layc::driver {
namespace {

/// The part of a run that may go on looking for a gain of which there is no sign.
constexpr double speculation = 0.025;
/// And the part that may go on checking a gain of which there is.
constexpr double checking = 0.06;
/// A run of unknown length is taken to go on for this many times as long as it has.
constexpr double open_horizon = 4;
/// Estimates are rough, so a gain must be this many times its cost.
constexpr double safety = 2;
/// Of a kernel in the running time, to be worth a layout; and of a gain in the time to come.
constexpr double least_share = 0.05;
constexpr double least_gain = 0.1;
/// A layout proves slower beyond this factor.
constexpr double slowdown_tolerance = 1.05;
constexpr std::size_t least_samples = 2;
constexpr std::size_t most_samples = 5;
/// Shorter steps cannot be timed, and cost more to start.
constexpr double least_step_time = 1e-3;
constexpr double review_spacing = 1.25;

// What work is taken to cost. Compiler's work is in multiples of the time that the first build took.
constexpr double forecast_cost = 0.15;
constexpr double instrumenting_cost = 2.5;
constexpr double switching_cost = 2;
constexpr double counting_slowdown = 4;
constexpr double converted_bytes_per_second = 1.5e9;
constexpr double cycles_per_second = 2.5e9;

double total_elements(const std::map<int, std::int64_t>& elements) {
    double total = 1;
    for (const auto& [type, count] : elements) total += static_cast<double>(count);
    return total;
}

}  // namespace

void Adapter::Rates::add(double rate) {
    if (latest.size() == most_samples) latest.pop_front();
    latest.push_back(rate);
}

double Adapter::Rates::median() const {
    std::vector<double> sorted(latest.begin(), latest.end());
    std::ranges::sort(sorted);
    // The lower of two, since a first step also pays for page faults and for what precedes its loop.
    return sorted.empty() ? 0 : sorted[(sorted.size() - 1) / 2];
}

double Adapter::History::pass_time() const { return before.median() * total_elements(elements); }

Adapter::Adapter(const Variants& variants, AdaptOptions options, Compile compile, std::shared_ptr<const Build> first,
                 double compile_time)
    : variants_(variants),
      options_(std::move(options)),
      compile_(std::move(compile)),
      compile_time_(compile_time),
      first_(std::move(first)),
      current_(first_) {}

std::shared_ptr<const Build> Adapter::current() const {
    const std::scoped_lock lock(mutex_);
    return phase_ == Phase::Switching ? first_ : current_;
}

Adapter::Step Adapter::plan(const Outlook& outlook) {
    const std::scoped_lock lock(mutex_);
    const std::string& kernel = outlook.kernel;
    const bool rounds = variants_.rounds_by_layout(kernel);
    const std::set<int>& pinned = rounds ? variants_.types_of(kernel) : outlook.pinned;
    if (rounds && !pinned.empty() && explained_.insert(kernel).second) {
        options_.log(
            fmt::format("not adapting '{}': another layout could change the last bits of its parallel sum of "
                        "floats; declare the kernel `fast` to allow that",
                        kernel));
    }
    pinned_.insert(pinned.begin(), pinned.end());
    History& history = histories_[kernel];
    history.elements = outlook.elements;
    if (!rounds) review(outlook);

    const auto has_changed = [&](int type) { return adapted_ && adapted_->kinds[type] != first_->kinds[type]; };
    const bool needs_first = std::ranges::any_of(pinned, has_changed);
    if (needs_first && current_ != first_) go_back(fmt::format("a call of '{}' needs it", kernel));

    Step step{rounds ? first_ : current_, nullptr, std::numeric_limits<std::int64_t>::max()};
    if (!rounds && !needs_first) step.fallback = current_ == first_ ? adapted_ : first_;
    if (phase_ == Phase::Sampling && busy_.contains(kernel) && !history.counters) step.build = instrumented_;
    if (phase_ != Phase::Settled && variants_.pass_loop(kernel) != nullptr) {
        const double time = std::max(least_step_time, phase_ == Phase::Watching ? deadline_ - running_time_ : 0);
        const double passes = history.pass_time() > 0 && !options_.always ? time / history.pass_time() : 0;
        step.passes = 1 + static_cast<std::int64_t>(std::min(passes, 1e15));
    }
    return step;
}

void Adapter::review(const Outlook& outlook) {
    try {
        if (phase_ == Phase::Sampling) finish_sampling();
        if (phase_ == Phase::Watching && running_time_ >= deadline_) decide(outlook);
    } catch (const std::bad_alloc&) {
        phase_ = Phase::Settled;
    } catch (const std::system_error&) {
        // There is no memory for the compiler's stack.
        phase_ = Phase::Settled;
    }
}

std::set<std::string> Adapter::busy_kernels() const {
    std::set<std::string> busy;
    double total = 0;
    for (const auto& [kernel, history] : histories_) {
        if (history.before.latest.size() < least_samples || variants_.rounds_by_layout(kernel)) continue;
        total += history.time;
        const auto is_open = [&](int type) { return !pinned_.contains(type) && variants_.opened(type); };
        if (std::ranges::any_of(variants_.types_of(kernel), is_open)) busy.insert(kernel);
    }
    std::erase_if(busy, [&](const std::string& kernel) { return histories_.at(kernel).time < least_share * total; });
    return busy;
}

void Adapter::decide(const Outlook& outlook) {
    if (options_.always) {
        if (variants_.types_of(outlook.kernel).empty()) return;
        busy_ = {outlook.kernel};
        if (!has_sampled_ && (outlook.is_open || outlook.passes_left > 1)) return start_sampling();
        if (!has_sampled_) spend([&] { forecast_ = forecast(variants_, busy_, pinned_, {}); });
        return forecast_->recipe.requests.empty() ? void(phase_ = Phase::Settled) : start_switching();
    }
    if (histories_[outlook.kernel].before.latest.size() < least_samples) return;
    deadline_ = running_time_ * review_spacing;

    const double sure_time =
        compile_time_ + running_time_ + outlook.passes_left * histories_[outlook.kernel].pass_time();
    const auto can_spare = [&](double time) { return spent_time_ + time <= speculation * sure_time; };
    if (std::set<std::string> busy = busy_kernels(); !std::ranges::includes(busy_, busy)) {
        if (!can_spare(forecast_cost * compile_time_)) return;
        busy_ = std::move(busy);
        has_sampled_ = false;
        spend([&] { forecast_ = forecast(variants_, busy_, pinned_, {}); });
    }
    if (!forecast_) return;

    double sampling_time = (instrumenting_cost + forecast_cost) * compile_time_;
    double time_to_come = 0;
    for (const std::string& kernel : busy_) {
        sampling_time += counting_slowdown * histories_[kernel].pass_time();
        time_to_come += expected_time(kernel, outlook);
    }
    const double gain = expected_gain(outlook);
    const bool is_large = gain > least_gain * time_to_come;
    // A profile may find a better layout, or that the gain is not there.
    const bool affords_sample =
        gain > safety * (switching_time() + sampling_time) && sampling_time < checking * time_to_come;
    if (!has_sampled_ && (can_spare(sampling_time) || (is_large && affords_sample))) return start_sampling();
    if (is_large && gain > safety * switching_time()) start_switching();
}

double Adapter::expected_time(const std::string& kernel, const Outlook& outlook) const {
    const History& history = histories_.at(kernel);
    const double known = kernel == outlook.kernel ? outlook.passes_left : 0;
    return history.pass_time() * std::max(known, outlook.is_open ? open_horizon * history.passes : 0);
}

double Adapter::expected_gain(const Outlook& outlook) const {
    double gain = 0;
    for (const auto& [kernel, cost] : forecast_->costs) {
        const History& history = histories_.at(kernel);
        if (cost.before <= 0 || history.pass_time() <= 0) continue;
        // Without counts, a pass is taken to visit each element once.
        const double passes = has_sampled_ ? history.counted_passes : cost.visits / total_elements(history.elements);
        // The rest of the time goes on arithmetic, which stays.
        const double share_of_accesses = std::min(1.0, cost.before / passes / cycles_per_second / history.pass_time());
        gain += expected_time(kernel, outlook) * share_of_accesses * (1 - cost.after / cost.before);
    }
    return gain;
}

double Adapter::switching_time() const {
    double bytes = 0;
    for (const auto& [type, request] : forecast_->recipe.requests) {
        std::int64_t most = 0;
        for (const auto& [kernel, history] : histories_) {
            if (history.elements.contains(type)) most = std::max(most, history.elements.at(type));
        }
        bytes += static_cast<double>(most) * variants_.first_types()[type].layout.bytes_per_element();
    }
    return switching_cost * compile_time_ + bytes / converted_bytes_per_second;
}

void Adapter::spend(const std::function<void()>& work) {
    const double start = options_.clock();
    frontend::run_with_deep_stack(work);
    spent_time_ += options_.clock() - start;
}

void Adapter::start_sampling() {
    spend([&] { instrumented_ = compile_({.kernels = busy_, .is_instrumented = true}); });
    for (auto& [kernel, history] : histories_) history.counters.reset();
    phase_ = Phase::Sampling;
    // A kernel that was busy may never be called again.
    deadline_ = 2 * running_time_;
}

void Adapter::finish_sampling() {
    std::set<std::string> sampled;
    std::vector<ir::Counters> counters;
    for (const auto& [kernel, history] : histories_) {
        if (history.counters) sampled.insert(kernel), counters.push_back(*history.counters);
    }
    if (sampled.empty() || (sampled != busy_ && running_time_ < deadline_)) return;
    instrumented_.reset();
    spend([&] { forecast_ = forecast(variants_, sampled, pinned_, counters); });
    has_sampled_ = true;
    phase_ = Phase::Watching;
    deadline_ = 0;
}

void Adapter::start_switching() {
    Recipe& recipe = forecast_->recipe;
    std::erase_if(recipe.requests, [&](const auto& request) { return pinned_.contains(request.first); });
    if (recipe.requests.empty()) return;
    spend([&] { adapted_ = compile_(recipe); });
    current_ = adapted_;
    phase_ = Phase::Switching;
}

std::string Adapter::changed_names() const {
    std::vector<std::string> names;
    for (const auto& [type, request] : forecast_->recipe.requests) names.push_back(first_->kinds[type]->name());
    return listed(names);
}

void Adapter::converted(const Step& step) {
    const std::scoped_lock lock(mutex_);
    if (phase_ != Phase::Switching || step.build != adapted_) return;
    phase_ = options_.always ? Phase::Settled : Phase::OnTrial;
    std::vector<std::string> changes;
    for (const auto& [type, request] : forecast_->recipe.requests) {
        changes.push_back(fmt::format("{} from `{}` to `{}`", first_->kinds[type]->name(),
                                      first_->kinds[type]->layout_text(), adapted_->kinds[type]->layout_text()));
    }
    options_.log("adapted the layout of " + listed(changes));
}

void Adapter::could_not_convert(const Step& step, const std::string& reason) {
    const std::scoped_lock lock(mutex_);
    if (step.build != current_ || !step.fallback) return;
    if (current_ == adapted_) return go_back(reason);
    options_.log(fmt::format("keeping the new layout of {} after all: {}", changed_names(), reason));
    current_ = adapted_;
}

void Adapter::go_back(const std::string& reason) {
    options_.log(fmt::format("{} the first layout of {}: {}", phase_ == Phase::Switching ? "keeping" : "going back to",
                             changed_names(), reason));
    current_ = first_;
    phase_ = Phase::Settled;
}

void Adapter::record(const Outlook& outlook, const Build& build, double time, std::int64_t passes,
                     std::optional<ir::Counters> counters) {
    const std::scoped_lock lock(mutex_);
    if (phase_ == Phase::Settled) return;
    History& history = histories_[outlook.kernel];
    const auto count = static_cast<double>(std::max<std::int64_t>(passes, 1));
    history.passes += count;
    if (counters) {
        spent_time_ += time;
        // The sample stands for all passes so far, so that kernels weigh as much as they have run.
        const auto factor = static_cast<std::uint64_t>(history.passes / count);
        for (std::uint64_t& sum : counters->sums) sum *= factor;
        history.counted_passes = count * static_cast<double>(factor);
        history.counters = std::move(counters);
        return;
    }
    running_time_ += time;
    history.time += time;
    (&build == first_.get() ? history.before : history.on_trial).add(time / count / total_elements(outlook.elements));
    if (phase_ == Phase::OnTrial && history.on_trial.latest.size() == most_samples && busy_.contains(outlook.kernel))
        judge_trial();
}

void Adapter::judge_trial() {
    double before = 0;
    double after = 0;
    for (const auto& [kernel, history] : histories_) {
        if (history.on_trial.latest.size() < least_samples || history.before.median() <= 0) continue;
        before += history.passes * history.pass_time();
        after += history.passes * history.pass_time() * history.on_trial.median() / history.before.median();
    }
    if (after > slowdown_tolerance * before)
        go_back(fmt::format("the new one took {:.2f} times as long", after / before));
    phase_ = Phase::Settled;
}

}  // namespace layc::driver
