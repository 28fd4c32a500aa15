#include "driver/library/errors.hpp"

#include <fmt/core.h>

#include <system_error>

#include "support/suggestion.hpp"

namespace layc::driver {

std::string known_names_hint(std::string_view name, const std::vector<std::string>& known, std::string_view plural) {
    if (const auto nearest = nearest_name(name, known)) return fmt::format("did you mean '{}'?", *nearest);
    if (known.empty()) return fmt::format("there are no {}", plural);
    return fmt::format("the {} are: {}", plural, listed(known));
}

std::string listed(const std::vector<std::string>& names) {
    constexpr std::size_t most = 40;
    std::string text;
    for (std::size_t index = 0; index < names.size() && index < most; ++index) {
        text += (index == 0 ? "" : ", ") + names[index];
    }
    return names.size() > most ? fmt::format("{} and {} more", text, names.size() - most) : text;
}

std::string system_message(int code) { return std::generic_category().message(code); }

}  // namespace layc::driver
