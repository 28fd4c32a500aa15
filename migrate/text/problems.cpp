#include "migrate/text/problems.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "support/diagnostics.hpp"

namespace layc::migrate {
namespace {

bool is_under_if_zero(const Outline& outline, Offset offset) {
    return std::ranges::any_of(outline.path_to(offset), [&](int branch) {
        const Directive& directive = outline.directives[outline.branches[branch].directive];
        return directive.last == directive.first + 3 && outline.word(directive.first + 2) == "0";
    });
}

}  // namespace

void Problems::refuse(Position at, std::string reason, std::string help) {
    if (at.is_known() && is_under_if_zero(files_[at.file].outline, at.offset)) {
        warn(at, std::move(reason), "this code is under #if 0, and is left as it is");
        return;
    }
    has_refusals_ = true;
    all_.insert({{at, std::move(reason)}, {true, std::move(help)}});
}

void Problems::warn(Position at, std::string message, std::string help) {
    all_.insert({{at, std::move(message)}, {false, std::move(help)}});
}

std::string Problems::place(Position at) const {
    if (!at.is_known()) return "a system header";
    const std::string& text = files_[at.file].text;
    return fmt::format("{}:{}", files_.name(at.file), std::count(text.begin(), text.begin() + at.offset, '\n') + 1);
}

std::string Problems::render() const {
    Sources sources;
    Diagnostics diagnostics;
    Position cursor;
    Location location;
    for (const auto& [key, detail] : all_) {
        const Position at = key.first;
        if (at.file != cursor.file) {
            cursor = {at.file, 0};
            location = {sources.add(files_.name(at.file), files_[at.file].text), 1, 1};
        }
        for (; at.is_known() && cursor.offset < at.offset; ++cursor.offset) {
            const char character = files_[at.file].text[cursor.offset];
            if (character == '\n') location = {location.file, location.line + 1, 0};
            if ((character & 0xC0) != 0x80) ++location.column;
        }
        Diagnostic& diagnostic =
            detail.is_refusal ? diagnostics.error(location, key.second) : diagnostics.warning(location, key.second);
        if (!detail.help.empty()) diagnostic.help(detail.help);
    }
    return diagnostics.render(sources);
}

}  // namespace layc::migrate
