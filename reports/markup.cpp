#include "reports/markup.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "support/utf8.hpp"

namespace layc::reports {
namespace {

/// The bytes of the text's first character, or 0 if XML cannot hold it.
std::size_t xml_character_size(std::string_view text) {
    const auto [code, size] = first_character(text);
    return (code < ' ' && code != '\n' && code != '\t') || code == 0xfffe || code == 0xffff ? 0 : size;
}

}  // namespace

std::string escape_markup(std::string_view text) {
    std::string escaped;
    while (!text.empty()) {
        const std::size_t size = xml_character_size(text);
        if (size == 0) {
            escaped += "\ufffd";
        } else if (std::string_view("&<>\"'").find(text.front()) != std::string_view::npos) {
            escaped += fmt::format("&#{};", static_cast<int>(text.front()));
        } else {
            escaped += text.substr(0, size);
        }
        text.remove_prefix(std::max<std::size_t>(size, 1));
    }
    return escaped;
}

std::string heat_colour(double warmth) {
    if (warmth <= 0) return "#dde3ea";
    constexpr std::array<double, 3> stops[] = {
        {255, 247, 214}, {254, 224, 144}, {250, 160, 80}, {226, 84, 50}, {158, 22, 42}};
    const double position = std::min(warmth, 1.0) * 4;
    const int below = std::min(static_cast<int>(position), 3);
    std::string colour = "#";
    for (std::size_t channel = 0; channel < 3; ++channel) {
        colour += fmt::format(
            "{:02x}", std::lround(std::lerp(stops[below][channel], stops[below + 1][channel], position - below)));
    }
    return colour;
}

std::string_view ink_on_heat(double warmth) { return warmth > 0.68 ? "#fff" : "#1c2430"; }

std::string bytes_text(double bytes) {
    constexpr const char* units[] = {"B", "kB", "MB", "GB", "TB"};
    std::size_t unit = 0;
    for (; bytes >= 999.5 && unit + 1 < std::size(units); ++unit) bytes /= 1000;
    return fmt::format("{:.3g} {}", bytes, units[unit]);
}

}  // namespace layc::reports
