#include "driver/library/tuning/bench.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>

#include "driver/library/errors.hpp"

namespace layc::driver {
namespace {

/// More runs, or more time, seldom lower the best time.
constexpr std::size_t enough_runs = 7;
constexpr Seconds enough_time{0.2};

/// A stream into memory.
class Transcript {
public:
    Transcript() : stream_(open_memstream(&text_, &size_)) {
        if (stream_ == nullptr) throw std::bad_alloc();
    }
    Transcript(const Transcript&) = delete;
    Transcript& operator=(const Transcript&) = delete;
    ~Transcript() { std::fclose(stream_), std::free(text_); }

    std::FILE* stream() const { return stream_; }
    std::string text() const {
        if (std::fflush(stream_) != 0) throw std::bad_alloc();
        return {text_, size_};
    }

private:
    char* text_ = nullptr;
    std::size_t size_ = 0;
    std::FILE* stream_;
};

}  // namespace

Bench::Bench(const Program& program, const TuneRequest& request)
    : program_(program),
      kernel_(program.select_kernel(request.run.kernel)),
      request_(request.run),
      progress_(request.progress),
      budget_(request.budget),
      deadline_(Clock::now() + request.budget) {
    const ir::Module& module = program.module();
    const std::vector<ir::Storage>& storages = module.find_function(kernel_.function)->storages;
    for (int type = 0; type < std::ssize(module.array_types); ++type) {
        const bool is_used = std::ranges::count(storages, type, &ir::Storage::array_type) > 0;
        if (is_used && !module.array_types[type].name.empty()) types_.push_back(type);
    }
    if (types_.empty()) {
        throw Error(
            fmt::format("the kernel '{}' uses no named array type, so it has no layout to tune; declare one, as in "
                        "'array Bodies: Body[];'",
                        kernel_.name));
    }
    for (const ir::Kernel::Parameter& parameter : kernel_.parameters) {
        if (parameter.array_type && parameter.is_mut) request_.inspected.push_back(parameter.field.name);
    }
    if (!request_.loaded) request_.loaded = std::make_shared<LoadedFiles>();
}

reports::Trial Bench::measure(const LayoutTexts& layouts, std::size_t trials_left) {
    const auto left = static_cast<double>(trials_left);
    if (progress_ && has_time()) progress_(std::max(1 - time_left() / budget_, trials_done_ / (trials_done_ + left)));
    ++trials_done_;
    reports::Trial trial;
    const auto fail = [&](const std::string& message) {
        if (!reference_) throw;
        trial.failure = message.substr(0, message.find('\n'));
        trial.is_acceptable = false;
    };
    try {
        run(layouts, time_left() / left, trial);
    } catch (const Error& error) {
        fail(error.what());
    } catch (const formats::Error& error) {
        fail(error.what());
    }
    return trial;
}

void Bench::run(const LayoutTexts& layouts, Seconds share, reports::Trial& trial) {
    const auto start = Clock::now();
    std::vector<std::string> replacements;
    for (const auto& [name, text] : layouts) {
        replacements.push_back(fmt::format("{} = {}", name, text));
        trial.declarations += fmt::format("layout {};\n", replacements.back());
    }
    Program candidate = program_.with_layouts(replacements);
    KernelRun run(candidate, request_);
    trial.layouts = panels(candidate.module());

    const auto ready = Clock::now();
    const Transcript transcript;
    const std::vector<Milliseconds> times =
        run.call_while(transcript.stream(), [&](const std::vector<Milliseconds>& so_far) {
            const auto now = Clock::now();
            if (time_left() < so_far.back()) return false;
            // The first runs pay for page faults and for starting threads.
            if (so_far.size() < 3) return true;
            return now - start < share && (so_far.size() < enough_runs || now - ready < enough_time);
        });
    const Seconds repeating = Clock::now() - ready - times.front();
    trial.runs = times.size();
    trial.milliseconds = std::max(std::ranges::min(times).count(), 1e-6);

    Outcome outcome = read_outcome(run, request_.inspected, transcript.text());
    if (reference_) {
        trial.deviation = deviation_of(outcome, *reference_);
    } else {
        reference_ = std::move(outcome);
    }
    least_trial_time_ = Clock::now() - start - repeating;
}

std::vector<reports::LayoutPanel> Bench::panels(const ir::Module& chosen) const {
    std::vector<reports::LayoutPanel> panels;
    panels.reserve(types_.size());
    for (const int type : types_)
        panels.push_back({chosen.array_types[type].name, type, chosen.array_types[type].layout});
    return panels;
}

LayoutTexts layout_texts(const ir::Module& module) {
    LayoutTexts texts;
    for (const ir::ArrayType& type : module.array_types) {
        if (!type.name.empty()) texts[type.name] = to_string(type.request, module.records, type.element);
    }
    return texts;
}

}  // namespace layc::driver
