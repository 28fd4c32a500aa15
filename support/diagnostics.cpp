#include "support/diagnostics.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "support/utf8.hpp"

namespace layc {
namespace {

constexpr std::uint32_t excerpt_reach = 100;

std::string render_one(const Sources& sources, Location location, std::string_view kind, const std::string& message) {
    if (location.line == 0) return fmt::format("{}: {}\n", kind, message);
    return fmt::format("{}:{}:{}: {}: {}\n{}", sources.name(location.file), location.line, location.column, kind,
                       message, excerpt(sources, location));
}

}  // namespace

Diagnostic& Diagnostic::note(Location where, std::string text) {
    notes.push_back({where, std::move(text)});
    return *this;
}

Diagnostic& Diagnostics::error(Location location, std::string message) {
    ++error_count_;
    return all_.emplace_back(Diagnostic{Severity::Error, location, std::move(message), {}});
}

Diagnostic& Diagnostics::warning(Location location, std::string message) {
    return all_.emplace_back(Diagnostic{Severity::Warning, location, std::move(message), {}});
}

std::string excerpt(const Sources& sources, Location location) {
    std::string_view line = sources.line(location);
    if (line.empty()) return {};
    const std::uint32_t first = location.column > excerpt_reach ? location.column - excerpt_reach : 0;
    std::string shown;
    std::string marks;
    std::uint32_t column = 0;
    while (!line.empty() && column < location.column + excerpt_reach) {
        const std::size_t size = first_character(line).size;
        const std::string_view character = line.substr(0, std::max<std::size_t>(size, 1));
        line.remove_prefix(character.size());
        if (++column < first) continue;
        const auto code = static_cast<unsigned char>(character[0]);
        shown += code < ' ' || code == 0x7f ? " " : size == 0 ? "?" : character;
        if (column >= location.column + std::max(location.length, 1U)) continue;
        marks += column < location.column ? ' ' : column == location.column ? '^' : '~';
    }
    if (column < location.column) marks += '^';
    return fmt::format("{:>5} | {}\n      | {}\n", location.line, shown, marks);
}

std::string Diagnostics::render(const Sources& sources) const {
    std::vector<const Diagnostic*> ordered;
    for (const Diagnostic& diagnostic : all_) ordered.push_back(&diagnostic);
    std::stable_sort(ordered.begin(), ordered.end(), [](auto* a, auto* b) { return a->location < b->location; });

    std::string text;
    std::set<std::pair<Location, std::string_view>> seen;
    for (const Diagnostic* diagnostic : ordered) {
        if (!seen.emplace(diagnostic->location, diagnostic->message).second) continue;
        const char* kind = diagnostic->severity == Severity::Error ? "error" : "warning";
        text += render_one(sources, diagnostic->location, kind, diagnostic->message);
        for (const auto& note : diagnostic->notes) {
            text += render_one(sources, note.location, note.location.line == 0 ? "  help" : "note", note.message);
        }
    }
    return text;
}

}  // namespace layc
