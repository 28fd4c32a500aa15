#include "migrate/rewrite/glue.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <functional>

#include "migrate/rewrite/glue_text.hpp"

namespace layc::migrate {
namespace {

class GlueWriter {
public:
    GlueWriter(const Context& context, const Record& element, const GlueNeeds& needs)
        : context_(context), subject_(context.subject), element_(element), needs_(needs) {}

    std::string type() const {
        std::string text = for_each_column([&](const Field& field, const Column& column) -> std::string {
            if (!field.is_anonymous_union) return "";
            // The same code may use it for the union in a plain struct, whose type has no name.
            const char* attribute = needs_.checked_columns.contains(&column) ? "__attribute__((may_alias)) " : "";
            const std::string_view written = context_.files.text(field.declaration.whole);
            return fmt::format("union {}{}_{} {};\n", attribute, subject_.soa, field.name,
                               written.substr(written.find('{')));
        });
        text += names("struct @_t {\n");
        if (subject_.is_embedded()) {
            text += "    int SoA_hidden; /* while a call works on the structs */\n";
        } else {
            text += names("    $T *AoS; /* the array itself, which keeps the members that have no column */\n");
            text += glue_text::bookkeeping;
            text += "    int SoA_hidden;   /* while a call works on the structs */\n";
        }
        if (subject_.is_transitional) text += "    int SoA_entered;  /* how many converting functions are running */\n";
        if (needs_.receives_later) text += "    void *SoA_receives;\n";
        text += for_each_column([&](const Field& field, const Column& column) {
            const std::string declarator = subject_.is_embedded() ? field.name + array_bound() : "*" + field.name;
            return fmt::format("    {};\n", declaration(field, declarator, column.is_split));
        });
        return text + "};\n";
    }

    std::string functions() const {
        std::string text = names(constants());
        if (std::ranges::any_of(subject_.columns, &Column::is_split)) text += names(glue_text::split_helpers);
        text += transfer(true) + transfer(false) + names(glue_text::elements);
        text += names(subject_.is_const ? glue_text::to_const_structs : glue_text::to_structs);
        text += for_each_column([&](const Field& field, const Column& column) {
            return needs_.checked_columns.contains(&column) ? accessor(field) : "";
        });
        if (subject_.is_embedded()) return text;
        text += names(glue_text::place) + place_all() + names(glue_text::memory) + start() + names(glue_text::allocate);
        if (subject_.is_fixed) text += names(glue_text::attach);
        if (!subject_.converting.empty()) text += names(glue_text::transitions);
        if (needs_.receives_later) text += names(glue_text::receives);
        return text;
    }

private:
    using ColumnWriter = std::function<std::string(const Field&, const Column&)>;

    std::string names(std::string_view text) const { return fill_names(subject_, text); }

    /// The lines for each member that moves, under the directives that it is under.
    std::string for_each_column(const ColumnWriter& write) const {
        const FileId file = element_.definition.file;
        const Outline& outline = context_.files[file].outline;
        const std::size_t depth = outline.path_to(element_.definition.begin).size();
        std::string text;
        std::vector<int> open;
        for (const Field& field : element_.fields) {
            const Column& column = *subject_.column(field.name);
            const std::string lines = column.is_moved ? write(field, column) : "";
            if (lines.empty()) continue;
            std::vector<int> path;
            if (element_.definition.contains(field.declaration.name))
                path = outline.path_to(field.declaration.name.offset);
            path.erase(path.begin(), path.begin() + static_cast<std::ptrdiff_t>(std::min(depth, path.size())));
            text += change_branches(context_.files, file, open, path) + lines;
            open = path;
        }
        return text + change_branches(context_.files, file, open, {});
    }

    /// The member's declaration with another declarator in place of its name, in its own words where that is simple.
    std::string declaration(const Field& field, const std::string& declarator, bool is_split = false) const {
        if (field.is_anonymous_union) return fmt::format("union {}_{} {}", subject_.soa, field.name, declarator);
        const Span whole = field.declaration.whole;
        const Outline& outline = context_.files[whole.file].outline;
        const int first = outline.token_from(whole.begin);
        const int name = outline.token_from(field.declaration.name.offset);
        const int last = outline.token_from(whole.end);
        const std::string_view bounds =
            field.is_from_macro ? "" : context_.files.text({whole.file, outline.tokens[name].end(), whole.end});
        bool is_simple = !field.is_from_macro && (outline.word(last) == ";" || outline.word(last) == ",");
        std::string specifiers;
        std::string stars;
        bool has_specifiers = false;
        for (int at = first; at < name && is_simple; ++at) {
            const std::string_view word = outline.word(at);
            const std::string_view next = outline.word(at + 1);
            is_simple = outline.tokens[at].directive < 0 && word != "(" && word != "{";
            has_specifiers |= word == "*" || next == "," || next == "[" || next == ":";
            if (word == ",") stars.clear();
            if (word == "[") at = outline.closer(at);
            if (word != ",") (has_specifiers ? stars : specifiers) += fmt::format("{}{}", word, word == "*" ? "" : " ");
        }
        if (!is_simple) {
            std::string item = field.name;
            for (int level = 0; is_split && level < subject_.column(field.name)->rank; ++level) item += "[0]";
            return fmt::format("__typeof__((({} *) 0)->{}) {}{}", subject_.element_text, item, declarator,
                               is_split ? bounds : "");
        }
        const bool needs_parentheses = !bounds.empty() && !is_split && declarator.starts_with('*');
        return fmt::format("{}{}{}{}", specifiers, stars, needs_parentheses ? "(" + declarator + ")" : declarator,
                           bounds);
    }

    std::string array_bound() const {
        const Declaration& array = context_.program.symbols[subject_.array].declarations.front();
        const Outline& outline = context_.files[array.name.file].outline;
        const int open = outline.token_from(array.name.offset) + 1;
        if (outline.word(open) != "[") return "[]";
        return std::string(context_.files.text(
            {array.name.file, outline.tokens[open].begin, outline.tokens[outline.closer(open)].end()}));
    }

    static std::string slots(const Field& field, const Column& column) {
        return column.is_split ? fmt::format("@_SLOTS({})", field.name) : "1";
    }

    static std::string size(const Field& field) {
        return field.is_anonymous_union ? fmt::format("sizeof(union @_{})", field.name)
                                        : fmt::format("sizeof((($T *) 0)->{})", field.name);
    }

    std::string constants() const {
        std::string text = "#define @_GLUE static __inline__ __attribute__((unused))\n";
        if (subject_.is_embedded()) {
            const std::string holder =
                subject_.holder->spelling.empty() ? "struct " + subject_.name + "_holder" : subject_.holder->spelling;
            text += fmt::format(
                "#define @_BASE(soa) ((({0} *) (void *) ((char *) (soa) - offsetof({0}, @)))->{1})\n"
                "#define @_COUNT(soa) (sizeof @_BASE(soa) / sizeof($T))\n",
                holder, subject_.name);
        } else {
            text += "#define @_BASE(soa) ((soa)->AoS)\n#define @_COUNT(soa) ((soa)->SoA_count)\n";
        }
        const char* when = subject_.is_transitional ? "(soa)->SoA_entered && " : "";
        text += fmt::format("#define @_IN_USE(soa) ({}!(soa)->SoA_hidden)\n", when);
        std::string columns = std::to_string(element_.fields.size());
        if (std::ranges::any_of(subject_.columns, &Column::is_split)) {
            text += "#define @_SLOTS(soa_member) (sizeof(((struct @_t *) 0)->soa_member) / (sizeof(void *)))\n";
            columns += " + sizeof(struct @_t) / sizeof(void *)";
        }
        text += "\nenum {\n    @_columns = " + columns + ", /* at most */\n    @_moved_bytes = 0\n";
        text += for_each_column([](const Field& field, const Column&) { return "        + " + size(field) + "\n"; });
        return text + "};\n";
    }

    std::string transfer(bool loads) const {
        const std::string head = loads ? "\n/* Copy one element's members from the columns, and to them. */\n"
                                         "@_GLUE void @_load(struct @_t *soa, size_t soa_i, $T *soa_p)\n{\n"
                                       : "\n@_GLUE void @_store(struct @_t *soa, size_t soa_i, const $T *soa_p)\n{\n";
        const std::string body = for_each_column([&](const Field& field, const Column& column) {
            if (column.is_split) {
                return fmt::format("    @_{0}(soa_p->{1}, soa->{1}, {2}, sizeof soa_p->{1} / {2}, soa_i);\n",
                                   loads ? "gather" : "scatter", field.name, slots(field, column));
            }
            std::string to = fmt::format("soa->{}[soa_i]", field.name);
            std::string from = "soa_p->" + field.name;
            if (loads) std::swap(to, from);
            // Anything else may hold padding, or bits that are no value yet.
            using enum Type::Kind;
            const Type::Kind kind = context_.program.types[field.type].kind;
            if ((kind == Signed || kind == Unsigned || kind == Floating || kind == Pointer) && column.size <= 8) {
                return fmt::format("    {} = {};\n", to, from);
            }
            return fmt::format("    __builtin_memcpy((void *) &{}, &{}, sizeof soa->{}[0]);\n", to, from, field.name);
        });
        return names(head + "    (void) soa, (void) soa_i, (void) soa_p;\n" + body + "}\n");
    }

    std::string accessor(const Field& field) const {
        const std::string head =
            declaration(field, names(fmt::format("*@_at_{}(struct @_t *soa, const $T *soa_p)", field.name)));
        const std::string cast = field.is_anonymous_union ? fmt::format("(union @_{} *) (void *) ", field.name) : "";
        return names("\n@_GLUE ") + head +
               names(fmt::format("\n{{\n    if (@_holds(soa, soa_p)) return &soa->{0}[soa_p - @_BASE(soa)];\n"
                                 "    return {1}&(($T *) soa_p)->{0};\n}}\n",
                                 field.name, cast));
    }

    std::string place_all() const {
        return names("\n@_GLUE void @_place_all(struct @_t *soa, char *soa_next)\n{\n" +
                     for_each_column([](const Field& field, const Column& column) {
                         const std::string count = slots(field, column);
                         return fmt::format(
                             "    soa_next = @_place(&soa->{}, {}, soa->SoA_capacity * {}{}, soa_next);\n", field.name,
                             count, size(field), column.is_split ? " / " + count : "");
                     }) +
                     "    (void) soa, (void) soa_next;\n}\n");
    }

    std::string start() const {
        std::string body = "    __builtin_memset(soa, 0, sizeof *soa);\n";
        if (subject_.is_single) {
            body =
                needs_.keeps_former_blocks
                    ? "    @_to_aos(soa, soa->AoS, @_ALL); /* pointers may outlive the block's time as the array */\n"
                    : "";
            body += "    @_clear(soa);\n";
        }
        return names(
            "\n/* To be called before the array gets a fresh block. */\n@_GLUE void @_start(struct @_t *soa)\n{\n" +
            body + "}\n");
    }

    const Context& context_;
    const Subject& subject_;
    const Record& element_;
    const GlueNeeds& needs_;
};

std::string directive_line(const Files& files, FileId file, int branch) {
    const Outline& outline = files[file].outline;
    const Directive& directive = outline.directives[outline.branches[branch].directive];
    return std::string(files.text({file, directive.begin, outline.tokens[directive.last - 1].end()})) + "\n";
}

}  // namespace

std::string change_branches(const Files& files, FileId file, const std::vector<int>& from, const std::vector<int>& to) {
    const std::vector<Branch>& branches = files[file].outline.branches;
    const auto common = static_cast<std::size_t>(std::ranges::mismatch(from, to).in1 - from.begin());
    // Going on to a later branch of a group leaves that group open.
    int sibling = common < from.size() && common < to.size() ? to[common] : -1;
    while (sibling >= 0 && sibling != from[common]) sibling = branches[sibling].previous;
    std::string text;
    for (std::size_t level = common + (sibling >= 0 ? 1 : 0); level < from.size(); ++level) text += "#endif\n";
    for (std::size_t level = common; level < to.size(); ++level) {
        std::string group;
        for (int branch = to[level]; branch >= 0 && branch != sibling; branch = branches[branch].previous) {
            group.insert(0, directive_line(files, file, branch));
        }
        text += group;
    }
    return text;
}

std::string fill_names(const Subject& subject, std::string_view text) {
    std::string filled;
    for (std::size_t at = 0; at < text.size(); ++at) {
        if (text[at] == '@') {
            filled += subject.soa;
        } else if (text.substr(at).starts_with("$T")) {
            filled += subject.element_text;
            ++at;
        } else {
            filled += text[at];
        }
    }
    return filled;
}

std::string glue_type(const Context& context, const Record& element, const GlueNeeds& needs) {
    return GlueWriter(context, element, needs).type();
}

std::string glue_functions(const Context& context, const Record& element, const GlueNeeds& needs) {
    return GlueWriter(context, element, needs).functions();
}

}  // namespace layc::migrate
