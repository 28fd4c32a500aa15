#include "driver/library/tuning/outcome.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <cstring>
#include <sstream>
#include "formats/batches.hpp"

namespace layc::driver {
namespace {

void append(Outcome::Output& output, const void* values, std::size_t count) {
    const auto* bytes = static_cast<const std::byte*>(values);
    output.values.insert(output.values.end(), bytes, bytes + count * byte_size(output.scalar));
}

void append_lists(Outcome::Output& items, Outcome::Output& lengths, const formats::Lists& lists) {
    for (const formats::Bits& item : lists.items) append(items, &item, 1);
    for (std::size_t row = 0; row < lists.ends.size(); ++row) {
        const std::int64_t length = std::ssize(lists[row]);
        append(lengths, &length, 1);
    }
}

void add_array(Outcome& outcome, const formats::ArrayView& view) {
    std::vector<std::size_t> outputs;
    const std::int64_t elements = ir::product(view.extents);
    for (const formats::Column& column : view.schema.columns) {
        const std::string name = full_name(view.schema.name, {column.path});
        outputs.push_back(outcome.outputs.size());
        outcome.outputs.push_back({name, static_cast<ir::Scalar>(column.scalar)});
        outcome.outputs.back().values.reserve(elements * formats::byte_size(column.scalar));
        if (column.is_list) outcome.outputs.push_back({"the lengths of " + name, ir::Scalar::I64});
    }
    formats::for_each_batch(view, [&](const std::vector<const void*>& columns, std::size_t count) {
        for (std::size_t at = 0; at < columns.size(); ++at) {
            Outcome::Output* output = &outcome.outputs[outputs[at]];
            view.schema.columns[at].is_list
                ? append_lists(output[0], output[1], *static_cast<const formats::Lists*>(columns[at]))
                : append(output[0], columns[at], count);
        }
    });
}

void add_printed(Outcome& outcome, const std::string& printed) {
    std::istringstream lines(printed);
    std::size_t line_number = 1;
    for (std::string line; std::getline(lines, line); ++line_number, outcome.words += '\n') {
        std::istringstream words(line);
        for (std::string word; words >> word;) {
            double number = 0;
            const bool is_number =
                std::from_chars(word.data(), word.data() + word.size(), number).ptr == word.data() + word.size();
            outcome.words += is_number ? "# " : word + " ";
            if (is_number)
                append(outcome.outputs.emplace_back(Outcome::Output{fmt::format("printed line {}", line_number)}),
                       &number, 1);
        }
    }
}

/// It holds every integer exactly.
long double number_at(const Outcome::Output& output, std::size_t byte) {
    ir::Bits bits = 0;
    std::memcpy(&bits, &output.values[byte], byte_size(output.scalar));
    if (is_float(output.scalar)) return float_value(output.scalar, bits);
    if (is_signed(output.scalar)) return static_cast<std::int64_t>(wrap(output.scalar, bits));
    return bits;
}

/// Nothing if they are identical.
std::optional<double> error_of(const Outcome::Output& output, const Outcome::Output& reference) {
    if (output.values == reference.values) return std::nullopt;
    if (output.values.size() != reference.values.size()) return HUGE_VAL;
    long double difference = 0;
    long double magnitude = 0;
    bool differs = false;
    for (std::size_t byte = 0; byte < output.values.size(); byte += byte_size(output.scalar)) {
        const long double found = number_at(output, byte);
        const long double wanted = number_at(reference, byte);
        if (std::isfinite(wanted)) magnitude = std::max(magnitude, std::abs(wanted));
        if (std::isnan(found) && std::isnan(wanted)) continue;
        differs |= found != wanted || std::signbit(found) != std::signbit(wanted);
        if (found == wanted) continue;
        if (!std::isfinite(found) || !std::isfinite(wanted)) return HUGE_VAL;
        difference = std::max(difference, std::abs(found - wanted));
    }
    if (!differs) return std::nullopt;
    return static_cast<double>(magnitude > 0 ? difference / magnitude : difference);
}

}  // namespace

Outcome read_outcome(KernelRun& run, const std::vector<std::string>& arrays, const std::string& printed) {
    Outcome outcome;
    if (const std::optional<Value>& result = run.result()) {
        for (const ir::Column& column : result->columns()) {
            const ir::Bits bits = result->get(column);
            const std::string name = column.path.empty() ? "the result" : "the result's " + column.path;
            append(outcome.outputs.emplace_back(Outcome::Output{name, result->scalar(column)}), &bits, 1);
        }
    }
    for (const std::string& array : arrays) add_array(outcome, run.inspect(array));
    add_printed(outcome, printed);
    return outcome;
}

reports::Deviation deviation_of(const Outcome& outcome, const Outcome& reference) {
    if (outcome.words != reference.words || outcome.outputs.size() != reference.outputs.size())
        return {false, HUGE_VAL, "the printed text"};
    reports::Deviation worst;
    for (std::size_t at = 0; at < outcome.outputs.size(); ++at) {
        const std::optional<double> error = error_of(outcome.outputs[at], reference.outputs[at]);
        if (error && (worst.is_identical || *error > worst.error)) worst = {false, *error, outcome.outputs[at].name};
    }
    return worst;
}

}  // namespace layc::driver
