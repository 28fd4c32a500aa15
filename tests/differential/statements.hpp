#pragma once

#include "tests/differential/expressions.hpp"

namespace layc::differential {

/// Writes random statements, one to a line, with each block's end on a line of its own: the shrinker relies on that.
class Statements {
public:
    explicit Statements(World& world) : world_(world), random_(world.random) {}

    void line(const Scope& scope, const std::string& code);
    /// At most this many more statements are made at random.
    void allow(int statements) { budget_ = statements; }
    /// One of any kind, which may add to the scope.
    void statement(Scope& scope);
    void declaration(Scope& scope);
    /// A `for` of any form, most often parallel and over the long axis where it may be.
    void for_loop(const Scope& scope);
    /// A loop over rows whose work stands behind a chain of conditions, with counts between them.
    void cut_flow(const Scope& scope);
    /// A serial loop that does nothing but count the rows that pass a condition, or fail it.
    void census(const Scope& scope);

    const std::string& source() const { return source_; }

private:
    /// A loop's header and what it names.
    struct Header {
        std::string text;
        std::vector<Counter> counters;
        std::map<std::string, std::string> aliases;
    };

    void block(const Scope& outer, const std::string& head, Scope inner, const std::string& first = "");
    void add_to_digest(const Scope& scope, std::size_t first_variable);
    void unguarded_read(const Scope& scope);
    void guarded(const Scope& scope, const Guarded& statement);
    void assignment(const Scope& scope, bool outlives_loop);
    void whole_assignment(const Scope& scope);
    void element_loop(const Scope& scope);
    void push(const Scope& scope);
    void changing_call(Scope& scope);
    void branch(const Scope& scope);
    void exit(const Scope& scope);
    void count_row(const Scope& scope, const Counter& row);
    void recurrence(Scope& scope);
    void while_loop(Scope& scope);
    /// Decides whether a loop is parallel. Gives its text up to the brace, and the scope of its body.
    std::pair<std::string, Scope> enter(const Scope& scope, const Header& loop);
    Header header(const Scope& scope);
    Header array_header(const Variable& array);
    Header range_header(Extent bound, const std::string& end);
    Header short_header(const Scope& scope);

    World& world_;
    Random& random_;
    int budget_ = 0;
    std::string source_;
};

}  // namespace layc::differential
