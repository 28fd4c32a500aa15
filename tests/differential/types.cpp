#include "tests/differential/types.hpp"

namespace layc::differential {

using enum ir::Scalar;
using std::to_string;

namespace {

constexpr Limits enum_limits{0, 5, true};
constexpr const char* enum_declarations = R"(enum Kind { A, B, C, D, E, F }
const kinds: Kind[6] = [Kind.A, Kind.B, Kind.C, Kind.D, Kind.E, Kind.F];
)";

}  // namespace

Types::Types(Random& random) : random_(random) {
    for (int count = random.between(1, 4); count > 0; --count) {
        favourites_.push_back(random.percent(50) ? random.pick({I32, I64, F32, F64}) : random.pick(all_scalars()));
    }
    for (int count = random.between(1, 2); count > 0; --count) {
        std::vector<Type> fields(random.between(1, 3));
        for (Type& type : fields) type = field();
        records_.push_back(fields);
    }
}

Scalar Types::scalar() { return random_.pick(random_.percent(85) ? favourites_ : all_scalars()); }

Scalar Types::integer() {
    const Scalar favoured = scalar();
    return is_integer(favoured) ? favoured : random_.pick({I32, I32, I64, I64, I8, U8, I16, U16, U32, U64});
}

Type Types::element() {
    if (!records_.empty() && random_.percent(55)) return {.record = random_.below(records_.size())};
    if (random_.percent(6)) return {.scalar = I32, .limits = enum_limits};
    Type type = limited(scalar());
    if (is_float(type.scalar) && random_.percent(type.limits ? 50 : 12)) type.tolerance = tolerance(type);
    return type;
}

std::string Types::tolerance(const Type& type) {
    const std::string error = random_.pick({"0.1", "0.004", "0.0005", "1e-5", "1e-7", "1e-10"});
    return text({" within ", error, type.limits && random_.percent(60) ? " absolute" : ""});
}

Type Types::limited(Scalar scalar) {
    Type type{.scalar = scalar};
    if (type.scalar == Bool || !random_.percent(is_float(type.scalar) ? 15 : 30)) return type;
    type.limits =
        Limits{is_unsigned(type.scalar) ? random_.pick({0, 2}) : random_.pick({-3, 0, 2}), random_.pick({5, 100})};
    if (is_integer(type.scalar) && random_.percent(60))
        type.limits->high = (std::int64_t{1} << random_.between(2, bit_size(type.scalar) - 2)) - 1;
    return type;
}

Type Types::field() {
    Type type = element();
    if (random_.percent(20)) type.extents.push_back(random_.between(1, type.record ? 2 : 4));
    if (!type.record && !type.extents.empty() && random_.percent(25)) type.extents.push_back(2);
    return type;
}

std::vector<Leaf> Types::leaves(const Type& type) const {
    std::vector<Leaf::Step> indices;
    for (const int extent : type.extents) indices.push_back({"", extent});
    if (!type.record) return {{indices, type.scalar, type.limits, type.tolerance.empty() ? "" : " inferred"}};
    std::vector<Leaf> all;
    int field = 0;
    for (const Type& member : records_[*type.record]) {
        for (Leaf leaf : leaves(member)) {
            leaf.path.insert(leaf.path.begin(), {".f" + to_string(field)});
            leaf.path.insert(leaf.path.begin(), indices.begin(), indices.end());
            all.push_back(leaf);
        }
        ++field;
    }
    return all;
}

std::string Types::declarations() const {
    std::string source = enum_declarations;
    for (std::size_t record = 0; record < records_.size(); ++record) {
        std::vector<std::string> fields;
        for (const Type& type : records_[record]) {
            fields.push_back(text({"f", to_string(fields.size()), ": ", name(type), limits_text(type)}));
        }
        source += text({"record R", to_string(record), " { ", joined(fields), " }\n"});
    }
    return source;
}

const std::vector<Scalar>& all_scalars() {
    static const std::vector scalars{Bool, I8, I16, I32, I64, U8, U16, U32, U64, F32, F64};
    return scalars;
}

std::string name(Scalar scalar) { return std::string(name_of(scalar)); }

std::string name(const Type& type) {
    std::vector<std::string> extents;
    for (const int extent : type.extents) extents.push_back(to_string(extent));
    const std::string item = type.record                  ? "R" + to_string(*type.record)
                             : type.limits == enum_limits ? "Kind"
                                                          : name(type.scalar);
    return extents.empty() ? item : text({item, "[", joined(extents), "]"});
}

std::string limits_text(const Type& type) {
    if (!type.limits || type.limits->is_enum) return type.tolerance;
    const auto [low, high, is_enum] = *type.limits;
    return text(
        {" in ", to_string(low), "..=", to_string(high), type.tolerance, low > 0 ? " = " + to_string(high) : ""});
}

std::string as_number(const std::optional<Limits>& limits, const std::string& value) {
    return limits == enum_limits ? "i32(" + value + ")" : value;
}

std::string from_number(const std::optional<Limits>& limits, const std::string& number) {
    return limits == enum_limits ? "kinds[" + number + "]" : number;
}

std::vector<std::string> awkward_values(Scalar scalar) {
    std::vector<std::string> values;
    if (is_float(scalar)) {
        const bool single = scalar == F32;
        values = {"0.0",
                  "-0.0",
                  "nan",
                  "inf",
                  "-inf",
                  "0.5",
                  "-2.5",
                  "0.1",
                  "255.5",
                  "-32769.0",
                  "2147483648.0",
                  "4294967295.0",
                  "-9223372036854775808.0",
                  "1.5e19",
                  single ? "1e-40" : "1e-310",
                  single ? "3e38" : "1e308"};
    } else {
        const auto top = static_cast<std::int64_t>(ir::highest(scalar) >> (is_signed(scalar) ? 0 : 1));
        values = {"0",
                  "1",
                  "-1",
                  "2",
                  "-2",
                  "31",
                  "32",
                  "64",
                  "255",
                  "65536",
                  "16777217",
                  "-4294967296",
                  "9007199791611905",
                  to_string(top),
                  to_string(-top),
                  to_string(-top) + " - 1"};
    }
    for (std::string& value : values) value = text({name(scalar), "(", value, ")"});
    return values;
}

std::string literal(Random& random, Scalar scalar) {
    if (scalar == Bool) return random.pick({"true", "false"});
    if (random.percent(25)) return random.pick(awkward_values(scalar));
    const int whole = random.between(is_unsigned(scalar) ? 0 : -9, 12);
    return text({name(scalar), "(", to_string(whole), is_float(scalar) ? random.pick({".0", ".5", ".3"}) : "", ")"});
}

}  // namespace layc::differential
