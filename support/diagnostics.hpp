#pragma once

#include <stdexcept>
#include <string>
#include <vector>

#include "support/source.hpp"

namespace layc {

/// A broken invariant of the compiler itself, as opposed to a fault in its input.
struct InternalError : std::logic_error {
    using std::logic_error::logic_error;
};

enum class Severity { Error, Warning };

struct Diagnostic {
    /// A second place that matters, or advice when the location is nowhere.
    struct Note {
        Location location;
        std::string message;
    };

    Severity severity = Severity::Error;
    Location location;
    std::string message;
    std::vector<Note> notes;

    Diagnostic& note(Location where, std::string text);
    Diagnostic& help(std::string text) { return note({}, std::move(text)); }
};

class Diagnostics {
public:
    /// The reference lasts until the next report.
    Diagnostic& error(Location location, std::string message);
    Diagnostic& warning(Location location, std::string message);

    std::size_t error_count() const { return error_count_; }
    bool has_errors() const { return error_count_ > 0; }
    const std::vector<Diagnostic>& all() const { return all_; }

    /// In source order, with lines and carets. What inlining reported twice appears once.
    std::string render(const Sources& sources) const;

private:
    std::vector<Diagnostic> all_;
    std::size_t error_count_ = 0;
};

/// The location's line with a caret below it, or nothing if it has no line.
std::string excerpt(const Sources& sources, Location location);

}  // namespace layc
