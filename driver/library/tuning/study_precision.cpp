#include "driver/library/tuning/study_precision.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "driver/library/errors.hpp"
#include "passes/layout_selection/layout_space.hpp"

namespace layc::driver {
namespace {

struct Width {
    int bits = 0;
    int exponent_bits = 0;
    /// Leaves with a declared range get equal steps over it.
    bool is_fixed = false;
};

/// The likeliest first, in case the budget runs out.
constexpr Width widths[] = {{32, 8},  {16, 5},       {16, 8}, {16, 5, true}, {24, 8}, {8, 4, true}, {8, 4},
                            {48, 11}, {24, 8, true}, {20, 8}, {12, 5, true}, {12, 5}, {40, 8}};

bool has_finite_range(const ir::Leaf& leaf) {
    if (!leaf.limits) return false;
    const double size = float_value(leaf.scalar, leaf.limits->high) - float_value(leaf.scalar, leaf.limits->low);
    return std::isfinite(size) && size > 0;
}

ir::Encoding encoding_at(const Width& width, const ir::Leaf& leaf) {
    if (width.bits >= bit_size(leaf.scalar)) return {};
    if (!width.is_fixed || !has_finite_range(leaf))
        return ir::Encoding::floating(width.exponent_bits, width.bits - 1 - width.exponent_bits);
    return ir::Encoding::fixed(float_value(leaf.scalar, leaf.limits->low), float_value(leaf.scalar, leaf.limits->high),
                               width.bits);
}

class PrecisionStudy {
public:
    PrecisionStudy(const Program& program, const TuneRequest& request) : program_(program), bench_(program, request) {}

    reports::Tuning run(const std::vector<std::string>& fields, double tolerance) {
        for (const std::string& field : fields) add_leaves(field);
        Width declared;
        for (const auto& place : leaves_) declared.bits = std::max(declared.bits, bit_size(leaf_at(place).scalar));
        std::vector<Width> sweep{declared};
        const bool has_range =
            std::ranges::any_of(leaves_, [&](const auto& place) { return has_finite_range(leaf_at(place)); });
        std::ranges::copy_if(widths, std::back_inserter(sweep), [&](const Width& width) {
            return width.bits < declared.bits && (has_range || !width.is_fixed);
        });

        reports::Tuning tuning{.kernel = bench_.kernel().name, .fields = fields, .tolerance = tolerance};
        for (std::size_t at = 0; at < sweep.size() && (at == 0 || bench_.has_time()); ++at) {
            reports::Trial& trial = tuning.trials.emplace_back(measure(sweep[at], sweep.size() - at));
            trial.is_acceptable &= trial.deviation.error <= tolerance;
            const auto size = [](const reports::Trial& one) { return std::tuple(one.bytes(), one.deviation.error); };
            if (trial.is_acceptable && size(trial) < size(tuning.trials[tuning.winner])) tuning.winner = at;
        }
        tuning.skipped = sweep.size() - tuning.trials.size();
        return tuning;
    }

private:
    /// An array type and one of its leaves.
    using Place = std::pair<int, int>;

    const ir::Leaf& leaf_at(Place place) const {
        return program_.module().array_types[place.first].leaves[place.second];
    }

    void add_leaves(const std::string& field) {
        std::vector<std::string> known;
        bool is_found = false;
        for (const int index : bench_.types()) {
            const ir::ArrayType& type = program_.module().array_types[index];
            std::vector<std::string> roots{type.name};
            for (const ir::Kernel::Parameter& parameter : bench_.kernel().parameters) {
                if (parameter.array_type == index) roots.push_back(parameter.field.name);
            }
            for (int leaf = 0; leaf < std::ssize(type.leaves); ++leaf) {
                if (!is_float(type.leaves[leaf].scalar)) continue;
                const std::string& path = type.leaves[leaf].path;
                known.push_back(path.empty() ? type.name : path);
                const auto matches = [&](const std::string& root) {
                    return fmt::format(".{}.{}.", root, path).find("." + field + ".") != std::string::npos;
                };
                if (field.empty() || std::ranges::none_of(roots, matches)) continue;
                leaves_.emplace(index, leaf);
                is_found = true;
            }
        }
        if (is_found) return;
        throw UsageError(fmt::format("--precision: the named array types of '{}' have no float field '{}'; {}",
                                     bench_.kernel().name, field, known_names_hint(field, known, "float fields")));
    }

    /// The rest of each layout is chosen anew, since narrower fields may be better arranged otherwise.
    reports::Trial measure(const Width& width, std::size_t trials_left) {
        Program narrowed = program_.with_layouts({});
        std::set<std::string> names;
        for (const Place& place : leaves_) {
            ir::ArrayType& type = narrowed.module().array_types[place.first];
            const ir::Encoding encoding = encoding_at(width, leaf_at(place));
            type.request = passes::spelled_out_request(type);
            for (ir::Cell& cell : type.request.cells) {
                if (cell.leaf == place.second) cell.encoding = encoding;
            }
            names.insert(to_string(encoding, leaf_at(place).scalar));
        }
        narrowed.choose_layouts();
        reports::Trial trial = bench_.measure(layout_texts(narrowed.module()), trials_left);
        trial.storage = listed({names.begin(), names.end()});
        trial.bits = width.bits;
        trial.layouts = bench_.panels(narrowed.module());
        return trial;
    }

    const Program& program_;
    Bench bench_;
    std::set<Place> leaves_;
};

}  // namespace

reports::Tuning study_precision(const Program& program, const TuneRequest& request,
                                const std::vector<std::string>& fields, double tolerance) {
    return PrecisionStudy(program, request).run(fields, tolerance);
}

}  // namespace layc::driver
