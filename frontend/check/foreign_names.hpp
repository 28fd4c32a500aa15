#pragma once

#include <string_view>
#include <utility>

namespace layc::frontend {

/// What Lay calls a type or function that other languages know by this name, or nothing.
constexpr std::string_view lay_spelling(std::string_view name) {
    constexpr std::pair<std::string_view, std::string_view> spellings[] = {
        {"int", "i32"},    {"long", "i64"},    {"short", "i16"},     {"char", "i8"},        {"unsigned", "u32"},
        {"size_t", "i64"}, {"usize", "i64"},   {"isize", "i64"},     {"float", "f32"},      {"double", "f64"},
        {"length", "len"}, {"size", "len"},    {"append", "push"},   {"push_back", "push"}, {"ln", "log"},
        {"fmin", "min"},   {"fmax", "max"},    {"println", "print"}, {"rand", "random"},    {"printf", "print"},
        {"M_PI", "pi"},    {"arcsin", "asin"}, {"arccos", "acos"},   {"arctan", "atan"},    {"arctan2", "atan2"},
        {"power", "pow"},
    };
    for (const auto& [foreign, ours] : spellings) {
        if (foreign == name) return ours;
    }
    return {};
}

/// How to do without a function that other languages have, or nothing.
constexpr std::string_view lay_substitute(std::string_view name) {
    constexpr std::pair<std::string_view, std::string_view> substitutes[] = {
        {"log10", "log(x) / log(10)"},
        {"log2", "log(x) / log(2)"},
        {"exp2", "pow(2, x)"},
        {"cbrt", "copysign(pow(abs(x), 1.0 / 3), x)"},
        {"hypot", "sqrt(x * x + y * y)"},
        {"norm", "sqrt(dot(v, v))"},
        {"sign", "copysign(1, x)"},
        {"fmod", "x % y"},
        {"isfinite", "abs(x) < inf"},
        {"asinh", "copysign(log(abs(x) + sqrt(x * x + 1)), x)"},
        {"acosh", "log(x + sqrt(x * x - 1))"},
        {"atanh", "log((1 + x) / (1 - x)) / 2"},
        {"range", "for i in 0..n"},
        {"enumerate", "for [i], x in xs"},
    };
    for (const auto& [foreign, ours] : substitutes) {
        if (foreign == name) return ours;
    }
    return {};
}

constexpr bool is_foreign_text_type(std::string_view name) {
    return name == "string" || name == "String" || name == "str";
}

/// Whether other languages write this before the name of a mathematical function.
constexpr bool is_foreign_module(std::string_view name) {
    return name == "np" || name == "numpy" || name == "math" || name == "Math";
}

}  // namespace layc::frontend
