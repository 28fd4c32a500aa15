#pragma once

#include <optional>

#include "migrate/analysis/subject.hpp"

namespace layc::migrate {

/// One place where an expression is written: in the file, in a macro's argument, or in a macro's body.
class Site {
public:
    /// The place that has the expression's own operator and all these parts, if there is one.
    static std::optional<Site> find(const Context& context, NodeId whole, const Nodes& parts);

    /// The macro whose body it is in, if it is in one.
    const Macro* macro() const;
    std::string_view text(NodeId part) const;
    /// The last token, and the one before.
    std::string_view last_word(int back = 0) const;

    /// `texts` go before, between and after the `kept` parts, in place of what is there. Comments stay.
    /// It fails if a name would be lost that is neither in `dropped` nor in a `copied` part: that is a macro.
    std::optional<std::vector<Edit>> reshape(const Words& texts, const Nodes& kept,
                                             const std::vector<std::string_view>& dropped,
                                             const Nodes& copied = {}) const;
    std::optional<std::vector<Edit>> enclose(NodeId part, const std::string& before, const std::string& after) const;
    /// Makes a call one of another function, which takes some arguments before the others.
    std::optional<std::vector<Edit>> redirect(NodeId call, const std::string& function,
                                              const std::string& arguments) const;

private:
    Site(const Context& context, Spelling spelling) : context_(&context), spelling_(spelling) {}

    std::optional<Span> span_of(NodeId part) const;
    std::optional<std::string> fill_gap(Span gap, const std::string& text, const std::vector<std::string_view>& dropped,
                                        const Nodes& copied) const;

    const Context* context_;
    Spelling spelling_;
};

/// Collects the edits of expressions. Text in a macro, or in a file that is parsed several times, stands for several
/// expressions, and can be edited only if they all agree.
class Editor {
public:
    explicit Editor(const Context& context) : context_(context) {}

    /// Without edits, the node needs some but has no site for them. `part` is what may be in the way.
    void add(NodeId node, const std::optional<std::vector<Edit>>& edits, NodeId part = none);
    bool has_edits_in(NodeId outer) const;

    struct Result {
        std::vector<Edit> edits;
        /// If there are any, these write out macro invocations instead, and the work must start again.
        std::vector<Edit> expansions;
    };

    Result finish() const;

private:
    const Context& context_;
    std::map<NodeId, std::vector<Edit>> edits_;
    std::map<NodeId, NodeId> blocked_;
};

}  // namespace layc::migrate
