#include "migrate/rewrite/editor.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "migrate/rewrite/macros.hpp"

namespace layc::migrate {
namespace {

/// At one offset the ends of expressions come first, inner before outer, and then the starts, outer before inner.
constexpr std::int64_t rank_of_edge = std::int64_t{1} << 40;

bool is_more_than_blanks(std::string_view trivia) { return trivia.find_first_not_of(" \t") != std::string_view::npos; }

}  // namespace

std::optional<Site> Site::find(const Context& context, NodeId whole, const Nodes& parts) {
    for (const Spelling& spelling : context.program.spellings(whole)) {
        const Site site(context, spelling);
        if (spelling.span.contains(context.program[whole].pivot) &&
            std::ranges::all_of(parts, [&](NodeId part) { return part == none || site.span_of(part); })) {
            return site;
        }
    }
    return std::nullopt;
}

std::optional<Span> Site::span_of(NodeId part) const {
    for (const Spelling& spelling : context_->program.spellings(part)) {
        if (spelling.frame == spelling_.frame && spelling.span.file == spelling_.span.file) return spelling.span;
    }
    return std::nullopt;
}

std::string_view Site::text(NodeId part) const { return context_->files.text(span_of(part).value()); }

std::string_view Site::last_word(int back) const {
    const Outline& outline = context_->files[spelling_.span.file].outline;
    return outline.word(outline.token_from(spelling_.span.end) - 1 - back);
}

std::optional<std::string> Site::fill_gap(Span gap, const std::string& text,
                                          const std::vector<std::string_view>& dropped, const Nodes& copied) const {
    const Outline& outline = context_->files[gap.file].outline;
    const int first = outline.token_from(gap.begin);
    const int last = outline.token_from(gap.end);
    const auto trivia = [&](Offset begin, Offset end) { return context_->files.text({gap.file, begin, end}); };
    if (first == last) return text + std::string(trivia(gap.begin, gap.end));
    std::string result = text;
    for (int index = first; index < last; ++index) {
        const Token& token = outline.tokens[index];
        if (token.directive != outline.tokens[outline.token_from(spelling_.span.begin)].directive) return std::nullopt;
        if (std::ranges::any_of(copied, [&](NodeId part) {
                return part != none && span_of(part)->contains({gap.file, token.begin});
            })) {
            continue;
        }
        if (token.is_name() && std::ranges::count(dropped, token.text) == 0) return std::nullopt;
        const std::string_view before = index == first ? "" : trivia(outline.tokens[index - 1].end(), token.begin);
        if (before.find('/') != std::string_view::npos) result += before;
    }
    const std::string_view leading = trivia(gap.begin, outline.tokens[first].begin);
    const std::string_view trailing = trivia(outline.tokens[last - 1].end(), gap.end);
    if (is_more_than_blanks(leading) || text.starts_with(outline.word(first))) result.insert(0, leading);
    if (is_more_than_blanks(trailing) && result.ends_with(' ')) result.pop_back();
    if (is_more_than_blanks(trailing) || text.ends_with(outline.word(last - 1))) result += trailing;
    return result;
}

std::optional<std::vector<Edit>> Site::reshape(const Words& texts, const Nodes& kept,
                                               const std::vector<std::string_view>& dropped,
                                               const Nodes& copied) const {
    const Span whole = spelling_.span;
    const std::int64_t size = whole.end - whole.begin;
    std::vector<Edit> edits;
    Offset done = whole.begin;
    for (std::size_t index = 0; index <= kept.size(); ++index) {
        const Span next = index < kept.size() ? span_of(kept[index]).value() : Span{whole.file, whole.end, whole.end};
        if (next.begin < done) return std::nullopt;
        const Span gap{whole.file, done, next.begin};
        const auto text = fill_gap(gap, texts[index], dropped, copied);
        if (!text) return std::nullopt;
        if (*text != context_->files.text(gap))
            edits.push_back({gap, *text, index == 0 ? rank_of_edge - size : size - rank_of_edge});
        done = next.end;
    }
    return edits;
}

std::optional<std::vector<Edit>> Site::enclose(NodeId part, const std::string& before, const std::string& after) const {
    const Span span = span_of(part).value();
    const std::int64_t size = spelling_.span.end - spelling_.span.begin;
    return std::vector<Edit>{{{span.file, span.begin, span.begin}, before, rank_of_edge - size},
                             {{span.file, span.end, span.end}, after, size - rank_of_edge}};
}

const Macro* Site::macro() const {
    const Outline& outline = context_->files[spelling_.span.file].outline;
    return outline.macro_at(outline.token_from(spelling_.span.begin));
}

std::optional<std::vector<Edit>> Site::redirect(NodeId call, const std::string& function,
                                                const std::string& arguments) const {
    const Span callee = span_of(call + 1).value();
    const Outline& outline = context_->files[callee.file].outline;
    const int open = outline.token_from(callee.end);
    if (text(call + 1) != context_->name(context_->program[call].symbol) || outline.word(open) != "(")
        return std::nullopt;
    const Span parenthesis{callee.file, outline.tokens[open].begin, outline.tokens[open].end()};
    const char* comma = outline.word(open + 1) == ")"                      ? ""
                        : outline.tokens[open + 1].begin > parenthesis.end ? ","
                                                                           : ", ";
    return std::vector<Edit>{{callee, function}, {parenthesis, "(" + arguments + comma}};
}

void Editor::add(NodeId node, const std::optional<std::vector<Edit>>& edits, NodeId part) {
    if (!edits) {
        blocked_.emplace(node, part);
        return;
    }
    std::vector<Edit>& all = edits_[node];
    all.insert(all.end(), edits->begin(), edits->end());
    std::ranges::sort(all);
}

bool Editor::has_edits_in(NodeId outer) const {
    const auto first = edits_.lower_bound(outer);
    return first != edits_.end() && context_.program.encloses(outer, first->first);
}

Editor::Result Editor::finish() const {
    const Program& program = context_.program;
    const MacroTable macros(context_.files, program);
    std::map<Position, const std::vector<Edit>*> by_pivot;
    for (const auto& [node, edits] : edits_) by_pivot.emplace(program[node].pivot, &edits);
    std::set<Position> disputed;
    for (NodeId id = 0; id < program.size(); ++id) {
        const auto agreed = program[id].pivot.is_known() ? by_pivot.find(program[id].pivot) : by_pivot.end();
        if (agreed == by_pivot.end()) continue;
        const auto own = edits_.find(id);
        if (own == edits_.end() || own->second != *agreed->second) disputed.insert(agreed->first);
    }

    Result result;
    std::set<Edit> expansions;
    const auto invocations = [&](NodeId node) {
        return node == none || program[node].macro_use == none
                   ? std::vector<Position>()
                   : program.macro_uses[program[node].macro_use].invocations;
    };
    const auto expand_or_refuse = [&](NodeId node, NodeId part, const std::string& reason) {
        std::vector<Position> names = invocations(node);
        for (NodeId at = part; part != none && at < program[part].end; ++at)
            std::ranges::copy(invocations(at), std::back_inserter(names));
        for (const Position name : names) {
            if (const auto expansion = macros.expansion(name)) return void(expansions.insert(*expansion));
        }
        context_.refuse(node, reason,
                        names.empty() ? ""
                                      : "a macro is involved that cannot be written out here, as it has "
                                        "several definitions or uses # and ## by way of others");
    };
    for (const auto& [node, part] : blocked_)
        expand_or_refuse(node, part, "this use is not written in one piece, and cannot be rewritten");
    for (const auto& [node, edits] : edits_) {
        if (disputed.contains(program[node].pivot)) {
            expand_or_refuse(node, none,
                             fmt::format("this text needs one rewriting for '{}' here, and another in another "
                                         "expansion or configuration",
                                         context_.subject.name));
            continue;
        }
        std::ranges::copy(edits, std::back_inserter(result.edits));
        if (edits.empty() || !program[node].span.contains(edits[0].span.start())) continue;
        for (const Position name : invocations(node)) {
            if (!macros.spells_argument(name, edits[0].span.start())) continue;
            const auto expansion = macros.is_assertion(name) ? std::nullopt : macros.expansion(name);
            if (expansion) expansions.insert(*expansion);
            if (!expansion)
                context_.problems.warn(name, "this macro makes a string of its argument, which will show the new text");
        }
    }
    for (const Edit& edit : expansions) {
        const bool is_nested = !result.expansions.empty() && result.expansions.back().span.contains(edit.span.start());
        if (!is_nested) result.expansions.push_back(edit);
    }
    return result;
}

}  // namespace layc::migrate
