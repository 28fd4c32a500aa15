#include "migrate/rewrite/declarations.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>

namespace layc::migrate {
namespace {

constexpr std::string_view block_start = "/* layc migrate: start of ";
constexpr std::string_view block_end = "/* layc migrate: end of ";

class ColumnDeclarer {
public:
    ColumnDeclarer(const Context& context, const GlueNeeds& needs)
        : context_(context),
          program_(context.program),
          files_(context.files),
          subject_(context.subject),
          array_(program_.symbols[subject_.only_holder != none ? subject_.only_holder : subject_.array]),
          needs_(needs) {}

    std::vector<Edit> edits;

    void declare() {
        if (subject_.holder == nullptr) {
            for (const Record* element : subject_.definitions) add_blocks(*element, nullptr);
            if (subject_.last_step >= Step::Variable) add_variable();
            if (subject_.last_step >= Step::Allocation && subject_.is_fixed) attach_fixed_array();
            if (subject_.is_single) mark_converting();
            return;
        }
        std::set<const Record*> served;
        for (const auto& [position, holder] : program_.records) {
            if (holder.key != subject_.holder->key) continue;
            const auto beside = std::ranges::find(subject_.definitions, position.file,
                                                  [](const Record* each) { return each->definition.file; });
            const Record* element = beside != subject_.definitions.end() ? *beside : subject_.definitions.front();
            if (served.insert(element).second || subject_.is_embedded()) add_blocks(*element, &holder);
            if (subject_.last_step >= Step::Variable && subject_.soa_symbol == none) add_member(holder);
        }
        for (const Record* element : subject_.definitions) {
            if (!served.contains(element) && !subject_.is_embedded()) add_blocks(*element, nullptr);
        }
        if (subject_.last_step >= Step::Variable) extend_initializers();
    }

private:
    std::string names(std::string_view text) const { return fill_names(subject_, text); }

    bool has_symbol(const std::string& name) const {
        return std::ranges::count(program_.symbols, name, &Symbol::name) > 0;
    }

    /// Tells this array from another of its name.
    std::string identity() const {
        if (array_.kind == Symbol::Kind::Local) return context_.name(array_.function) + ":" + array_.name;
        if (array_.kind == Symbol::Kind::Field) return "the member " + array_.name;
        const FileId file = array_.declarations.front().name.file;
        const bool is_apart = array_.is_static && file != subject_.definitions.front()->definition.file;
        return is_apart ? fmt::format("{} of {}", array_.name, std::filesystem::path(files_[file].path).stem().string())
                        : array_.name;
    }

    /// Whether only the one file that defines the elements can know of the array.
    bool is_private() const {
        const FileId file = subject_.definitions.front()->definition.file;
        const bool is_in_header = !files_[array_.declarations.front().name.file].is_main;
        if (array_.kind == Symbol::Kind::Global)
            return array_.is_static && (is_in_header || (subject_.definitions.size() == 1 && files_[file].is_main));
        return subject_.definitions.size() == 1 && files_[file].is_main;
    }

    Position after_statement(Span inside) const {
        const SourceFile& file = files_[inside.file];
        const int semicolon = file.outline.semicolon_after(file.outline.token_from(inside.end));
        return {inside.file, file.next_line(semicolon < 0 ? inside.end : file.outline.tokens[semicolon].end())};
    }

    Position before_statement(Position inside) const {
        const SourceFile& file = files_[inside.file];
        const int first = file.outline.declaration_start(file.outline.token_from(inside.offset));
        return {inside.file, file.above_comment(file.outline.tokens[first].begin)};
    }

    /// Replaces the first block of that title from `search_start` on, or else adds one.
    void put_block(const std::string& title, const std::string& body, Position place, Offset search_start,
                   bool precedes) {
        const std::string& text = files_[place.file].text;
        const std::string opening = fmt::format("{}{}, for {}.", block_start, title, identity());
        const std::string closing = fmt::format("{}{}. */", block_end, title);
        const std::string block = fmt::format("{} Each run writes it anew. */\n{}{}", opening, body, closing);
        const std::size_t begin = text.find(fmt::format("{}{},", block_start, title), search_start);
        const std::size_t end = text.find(closing, begin);
        if (end == std::string::npos) {
            edits.push_back(files_.insert_lines(place, precedes ? block + "\n\n" : "\n" + block + "\n"));
            edits.back().rank = 1;
            return;
        }
        const Span old{place.file, static_cast<Offset>(begin), static_cast<Offset>(end + closing.size())};
        if (!files_.text(old).starts_with(opening)) {
            context_.problems.refuse(old.start(),
                                     fmt::format("another array named '{}' has been migrated", array_.name),
                                     "rename one of them");
        }
        edits.push_back({old, block});
    }

    void add_tag(const Record& record, const std::string& suffix) {
        const Offset at = record.definition.begin + static_cast<Offset>(std::string_view("struct").size());
        if (record.spelling.empty()) edits.push_back({{record.definition.file, at, at}, " " + subject_.name + suffix});
    }

    void add_blocks(const Record& element, const Record* holder) {
        std::string type = "#include <stddef.h>\n\n" + glue_type(context_, element, needs_);
        if (subject_.is_single && subject_.last_step >= Step::Variable) {
            type +=
                names(is_private() ? "\nstatic struct @_t @ __attribute__((unused));\n" : "\nextern struct @_t @;\n");
        }
        const std::string functions =
            subject_.last_step >= Step::Functions ? glue_functions(context_, element, needs_) : "";
        const bool is_nested = holder != nullptr && element.outermost == holder->outermost;
        if (is_nested) {
            // The columns' type needs the element's, and the holder needs both.
            const std::string_view written = files_.text(element.definition);
            edits.push_back({element.definition, subject_.element_text});
            edits.push_back(files_.insert_lines(
                before_statement(holder->outermost.start()),
                fmt::format("{} {};\n\n", subject_.element_text, written.substr(written.find('{')))));
        } else {
            add_tag(element, "_element");
        }
        if (subject_.is_embedded()) {
            add_tag(*holder, "_holder");
            put_block(names("@_t"), type, before_statement(holder->outermost.start()), 0, true);
            if (!functions.empty())
                put_block(subject_.soa, functions, after_statement(holder->outermost), holder->outermost.end, false);
            return;
        }
        const Position place =
            is_nested ? before_statement(holder->outermost.start()) : after_statement(element.outermost);
        put_block(subject_.soa, functions.empty() ? type : type + "\n" + functions, place, element.outermost.end,
                  is_nested);
    }

    void add_member(const Record& holder) {
        const SourceFile& file = files_[holder.definition.file];
        const Offset brace = holder.definition.end - 1;
        const std::string_view outer = file.indentation(brace);
        const bool is_alone = brace > outer.size() && file.text[brace - outer.size() - 1] == '\n';
        const std::string_view inner = file.indentation(holder.fields.back().declaration.name.offset);
        const Offset at = is_alone ? brace - static_cast<Offset>(outer.size()) : brace;
        edits.push_back({{holder.definition.file, at, at},
                         names(is_alone ? fmt::format("{}struct @_t @;\n", inner) : "struct @_t @; ")});
    }

    void add_variable() {
        if (!subject_.is_single) {
            if (subject_.soa_symbol == none && subject_.last_step >= Step::Allocation) {
                edits.push_back(before_declaration(context_, subject_.array, names("struct @_t @ = {0};")));
            }
            return;
        }
        if (is_private() || subject_.soa_symbol != none) return;
        if (array_.kind == Symbol::Kind::Local) {
            const NodeId body = context_.index[array_.function].bodies.front();
            edits.push_back(files_.insert_lines(before_statement(program_.at(body)), names("struct @_t @;\n\n")));
            edits.back().rank = 2;
            return;
        }
        for (const Declaration& declaration : array_.declarations) {
            if (!declaration.defines) continue;
            const Outline& outline = files_[declaration.name.file].outline;
            const std::string_view storage =
                outline.word(outline.declaration_start(outline.token_from(declaration.whole.begin)));
            const std::string line = names(fmt::format("{}{}struct @_t @;\n", declaration.only_declares ? storage : "",
                                                       declaration.only_declares ? " " : ""));
            edits.push_back(files_.insert_lines(after_statement(declaration.whole), line));
            edits.back().rank = 2;
        }
    }

    void add_constructor(const Declaration& declaration, const std::string& name, const std::string& statement) {
        edits.push_back(files_.insert_lines(
            after_statement(declaration.whole),
            names(fmt::format("\n__attribute__((constructor(101))) static void {}(void)\n{{\n    {};\n}}\n", name,
                              statement))));
        edits.back().rank = 3;
    }

    void attach_fixed_array() {
        const std::string name = names("@_attached");
        if (has_symbol(name)) return;
        const std::string call = fmt::format("@_attach(&@, (void *) {0}, sizeof {0}, {1:d})", array_.name,
                                             !context_.index[subject_.array].writes.empty());
        for (const Declaration& declaration : array_.declarations) {
            if (!declaration.defines) continue;
            if (array_.kind == Symbol::Kind::Global) {
                add_constructor(declaration, name, call);
                continue;
            }
            edits.push_back(after_declaration(context_, declaration,
                                              names(fmt::format("struct @_t *{} __attribute__((unused{})) = {};", name,
                                                                array_.is_static ? "" : ", cleanup(@_detach)", call))));
        }
    }

    bool is_all_zeros(NodeId value) const {
        for (NodeId id = value; id < program_[value].end; ++id) {
            if (!program_.is(id, Kind::List) && !program_.is(id, Kind::FieldValue) && !program_.is_null(id))
                return false;
        }
        return true;
    }

    void extend_initializers() {
        for (NodeId id = 0; id < program_.size() && subject_.soa_symbol == none; ++id) {
            // Otherwise compilers warn that the list has become too short.
            if (!program_.is(id, Kind::List) || program_[id].value != 1 || program_[id].macro_use != none ||
                program_.type(id).record != subject_.holder->key) {
                continue;
            }
            const Span span = program_[id].span;
            const Outline& outline = files_[span.file].outline;
            const Token& last = outline.tokens[outline.token_from(span.end) - 2];
            if (last.directive < 0)
                edits.push_back({{span.file, last.end(), last.end()}, last.text == "," ? " {0}" : ", {0}"});
        }
        if (!subject_.is_embedded() || subject_.last_step < Step::Allocation) return;
        for (const NodeId write : context_.index[subject_.array].writes) {
            if (!is_all_zeros(write)) convert_initial_values(write);
        }
    }

    void convert_initial_values(NodeId write) {
        const NodeId variable = program_[program_[write].parent].parent;
        const Symbol* symbol =
            program_.is(variable, Kind::Variable) ? &program_.symbols[program_[variable].symbol] : nullptr;
        if (symbol == nullptr || program_.types[symbol->type].is_const ||
            (symbol->is_static && symbol->function != none)) {
            return context_.refuse(
                write, fmt::format("these initial values of '{}' cannot be copied to the columns", array_.name),
                "give them to a plain global or local of the struct");
        }
        const std::string name = names("@_filled_" + symbol->name);
        const std::string call = fmt::format("@_from_aos(&{0}.@, {0}.{1}, @_ALL)", symbol->name, array_.name);
        const Declaration declaration{program_[variable].span};
        if (has_symbol(name)) return;
        if (symbol->function == none) return add_constructor(declaration, name, call);
        edits.push_back(after_declaration(context_, declaration,
                                          names(fmt::format("int {} __attribute__((unused)) = ({}, 0);", name, call))));
    }

    void mark_converting() {
        Symbols marked;
        for (const Symbol& symbol : program_.symbols) {
            if (symbol.name != names("@_converted")) continue;
            marked.insert(symbol.function);
            if (subject_.converting.contains(symbol.function)) continue;
            const Span whole = symbol.declarations.front().whole;
            const Outline& outline = files_[whole.file].outline;
            const Offset begin = outline.tokens[outline.token_from(whole.begin) - 1].end();
            edits.push_back({{whole.file, begin, outline.tokens[outline.token_from(whole.end)].end()}, ""});
        }
        for (const SymbolId function : subject_.converting) {
            for (const NodeId body : marked.contains(function) ? Nodes() : context_.index[function].bodies) {
                const Position brace = program_.at(body + 1);
                const SourceFile& file = files_[brace.file];
                const Offset first = file.outline.tokens[file.outline.token_from(brace.offset) + 1].begin;
                if (program_[body + 1].macro_use != none) context_.refuse(body, "a macro defines this function");
                edits.push_back(
                    {{brace.file, brace.offset + 1, brace.offset + 1},
                     names(fmt::format(
                         "\n{}struct @_t *@_converted __attribute__((unused, cleanup(@_leave))) = @_enter(&@);",
                         file.indentation(first)))});
            }
        }
    }

    const Context& context_;
    const Program& program_;
    const Files& files_;
    const Subject& subject_;
    /// The array, or the one struct that holds it.
    const Symbol& array_;
    const GlueNeeds& needs_;
};

}  // namespace

std::vector<Edit> declare_columns(const Context& context, const GlueNeeds& needs) {
    ColumnDeclarer declarer(context, needs);
    declarer.declare();
    return std::move(declarer.edits);
}

Edit before_declaration(const Context& context, SymbolId local, const std::string& line) {
    const Position start = context.program.symbols[local].declarations.front().whole.start();
    const Outline& outline = context.files[start.file].outline;
    return context.files.insert_before(
        {start.file, outline.tokens[outline.declaration_start(outline.token_from(start.offset))].begin}, line);
}

Edit after_declaration(const Context& context, const Declaration& declaration, const std::string& line) {
    const Outline& outline = context.files[declaration.whole.file].outline;
    const int next = outline.token_from(declaration.whole.end);
    return context.files.insert_after(declaration.whole.file, std::max(outline.semicolon_after(next), next - 1), line);
}

}  // namespace layc::migrate
