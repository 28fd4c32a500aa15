#include "formats/scalars.hpp"
#include "tests/formats/fixtures.hpp"

namespace layc::formats::testing {
namespace {

std::string cell_as(const Column& column, std::string_view text) {
    ParsedCell cell = parse_cell(text, column);
    if (cell.value) append_value(cell.problem, column.scalar, *cell.value);
    return cell.problem;
}

std::string cell_as(Scalar scalar, std::string_view text) { return cell_as(Column{.scalar = scalar}, text); }

TEST_CASE("integers keep every digit in any spelling") {
    CHECK(cell_as(Scalar::I64, "-9223372036854775808") == "-9223372036854775808");
    CHECK(cell_as(Scalar::U64, "1.8446744073709551615e19") == "18446744073709551615");
    CHECK(cell_as(Scalar::I64, "9007199254740993.000") == "9007199254740993");
    CHECK(cell_as(Scalar::I8, "-1280e-1") == "-128");
    CHECK(cell_as(Scalar::I32, "+010") == "10");
    CHECK(cell_as(Scalar::I32, "0.05E+2") == "5");
    CHECK(cell_as(Scalar::U8, "-0.0") == "0");
    CHECK(cell_as(Scalar::U8, "0e99999999999999999999") == "0");
}

TEST_CASE("an integer that does not fit says why") {
    CHECK(cell_as(Scalar::U8, "256") == "'256' does not fit u8, which holds 0..=255");
    CHECK(cell_as(Scalar::I8, "-129") == "'-129' does not fit i8, which holds -128..=127");
    for (const char* text : {"-1", "18446744073709551616", "1e20", "1e99999999999999999999"}) {
        CHECK(cell_as(Scalar::U64, text).find("does not fit u64") != std::string::npos);
    }
    for (const char* text : {"2.5", "1.00000000000000000001", "1e-400", "nan", "-Infinity"}) {
        CHECK(cell_as(Scalar::I64, text).ends_with("is not a whole number, which i64 needs"));
    }
}

TEST_CASE("text that only starts like a number is refused") {
    for (const char* text : {"", "-", "+", "--1", "+-1", "1.5m", "1e", "3d", "0x10", "1 2", "1,5", "1.2.3", "true"}) {
        CAPTURE(text);
        CHECK(cell_as(Scalar::I32, text).ends_with("is not a number"));
        CHECK(cell_as(Scalar::F64, text).ends_with("is not a number"));
    }
}

TEST_CASE("floats round once, and only overflow is an error") {
    CHECK(cell_as(Scalar::F32, "7.038531e-26") == "7.038531e-26");
    CHECK(cell_as(Scalar::F32, "16777217") == "16777216");
    CHECK(cell_as(Scalar::F32, "3.4028235e38") == "3.4028235e+38");
    CHECK(cell_as(Scalar::F32, "1e-45") == "1e-45");
    CHECK(cell_as(Scalar::F64, "5e-324") == "5e-324");
    CHECK(cell_as(Scalar::F32, "-1e-60") == "-0");
    CHECK(cell_as(Scalar::F64, "1000e-400") == "0");
    CHECK(cell_as(Scalar::F32, "3.5e38") == "'3.5e38' does not fit f32: it is too large");
    CHECK(cell_as(Scalar::F64, "0.001e400") == "'0.001e400' does not fit f64: it is too large");
    CHECK(cell_as(Scalar::F64, "+INF") == "inf");
    CHECK(cell_as(Scalar::F64, "-NaN") == "nan");
    CHECK(cell_as(Scalar::F64, "1.5D+02") == "150");
    CHECK(cell_as(Scalar::F64, "−.5") == "-0.5");
}

TEST_CASE("bools are words, ones and zeros") {
    CHECK(cell_as(Scalar::Bool, "TRUE") == "true");
    CHECK(cell_as(Scalar::Bool, "False") == "false");
    CHECK(cell_as(Scalar::Bool, "1.0") == "true");
    CHECK(cell_as(Scalar::Bool, "2") == "'2' is not a bool: write true, false, 1 or 0");
}

TEST_CASE("a declared range is checked in the column's own type") {
    const Column level{.scalar = Scalar::I32, .limits = Limits{static_cast<Bits>(-2), 5}};
    CHECK(cell_as(level, "-2") == "-2");
    CHECK(cell_as(level, "6") == "'6' is outside the declared range -2..=5");
    const Column share{.scalar = Scalar::F32, .limits = Limits{bits_of(-1.0F), bits_of(0.1F)}};
    CHECK(cell_as(share, "0.1") == "0.1");
    CHECK(cell_as(share, "nan") == "'nan' is outside the declared range -1..=0.1");
}

TEST_CASE("a message shows letters as they are and spells out what cannot be seen") {
    CHECK(cell_as(Scalar::F64, "5 µm") == "'5 µm' is not a number");
    CHECK(cell_as(Scalar::F64, "5\u00a0\x1b\xb5") == R"('5\xc2\xa0\x1b\xb5' is not a number)");
    CHECK(cell_as(Scalar::F64, std::string(9000, 'x')).size() < 100);
}

}  // namespace
}  // namespace layc::formats::testing
