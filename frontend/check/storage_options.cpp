#include "frontend/check/storage_options.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <cfloat>
#include <charconv>
#include <cmath>

#include "frontend/check/checker.hpp"
#include "frontend/constants.hpp"
#include "frontend/emit/emit.hpp"
#include "ir/evaluate.hpp"
#include "ir/storage_limits.hpp"

namespace layc::frontend {
namespace {

using StorageKind = StorageOption::Kind;
using ir::Encoding;

constexpr int widest_exponent = 11;
/// Also the most bits of `fixed`, whose steps are counted in an f64.
constexpr int widest_mantissa = 52;

struct StorageWord {
    std::string_view name;
    std::size_t argument_count = 0;
    std::string_view example;
    int exponent_bits = 0;
    int mantissa_bits = 0;
};

constexpr StorageWord storage_words[] = {
    {"f16", 0, "", 5, 10},
    {"bf16", 0, "", 8, 7},
    {"f32", 0, "", 8, 23},
    {"f64", 0, "", widest_exponent, widest_mantissa},
    {"float", 2, "as float(6, 16)"},
    {"fixed", 3, "as fixed(-1, 1, 12)"},
    {"offset", 2, "as offset(1900, 8)"},
    {"codec", 2, "as codec(encode, decode)"},
};

bool names_integer(std::string_view word) {
    return word.size() > 1 && (word[0] == 'u' || word[0] == 'i') &&
           word.find_first_not_of("0123456789", 1) == std::string_view::npos;
}

ir::Scalar parameter_of(const typed::Function& codec) { return codec.variables[0].type.data.scalar; }

class StorageReader {
public:
    StorageReader(const ast::LayoutOption& option, Declarations& declarations)
        : name_(option.name),
          arguments_(option.arguments),
          declarations_(declarations),
          result_{.text = (option.is_storage ? "as " : "") + name_.text, .location = name_.location} {}

    std::optional<StorageOption> read() { return read_word() ? std::optional(result_) : std::nullopt; }

private:
    Diagnostic& error(Location location, std::string message) {
        return declarations_.workspace.diagnostics.error(location, std::move(message));
    }

    bool has_arguments(std::size_t count, std::string_view example) {
        if (arguments_.size() == count) return true;
        error(name_.location, count == 0 ? fmt::format("'{}' takes no arguments", name_.text)
                                         : fmt::format("'{}' takes {} argument{}, as in '{}'", name_.text, count,
                                                       count == 1 ? "" : "s", example));
        return false;
    }

    /// Zero after an error.
    int width(std::size_t argument, int least, int most, const std::string& what) {
        return static_cast<int>(Checker(declarations_).integer_in(arguments_[argument], least, most, what).value_or(0));
    }

    bool read_word() {
        if (result_.text == "bits") return has_arguments(1, "bits(2)") && read_enum_width();
        if (names_integer(name_.text)) return has_arguments(0, "") && read_integer();
        const auto* word = std::ranges::find(storage_words, name_.text, &StorageWord::name);
        if (word == std::end(storage_words)) return report_unknown();
        if (!has_arguments(word->argument_count, word->example)) return false;
        if (word->name == "offset") return read_offset();
        if (word->name == "codec") return read_codec();
        result_.kind = StorageKind::Float;
        if (word->name == "fixed") return read_fixed();
        const bool is_named = arguments_.empty();
        const int exponent = is_named ? word->exponent_bits : width(0, 2, widest_exponent, "the exponent's bits");
        const int mantissa = is_named ? word->mantissa_bits : width(1, 1, widest_mantissa, "the mantissa's bits");
        result_.encoding = Encoding::floating(exponent, mantissa);
        return exponent != 0 && mantissa != 0;
    }

    bool report_unknown() {
        const auto candidates = [] {
            std::vector<std::string> names;
            for (const StorageWord& word : storage_words) names.emplace_back(word.name);
            return names;
        };
        declarations_.report_unknown(name_, fmt::format("unknown storage '{}'", name_.text), candidates)
            .help(
                "there are u1 to u64, i2 to i64, offset(lo, bits), f32, f16, bf16, float(E, M), fixed(lo, hi, bits) "
                "and codec(encode, decode)");
        return false;
    }

    bool read_enum_width() {
        const int declared = bit_size(ir::Scalar::I32);
        const int bits = width(0, 1, declared, "an enum's bits");
        result_.kind = StorageKind::Enum;
        if (bits != declared) result_.encoding = Encoding::integer(bits, false);
        return bits != 0;
    }

    bool read_integer() {
        const bool is_signed = name_.text[0] == 'i';
        int bits = 0;
        std::from_chars(&name_.text[1], name_.text.data() + name_.text.size(), bits);
        result_.encoding = Encoding::integer(bits, is_signed);
        if (bits >= (is_signed ? 2 : 1) && bits <= ir::word_bits) return true;
        error(name_.location,
              fmt::format("there is no storage '{}': integers are u1 to u64 and i2 to i64", name_.text));
        return false;
    }

    bool read_offset() {
        const std::optional<Exact> offset = Checker(declarations_).exact_integer(arguments_[0], "an offset");
        result_.kind = StorageKind::Offset;
        result_.offset = offset.value_or(0);
        result_.encoding = Encoding::integer(width(1, 1, ir::word_bits, "the number of bits"), false);
        return offset && result_.encoding.bits != 0;
    }

    bool read_fixed() {
        const std::optional<double> low = Checker(declarations_).finite_real(arguments_[0], "the low end");
        const std::optional<double> high = Checker(declarations_).finite_real(arguments_[1], "the high end");
        const int bits = width(2, 1, widest_mantissa, "the number of bits");
        if (!low || !high || bits == 0) return false;
        result_.encoding = Encoding::fixed(*low, *high, bits);
        if (*low < *high && std::isfinite(std::ldexp(*high - *low, bits))) return true;
        error(arguments_[1].location,
              *low < *high ? "the ends of 'fixed' are too far apart to count its steps in an f64"
                           : fmt::format("the high end of 'fixed' must be above the low one, but they are {} and {}",
                                         *high, *low));
        return false;
    }

    const typed::Function* codec_function(const ast::Expression& written) {
        const typed::Function* function =
            layout_function(written, "'codec' takes the names of two 'fn's, as in 'as codec(encode, decode)'",
                            "a codec", declarations_);
        if (function == nullptr || (function->parameter_count == 1 && function->variables[0].type.is_scalar() &&
                                    !function->variables[0].is_mutable && function->result.is_scalar()))
            return function;
        error(written.location,
              fmt::format("a codec's functions take one scalar and return one, but '{}' does not", written.text))
            .note(function->location, "it is declared here");
        return nullptr;
    }

    bool read_codec() {
        const typed::Function* encode = codec_function(arguments_[0]);
        const typed::Function* decode = codec_function(arguments_[1]);
        if (encode == nullptr || decode == nullptr) return false;
        const ir::Scalar code = encode->result.data.scalar;
        if (parameter_of(*decode) != code || decode->result.data.scalar != parameter_of(*encode)) {
            error(arguments_[1].location, fmt::format("'{}' must take {} and return {}, to undo '{}'", decode->name,
                                                      name_of(code), name_of(parameter_of(*encode)), encode->name))
                .note(decode->location, "it is declared here");
            return false;
        }
        for (const typed::Function* function : {encode, decode})
            emit_fragment(*function, declarations_.module, declarations_.workspace);
        result_.kind = StorageKind::Codec;
        result_.encode = encode;
        result_.encoding = {.kind = Encoding::Kind::Codec,
                            .bits = bit_size(code),
                            .encode = encode->name,
                            .decode = decode->name,
                            .code = code};
        return true;
    }

    const ast::Name& name_;
    const std::vector<ast::Expression>& arguments_;
    Declarations& declarations_;
    StorageOption result_;
};

/// Why the encoding cannot hold this value; empty if it can.
std::string misfit(const StorageOption& option, const Encoding& encoding, const ir::Leaf& leaf, ir::Bits value,
                   Declarations& declarations) {
    const ir::Scalar scalar = leaf.scalar;
    if (const std::optional<ir::Limits> limits = storage_limits(leaf, encoding)) {
        if (is_at_most(scalar, limits->low, value) && is_at_most(scalar, value, limits->high)) return {};
        return fmt::format("which holds {}..={}", to_string(scalar, limits->low), to_string(scalar, limits->high));
    }
    if (encoding.kind == Encoding::Kind::Float) {
        const int bias = (1 << (encoding.exponent_bits - 1)) - 1;
        const double size = std::abs(float_value(scalar, value));
        const double last_place = std::ldexp(1, bias - encoding.mantissa_bits());
        const double largest = std::ldexp(2 - std::ldexp(1, -encoding.mantissa_bits()), bias);
        if (std::isfinite(size) && size - largest >= last_place / 2)
            return fmt::format("whose largest value is {}", largest);
    }
    if (encoding.kind != Encoding::Kind::Codec) return {};
    using typed::Expression;
    const Expression argument{
        .kind = Expression::Kind::Constant, .type = typed::Type::of(scalar), .constant = make_constant(scalar, value)};
    const Expression call{.kind = Expression::Kind::Call,
                          .type = option.encode->result,
                          .location = option.location,
                          .mark = option.location,
                          .operands = {argument},
                          .slots = {0},
                          .callee = option.encode};
    const auto failure = constant_failure(call, declarations.module, declarations.workspace);
    return failure ? fmt::format("where '{}' stops: {}", encoding.encode, *failure) : "";
}

}  // namespace

bool StorageOption::applies_to(const ir::Leaf& leaf) const {
    if (leaf.named_type) return kind == Kind::Enum && is_enum(leaf);
    switch (kind) {
        case Kind::Integer: return !is_float(leaf.scalar);
        case Kind::Offset: return is_integer(leaf.scalar);
        case Kind::Float: return is_float(leaf.scalar);
        case Kind::Codec: return leaf.scalar == parameter_of(*encode);
        default: return false;
    }
}

bool StorageOption::overlaps(const StorageOption& other) const {
    for (int scalar = 0; scalar < static_cast<int>(ir::Scalar::Pointer); ++scalar) {
        const ir::Leaf leaf{.scalar = static_cast<ir::Scalar>(scalar)};
        if (applies_to(leaf) && other.applies_to(leaf)) return true;
    }
    return kind == Kind::Enum && other.kind == Kind::Enum;
}

const typed::Function* layout_function(const ast::Expression& written, const std::string& usage, std::string_view owner,
                                       Declarations& declarations) {
    Diagnostics& diagnostics = declarations.workspace.diagnostics;
    const auto is_fn = [](const Global& global) { return global.kind() == ast::Declaration::Kind::Function; };
    const ast::Name name{written.text, written.location};
    const bool is_name = written.kind == ast::Expression::Kind::Name;
    const Global* global = is_name ? declarations.find(name.text) : nullptr;
    if (is_name && global == nullptr) {
        if (declarations.may_be_declared(name.text)) return nullptr;
        declarations.report_unknown(name, fmt::format("unknown function '{}'", name.text),
                                    [&] { return declarations.names(is_fn); });
        return nullptr;
    }
    if (!is_name || !is_fn(*global)) {
        diagnostics.error(written.location, usage);
        return nullptr;
    }
    if (declarations.resolve(name) == nullptr || global->function->has_errors) return nullptr;
    const typed::Function& function = *global->function;
    if (!function.serial_work) return &function;
    diagnostics
        .error(written.location,
               fmt::format("'{}' cannot be part of {}, which also runs in parallel loops", name.text, owner))
        .note(function.serial_work->location, function.serial_work->what + " is only allowed outside parallel loops");
    return nullptr;
}

bool names_storage(std::string_view word) {
    return names_integer(word) || std::ranges::count(storage_words, word, &StorageWord::name) != 0;
}

std::optional<StorageOption> read_storage(const ast::LayoutOption& option, Declarations& declarations) {
    return StorageReader(option, declarations).read();
}

Encoding encoding_for(const StorageOption& option, const ir::Leaf& leaf, std::optional<std::int64_t> slot,
                      const std::string& name, Declarations& declarations) {
    const auto refuse = [&](const std::string& message) -> Diagnostic& {
        return declarations.workspace.diagnostics.error(option.location, message);
    };
    Encoding encoding = option.encoding;
    encoding.offset = option.kind == StorageKind::Offset ? wrap(leaf.scalar, static_cast<ir::Bits>(option.offset)) : 0;
    if (option.kind == StorageKind::Enum) {
        const int needed = static_cast<int>(std::bit_width(leaf.limits->high));
        if (encoding.bits_for(leaf.scalar) < needed)
            refuse(fmt::format("'{}' has {} cases, so it needs {} bits", name, leaf.limits->high + 1, needed));
        return encoding;
    }
    if (option.kind == StorageKind::Offset && !fits({.integer = option.offset}, leaf.scalar)) {
        refuse(fmt::format("the offset {} does not fit in {}, the type of '{}'", option.offset, name_of(leaf.scalar),
                           name));
        return encoding;
    }
    if (leaf.scalar == ir::Scalar::F32 && std::max(-encoding.low, encoding.high) > FLT_MAX) {
        refuse(fmt::format("the ends of 'fixed' do not fit in f32, the type of '{}'", name));
        return encoding;
    }
    const bool is_one = slot || leaf.defaults.empty();
    for (const ir::Bits value : is_one ? std::vector{leaf.default_at(slot.value_or(0))} : leaf.defaults) {
        const std::string reason = misfit(option, encoding, leaf, value, declarations);
        if (reason.empty()) continue;
        refuse(fmt::format("the default {} of '{}' does not fit in {}, {}", to_string(leaf.scalar, value), name,
                           to_string(encoding, leaf.scalar), reason))
            .help("new elements hold the default: declare one that fits, or choose other storage");
        break;
    }
    return encoding;
}

void report_unused(const StorageOption& option, bool has_enum, Diagnostics& diagnostics) {
    constexpr std::string_view kinds[] = {"integers and bools", "integers", "floats", "", "enums"};
    const std::string kind = option.kind == StorageKind::Codec
                                 ? fmt::format("leaves of the type {}, which '{}' takes",
                                               name_of(parameter_of(*option.encode)), option.encode->name)
                                 : std::string(kinds[static_cast<int>(option.kind)]);
    Diagnostic& diagnostic =
        diagnostics.error(option.location, fmt::format("'{}' is for {}, but this names none", option.text, kind));
    if (has_enum) diagnostic.help("an enum packs by itself and takes no 'as'");
}

}  // namespace layc::frontend
