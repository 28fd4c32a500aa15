#include "frontend/prelude.hpp"

#include <algorithm>

#include "frontend/syntax/parser.hpp"

namespace layc::frontend {
namespace {

constexpr std::string_view openings[] = {"\nfn ", "\nconst ", "\nrecord "};

/// In the prelude every declaration, and nothing else, starts a line with its keyword.
std::string_view declaration_text(const std::string& name) {
    const std::string_view text = prelude_text();
    for (const std::string_view opening : openings) {
        const std::string head = std::string(opening) + name;
        for (auto start = text.find(head); start != text.npos; start = text.find(head, start + 1)) {
            if (std::string_view("(: ").find(text[start + head.size()]) == text.npos) continue;
            std::size_t end = text.size();
            for (const std::string_view next : openings) end = std::min(end, text.find(next, start + 1));
            return text.substr(start, end - start);
        }
    }
    return {};
}

}  // namespace

Prelude::Prelude(Workspace& workspace)
    : workspace_(workspace),
      declarations_(module_, workspace, [this](const std::string& name) { return parse(name); }) {}

const ast::Declaration* Prelude::parse(const std::string& name) {
    const std::string_view text = declaration_text(name);
    if (text.empty()) return nullptr;
    Sources sources;
    Diagnostics diagnostics;
    const ast::File& piece =
        pieces_.emplace_back(parse_file(sources, sources.add("prelude.lay", std::string(text)), diagnostics));
    if (diagnostics.has_errors()) throw InternalError(diagnostics.render(sources));
    return &piece.declarations.front();
}

const typed::Function& Prelude::function(const std::string& name) {
    const std::size_t errors = workspace_.diagnostics.error_count();
    const Global* global = declarations_.find(name) != nullptr ? declarations_.resolve({name}) : nullptr;
    if (global == nullptr) throw InternalError("the prelude lacks " + name);
    if (workspace_.diagnostics.error_count() != errors) {
        throw InternalError("in the prelude's " + name + ": " + workspace_.diagnostics.all().back().message);
    }
    return *global->function;
}

}  // namespace layc::frontend
