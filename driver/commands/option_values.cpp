#include "driver/commands/option_values.hpp"

#include <algorithm>
#include <cctype>
#include <charconv>
#include <cmath>
#include <set>

#include "backends/jit/jit.hpp"

namespace layc::driver {

Choices<ir::Target> target_choices() {
    Choices<ir::Target> choices{{"native", jit::native_target()}, {"cuda", ir::Target::Cuda}};
    for (const ir::Target target : ir::cpu_targets()) choices.emplace_back(name_of(target), target);
    return choices;
}

std::vector<ir::Target> parse_targets(const std::string& option, const std::string& list) {
    if (list == "native") return {};
    if (list == name_of(ir::Target::Cuda)) return {ir::Target::Cuda};
    std::set<ir::Target> named;
    for (std::size_t start = 0; start <= list.size();) {
        const std::string word = list.substr(start, list.find(',', start) - start);
        named.insert(choose(option, word, target_choices()));
        start += word.size() + 1;
    }
    if (named.contains(ir::Target::Cuda))
        throw UsageError("'cuda' cannot be in a list of targets: it has a header of its own");
    std::vector<ir::Target> targets;
    std::ranges::copy_if(ir::cpu_targets(), std::back_inserter(targets),
                         [&](ir::Target each) { return named.contains(each); });
    return targets;
}

std::optional<ir::Target> widest(const std::vector<ir::Target>& targets) {
    return targets.empty() ? std::nullopt : std::optional(targets.front());
}

int parse_count(const std::string& option, const std::string& word, int most) {
    int count = 0;
    const char* end = word.data() + word.size();
    if (std::from_chars(word.data(), end, count).ptr == end && count >= 1 && count <= most) return count;
    throw UsageError(fmt::format("{} takes a whole number from 1 to {}, not '{}'", option, most, word));
}

std::array<std::int64_t, 3> parse_caches(const std::string& word) {
    constexpr std::string_view units = "KMG";
    std::array<std::int64_t, 3> sizes = {};
    std::int64_t least = 1;
    const char* at = word.c_str();
    for (std::int64_t& size : sizes) {
        int number = 0;
        at = std::from_chars(at, word.data() + word.size(), number).ptr;
        const std::size_t unit = units.find(static_cast<char>(std::toupper(static_cast<unsigned char>(*at))));
        size = std::int64_t{number} << (unit == std::string_view::npos ? 0 : 10 * (unit + 1));
        at += unit == std::string_view::npos ? 0 : 1;
        if (size < least || *at++ != (&size == &sizes.back() ? '\0' : ','))
            throw UsageError(
                fmt::format("--caches takes three sizes, the smallest first, such as 32K,1M,32M, not '{}'", word));
        least = size;
    }
    return sizes;
}

double parse_amount(const std::string& option, const std::string& word) {
    double amount = -1;
    const char* end = word.data() + word.size();
    if (std::from_chars(word.data(), end, amount).ptr == end && amount >= 0 && std::isfinite(amount)) return amount;
    throw UsageError(fmt::format("{} takes a number that is not negative, not '{}'", option, word));
}

std::string parse_namespace(const std::string& word) {
    const auto is_word_character = [](unsigned char character) {
        return std::isalnum(character) != 0 || character == '_';
    };
    for (std::size_t start = 0; start <= word.size();) {
        const std::string name = word.substr(start, word.find("::", start) - start);
        if (name.empty() || std::isdigit(static_cast<unsigned char>(name.front())) != 0 ||
            !std::all_of(name.begin(), name.end(), is_word_character)) {
            throw UsageError(fmt::format("--namespace takes a C++ name such as 'physics::nbody', not '{}'", word));
        }
        start += name.size() + 2;
    }
    return word;
}

Assignment parse_assignment(const std::string& word, const std::string& form) {
    if (word == "=")
        throw UsageError(fmt::format("expected {}, not '='; blanks around it need quotes around the whole", form));
    const std::size_t equals = word.find('=');
    if (equals == 0 || equals == std::string::npos) throw UsageError(fmt::format("expected {}, not '{}'", form, word));
    return {word.substr(0, equals), word.substr(equals + 1)};
}

}  // namespace layc::driver
