#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace layc::formats {

constexpr bool is_blank(char c) { return c == ' ' || (c >= '\t' && c <= '\r'); }
constexpr bool is_digit(char c) { return c >= '0' && c <= '9'; }

constexpr std::string_view trimmed(std::string_view text) {
    while (!text.empty() && is_blank(text.front())) text.remove_prefix(1);
    while (!text.empty() && is_blank(text.back())) text.remove_suffix(1);
    return text;
}

std::string lower_case(std::string_view text);

/// A file's text as a message shows it: in quotes, cut short, and with unprintable bytes spelled out.
std::string shown(std::string_view text);
/// The first few dozen names, each `shown`.
std::string listed(const std::vector<std::string>& names);
/// As in `1 cell` and `3 cells`.
std::string counted(std::uint64_t count, std::string_view noun);

}  // namespace layc::formats
