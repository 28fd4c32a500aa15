#include "migrate/rewrite/leftovers.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "migrate/analysis/scopes.hpp"

namespace layc::migrate {
namespace {

constexpr const char* unparsed_help =
    "add --config with the flags, such as -D and -I, under which this branch compiles";

bool is_unevaluating(std::string_view word) {
    return word == "sizeof" || word == "_Alignof" || word == "offsetof" ||
           word.find("typeof") != std::string_view::npos;
}

class LeftoverScanner {
public:
    LeftoverScanner(Workshop& workshop, const std::vector<Edit>& made)
        : workshop_(workshop),
          context_(workshop.context),
          program_(context_.program),
          subject_(context_.subject),
          scopes_(context_) {
        for (SymbolId id = 0; id < static_cast<SymbolId>(program_.symbols.size()); ++id) {
            const Symbol& symbol = program_.symbols[id];
            const TypeId inner = program_.types[symbol.type].inner;
            const bool holds_pointers =
                workshop.flow.is_stored_in_memory() && inner != none && context_.points_to_element(inner);
            if (!workshop.flow.origin_of_symbol(id).array && !holds_pointers) continue;
            pointers_.insert(id);
            if (symbol.kind == Symbol::Kind::Field || symbol.kind == Symbol::Kind::Function)
                sensitive_.insert(symbol.name);
            if (symbol.kind == Symbol::Kind::Parameter) sensitive_.insert(context_.name(symbol.function));
        }
        for (const Edit& edit : made) {
            const Outline& outline = context_.files[edit.span.file].outline;
            const Macro* macro = outline.macro_at(outline.token_from(edit.span.begin));
            if (macro != nullptr && edit.text.find_first_of("(-") != std::string::npos) sensitive_.emplace(macro->name);
        }
        for (std::size_t count = 0; count != sensitive_.size() + 1;) {
            count = sensitive_.size() + 1;
            for (const auto& [file, coverage] : program_.coverage) add_sensitive_macros(context_.files[file].outline);
        }
    }

    void scan(FileId file, const Coverage& coverage) {
        file_ = file;
        outline_ = &context_.files[file].outline;
        coverage_ = &coverage;
        for (int token = 0; token < outline_->size(); ++token) {
            if (is_unevaluating(word(token)) && word(token + 1) == "(") {
                token = std::max(token, outline_->closer(token + 1));
            } else if (is_unevaluating(word(token))) {
                token += word(token + 1) == "*" ? 2 : 1;
                while (word(token + 1) == "." || word(token + 1) == "->") token += 2;
            } else if (outline_->tokens[token].is_name() && !is_understood(token)) {
                examine(token);
            }
        }
    }

private:
    std::string_view word(int token) const { return outline_->word(token); }
    Position at(int token) const { return {file_, outline_->tokens[token].begin}; }
    /// Those that name the array other than to access a member, or use what is sensitive.
    void add_sensitive_macros(const Outline& outline) {
        for (const Macro& macro : outline.macros) {
            for (int token = macro.body; token < outline.directives[macro.directive].last; ++token) {
                const bool is_access =
                    outline.word(token + 1) == "[" && outline.word(outline.closer(token + 1) + 1) == ".";
                const bool is_measured = is_unevaluating(outline.word(token - 1)) ||
                                         is_unevaluating(outline.word(token - 2)) ||
                                         is_unevaluating(outline.word(token - 3));
                const bool is_array = outline.word(token) == subject_.name && !is_access && !is_measured;
                if (is_array || sensitive_.contains(outline.word(token))) sensitive_.emplace(macro.name);
            }
        }
    }

    bool is_understood(int token) const {
        return token < outline_->size() && coverage_->is_understood[at(token).offset];
    }

    /// Whether it is code that some build may have, and that no parse got through.
    bool is_unparsed(int token) const {
        return outline_->tokens[token].directive < 0 &&
               !coverage_->clean_branches.contains(outline_->branch_at(at(token).offset));
    }

    void examine(int token) {
        const int directive = outline_->tokens[token].directive;
        const Macro* macro = outline_->macro_at(token);
        if (directive >= 0 && outline_->directives[directive].word != "pragma" &&
            (macro == nullptr || token < macro->body))
            return;
        if (macro != nullptr && std::ranges::count(macro->parameters, word(token)) > 0) return;
        const bool is_member = word(token - 1) == "." || word(token - 1) == "->";
        const std::vector<SymbolId> meanings =
            is_member ? std::vector<SymbolId>() : scopes_.meanings(word(token), at(token));
        const bool is_field = program_.symbols[subject_.array].kind == Symbol::Kind::Field;
        const bool is_array =
            is_field ? is_member && word(token) == subject_.name : meanings == std::vector{subject_.array};
        const bool is_pointer = std::ranges::any_of(
            meanings, [&](SymbolId each) { return pointers_.contains(each) || each == subject_.array; });
        if (!is_array && !is_pointer && !sensitive_.contains(word(token))) return;
        const SymbolId function = scopes_.function_at(at(token));
        if (context_.is_generated(function) || (function != none && !subject_.may_see_columns(function))) return;
        const bool is_plain_pointer = is_pointer && meanings.size() == 1 && subject_.is_single && macro == nullptr &&
                                      context_.points_to_element(program_.symbols[meanings[0]].type) &&
                                      !workshop_.flow.origin_of_symbol(meanings[0]).elsewhere;
        const Outcome outcome = is_array || is_pointer
                                    ? rewrite(token, is_array,
                                              ((is_array && subject_.only_holder == none) || is_plain_pointer) &&
                                                  subject_.always_sees_columns(function))
                                    : Outcome::NoAccess;
        if (outcome == Outcome::Done) return;
        if (macro != nullptr) {
            if (is_array && outcome == Outcome::Stuck && !subject_.is_transitional) {
                context_.problems.warn(at(token),
                                       fmt::format("nothing expands '{}', so this use of '{}' is left as it is",
                                                   macro->name, subject_.name),
                                       "migrate again after using the macro");
            }
        } else if (is_unparsed(token)) {
            context_.problems.refuse(
                at(token),
                fmt::format("this use of '{}' is in code that does not compile here, and cannot be checked",
                            word(token)),
                unparsed_help);
        } else if (outcome == Outcome::Stuck && directive >= 0) {
            context_.problems.refuse(at(token),
                                     fmt::format("this use of '{}' in a directive cannot be rewritten", word(token)),
                                     "put the value in a local first");
        }
    }

    enum class Outcome : std::uint8_t { Done, NoAccess, Stuck };

    bool takes_address(int token) const {
        while (word(token - 1) == "." || word(token - 1) == "->") token -= 2;
        while (word(token - 1) == "(") --token;
        if (word(token - 1) != "&" || token < 2) return false;
        const Token& before = outline_->tokens[token - 2];
        // After a parenthesis it may be a cast, and is taken for one.
        return before.text == "return" || (!before.is_name() && before.text != "]" &&
                                           std::isdigit(static_cast<unsigned char>(before.text[0])) == 0);
    }

    Outcome rewrite(int name, bool is_array, bool can_rewrite) {
        const int close = word(name + 1) == "[" ? outline_->closer(name + 1) : name;
        if (close < 0 || word(close + 1) != (close == name ? "->" : ".")) return Outcome::NoAccess;
        const Column* column = subject_.column(word(close + 2));
        if (is_understood(close + 1) || (column != nullptr && !column->is_moved)) return Outcome::Done;
        if (column == nullptr) return is_array && outline_->macro_at(name) == nullptr ? Outcome::Done : Outcome::Stuck;
        int last = close + 2;
        int subscripts = 0;
        for (; subscripts < column->rank && word(last + 1) == "[" && outline_->closer(last + 1) >= 0; ++subscripts)
            last = outline_->closer(last + 1);
        const bool is_pointed_to = subscripts < column->rank || takes_address(name);
        if (!can_rewrite || (is_pointed_to && (is_unparsed(name) || column->is_split))) return Outcome::Stuck;

        const auto span = [&](int first, int final) {
            return Span{file_, at(first).offset, outline_->tokens[final].end()};
        };
        std::string opening = subject_.soa + "." + column->name;
        if (column->is_split) {
            for (int token = close + 3; token <= last; ++token) {
                if (word(token) == subject_.name || word(token) == "->") return Outcome::Stuck;
            }
            opening += context_.files.text(span(close + 3, last));
        } else {
            last = close + 2;
        }
        const std::string closing = column->field->is_anonymous_union ? fmt::format(".{}", word(close + 2)) : "";
        const std::string offset = is_array ? "0" : fmt::format("{} - {}.AoS", word(name), subject_.soa);
        if (close == name) {
            workshop_.edits.push_back({span(name, last), fmt::format("{}[{}]{}", opening, offset, closing)});
        } else {
            workshop_.edits.push_back(
                {span(name, name + 1), is_array ? opening + "[" : fmt::format("{}[{} + (", opening, offset)});
            workshop_.edits.push_back({span(close, last), (is_array ? "]" : ")]") + closing});
        }
        return Outcome::Done;
    }

    Workshop& workshop_;
    const Context& context_;
    const Program& program_;
    const Subject& subject_;
    Scopes scopes_;
    /// What may point into the array, or hold such pointers.
    Symbols pointers_;
    /// The fields, functions and macros whose meaning depends on which pointers they get.
    std::set<std::string, std::less<>> sensitive_;
    FileId file_ = none;
    const Outline* outline_ = nullptr;
    const Coverage* coverage_ = nullptr;
};

}  // namespace

void rewrite_leftovers(Workshop& workshop, const std::vector<Edit>& made) {
    LeftoverScanner scanner(workshop, made);
    for (const auto& [file, coverage] : workshop.context.program.coverage) scanner.scan(file, coverage);
}

}  // namespace layc::migrate
