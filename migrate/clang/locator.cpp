#include "migrate/clang/locator.hpp"

#include <clang/Lex/Lexer.h>

namespace layc::migrate {
namespace {

std::uint64_t frame_within(std::uint64_t frame, std::uint64_t part) { return llvm::hash_combine(frame, part); }

/// Such as /usr/include or /opt/hdf5: MPI's wrappers and pkg-config name those with a plain -I.
std::string installation_folder(const std::string& path) {
    if (!path.starts_with("/usr/") && !path.starts_with("/opt/")) return "";
    return path.substr(0, path.find('/', 5) + 1);
}

}  // namespace

FileId Locator::file(clang::FileID id) {
    const auto [known, is_new] = known_files_.try_emplace(id.getHashValue(), none);
    if (!is_new) return known->second;
    const auto entry = sources_.getFileEntryRefForID(id);
    if (!entry || sources_.isInSystemHeader(sources_.getLocForStartOfFile(id))) return none;
    llvm::SmallString<256> path = entry->getName();
    sources_.getFileManager().makeAbsolutePath(path);
    const FileId file = files_.open(std::string(path));
    files_[file].is_included |= id != sources_.getMainFileID();
    const std::string folder = installation_folder(files_[file].path);
    const bool is_own = id == sources_.getMainFileID() || folder.empty() ||
                        files_[this->file(sources_.getMainFileID())].path.starts_with(folder);
    return known_files_[id.getHashValue()] = is_own ? file : none;
}

Position Locator::spelled(clang::SourceLocation token) {
    if (token.isInvalid()) return {};
    const auto [id, offset] = sources_.getDecomposedSpellingLoc(token);
    const FileId found = file(id);
    return found == none ? Position{} : Position{found, offset};
}

Offset Locator::length(clang::SourceLocation token) const {
    return clang::Lexer::MeasureTokenLength(sources_.getSpellingLoc(token), sources_, language_);
}

Span Locator::span(clang::SourceRange tokens) {
    if (tokens.isInvalid()) return {};
    const clang::SourceLocation last = sources_.getExpansionRange(tokens.getEnd()).getEnd();
    const Position begin = expanded(tokens.getBegin());
    const Position end = spelled(last);
    if (!begin.is_known() || begin.file != end.file || end.offset < begin.offset) return {};
    return {begin.file, begin.offset, end.offset + length(last)};
}

/// The places that stand for the start or end of a token: its own, and those of the macro parameters and invocations
/// that start or end with it.
void Locator::find_anchors(clang::SourceLocation token, bool is_end, std::uint64_t frame,
                           std::vector<Anchor>& anchors) {
    if (sources_.isMacroArgExpansion(token)) {
        const clang::SourceLocation parameter = sources_.getImmediateExpansionRange(token).getBegin();
        find_anchors(sources_.getImmediateSpellingLoc(token), is_end, frame_within(frame, parameter.getRawEncoding()),
                     anchors);
    } else if (Position position = spelled(token); position.is_known()) {
        position.offset += is_end ? length(token) : 0;
        anchors.push_back(
            {token.isFileID() ? frame : frame_within(frame, sources_.getFileID(token).getHashValue()), position});
    }
    if (token.isFileID()) return;
    clang::SourceLocation outer;
    const bool is_at_edge =
        is_end ? sources_.isAtEndOfImmediateMacroExpansion(token.getLocWithOffset(length(token)), &outer)
               : sources_.isAtStartOfImmediateMacroExpansion(token, &outer);
    if (is_at_edge) find_anchors(outer, is_end, frame, anchors);
}

void Locator::find_invocations(clang::SourceLocation token, std::vector<Position>& names) {
    if (!token.isMacroID()) return;
    const clang::SourceLocation caller = sources_.getImmediateExpansionRange(token).getBegin();
    if (sources_.isMacroArgExpansion(token)) {
        find_invocations(sources_.getImmediateSpellingLoc(token), names);
    } else {
        clang::SourceLocation written = caller;
        while (sources_.isMacroArgExpansion(written)) written = sources_.getImmediateSpellingLoc(written);
        const Position name = written.isFileID() ? spelled(written) : Position{};
        if (name.is_known() && !llvm::is_contained(names, name)) names.push_back(name);
    }
    find_invocations(caller, names);
}

MacroUse Locator::macro_use(clang::SourceRange tokens, clang::SourceLocation pivot) {
    MacroUse use;
    std::vector<Anchor> begins;
    std::vector<Anchor> ends;
    find_anchors(tokens.getBegin(), false, 0, begins);
    find_anchors(tokens.getEnd(), true, 0, ends);
    for (const auto& [frame, begin] : begins) {
        for (const Anchor& end : ends) {
            if (end.frame == frame && end.position.file == begin.file && end.position.offset > begin.offset) {
                use.spellings.push_back({frame, {begin.file, begin.offset, end.position.offset}});
            }
        }
    }
    for (const clang::SourceLocation token : {pivot, tokens.getBegin(), tokens.getEnd()}) {
        find_invocations(token, use.invocations);
    }
    return use;
}

}  // namespace layc::migrate
