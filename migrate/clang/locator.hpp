#pragma once

#include <clang/Basic/LangOptions.h>
#include <clang/Basic/SourceManager.h>

#include "migrate/parse/program.hpp"

namespace layc::migrate {

/// Turns one parse's locations into places in the program's files.
class Locator {
public:
    Locator(const clang::SourceManager& sources, const clang::LangOptions& language, Files& files)
        : sources_(sources), language_(language), files_(files) {}

    /// None for a header of the system or of an installed library.
    FileId file(clang::FileID id);
    /// Where a token's characters are; and where the outermost invocation that made it is.
    Position spelled(clang::SourceLocation token);
    Position expanded(clang::SourceLocation token) { return spelled(sources_.getExpansionLoc(token)); }
    /// The tokens in the file, with whole invocations.
    Span span(clang::SourceRange tokens);
    MacroUse macro_use(clang::SourceRange tokens, clang::SourceLocation pivot);

private:
    struct Anchor {
        std::uint64_t frame;
        Position position;
    };

    Offset length(clang::SourceLocation token) const;
    void find_anchors(clang::SourceLocation token, bool is_end, std::uint64_t frame, std::vector<Anchor>& anchors);
    void find_invocations(clang::SourceLocation token, std::vector<Position>& names);

    const clang::SourceManager& sources_;
    const clang::LangOptions& language_;
    Files& files_;
    std::unordered_map<unsigned, FileId> known_files_;
};

}  // namespace layc::migrate
