#include "migrate/parse/conditions.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>

namespace layc::migrate {
namespace {

using Setting = Overrides::Setting;
constexpr int most_trials = 4096;

/// Evaluates the usual conditions of `#if`. What it cannot read leaves `is_readable` false.
class Condition {
public:
    Condition(const Outline& outline, const Directive& directive, const Overrides& overrides)
        : outline_(outline), overrides_(overrides), at_(directive.first + 2), last_(directive.last) {
        if (directive.word.ends_with("def")) {
            is_met = setting(take()).is_defined != directive.word.ends_with("ndef");
        } else {
            is_met = binary(0) != 0;
            is_readable = is_readable && at_ == last_;
        }
    }

    bool is_met = false;
    bool is_readable = true;
    bool reads_values = false;
    std::set<std::string> names;
    std::set<std::int64_t> numbers;

private:
    std::string_view peek() const { return at_ < last_ ? outline_.word(at_) : ""; }
    std::string_view take() { return at_++ < last_ ? outline_.word(at_ - 1) : "?"; }

    Setting setting(std::string_view name) {
        // The system's headers would not survive a change to the compiler's own macros.
        if (name.starts_with('_') && name != "_OPENMP") is_readable = false;
        names.emplace(name);
        const auto found = overrides_.macros.find(name);
        return found == overrides_.macros.end() ? Setting{} : found->second;
    }

    std::int64_t operand() {
        const std::string word(take());
        if (word == "!") return operand() == 0 ? 1 : 0;
        if (word == "(" || (word == "defined" && peek() == "(")) {
            if (word != "(") take();
            const std::int64_t value = word == "(" ? binary(0) : setting(take()).is_defined;
            is_readable = take() == ")" && is_readable;
            return value;
        }
        if (word == "defined") return setting(take()).is_defined ? 1 : 0;
        if (Token{word}.is_name()) {
            const Setting found = setting(word);
            reads_values = true;
            return found.value.value_or(found.is_defined ? 1 : 0);
        }
        const std::int64_t number = std::strtoll(word.c_str(), nullptr, 0);
        is_readable = is_readable && word[0] >= '0' && word[0] <= '9' && number < INT32_MAX;
        return *numbers.insert(is_readable ? number : 0).first;
    }

    std::int64_t binary(std::size_t level) {
        static const std::vector<Words> levels{{"||"}, {"&&"}, {"&"}, {"==", "!="}, {"<", ">", "<=", ">="}};
        if (level == levels.size()) return operand();
        std::int64_t left = binary(level + 1);
        while (std::ranges::count(levels[level], peek()) > 0) {
            const std::string_view mark = take();
            const std::int64_t right = binary(level + 1);
            if (mark == "||") {
                left = left != 0 || right != 0;
            } else if (mark == "&&") {
                left = left != 0 && right != 0;
            } else if (mark == "&") {
                left &= right;
            } else if (left == right) {
                left = mark.ends_with('=') && mark != "!=";
            } else {
                left = mark == "!=" || mark.starts_with(left < right ? '<' : '>');
            }
        }
        return left;
    }

    const Outline& outline_;
    const Overrides& overrides_;
    int at_;
    int last_;
};

/// `#ifndef X` followed by `#define X` guards a header or gives a default, and is met unless someone says otherwise.
bool is_guard(const Outline& outline, int index) {
    const Directive& test = outline.directives[index];
    if (index + 1 == static_cast<int>(outline.directives.size())) return false;
    const Directive& next = outline.directives[index + 1];
    if (next.word != "define" || (test.word != "ifndef" && outline.word(test.first + 2) != "!")) return false;
    const int name = outline.word(test.last - 1) == ")" ? test.last - 2 : test.last - 1;
    return outline.word(name) == outline.word(next.first + 2);
}

struct Demand {
    const Directive* directive;
    bool outcome;
};

/// Tries settings of the macros that are still free, until all demands are met.
bool settle(const Outline& outline, const std::vector<Demand>& demands, Overrides& overrides, int& trials) {
    for (const Demand& demand : demands) {
        const Condition condition(outline, *demand.directive, overrides);
        const auto free = std::ranges::find_if(
            condition.names, [&](const std::string& name) { return !overrides.macros.contains(name); });
        if (free == condition.names.end()) {
            if (condition.is_met != demand.outcome) return false;
            continue;
        }
        std::vector<Setting> choices{{}, {true, std::nullopt}};
        if (condition.reads_values) {
            choices.clear();
            for (const Demand& other : demands) {
                for (const std::int64_t number : Condition(outline, *other.directive, overrides).numbers) {
                    // A count that is too small does less harm than one that is too large, or 0.
                    choices.insert(choices.end(),
                                   {{true, number}, {true, number > 1 ? number - 1 : number}, {true, number + 1}});
                }
            }
            // Constants that are compared with each other need values that differ.
            choices.insert(choices.end(), {{true, 1}, {true, 0}, {true, 2}, {true, 3}, {true, 4}, {}});
        }
        for (const Setting& choice : choices) {
            overrides.macros[*free] = choice;
            if (++trials < most_trials && settle(outline, demands, overrides, trials)) return true;
        }
        overrides.macros.erase(*free);
        return false;
    }
    return true;
}

void overwrite(std::string& text, const Directive& directive, std::string_view replacement) {
    for (Offset at = directive.begin; at < directive.end; ++at) {
        if (text[at] != '\n') text[at] = ' ';
    }
    if (directive.begin + replacement.size() < directive.end)
        text.replace(directive.begin, replacement.size(), replacement);
}

}  // namespace

std::optional<Overrides> Overrides::reaching(const Files& files, FileId file, int branch) const {
    const Outline& outline = files[file].outline;
    Overrides result = *this;
    std::vector<Demand> demands;
    for (int taken = branch; taken >= 0; taken = outline.branches[taken].parent) {
        for (int each = taken; each >= 0; each = outline.branches[each].previous) {
            const int index = outline.branches[each].directive;
            const Directive& directive = outline.directives[index];
            if (directive.word == "else" || (each == taken && taken != branch && is_guard(outline, index))) continue;
            const Condition condition(outline, directive, *this);
            if (condition.is_readable && (!condition.names.empty() || condition.is_met == (each == taken))) {
                demands.push_back({&directive, each == taken});
            } else if (result.forced.try_emplace({file, index}, each == taken).first->second != (each == taken)) {
                return std::nullopt;
            }
        }
    }
    int trials = 0;
    return settle(outline, demands, result, trials) ? std::optional(result) : std::nullopt;
}

Unit Overrides::applied_to(Unit unit, const Files& files) const {
    const auto overlay = [&](FileId file) -> std::string& {
        return unit.overlays.try_emplace(file, files[file].text).first->second;
    };
    unit.skips_missing_headers = true;
    for (const auto& [name, setting] : macros) {
        if (!setting.is_defined) unit.flags.push_back("-U" + name);
        if (setting.is_defined && !setting.value) unit.flags.insert(unit.flags.begin(), "-D" + name);
        if (setting.value) unit.flags.push_back(fmt::format("-D{}={}", name, *setting.value));
    }
    for (FileId file = 0; file < files.size(); ++file) {
        const Outline& outline = files[file].outline;
        for (const Directive& directive : outline.directives) {
            if (directive.word != "define" && directive.word != "undef") continue;
            const auto found = macros.find(outline.word(directive.first + 2));
            if (found == macros.end()) continue;
            const Setting& setting = found->second;
            if (setting.value || setting.is_defined == (directive.word == "undef"))
                overwrite(overlay(file), directive, "");
        }
    }
    for (const auto& [place, outcome] : forced) {
        const Directive& directive = files[place.first].outline.directives[place.second];
        overwrite(overlay(place.first), directive,
                  fmt::format("#{} {:d}", directive.word.starts_with("el") ? "elif" : "if", outcome));
    }
    return unit;
}

}  // namespace layc::migrate
