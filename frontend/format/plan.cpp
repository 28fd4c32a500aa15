#include "frontend/format/plan.hpp"

#include <optional>

#include "support/utf8.hpp"

namespace layc::frontend {
namespace {

using Break = Gap::Break;

/// Breaking up something no wider than `[i, j, k + 1]` gains too little.
constexpr std::size_t unbreakable_width = 13;
constexpr std::size_t statements_on_a_line = 2;
/// Wider paths would push the other lines' options too far right.
constexpr std::size_t widest_aligned_paths = 60;

/// Equal for operators of one precedence.
std::string_view precedence_class(const Token& mark) {
    if (mark.is_any({"*", "/", "%"})) return "*";
    if (mark.is_any({"+", "-"})) return "+";
    if (mark.is_any({"<<", ">>"})) return "<<";
    return mark.text;
}

/// Walks the tokens in order. Each gap is settled by the innermost phrase that holds both of its tokens.
class Planner {
public:
    Planner(const Tokens& tokens, const std::vector<Spacing>& spacings) : tokens_(tokens), spacings_(spacings) {
        plan_.gaps.resize(tokens.size());
    }

    Plan plan(const Phrase& file) {
        open(Group::Kind::File);
        const Phrase* above = nullptr;
        for (const Phrase& item : file.parts) {
            const bool is_stray = next().is(";");
            Gap& gap = settle(is_stray ? Break::Never : Break::Always, !is_stray);
            if (!is_stray) {
                gap.wants_empty_line = above != nullptr && are_crowded(*above, item);
                above = &item;
            }
            add(item);
        }
        settle(Break::Always, false).precedes_closing = true;
        take_token();
        close();
        return std::move(plan_);
    }

private:
    /// A phrase, and how many of its parts are behind us.
    struct Cursor {
        const Phrase& phrase;
        std::size_t parts_done = 0;
    };
    struct OpenGroup {
        std::size_t index = 0;
        /// The IfNeeded gap whose entry has not ended yet.
        std::optional<std::size_t> waiting;
    };

    const Token& next() const { return tokens_[at_]; }
    const Token& previous() const { return tokens_[at_ - 1]; }
    Group& group() { return plan_.groups[open_.back().index]; }

    /// The part that begins here, if the next token is not the phrase's own.
    const Phrase* next_part(const Cursor& cursor) const {
        const std::vector<Phrase>& parts = cursor.phrase.parts;
        return cursor.parts_done < parts.size() && parts[cursor.parts_done].first == at_ ? &parts[cursor.parts_done]
                                                                                         : nullptr;
    }

    /// Declarations that shared a line get an empty one between them, unless they are alike and no functions.
    bool are_crowded(const Phrase& above, const Phrase& below) const {
        const Token& word = tokens_[below.first];
        if (spacings_[below.first].has_newline()) return false;
        return word.text != tokens_[above.first].text || word.is_any({"fn", "kernel", "fast"});
    }

    void open(Group::Kind kind) {
        plan_.groups.push_back({kind, open_.empty() ? 0 : open_.back().index, at_});
        open_.push_back({plan_.groups.size() - 1});
    }

    void close() {
        end_entry();
        Group& closed = group();
        closed.last = at_ - 1;
        open_.pop_back();
        if (closed.kind == Group::Kind::File || closed.kind == Group::Kind::Braced) return;
        if (plan_.gaps[closed.last].end - plan_.gaps[closed.first].start > unbreakable_width) return;
        for (std::size_t at = closed.first + 1; at <= closed.last; ++at) {
            if (spacings_[at].needs_lines()) return;
        }
        for (std::size_t at = closed.first + 1; at <= closed.last; ++at) {
            plan_.gaps[at].breaks = Break::Never;
            plan_.gaps[at].forces_lines = false;
        }
    }

    void end_entry() {
        std::optional<std::size_t>& waiting = open_.back().waiting;
        if (waiting) plan_.gaps[*waiting].entry_last = at_ - 1;
        waiting.reset();
    }

    /// The gap before the next token.
    Gap& settle(Break breaks, bool has_blank) {
        const Spacing& spacing = spacings_[at_];
        if (breaks != Break::Never) end_entry();
        if (breaks == Break::IfNeeded) open_.back().waiting = at_;
        if (breaks == Break::IfNeeded && spacing.has_newline()) group().stacks_entries = false;
        return plan_.gaps[at_] = {.group = open_.back().index,
                                  .breaks = breaks,
                                  .has_blank = has_blank,
                                  .forces_lines = spacing.needs_lines(),
                                  .was_broken = spacing.has_newline(),
                                  .start = column_ += flat_width(spacing, has_blank)};
    }

    std::size_t flat_width(const Spacing& spacing, bool has_blank) const {
        if (spacing.comments.empty()) return has_blank ? 1 : 0;
        std::size_t width = spacing.comments.size() - 1;
        for (const Comment& comment : spacing.comments) width += character_count(comment.text);
        return width + (at_ > 0 && has_blank_after(previous()) ? 1 : 0) + (has_blank_before(next()) ? 1 : 0);
    }

    void take_token() {
        plan_.gaps[at_].end = column_ += character_count(next().text);
        ++at_;
    }

    bool wants_blank(const Cursor& cursor) const {
        using enum Phrase::Kind;
        const Phrase::Kind kind = cursor.phrase.kind;
        if (!has_blank_before(next()) || !has_blank_after(previous())) return false;
        if (previous().is(",")) return true;
        if (next().is_any({".", "..", "..="}) || previous().is_any({".", "..", "..="})) return false;
        if (next().is(":")) return kind == Conditional;
        if (next().is_any({"(", "["}) && next_part(cursor) == nullptr) return previous().is("for");
        // `>>` would be one token, and `--` look like one.
        if (kind == Type || kind == Unary) return next().is_any({">", "-"}) && next().is(previous().text);
        return kind != Assignment;
    }

    /// Outside its lists and braces.
    Break break_in(const Cursor& cursor) const {
        using enum Phrase::Kind;
        const Phrase::Kind kind = cursor.phrase.kind;
        const Phrase* part = next_part(cursor);
        if (kind == Operand) return next().is(".") && previous().is(")") ? Break::IfNeeded : Break::Never;
        if (kind != Item && kind != Entry && kind != LayoutLine) return Break::Never;
        const bool starts_option = part != nullptr && (part->kind == Qualifier || part->kind == LayoutOption);
        const bool continues_extern = previous().kind == Token::Kind::String && next().is_any({"from", "size"});
        const bool follows_comma = previous().is(",") && !next().is(":");
        return starts_option || continues_extern || follows_comma ? Break::IfNeeded : Break::Never;
    }

    void add(const Phrase& phrase) {
        if (phrase.first == phrase.last) return take_token();
        if (tokens_[phrase.last].is("}")) return add_braced(phrase);
        const bool is_chain = phrase.kind == Phrase::Kind::Binary || phrase.kind == Phrase::Kind::Conditional;
        open(is_chain ? Group::Kind::Chain : Group::Kind::Plain);
        if (phrase.kind == Phrase::Kind::Binary) {
            add_binary(phrase);
        } else if (phrase.kind == Phrase::Kind::Conditional) {
            add_conditional(phrase);
        } else {
            Cursor cursor{phrase};
            add_run(cursor);
        }
        close();
    }

    /// A part, a list in brackets, or a token.
    void add_piece(Cursor& cursor) {
        if (const Phrase* part = next_part(cursor)) {
            ++cursor.parts_done;
            add(*part);
        } else if (next().is_any({"(", "["}) && cursor.phrase.kind != Phrase::Kind::Parenthesized) {
            add_list(cursor);
        } else {
            take_token();
        }
    }

    /// To the end of the phrase, or to its next brace.
    void add_run(Cursor& cursor) {
        const Phrase* receiver = next_part(cursor);
        if (receiver != nullptr && cursor.phrase.kind == Phrase::Kind::Operand &&
            receiver->kind == Phrase::Kind::Operand) {
            // Calls in a row are one group.
            Cursor inner{*receiver};
            add_run(inner);
            ++cursor.parts_done;
        } else {
            add_piece(cursor);
        }
        while (at_ <= cursor.phrase.last && !next().is("{")) {
            const bool starts_value = previous().text.ends_with('=') && !previous().is("..=") &&
                                      next_part(cursor) != nullptr && break_in(cursor) == Break::Never;
            const std::size_t first = at_;
            settle(break_in(cursor), wants_blank(cursor));
            add_piece(cursor);
            if (starts_value) allow_break_if_solid(first);
        }
    }

    /// A value goes below its `=` only if it cannot be broken itself.
    void allow_break_if_solid(std::size_t first) {
        for (std::size_t at = first + 1; at < at_; ++at) {
            if (plan_.gaps[at].breaks != Break::Never) return;
        }
        plan_.gaps[first].breaks = Break::IfNeeded;
        plan_.gaps[first].entry_last = at_ - 1;
    }

    void add_list(Cursor& cursor) {
        open(Group::Kind::List);
        group().stacks_entries = cursor.phrase.kind == Phrase::Kind::Item && next().is("(");
        const std::size_t opening = at_;
        take_token();
        for (;;) {
            const bool is_first = at_ == opening + 1;
            const bool is_last = next().is_any({")", "]"});
            Gap& gap = settle(is_first || is_last  ? Break::Always
                              : previous().is(",") ? Break::IfNeeded
                                                   : Break::Never,
                              wants_blank(cursor));
            gap.follows_opening = is_first;
            gap.precedes_closing = gap.is_outdented = is_last;
            if (is_first && gap.was_broken) gap.forces_lines = true;
            if (is_last) break;
            add_piece(cursor);
        }
        take_token();
        close();
    }

    /// An operator starts its line, unless a comment ends the line after it.
    void add_operator(Break breaks) {
        const Spacing& after = spacings_[at_ + 1];
        const bool stays_behind = after.needs_lines() && after.has_newline();
        settle(stays_behind ? Break::Never : breaks, true).was_broken |= after.has_newline();
        take_token();
        settle(stays_behind ? breaks : Break::Never, true);
    }

    std::string_view class_of(const Phrase& binary) const {
        return precedence_class(tokens_[binary.parts.front().last + 1]);
    }

    void add_binary(const Phrase& phrase) {
        const Phrase& left = phrase.parts.front();
        left.kind == Phrase::Kind::Binary&& class_of(left) == class_of(phrase) ? add_binary(left) : add(left);
        add_operator(Break::IfNeeded);
        add(phrase.parts.back());
    }

    /// Several in a row make a table, with a line for each condition.
    void add_conditional(const Phrase& phrase) {
        const bool is_table = phrase.parts.back().kind == Phrase::Kind::Conditional;
        const Phrase* rest = &phrase;
        for (; rest->kind == Phrase::Kind::Conditional; rest = &rest->parts.back()) {
            add(rest->parts[0]);
            add_operator(is_table ? Break::IfNeeded : Break::Always);
            add(rest->parts[1]);
            add_operator(Break::Always);
        }
        add(*rest);
    }

    void add_braced(const Phrase& phrase) {
        open(Group::Kind::Braced);
        group().stacks_entries = next().is("record");
        Cursor cursor{phrase};
        while (at_ <= phrase.last) {
            if (at_ > phrase.first) settle(Break::Never, true).is_outdented = true;
            if (!next().is("{")) {
                open(Group::Kind::Header);
                add_run(cursor);
                close();
                settle(Break::Never, true).is_outdented = true;
            }
            add_braces(cursor);
        }
        close();
    }

    void add_braces(Cursor& cursor) {
        const bool has_commas = tokens_[cursor.phrase.first].is_any({"record", "enum"});
        const std::size_t opening = at_;
        std::vector<const Phrase*> entries;
        take_token();
        while (!next().is("}")) {
            const bool is_mark = next().is_any({",", ";"});
            if (at_ == opening + 1) {
                settle(Break::Always, true).follows_opening = true;
            } else {
                settle(is_mark ? Break::Never : has_commas ? Break::IfNeeded : Break::Always, !is_mark);
            }
            if (!is_mark && next_part(cursor) != nullptr) entries.push_back(next_part(cursor));
            add_piece(cursor);
        }
        const bool is_empty = at_ == opening + 1 && spacings_[at_].comments.empty();
        Gap& gap = settle(is_empty && cursor.phrase.last == at_ ? Break::Never : Break::Always, true);
        gap.follows_opening = at_ == opening + 1;
        gap.precedes_closing = gap.is_outdented = true;
        const bool had_lines = tokens_[opening].location.line != next().location.line;
        if (!is_empty && (had_lines || !is_short(entries))) plan_.gaps[opening + 1].forces_lines = true;
        if (!entries.empty() && entries.front()->kind == Phrase::Kind::LayoutLine) align_options(entries);
        take_token();
    }

    bool is_short(const std::vector<const Phrase*>& entries) const {
        if (entries.empty() || entries.front()->kind != Phrase::Kind::Item) return true;
        return entries.size() <= statements_on_a_line &&
               std::ranges::none_of(entries, [&](const Phrase* entry) { return tokens_[entry->last].is("}"); });
    }

    void align_options(const std::vector<const Phrase*>& lines) {
        std::vector<std::pair<std::size_t, std::size_t>> options_and_widths;
        std::size_t widest = 0;
        for (const Phrase* line : lines) {
            const std::size_t option = std::ranges::find(line->parts, Phrase::Kind::LayoutOption, &Phrase::kind)->first;
            const std::size_t width = plan_.gaps[option - 1].end - plan_.gaps[line->first].start;
            const bool has_comments = std::any_of(&spacings_[line->first + 1], &spacings_[option + 1],
                                                  [](const Spacing& spacing) { return !spacing.comments.empty(); });
            if (has_comments || width > widest_aligned_paths) continue;
            options_and_widths.emplace_back(option, width);
            widest = std::max(widest, width);
        }
        for (const auto& [option, width] : options_and_widths) plan_.gaps[option].padding = widest - width;
    }

    const Tokens& tokens_;
    const std::vector<Spacing>& spacings_;
    Plan plan_;
    std::vector<OpenGroup> open_;
    std::size_t at_ = 0;
    std::size_t column_ = 0;
};

}  // namespace

Plan plan_breaks(const Outline& outline, const std::vector<Spacing>& spacings) {
    return Planner(outline.tokens, spacings).plan(outline.file);
}

}  // namespace layc::frontend
