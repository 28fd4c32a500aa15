#include "tests/formats/fixtures.hpp"

namespace layc::formats::testing {
namespace {

using doctest::Contains;
using namespace std::string_literals;

template <class Number>
std::string bytes_of(std::initializer_list<Number> values) {
    return {reinterpret_cast<const char*>(values.begin()), values.size() * sizeof(Number)};
}

std::string npy_with_header(const std::string& header, const std::string& data) {
    return "\x93NUMPY\1\0"s + bytes_of({static_cast<std::uint16_t>(header.size())}) + header + data;
}

std::string npy(const std::string& dtype, const std::string& shape, const std::string& data, bool fortran = false) {
    return npy_with_header(
        "{'descr': " + dtype + ", 'fortran_order': " + (fortran ? "True" : "False") + ", 'shape': " + shape + ", }\n",
        data);
}

doctest::String from_npy(const std::string& bytes, const std::string& leaves, int rank = 1) {
    return reading(bytes, schema_of(leaves, rank), "t.npy");
}

TEST_CASE("numbers of any type and byte order convert when they fit") {
    CHECK(from_npy(npy("'>i2'", "(2,)", "\xff\xfe\x01\x2c"), ":f64") == "-2|300");
    CHECK(from_npy(npy("'>f4'", "(1,)", "\xc0\x40\0\0"s), ":i8") == "-3");
    CHECK(from_npy(npy("'<u8'", "(1,)", bytes_of({~Bits{0}})), ":f32") == "1.8446744e+19");
    CHECK(from_npy(npy("'|b1'", "(2,)", "\0\7"s), ":bool") == "false|true");
    CHECK(from_npy(npy("'<f2'", "(3,)", bytes_of<std::uint16_t>({0xbe00, 1, 0x7c00})), ":f32") ==
          "-1.5|5.9604645e-08|inf");
    CHECK(from_npy(npy("'<f8'", "(0,)", ""), ":i8") == "");

    CHECK(from_npy(npy("'<f8'", "(1, 2)", bytes_of({1.0, 2.5})), ":i8", 2) ==
          "t.npy: error: element [0, 1]: 2.5 is not a whole number, which i8 needs");
    CHECK(from_npy(npy("'<f8'", "(1,)", bytes_of({0x1p63})), ":i64") == Contains("does not fit i64"));
    CHECK(from_npy(npy("'<f8'", "(1,)", bytes_of({1e300})), ":f32") == Contains("does not fit f32"));
    CHECK(from_npy(npy("'|i1'", "(1,)", "\xff"), ":u64") == Contains("-1 does not fit u64"));
    Schema limited = schema_of(":u8");
    limited.columns[0].limits = Limits{0, 5};
    CHECK(reading(npy("'|u1'", "(1,)", "\6"), limited, "t.npy") == Contains("outside the declared range"));
}

TEST_CASE("Fortran order gives the same elements as C order") {
    const std::string by_rows = npy("'|u1'", "(2, 3, 2)", "\1\2\3\4\5\6\7\10\11\12\13\14");
    const std::string by_columns = npy("'|u1'", "(2, 3, 2)", "\1\7\3\11\5\13\2\10\4\12\6\14", true);
    for (const std::string& file : {by_rows, by_columns}) {
        CHECK(from_npy(file, ":u8", 3) == "1|2|3|4|5|6|7|8|9|10|11|12");
        CHECK(from_npy(file, "a:u8 b:f32 c:i8=-1", 2) == "1 2 -1|3 4 -1|5 6 -1|7 8 -1|9 10 -1|11 12 -1");
        CHECK(from_npy(file, "[0][0]:u8 [0][1]:u8 [1][0]:u8 [1][1]:u8 [2][0]:u8 [2][1]:u8") ==
              "1 2 3 4 5 6|7 8 9 10 11 12");
        CHECK(from_npy(file, "[0][0]:u8 [0][1]:u8 [0][2]:u8 [1][0]:u8 [1][1]:u8 [1][2]:u8") == Contains("not suit"));
        CHECK(from_npy(file, ":u8", 2) == Contains("the shape (2, 3, 2) does not suit a rank-2 array"));
        CHECK(from_npy(file, ":u8", 4) == Contains("does not suit a rank-4 array"));
    }
}

TEST_CASE("structured dtypes match by name, past padding, titles and text") {
    const std::string file =
        npy("[('name', '<U1'), (('a title', 'ID'), '>u2'), ('', '|V2'), ('when', '<M8[ns]'), "
            "('mu', [('p', '|i1', (2,)), (\"q'\", '|u1')], (2,))]",
            "(1,)", "a\0\0\0\1\2..12345678\3\4\5\6\7\10"s);
    CHECK(from_npy(file, "mu[1].p[0]:f32 id:i32 mu[0].q:u8 extra:i8=9") == "6 258 5 9");
    CHECK(from_npy(file, "id:u8") == Contains("element [0], field 'ID': 258 does not fit u8"));
    CHECK(from_npy(file, "name:u8") == Contains("the field 'name' has the dtype '<U1'"));
    CHECK(from_npy(file, "mass:u8") == Contains("no column for 'mass'; the columns found are 'name', 'ID', 'when'"));
}

TEST_CASE("headers of every version and from Python 2 are read") {
    const std::string header = "{\"shape\":(1L,),u'fortran_order':False,'descr':'|u1'}";
    CHECK(from_npy(npy_with_header(header, "\7"), ":u8") == "7");
    for (const char version : {'\2', '\3'}) {
        const std::string start = "\x93NUMPY"s + version + '\0' + bytes_of({static_cast<std::uint32_t>(header.size())});
        CHECK(from_npy(start + header + "\7", ":u8") == "7");
    }
}

TEST_CASE("a damaged file is refused before memory is asked for") {
    const std::string whole = npy("[('a', '<i2', (2,))]", "(2,)", "12345678");
    for (std::size_t length = 0; length < whole.size(); ++length) {
        CHECK(from_npy(whole.substr(0, length), "a[0]:i32") == Contains(length < 6 ? "not a NumPy" : "cut short"));
    }
    CHECK(from_npy(whole + whole, "a[0]:i32") == Contains("more follows the array"));
    CHECK(from_npy(npy("'<f8'", "(1000000000000,)", ""), ":f64") == Contains("cut short"));
    CHECK(from_npy(npy("'<f8'", "(4294967296, 4294967296)", ""), ":f64", 2) == Contains("too large"));
    CHECK(from_npy(npy("[('a', '|u1', (99999999,))]", "(0,)", ""), "a:u8") == Contains("the limit"));
    CHECK(from_npy(npy("'|O'", "(1,)", "pickle"), ":f64") == Contains("pickled"));
    for (const std::string& dtype : {"'<x8'"s, "''"s, "[('a',)]"s, "[(1, '<f8')]"s, "3"s, std::string(9000, '[')}) {
        CHECK(from_npy(npy(dtype, "(0,)", ""), ":f64") == Contains("header is damaged"));
    }
    CHECK(from_npy(npy("'<f8'", "(-1,)", ""), ":f64") == Contains("header is damaged"));
}

TEST_CASE("a written header is the one that numpy.save writes") {
    const auto header = [](const std::string& leaves, const Extents& extents) {
        OwnedArray array{schema_of(leaves, static_cast<int>(extents.size()))};
        array.allocate(extents);
        const Folder folder;
        write(folder.path("out.npy"), array.view());
        const std::string file = folder.contents("out.npy");
        const std::size_t length = file.find("\n", 10) + 1;
        CHECK(length % 64 == 0);
        CHECK(file.starts_with("\x93NUMPY\1\0"s + bytes_of({static_cast<std::uint16_t>(length - 10)})));
        return file.substr(10, file.find('}') - 9);
    };
    CHECK(header(":f64", {3}) == "{'descr': '<f8', 'fortran_order': False, 'shape': (3,), }");
    CHECK(header("[0]:bool [1]:bool", {4, 5}) == "{'descr': '|b1', 'fortran_order': False, 'shape': (4, 5, 2), }");
    CHECK(header("p:u8 pos.x:f32 m[0][0].q:i16 m[0][1].q:i16", {1}) ==
          "{'descr': [('p', '|u1'), ('pos', [('x', '<f4')]), ('m', [('q', '<i2')], (1, 2))], "
          "'fortran_order': False, 'shape': (1,), }");
}

}  // namespace
}  // namespace layc::formats::testing
