// Keeps lists from changing under what refers to them.
#pragma once

#include <set>

#include "frontend/emit/parts.hpp"
#include "ir/list_operations.hpp"
#include "support/diagnostics.hpp"

namespace layc::frontend {

struct Loan {
    std::vector<ir::ListPlace> lists;
    /// Whether their items may change, as long as their lengths do not.
    bool is_pin = false;
    std::string holder;
    Location location;
    /// The last operation before it began, or null.
    const ir::Op* after = nullptr;
};

/// A list is never copied into a temporary, so a value that holds one refers to it. Changing it meanwhile is a compile
/// error if it is certainly the same list, and otherwise a run error where it turns out to be.
class Loans {
public:
    Loans(ir::Builder& builder, Diagnostics& diagnostics) : builder_(builder), diagnostics_(diagnostics) {}

    /// For the whole lists in a value.
    Loan lend(const Parts& value, std::string holder) const;
    /// For the list that a place is an item of.
    Loan pin(const Parts& place, std::string holder) const;
    /// Guards what has been added to the region since the loan began there.
    void end(const Loan& loan);

private:
    Loan start(bool is_pin, std::string holder) const;
    void guard(const Loan& loan, ir::Region& region, ir::Builder::Position first);
    void keep_apart(const Loan& loan, const ir::ListPlace& held, const ir::Values& indices, ir::Builder& before);
    void report(const Loan& loan, Location location, const std::string& message);

    ir::Builder& builder_;
    Diagnostics& diagnostics_;
    std::set<Location> reported_;
};

}  // namespace layc::frontend
