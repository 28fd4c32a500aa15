// From an option's text to its value. Each function throws UsageError, which names the `option` as given.
#pragma once

#include <fmt/core.h>

#include <array>

#include "driver/library/arguments.hpp"
#include "driver/library/errors.hpp"
#include "ir/machine.hpp"

namespace layc::driver {

using Words = std::vector<std::string>;
template <class Choice>
using Choices = std::vector<std::pair<std::string, Choice>>;

template <class Choice>
Words words_of(const Choices<Choice>& choices) {
    Words words;
    for (const auto& [name, choice] : choices) words.push_back(name);
    return words;
}

template <class Choice>
Choice choose(const std::string& option, const std::string& word, const Choices<Choice>& choices) {
    for (const auto& [name, choice] : choices) {
        if (name == word) return choice;
    }
    throw UsageError(
        fmt::format("{} cannot be '{}'; {}", option, word, known_names_hint(word, words_of(choices), "choices")));
}

Choices<ir::Target> target_choices();
/// The widest comes first. `native` alone gives none, since it also stands for this processor's caches.
std::vector<ir::Target> parse_targets(const std::string& option, const std::string& list);
std::optional<ir::Target> widest(const std::vector<ir::Target>& targets);

/// From 1 on.
int parse_count(const std::string& option, const std::string& word, int most);
double parse_amount(const std::string& option, const std::string& word);
std::array<std::int64_t, 3> parse_caches(const std::string& word);
std::string parse_namespace(const std::string& word);
/// `form` is what was expected, as in `-D NAME=VALUE`.
Assignment parse_assignment(const std::string& word, const std::string& form);

}  // namespace layc::driver
