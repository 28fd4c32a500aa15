// How the functions of <lay/jit.hpp> fail.
#ifndef LAY_JIT_RESULT_HPP
#define LAY_JIT_RESULT_HPP

#include <exception>
#include <optional>
#include <string>
#include <type_traits>
#include <utility>
#include <variant>
#include <vector>

namespace lay::jit {

struct Diagnostic {
    /// If not, it is a warning.
    bool is_error = true;
    /// Empty, with zeros, if it has no place in a program. Lines and columns count from 1.
    std::string file;
    int line = 0;
    int column = 0;
    std::string message;
    /// As layc prints it, with the source line and any notes. It ends with a newline.
    std::string text;
};

class Error : public std::exception {
public:
    explicit Error(std::vector<Diagnostic> diagnostics) : diagnostics_(std::move(diagnostics)) {
        for (const Diagnostic& diagnostic : diagnostics_) text_ += diagnostic.text;
    }
    explicit Error(const std::string& message)
        : Error(std::vector{Diagnostic{true, "", 0, 0, message, "error: " + message + "\n"}}) {}

    const std::vector<Diagnostic>& diagnostics() const { return diagnostics_; }
    /// The texts of them all.
    const char* what() const noexcept override { return text_.c_str(); }

private:
    std::vector<Diagnostic> diagnostics_;
    std::string text_;
};

/// A value or an Error. Asking for a value that is not there throws the Error.
template <class T>
class [[nodiscard]] Result {
    using Held = std::conditional_t<std::is_void_v<T>, std::monostate, T>;

public:
    Result()
        requires std::is_void_v<T>
    = default;
    Result(Held value) : held_(std::move(value)) {}
    Result(Error error) : held_(std::move(error)) {}

    explicit operator bool() const { return held_.index() == 0; }
    /// Only after a failure.
    const Error& error() const { return std::get<Error>(held_); }

    Held& value() & { return check(), std::get<Held>(held_); }
    const Held& value() const& { return check(), std::get<Held>(held_); }
    Held value() && { return std::move(value()); }
    Held* operator->() { return &value(); }
    const Held* operator->() const { return &value(); }

private:
    void check() const {
        if (!*this) throw Error(error());
    }

    std::variant<Held, Error> held_;
};

}  // namespace lay::jit

#endif
