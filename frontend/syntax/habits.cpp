#include "frontend/syntax/habits.hpp"

#include <fmt/core.h>

namespace layc::frontend {
namespace {

using Kind = Token::Kind;
using Wanted = SyntaxError::Wanted;
using Message = std::optional<std::string>;

constexpr std::string_view no_scopes = "there is no '::': a case is 'Region.EB', and other names stand alone";

bool touches(const Token& first, const Token& second) {
    return first.location.line == second.location.line &&
           first.location.column + first.location.length == second.location.column;
}

/// The tokens around an error. One that does not exist is the End.
struct Window {
    const Token& first;
    const Token& earlier;
    const Token& previous;
    const Token& token;
    const Token& next;
};

Message declaration_habit(const Window& w) {
    if (w.token.is_any({"struct", "class", "typedef"})) return "a record is declared as 'record Name { field: f64 }'";
    if (w.token.is_any({"def", "func", "function", "void", "int", "float", "double", "static", "inline"})) {
        return "a function is declared as 'fn name(x: f64) -> f64 { ... }', or with 'kernel' if the host calls it";
    }
    if (w.token.is_any({"let", "var"})) return "there are no global variables: declare a 'const', or pass a parameter";
    if (w.token.is("parallel") && w.next.is("kernel")) return "only loops are parallel: write 'parallel for' inside";
    if (w.token.is("}")) return "this '}' closes nothing";
    return std::nullopt;
}

Message layout_habit(const Window& w, const SyntaxError& error) {
    if (error.symbols.contains("=")) return "a layout is written 'layout Name = soa;' or 'layout Name = { x: soa; }'";
    if (w.token.is("[") && w.previous.kind == Kind::Name && error.symbols.contains(";")) {
        return fmt::format("an option takes round brackets, as in '{}(8)'", w.previous.text);
    }
    if (w.token.is_any({",", ":"}) && error.symbols.contains(";")) {
        return "each line of a layout ends in ';', and only blanks separate its options";
    }
    return std::nullopt;
}

/// In what a declaration or a variable says before its body or value.
Message heading_habit(const Window& w, const SyntaxError& error) {
    if (w.first.is("array") && (error.symbols.contains(":") || w.token.is("["))) {
        return "an array type is declared as 'array Name: Element[];'";
    }
    if (w.first.is("enum") && w.token.is("=")) return "an enum's cases take no values: they count from 0";
    if (w.previous.is("fast") && (w.token.is("fn") || w.earlier.is("kernel"))) {
        return "'fast' stands before 'kernel', and also covers the 'fn's that it calls";
    }
    if (w.first.is("record") && w.token.is("as")) {
        return "storage belongs to a layout, as in 'layout Name = soa { field: as f16; }'";
    }
    if (w.first.is_any({"record", "fn", "kernel", "fast"}) && error.symbols == std::set<std::string>{":"} &&
        w.token.is_any({",", ")", "}"})) {
        return fmt::format("'{0}' needs a type of its own, as in '{0}: f64'", w.previous.text);
    }
    if (w.token.is("(") && (error.wanted == Wanted::Type || w.previous.is_any({"let", "var"}))) {
        return "there are no tuples: use a record";
    }
    if (w.token.is("[") && error.wanted == Wanted::Type) return "extents follow the element's type, as in 'f64[3]'";
    if (w.token.is("<") && w.previous.is_any({"vector", "Vec"})) return "an array is written 'f64[]' or 'f64[3]'";
    if (w.first.is_any({"let", "var", "const"}) && w.token.is(",") && error.symbols.contains(";")) {
        return fmt::format("each name needs a '{}' of its own", w.first.text);
    }
    return std::nullopt;
}

Message value_habit(const Window& w, const SyntaxError& error) {
    if (w.token.is("if") && !w.token.starts_line && (w.previous.is_any({"=", "return"}) || w.first.is("return"))) {
        return "a choice between values is written 'condition ? a : b'";
    }
    if (w.token.is_any({":", ".."}) && error.symbols.contains("]")) return "there are no slices: loop over the indices";
    if (w.token.is("=") && w.previous.kind == Kind::Name && w.earlier.is_any({"(", ","}) &&
        error.symbols.contains(")")) {
        return fmt::format("an argument is named with ':', as in '{}: 1'", w.previous.text);
    }
    const bool starts_value = w.token.kind == Kind::Name || w.token.kind == Kind::Number || w.token.is("(");
    if (!starts_value || w.token.starts_line || error.wanted != Wanted::Symbols) return std::nullopt;
    if (w.previous.is(")") && w.earlier.is_any({"f32", "f64", "i32", "i64", "float", "double", "int", "long"})) {
        return "a conversion is written like a call, as in 'f64(n)'";
    }
    if (w.previous.kind == Kind::Number && w.token.is("(")) return "a product needs '*', as in '2 * (x + 1)'";
    return std::nullopt;
}

Message operator_habit(const Window& w) {
    const auto doubled = [&](std::string_view half) {
        return w.previous.is(half) && w.token.is(half) && touches(w.previous, w.token);
    };
    if (doubled("+") || (w.token.is("+") && w.next.is("+"))) return "there is no '++': write 'x += 1'";
    if (w.earlier.is("-") && w.previous.is("-") && touches(w.earlier, w.previous)) {
        return "there is no '--': write 'x -= 1'";
    }
    if (doubled("*")) return "there is no '**': write 'pow(x, y)', or 'x * x'";
    if (doubled(":")) return std::string(no_scopes);
    if (w.token.is("and")) return "'and' is written '&&'";
    if (w.token.is("or")) return "'or' is written '||'";
    if (w.previous.is("not")) return "'not' is written '!'";
    if (w.token.is("as")) return "a conversion is written like a call, as in 'f64(n)'";
    if (w.token.is(".") && w.next.kind == Kind::Number && touches(w.token, w.next)) {
        return fmt::format("a number needs a digit before its point: write '0.{}'", w.next.text);
    }
    if (w.previous.is(".") && w.earlier.kind == Kind::Number) {
        return fmt::format("a number needs a digit after its point: write '{}.0'", w.earlier.text);
    }
    if (w.token.is(".") && w.previous.is("..")) return "a range is written 'a..b', or 'a..=b' to include its end";
    return std::nullopt;
}

Message statement_habit(const Window& w, const SyntaxError& error) {
    const bool wants_block = error.symbols.contains("{");
    const bool is_control = w.first.is_any({"if", "while", "for", "parallel"});
    if (w.previous.is("for") && w.token.is("(")) return "a loop is written 'for i in 0..n { ... }'";
    if (error.symbols.contains("in") && error.symbols.size() <= 2 && is_control && w.token.is_any({":", ",", "="})) {
        return "a loop is written 'for i in 0..n', 'for x in xs' or 'for [i], x in xs'";
    }
    if (w.first.is("elif")) return "'elif' is written 'else if'";
    if (w.first.is_any({"switch", "match"}) && w.token.is("{")) return "there is no switch: use 'if' and 'else if'";
    if (w.first.is_any({"do", "loop"}) && w.token.is("{")) return "an endless loop is written 'while true { ... }'";
    if (w.first.is_any({"if", "while"}) && w.token.is("=")) return "'=' assigns and has no value: compare with '=='";
    if (w.token.is(":") && w.next.is(":")) return std::string(no_scopes);
    if (wants_block && w.token.is(":") && !is_control) return "a result type follows '->', and a body is in braces";
    if (wants_block && w.token.is(":")) return "a body is written in braces, not after ':'";
    if (w.previous.is("let") && w.token.is("mut")) return "a variable that changes is declared with 'var'";
    if (w.token.is("mut") && w.previous.is_any({"(", ","}) && error.wanted != Wanted::Value && !w.next.is(":")) {
        return "'mut' stands before a parameter's type, as in 'xs: mut Xs'";
    }
    if (w.first.is("assert") && w.token.is(",") && w.next.kind == Kind::String) {
        return "'assert' takes no brackets: write 'assert condition, \"message\";'";
    }
    if (error.wanted == Wanted::Statement && w.token.is("const") && w.next.kind == Kind::Name) {
        return "a 'const' is declared outside functions: use 'let' here";
    }
    if (error.wanted == Wanted::Statement && w.token.is("else")) return "this 'else' follows no 'if' block";
    if (&w.previous == &w.first && w.first.kind == Kind::Name && w.token.kind == Kind::Name && !w.token.starts_line &&
        w.next.is_any({"=", ";", "["})) {
        return fmt::format("a variable is declared as 'let {0} = ...;' or 'var {0}: type = ...;'", w.token.text);
    }
    return std::nullopt;
}

Message list_habit(const Window& w, const SyntaxError& error) {
    if (w.previous.is("[") && w.token.is("]") && w.earlier.is("="))
        return "there is no '[]': a list is emptied with 'clear()'";
    if (!error.symbols.contains(">") || error.symbols.contains("<")) return std::nullopt;
    if (w.token.is(">>"))
        return "a list's items cannot hold lists themselves: put them in an array of their own, and list their indices";
    if (w.token.is(">=")) return "a list's '>' needs a blank before '='";
    if (w.earlier.is(",") && w.token.is_any({"+", "-", "*", "/", "%", "<<"}))
        return "a bound that is computed needs brackets, as in 'list<i32, (2 * n)>'";
    return std::nullopt;
}

Message type_habit(const Window& w, const SyntaxError& error) {
    if ((error.symbols.contains(":") || w.earlier.is("const")) && w.previous.kind == Kind::Name &&
        w.token.kind == Kind::Name) {
        return fmt::format("the type follows the name, as in '{}: {}'", w.token.text, w.previous.text);
    }
    if (w.first.is("record") && w.token.is(";")) return "fields are separated by ',', not by ';'";
    if (w.token.is_any({"&", "*"}) && (error.wanted == Wanted::Type || error.wanted == Wanted::Value) &&
        w.previous.is_any({":", "(", ","})) {
        return "there are no pointers or references: a 'mut' parameter changes what it is given";
    }
    if (w.token.is("->") && !w.previous.is(")")) return "a field is reached with '.', not with '->'";
    if (w.token.is("{") && error.wanted == Wanted::Value && w.previous.is("=")) {
        return "a fixed array is written '[1, 2, 3]', and a record 'Name(1, 2, 3)'";
    }
    if (w.token.is("{") && w.previous.kind == Kind::Name && w.first.is_any({"let", "var", "return", "const"})) {
        return fmt::format("a record is built with round brackets, as in '{}(x: 1)'", w.previous.text);
    }
    return std::nullopt;
}

}  // namespace

Message explain_habit(const Tokens& tokens, const SyntaxError& error) {
    const auto token = [&](std::size_t at) -> const Token& { return tokens[std::min(at, tokens.size() - 1)]; };
    const Window window{token(error.start), token(error.at - 2), token(error.at - 1), token(error.at),
                        token(error.at + 1)};
    if (error.wanted == Wanted::Declaration) return declaration_habit(window);
    if (window.first.is("layout")) return layout_habit(window, error);
    if (auto message = list_habit(window, error)) return message;
    if (auto message = heading_habit(window, error)) return message;
    if (auto message = statement_habit(window, error)) return message;
    if (auto message = value_habit(window, error)) return message;
    if (auto message = operator_habit(window)) return message;
    return type_habit(window, error);
}

}  // namespace layc::frontend
