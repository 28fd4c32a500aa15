#include "formats/cells.hpp"

#include <algorithm>
#include <charconv>
#include <limits>

#include "formats/text.hpp"

namespace layc::formats {
namespace {

template <class Number>
std::errc parse_whole_text(std::string_view text, Number& value) {
    const char* const end = text.data() + text.size();
    const auto [stop, error] = std::from_chars(text.data(), end, value);
    return stop == end ? error : std::errc::invalid_argument;
}

/// Respells what from_chars does not take: a web page's padding, a plus sign, a typeset minus sign and Fortran's
/// exponent.
std::string in_plain_spelling(std::string_view text) {
    constexpr std::string_view typeset_minus = "\xe2\x88\x92";
    constexpr std::string_view no_break_space = "\xc2\xa0";
    if (text.starts_with(no_break_space)) text.remove_prefix(no_break_space.size());
    if (text.ends_with(no_break_space)) text.remove_suffix(no_break_space.size());
    std::string plain = lower_case(text);
    if (plain.starts_with(typeset_minus)) plain.replace(0, typeset_minus.size(), 1, '-');
    if (plain.starts_with('+') && !plain.starts_with("+-")) plain.erase(0, 1);
    std::ranges::replace(plain, 'd', 'e');
    return plain;
}

/// A number's exact magnitude, digits × 10^exponent. The digits neither start nor end with a zero.
struct Decimal {
    std::string digits;
    std::int64_t exponent = 0;

    /// `text` is a finite number in plain spelling.
    explicit Decimal(std::string_view text) {
        const std::size_t mark = std::min(text.find('e'), text.size());
        constexpr std::int64_t beyond_any_type = std::int64_t{1} << 40;
        for (const char c : text.substr(mark)) {
            if (is_digit(c)) exponent = std::min(exponent * 10 + (c - '0'), beyond_any_type);
        }
        if (text.find('-', mark) != std::string_view::npos) exponent = -exponent;
        bool in_fraction = false;
        for (const char c : text.substr(0, mark)) {
            if (is_digit(c) && (c != '0' || !digits.empty())) digits += c;
            if (in_fraction) --exponent;
            in_fraction |= c == '.';
        }
        for (; digits.ends_with('0'); ++exponent) digits.pop_back();
    }

    std::int64_t digits_before_point() const { return std::ssize(digits) + exponent; }
};

template <class Float>
[[gnu::noinline]] Fitted fit_unusual_float(std::string_view text, const Column& column) {
    Float value = 0;
    const std::string plain = in_plain_spelling(text);
    const std::errc error = parse_whole_text(plain, value);
    if (error == std::errc::invalid_argument) return {0, Misfit::NotANumber};
    if (error == std::errc::result_out_of_range) {
        if (Decimal(plain).digits_before_point() > 0) return {0, Misfit::OutsideType};
        value = plain.starts_with('-') ? -Float{0} : Float{0};
    }
    return within_limits(bits_of(value), column);
}

/// `3.0` and `1e3` do not pass through a float, which would round them.
[[gnu::noinline]] Fitted fit_unusual_integer(std::string_view text, const Column& column) {
    const std::string plain = in_plain_spelling(text);
    if (column.scalar == Scalar::Bool && (plain == "true" || plain == "false")) {
        return within_limits(plain == "true" ? 1 : 0, column);
    }
    if (double value = 0; parse_whole_text(plain, value) == std::errc::invalid_argument) return {0, Misfit::NotANumber};
    const bool nan_or_infinite = plain.find('n') != std::string::npos;
    if (nan_or_infinite) return {0, Misfit::NotWhole};

    Decimal decimal(plain);
    if (decimal.digits.empty()) return fit_integer(false, 0, column);
    if (decimal.exponent < 0) return {0, Misfit::NotWhole};
    if (decimal.digits_before_point() > std::numeric_limits<Bits>::digits10 + 1) return {0, Misfit::OutsideType};
    decimal.digits.append(static_cast<std::size_t>(decimal.exponent), '0');
    std::uint64_t magnitude = 0;
    if (parse_whole_text(decimal.digits, magnitude) != std::errc{}) return {0, Misfit::OutsideType};
    return fit_integer(plain.starts_with('-'), magnitude, column);
}

template <class Float>
Fitted fit_float(std::string_view text, const Column& column) {
    Float value = 0;
    if (parse_whole_text(text, value) != std::errc{}) return fit_unusual_float<Float>(text, column);
    return within_limits(bits_of(value), column);
}

Fitted fit_whole_number(std::string_view text, const Column& column) {
    const bool minus = text.starts_with('-');
    std::uint64_t magnitude = 0;
    if (parse_whole_text(text.substr(minus ? 1 : 0), magnitude) != std::errc{})
        return fit_unusual_integer(text, column);
    return fit_integer(minus, magnitude, column);
}

}  // namespace

Fitted fit_text(std::string_view text, const Column& column) {
    if (column.scalar == Scalar::F64) return fit_float<double>(text, column);
    if (column.scalar == Scalar::F32) return fit_float<float>(text, column);
    if (column.cases.empty()) return fit_whole_number(text, column);
    const auto found = std::ranges::find(column.cases, text);
    return {static_cast<Bits>(found - column.cases.begin()),
            found == column.cases.end() ? Misfit::UnknownName : Misfit::None};
}

bool is_value(std::string_view text) { return fit_text(text, {.scalar = Scalar::Bool}).misfit != Misfit::NotANumber; }

bool means_missing(std::string_view text) {
    constexpr std::string_view words[] = {"na", "n/a", "#n/a", "<na>", "null", "none", "-", "--", "?"};
    return std::ranges::count(words, lower_case(text)) > 0;
}

ParsedCell parse_cell(std::string_view text, const Column& column) {
    const Fitted fitted = fit_text(trimmed(text), column);
    if (fitted.misfit == Misfit::None) return {fitted.bits, {}};
    return {std::nullopt, shown(text) + " " + describe(fitted.misfit, column)};
}

}  // namespace layc::formats
