#include "frontend/syntax/habits.hpp"

#include <fmt/core.h>

namespace layc::frontend {
namespace {

using Kind = Token::Kind;
using Wanted = SyntaxError::Wanted;
using Message = std::optional<std::string>;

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
    if (w.token.is("}")) return "this '}' closes nothing";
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
    if (doubled(":") || (w.token.is(":") && w.next.is(":"))) return "there is no '::': every name stands alone";
    if (w.token.is("and")) return "'and' is written '&&'";
    if (w.token.is("or")) return "'or' is written '||'";
    if (w.previous.is("not")) return "'not' is written '!'";
    if (w.token.is("as") && !w.first.is("layout")) return "a conversion is written like a call, as in 'f64(n)'";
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
    if (w.first.is("elif")) return "'elif' is written 'else if'";
    if (w.first.is_any({"switch", "match"}) && w.token.is("{")) return "there is no switch: use 'if' and 'else if'";
    if (w.first.is_any({"do", "loop"}) && w.token.is("{")) return "an endless loop is written 'while true { ... }'";
    if (w.first.is_any({"if", "while"}) && w.token.is("=")) return "'=' assigns and has no value: compare with '=='";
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

Message type_habit(const Window& w, const SyntaxError& error) {
    if (error.symbols.contains(":") && w.previous.kind == Kind::Name && w.token.kind == Kind::Name) {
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
    if (auto message = statement_habit(window, error)) return message;
    if (auto message = operator_habit(window)) return message;
    return type_habit(window, error);
}

}  // namespace layc::frontend
