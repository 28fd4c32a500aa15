#pragma once

#include <map>
#include <utility>

#include "analysis/index_model.hpp"

namespace layc::analysis {

enum class Iteration { Earlier, Later };

/// Builds a System about two iterations of one loop. Each has its own copy of the model's variables, but for the
/// shared.
class IterationPair {
public:
    explicit IterationPair(const IndexModel& model) : model_(model) {}

    /// A form of the model, in the system's variables.
    Affine in(Iteration iteration, const Affine& form);
    void require(Constraint constraint) { system_.constraints.push_back(std::move(constraint)); }
    void require(const Affine& form, Interval range);
    /// Constraints in the model's variables.
    void require_in(Iteration iteration, const Choice& choice);

    /// Adds the facts about every variable that has come up.
    const System& finish();
    /// The system's variable for one of the model's, if it has come up.
    std::optional<int> find(Iteration iteration, int variable) const;

private:
    struct Product {
        Affine value;
        Affine common;
        Affine other;
    };
    using Copy = std::pair<Iteration, int>;

    Copy copy_of(Iteration iteration, int variable) const;
    void relate(const Product& a, const Product& b);

    const IndexModel& model_;
    System system_;
    /// One for each of the system's variables.
    std::vector<Copy> copies_;
    std::map<Copy, int> variables_;
};

}  // namespace layc::analysis
