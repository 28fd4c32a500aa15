#include <png.h>

#include "formats/scalars.hpp"
#include "tests/formats/fixtures.hpp"

namespace layc::formats::testing {
namespace {

using doctest::Contains;
using namespace std::string_literals;

/// As other programs save them.
struct SavedPng {
    int colour = PNG_COLOR_TYPE_GRAY;
    int depth = 8;
    png_uint_32 width = 1;
    /// Packed, as in the file.
    std::vector<std::string> rows;
    int interlace = PNG_INTERLACE_NONE;
    std::vector<png_color> palette;
    std::vector<png_byte> opacities;
    /// If set, the header claims this many rows, and the file stops where its pixels start.
    png_uint_32 claimed_height = 0;

    std::string bytes() {
        std::string file;
        png_structp png = png_create_write_struct(PNG_LIBPNG_VER_STRING, nullptr, nullptr, nullptr);
        png_infop info = png_create_info_struct(png);
        const auto append = [](png_structp state, png_bytep data, std::size_t count) {
            static_cast<std::string*>(png_get_io_ptr(state))->append(data, data + count);
        };
        png_set_write_fn(png, &file, append, [](png_structp) {});
        png_set_IHDR(png, info, width, claimed_height + rows.size(), depth, colour, interlace, 0, 0);
        png_set_gAMA(png, info, 0.3);
        if (!palette.empty()) png_set_PLTE(png, info, palette.data(), static_cast<int>(palette.size()));
        if (!opacities.empty()) png_set_tRNS(png, info, opacities.data(), static_cast<int>(opacities.size()), nullptr);
        png_write_info(png, info);
        if (claimed_height == 0) {
            std::vector<png_bytep> starts;
            for (std::string& row : rows) starts.push_back(reinterpret_cast<png_bytep>(row.data()));
            png_write_image(png, starts.data());
            png_write_end(png, nullptr);
        } else {
            file += "\0\0\1\0IDAT"s;
        }
        png_destroy_write_struct(&png, &info);
        return file;
    }
};

doctest::String pgm(const std::string& bytes, const std::string& leaves = ":u8") {
    return reading(bytes, schema_of(leaves, 2), "t.PGM");
}

doctest::String png(SavedPng saved, const std::string& leaves = ":u8") {
    return reading(saved.bytes(), schema_of(leaves, 2), "t.Png");
}

/// The bytes of the image that is written from one row of these values, given column by column.
std::string saved_as(const std::string& name, const std::string& leaves,
                     const std::vector<std::vector<double>>& values) {
    OwnedArray array{schema_of(leaves, 2)};
    const std::vector<void*> columns = array.allocate({1, std::ssize(values[0])});
    for (std::size_t leaf = 0; leaf < columns.size(); ++leaf) {
        const Column& column = array.schema.columns[leaf];
        for (std::size_t at = 0; at < values[leaf].size(); ++at) {
            store(columns[leaf], at, column.scalar, convert(Scalar::F64, bits_of(values[leaf][at]), column).bits);
        }
    }
    const Folder folder;
    write(folder.path(name), array.view());
    return folder.contents(name);
}

TEST_CASE("a PGM is read in either form, unscaled") {
    CHECK(pgm("P5 2 2 255\n\n #\xff") == "10|32|35|255");
    CHECK(pgm("P5\r\n# by hand\r\n2 # wide\n1\r\n255\r\n\r\n") == "13|10");
    CHECK(pgm("P5 1 1 255\r\n") == "10");
    CHECK(pgm("P5 1 1 99#note\na\n") == "97");
    CHECK(pgm("P5 2 1 1023\n\3\xff\0\1"s, ":f32") == "1023|1");
    CHECK(pgm("P2\n3 1\n65535\n0 # dark\n\t007 65535", ":i32") == "0|7|65535");
    CHECK(pgm("P2 1 1 9 4", "r:u8 g:u8 b:u8 a:u8") == "4 4 4 9");
}

TEST_CASE("a faulty PGM says what is wrong") {
    CHECK(pgm("") == Contains("t.PGM: error: this is not a PGM"));
    CHECK(pgm("P6 1 1 255\nabc") == Contains("colour PPM"));
    CHECK(pgm("P5 2") == Contains("the height is missing"));
    CHECK(pgm("P5 -2 1 255\n") == Contains("the width is '-2'"));
    CHECK(pgm("P5 0 1 255\n") == Contains("cannot be empty"));
    CHECK(pgm("P5 1 1 0\n") == Contains("outside 1..=65535"));
    CHECK(pgm("P5 1 1 65536\n") == Contains("outside 1..=65535"));
    CHECK(pgm("P5 4294967296 4294967296 255\n") == Contains("too large"));
    CHECK(pgm("P5 60000 60000 255\nabc") == Contains("need 3600000000 bytes, but after the header it has 3"));
    CHECK(pgm("P2 2 1 255\n100 ") == Contains("a pixel is missing"));
    CHECK(pgm("P2 2 1 255\n1 2.5") == Contains("a pixel is '2.5'"));
    CHECK(pgm("P5 1 1 255\nab") == Contains("goes on after its 1 row of 1 pixel"));
    CHECK(pgm("P5 1 2 97\nab") == Contains("pixel [1, 0]: 98 is above the header's maximum"));
    CHECK(pgm("P2 2 1 999 1 256") == Contains("pixel [0, 1]: 256 does not fit u8"));
    CHECK(reading("P2 1 1 9 4", schema_of(":u8"), "t.pgm") == Contains("an array of rank 2"));
}

TEST_CASE("a PNG is read at every depth, without scaling or gamma") {
    CHECK(png({.depth = 1, .width = 3, .rows = {"\xa0"}}, ":bool") == "true|false|true");
    CHECK(png({.depth = 2, .width = 4, .rows = {"\x1b"}}) == "0|1|2|3");
    CHECK(png({.depth = 4, .width = 2, .rows = {"\x9f"}}) == "9|15");
    CHECK(png({.width = 2, .rows = {"ab", "cd"}}, ":f64") == "97|98|99|100");
    CHECK(png({.depth = 16, .rows = {"\1\2"}}, ":u16") == "258");
    CHECK(png({.depth = 16, .rows = {"\1\2"}}) == Contains("pixel [0, 0]: 258 does not fit u8"));
}

TEST_CASE("an interlaced PNG reads as a plain one") {
    for (const png_uint_32 size : {1U, 2U, 11U}) {
        SavedPng saved{.depth = 4, .width = size};
        for (char row = 0; saved.rows.size() < size; ++row) saved.rows.push_back(row + "abcde"s);
        const doctest::String plain = png(saved);
        saved.interlace = PNG_INTERLACE_ADAM7;
        CHECK(plain != Contains("error"));
        CHECK(png(saved) == plain);
    }
}

TEST_CASE("channels find their leaves") {
    const SavedPng rgba{.colour = PNG_COLOR_TYPE_RGBA, .rows = {"\1\2\3\4"}};
    CHECK(png(rgba, "[0]:u8 [1]:u8 [2]:u8") == "1 2 3");
    CHECK(png(rgba, "A:u8 c.blue:u8 c.green:u8 c.red:u8 label:i32=7") == "4 3 2 1 7");
    CHECK(png(rgba, "r:u8 g:u8 b:u8 label:i32") == Contains("'label' is no channel"));
    CHECK(png(rgba, "v:u8 w:u8 x:u8 y:u8 z:u8") == Contains("1 to 4 channels"));
    CHECK(png(rgba) == Contains("pixel [0, 0] has a colour"));
    Schema green = schema_of(":u8", 2);
    green.columns[0].source_name = "Green";
    CHECK(reading(SavedPng(rgba).bytes(), green, "t.png") == "2");

    const SavedPng grey_as_rgb{.colour = PNG_COLOR_TYPE_RGB, .rows = {"\5\5\5"}};
    CHECK(png(grey_as_rgb) == "5");
    CHECK(png(grey_as_rgb, "r:u8 g:u8 b:u8 a:u8") == "5 5 5 255");
    CHECK(png(grey_as_rgb, "r:u8 g:u8 b:u8 a:u8=1") == "5 5 5 1");
    CHECK(png({.colour = PNG_COLOR_TYPE_GRAY_ALPHA, .rows = {"\6\7"}}) == "6");
    CHECK(png({.rows = {"\6"}}, "value:f32 weight:f32=1") == "6 1");

    const SavedPng indexed{.colour = PNG_COLOR_TYPE_PALETTE,
                           .depth = 1,
                           .width = 2,
                           .rows = {"\x80"},
                           .palette = {{1, 2, 3}, {200, 5, 6}},
                           .opacities = {9}};
    CHECK(png(indexed, "r:u8 g:u8 b:u8 a:u8") == "200 5 6 255|1 2 3 9");
}

TEST_CASE("a faulty PNG says what is wrong") {
    const Schema grey = schema_of(":u8", 2);
    std::string bytes = SavedPng{.width = 2, .rows = {"ab", "cd"}}.bytes();
    for (std::size_t size = 1; size < bytes.size(); ++size) {
        CHECK(reading(bytes.substr(0, size), grey, "t.png") == Contains("t.png: error: the file is cut short"));
    }
    bytes[bytes.find("IDAT") + 8] ^= 1;
    CHECK(reading(bytes, grey, "t.png") == Contains("is damaged"));
    CHECK(reading("", grey, "t.png") == Contains("not a PNG"));
    CHECK(reading("\xff\xd8\xff\xe0", grey, "t.png") == Contains("JPEG"));
    CHECK(png({.width = 60000, .claimed_height = 60000}) == Contains("too small for the pixels"));
    CHECK(png({.width = 70000, .claimed_height = 70000}) == Contains("too large"));
}

TEST_CASE("a written image has the depth that its type and values need") {
    CHECK(saved_as("t.pgm", ":f64", {{97, 255}}) == "P5\n2 1\n255\na\xff");
    CHECK(saved_as("t.pgm", ":i32", {{1, 256}}) == "P5\n2 1\n65535\n\0\1\1\0"s);
    CHECK(saved_as("t.pgm", ":u16", {{1}}) == "P5\n1 1\n65535\n\0\1"s);
    CHECK(saved_as("t.pgm", ":bool", {{1, 0}}) == "P5\n2 1\n1\n\1\0"s);
    CHECK(outcome(saved_as("t.png", ":bool", {{1, 0, 1}}), schema_of("v:u8 opaque:u8", 2), "t.png") == "1 1|0 1|1 1");
    CHECK(outcome(saved_as("t.PNG", "b:i32 g:u8 r:f32", {{300}, {2}, {1}}), schema_of("x:u16 y:u16 z:u16", 2),
                  "t.png") == "1 2 300");
}

TEST_CASE("what no image can hold is refused") {
    CHECK_THROWS_WITH(saved_as("t.png", ":f32", {{1, 0.5}}), Contains("pixel [0, 1]: 0.5 does not fit an image"));
    CHECK_THROWS_WITH(saved_as("t.pgm", ":i8", {{-1}}), Contains("-1 does not fit"));
    CHECK_THROWS_WITH(saved_as("t.png", ":i32", {{65536}}), Contains("65536 does not fit"));
    CHECK_THROWS_WITH(saved_as("t.png", ":u8", {{}}), Contains("cannot be empty"));
    CHECK_THROWS_WITH(check_writable("t.pgm", schema_of("r:u8 g:u8 b:u8", 2)), Contains("use a .png"));
    CHECK_THROWS_WITH(check_writable("t.png", schema_of("r:u8 g:u8 b:u8 label:u8", 2)), Contains("other fields"));
}

TEST_CASE("an image of several batches comes back as it was") {
    OwnedArray array{schema_of(":u16", 2)};
    array.allocate({601, 999});
    for (std::size_t at = 0; at < array.memory[0].size(); ++at) array.memory[0][at] = static_cast<char>(at % 251);
    const Folder folder;
    for (const char* name : {"t.pgm", "t.png"}) {
        write(folder.path(name), array.view());
        const OwnedArray again = read_array(folder.path(name), array.schema);
        CHECK(again.extents == array.extents);
        CHECK((again.memory == array.memory));
    }
}

}  // namespace
}  // namespace layc::formats::testing
