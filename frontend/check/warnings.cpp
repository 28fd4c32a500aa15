// Code that is valid, but hardly what was meant. Only numbers as written count, since `-D` may change a constant.
#include <fmt/core.h>

#include <algorithm>

#include "frontend/check/checker.hpp"
#include "frontend/constants.hpp"

namespace layc::frontend {
namespace {

bool is_written_number(const ast::Expression& written) {
    const bool is_negated = written.kind == ast::Expression::Kind::Operator && written.operation == Operation::Negate;
    return (is_negated ? written.operands[0] : written).kind == ast::Expression::Kind::Number;
}

std::optional<std::int64_t> written_integer(const ast::Expression& written, const typed::Expression& checked) {
    if (!is_written_number(written) || !checked.constant) return std::nullopt;
    return static_cast<std::int64_t>(bits_of(checked.constant));
}

}  // namespace

void Checker::warn_if_outside(const ast::Expression& written, const Expression& index,
                              std::optional<std::int64_t> extent, const std::string& array) {
    const std::optional<std::int64_t> number = written_integer(written, index);
    if (!number || (*number >= 0 && (!extent || *number < *extent))) return;
    declarations_.workspace.diagnostics
        .warning(written.location, fmt::format("index {} is outside '{}'", *number, array))
        .help(extent ? fmt::format("its indices are 0..={}", *extent - 1)
                     : "indices count from 0, and the last is one below 'len'");
}

void Checker::warn_if_power(const ast::Expression& written) {
    const auto is_decimal = [](const ast::Expression& operand) {
        return operand.kind == ast::Expression::Kind::Number &&
               operand.text.find_first_not_of("0123456789") == std::string::npos;
    };
    const ast::Expression& base = written.operands[0];
    const ast::Expression& exponent = written.operands[1];
    if (!is_decimal(base) || !is_decimal(exponent) || (base.text != "2" && base.text != "10")) return;
    declarations_.workspace.diagnostics.warning(written.mark, "'^' is exclusive or, and not a power")
        .help(fmt::format("write '{}{}', or the left side in hexadecimal if this is meant",
                          base.text == "2" ? "1 << " : "1e", exponent.text));
}

void Checker::warn_if_truncated(const ast::Expression& written, const Expression& operand, ir::Scalar wanted) {
    if (!is_float(wanted) || written.kind != ast::Expression::Kind::Operator || !operand.literal) return;
    const std::optional<Location> division = operand.literal->numbers[0].truncation;
    if (!division || !std::ranges::all_of(written.operands, is_written_number)) return;
    declarations_.workspace.diagnostics.warning(*division, "this integer division drops a remainder before the cast")
        .help("to keep the fraction, write one side with a point, as in '1.0 / 3'");
}

void Checker::warn_if_never_run(const ast::ForClause& written, const typed::Clause& clause) {
    const std::optional<std::int64_t> first = written_integer(written.subject, clause.expressions[0]);
    const std::optional<std::int64_t> last = written_integer(*written.end, clause.expressions[1]);
    if (!first || !last || *first == *last || (*first < *last) == (clause.step > 0)) return;
    declarations_.workspace.diagnostics.warning(written.subject.location, "this loop never runs")
        .help("a loop counts down as in 'for i in 9..=0 step -1'");
}

}  // namespace layc::frontend
