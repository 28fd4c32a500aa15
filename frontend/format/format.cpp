#include "frontend/format/format.hpp"

#include "frontend/format/printer.hpp"
#include "frontend/limits.hpp"
#include "frontend/loader.hpp"
#include "frontend/syntax/parser.hpp"

namespace layc::frontend {
namespace {

/// The result replaces the user's only copy, so a fault here must not reach it.
void confirm_tokens(const Tokens& before, const std::string& formatted) {
    Sources sources;
    Diagnostics diagnostics;
    const auto file = add_source("formatted", formatted, {}, sources, diagnostics);
    const auto after = file ? parse_outline(sources, *file, diagnostics) : std::nullopt;
    if (!after || !std::ranges::equal(before, after->tokens, {}, &Token::text, &Token::text)) {
        throw InternalError("formatting would have changed the program");
    }
}

}  // namespace

std::optional<std::string> format_source(const std::string& path, std::string text, Sources& sources,
                                         Diagnostics& diagnostics) try {
    const std::size_t line_end = text.find_first_of("\r\n");
    Page page(text.starts_with(byte_order_mark) ? byte_order_mark : "",
              line_end != std::string::npos && text.compare(line_end, 2, "\r\n") == 0 ? "\r\n" : "\n");
    const auto file = add_source(path, text, {}, sources, diagnostics);
    const auto outline = file ? parse_outline(sources, *file, diagnostics) : std::nullopt;
    if (!outline) return std::nullopt;

    const std::vector<Spacing> spacings = read_spacings(sources.text(*file), outline->tokens);
    print_plan(plan_breaks(*outline, spacings), outline->tokens, spacings, page);
    std::optional<std::string> formatted = page.text();
    if (!formatted) {
        diagnostics.error({}, "'" + path + "' would be too large once formatted: the limit is " +
                                  std::to_string(limits::file_bytes >> 20) + " MiB");
    } else if (*formatted != text) {
        confirm_tokens(outline->tokens, *formatted);
    }
    return formatted;
} catch (const LimitExceeded& limit) {
    diagnostics.error(limit.location, limit.message);
    return std::nullopt;
}

}  // namespace layc::frontend
