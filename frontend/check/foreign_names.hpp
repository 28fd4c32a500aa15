#pragma once

#include <string_view>
#include <utility>

namespace layc::frontend {

/// What Lay calls a type or function that other languages know by this name, or nothing.
constexpr std::string_view lay_spelling(std::string_view name) {
    constexpr std::pair<std::string_view, std::string_view> spellings[] = {
        {"int", "i32"},    {"long", "i64"},  {"short", "i16"},     {"char", "i8"},        {"unsigned", "u32"},
        {"size_t", "i64"}, {"usize", "i64"}, {"isize", "i64"},     {"float", "f32"},      {"double", "f64"},
        {"length", "len"}, {"size", "len"},  {"append", "push"},   {"push_back", "push"}, {"ln", "log"},
        {"fmin", "min"},   {"fmax", "max"},  {"println", "print"}, {"rand", "random"},
    };
    for (const auto& [foreign, ours] : spellings) {
        if (foreign == name) return ours;
    }
    return {};
}

}  // namespace layc::frontend
