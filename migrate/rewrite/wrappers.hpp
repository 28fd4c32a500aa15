#pragma once

#include "migrate/analysis/staging.hpp"

namespace layc::migrate {

/// Writes the functions that stand in for a call, and keep the columns in step with what it does. As functions they
/// evaluate each argument once, and fit wherever the call did. Each goes above the first function that needs it, where
/// its callee is declared, and under the call's own conditions.
///
/// The methods give the wrapper's name, or refuse the call.
class Wrappers {
public:
    explicit Wrappers(const Context& context);

    /// These take the columns first.
    std::optional<std::string> allocating(const Allocation& allocation);
    std::optional<std::string> waiting(NodeId call);
    /// This takes so many structs of columns first; `owners` says which each buffer has.
    std::optional<std::string> staging(const StagedCall& staged, const std::vector<int>& owners);
    /// This takes the place to note the size in.
    std::optional<std::string> measuring(const Allocation& allocation);

    const std::vector<Edit>& edits() const { return edits_; }

private:
    struct Parts {
        std::string prefix = "call";
        std::string parameters = "struct @_t *soa";
        std::string locals;
        std::string before;
        std::string after;
        /// What is passed in place of a parameter.
        std::map<int, std::string> arguments;
    };

    struct Written {
        std::string name;
        Position place;
        std::vector<int> branches;
    };

    std::optional<std::string> write(NodeId call, const Parts& parts);
    std::string definition(const Symbol& callee, const Parts& parts, const std::string& name) const;
    Position place_for(NodeId call) const;

    const Context& context_;
    /// By a wrapper's text without its name.
    std::multimap<std::string, Written> written_;
    /// The file in which a name is taken, or none if it is taken everywhere.
    std::multimap<std::string, FileId> taken_;
    std::vector<Edit> edits_;
};

}  // namespace layc::migrate
