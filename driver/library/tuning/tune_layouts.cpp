#include "driver/library/tuning/tune_layouts.hpp"

#include <algorithm>

#include "driver/library/record_profile.hpp"
#include "passes/layout_selection/layout_space.hpp"
#include "passes/layout_selection/select_layouts.hpp"

namespace layc::driver {
namespace {

/// For each array type.
constexpr std::size_t best_alternatives = 8;
/// Enough that the ranking reaches the plain layouts of every array type.
constexpr std::size_t ranked_candidates = 1024;
/// How many times longer than a plain run an instrumented one may take.
constexpr double profiling_slowdown = 20;
/// The fastest few are measured again if they are this close, since one of them may have met a busy machine.
constexpr std::size_t most_finalists = 3;
constexpr double finalist_margin = 1.25;

/// From the declarations of a RankedLayouts, each of which starts a line.
LayoutTexts split_declarations(const std::string& declarations) {
    constexpr std::string_view keyword = "\nlayout ";
    constexpr std::string_view equals = " = ";
    const std::string lines = "\n" + declarations;
    LayoutTexts texts;
    for (std::size_t at = lines.find(keyword); at != std::string::npos;) {
        const std::size_t name = at + keyword.size();
        const std::size_t text = lines.find(equals, name) + equals.size();
        at = lines.find(keyword, text);
        texts[lines.substr(name, text - equals.size() - name)] = lines.substr(text, lines.rfind(';', at) - text);
    }
    return texts;
}

/// The model's next best for one array type, and then the plainest, in case it is wrong about them all.
std::vector<std::string> alternatives_for(const std::string& name, const std::vector<passes::RankedLayouts>& ranking) {
    const std::string choice = split_declarations(ranking.front().text).at(name);
    std::vector<std::string> texts;
    for (const passes::RankedLayouts& ranked : ranking) {
        std::string text = split_declarations(ranked.text).at(name);
        if (text == choice || std::ranges::count(texts, text) > 0) continue;
        if (texts.size() < best_alternatives || ranked.is_uniform) texts.push_back(std::move(text));
    }
    return texts;
}

/// Whether the language lets the kernel's results depend on the layout, as far as its operations show.
bool may_round_differently(const ir::Function& function) {
    bool found = false;
    walk(function.body, [&](const ir::Op& op) {
        found |= op.fast || op.unordered ||
                 (op.code == ir::Opcode::Accumulate && is_float(function.type(op.stored()).scalar));
    });
    return found;
}

class Tuner {
public:
    Tuner(const Program& program, const TuneRequest& request)
        : program_(program), bench_(program, request), tuning_{bench_.kernel().name} {}

    reports::Tuning run() {
        Program untuned = program_.with_layouts({});
        untuned.choose_layouts();
        try_out(layout_texts(untuned.module()), best_alternatives + most_finalists);
        const std::vector<LayoutTexts> changes = promising_changes();
        for (std::size_t at = 0; at < changes.size(); ++at) {
            // Gains in different array types add up.
            LayoutTexts layouts = changes[at];
            layouts.insert(tried_[tuning_.winner].begin(), tried_[tuning_.winner].end());
            if (std::ranges::count(tried_, layouts) > 0) continue;
            bench_.has_time() ? try_out(layouts, changes.size() - at + most_finalists) : void(++tuning_.skipped);
        }
        measure_finalists_again();
        for (const int index : bench_.types()) {
            const ir::ArrayType& type = program_.module().array_types[index];
            if (passes::leaves_no_choice(type) && (type.rank == 1 || type.request.order))
                tuning_.pinned.push_back(type.name);
        }
        return std::move(tuning_);
    }

private:
    void try_out(const LayoutTexts& layouts, std::size_t trials_left) {
        reports::Trial& trial = tuning_.trials.emplace_back(bench_.measure(layouts, trials_left));
        trial.is_acceptable &= trial.deviation.is_identical ||
                               may_round_differently(*program_.module().find_function(bench_.kernel().function));
        tried_.push_back(layouts);
        name_winner();
    }

    void name_winner() { tuning_.winner = tuning_.ranking().front() - tuning_.trials.data(); }

    /// By a profile of this very run, unless the user brought one or there is no time for it.
    std::vector<passes::RankedLayouts> ranking() const {
        const auto rank = [](const Program& program) {
            return passes::rank_layouts(program.module(), program.options(), ranked_candidates);
        };
        const Milliseconds expected(tuning_.trials.front().milliseconds * profiling_slowdown);
        if (program_.options().profile || !bench_.has_time() || 2 * expected > bench_.time_left())
            return rank(program_);
        ProfiledRun profiled(program_, bench_.request());
        profiled.run().call_quietly();
        return rank(program_.with_profile(profiled.recording()));
    }

    /// The model's choice for all the array types in use, and then other layouts for each type in turn.
    std::vector<LayoutTexts> promising_changes() const {
        const std::vector<passes::RankedLayouts> ranked = ranking();
        const LayoutTexts choice = split_declarations(ranked.front().text);
        std::vector<LayoutTexts> changes(1);
        std::multimap<std::size_t, LayoutTexts> by_turn;
        for (const int type : bench_.types()) {
            const std::string& name = program_.module().array_types[type].name;
            changes.front()[name] = choice.at(name);
            std::size_t turn = 0;
            for (const std::string& text : alternatives_for(name, ranked))
                by_turn.emplace(turn++, LayoutTexts{{name, text}});
        }
        for (const auto& [turn, change] : by_turn) changes.push_back(change);
        return changes;
    }

    void measure_finalists_again() {
        std::vector<std::size_t> finalists;
        for (const reports::Trial* trial : tuning_.ranking()) {
            const bool is_close = trial->milliseconds < finalist_margin * tuning_.trials[tuning_.winner].milliseconds;
            if (trial->is_acceptable && is_close && finalists.size() < most_finalists)
                finalists.push_back(trial - tuning_.trials.data());
        }
        for (std::size_t at = 0; finalists.size() > 1 && at < finalists.size() && bench_.has_time(); ++at) {
            const reports::Trial again = bench_.measure(tried_[finalists[at]], finalists.size() - at);
            reports::Trial& trial = tuning_.trials[finalists[at]];
            if (again.failure.empty()) trial.milliseconds = std::min(trial.milliseconds, again.milliseconds);
            trial.runs += again.runs;
        }
        name_winner();
    }

    const Program& program_;
    Bench bench_;
    reports::Tuning tuning_;
    /// One for each trial.
    std::vector<LayoutTexts> tried_;
};

}  // namespace

reports::Tuning tune_layouts(const Program& program, const TuneRequest& request) {
    return Tuner(program, request).run();
}

}  // namespace layc::driver
