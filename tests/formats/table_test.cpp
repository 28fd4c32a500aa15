#include <algorithm>

#include "tests/formats/fixtures.hpp"

namespace layc::formats::testing {
namespace {

using doctest::Contains;
using namespace std::string_view_literals;

Schema points() { return schema_of("id:i32 x:f64 y:f64"); }

TEST_CASE("a table reads the same however it was saved") {
    for (const char* text : {
             "id,x,y\n1,1.5,-2\n2,0.25,1e3\n",
             "id\tx\ty\n1\t1.5\t-2\n2\t0.25\t1e3",
             "id;x;y\n1;1,5;-2\n2;0,25;1,0e3\n",
             "  id    x \t y\n  1  1.5 -2 \n 2\t0.25 1e3\n",
             "id\t\tx\ty\n1\t1.5\t-2\n2\t0.25\t\t1e3\n",
             "id,\tx,\ty\n1,\t1.5,\t-2\n2,\t0.25,\t1e3\n",
             "\xef\xbb\xbfid,x,y\r\n1,1.5,-2\r\n2,0.25,1e3\r\n\r\n",
             "id,x,y\r1,1.5,-2\r2,0.25,1e3\r",
             "id,x,y\r\r\n1,1.5,-2\r\r\n2,0.25,1e3\r\r\n",
             "\"id\", \"x\" ,\"y\"\n\"1\",\" 1.5\",-2\n\"\",\"\",\"\"\n 2 , 0.25 , 1e3 \n",
             "# it's \"raw; really\n\nid,x,y\n% 9,9,9\n1,1.5,-2\n,,\n  # 8,8,8\n2,0.25,1e3\n",
             "Run 7: id, x and y\nid x y by day\n2011,,\n,,\nid,x,y\n1,1.5,-2\n2,0.25,1e3\n",
             "sep=;\nid;x;y;\n1;1.5;-2;\n2;0.25;1e3\n",
             ",Y,note,X,I-D\n0,-2,\"a, \"\"b\"\"\n# c\n\",1.5,1\n1,1e3,5\" disk,0.25,2\n",
             "id,note;tag,x,y\n1,a;b,1.5,-2\n2,c\td,0.25,1e3\n",
             "name id x y\n\"two words\" 1 1.5 -2\n\"\" 2 0.25 1e3\n",
             "# y,id,x\n-2,1,1.5\n1e3,2,0.25\n",
             "#\n# id x extra y\n# units: none\n1 1.5 9 -2\n2 0.25 9 1e3\n",
             "# y id x\n-2,1,1.5\n1e3,2,0.25\n",
             "# y,id,x\n-2 1 1.5\n1e3 2 0.25\n",
             "# y [m/s]  id  x(km)\n-2 1 1.5\n1e3 2 0.25\n",
             "# Columns: 1:y 2:id 3:x\n# by Ann\n-2 1 1.5\n1e3 2 0.25\n",
             "#! FIELDS y id x\n-2 1 1.5\n1e3 2 0.25\n",
             "y/D:id/I:x/D\n-2 1 1.5\n1e3 2 0.25\n",
             "# sorted by y, then id and x\n1 1.5 -2\n2 0.25 1e3\n",
             "# plot of y\n1 1.5 -2\n2 0.25 1e3\n",
             "# number x y\n1 1.5 -2\n2 0.25 1e3\n",
             "1 1.5 -2\n2 0.25 1e3\n",
             "1;1,5;-2\n2;0,25;1000\n",
             "1,\t1.5,\t-2,\n2,\t0.25,\t1e3,\n",
             "Measured points\n1,1.5,-2\n2,0.25,1e3\n",
         }) {
        CAPTURE(std::string(text));
        CHECK(outcome(text, points()) == "1 1.5 -2|2 0.25 1000");
    }
    CHECK(outcome("id,x,y\n", points()).empty());
}

TEST_CASE("names match by their letters and digits, and an exact match wins") {
    CHECK(outcome("POS_1,H1_ProbK,pos.0\n1,2,3\n", schema_of("h1.prob_k:f64 pos[0]:i8 pos[1]:i8")) == "2 3 1");
    CHECK(outcome("Flight Distance\n4\n", schema_of("flight_distance:f64")) == "4");
    CHECK(outcome("X,x,Δx\n1,2,3\n", schema_of("x:i8")) == "2");
    CHECK(outcome("X,Δx\n1,3\n", schema_of("x:i8")) == "1");
    CHECK(outcome("E\n1\n", schema_of("e:i8=7 E:i8")) == "7 1");
    CHECK(
        outcome("PosX,pos x\n1,2\n", schema_of("pos.x:i8")) ==
        "t.csv:1: error: the columns 'PosX' and 'pos x' both match 'pos.x'; choose one with --column rows.pos.x=NAME");
    CHECK(reading("x,x\n1,2\n", schema_of("x:i8")) == Contains("rename one"));
    CHECK(reading("POSX\n1\n", schema_of("pos.x:i8 pos_x:i8")) == Contains("matches both 'pos.x' and 'pos_x'"));
}

TEST_CASE("a column that is named outright must be there") {
    Schema schema = schema_of("x:i8=9 y:i8");
    schema.columns[0].source_name = "other";
    CHECK(outcome("x,y,Other\n1,2,3\n", schema) == "3 2");
    CHECK(reading("x,y\n1,2\n", schema) == Contains("no column for 'other'"));
    CHECK(reading("1,2\n", schema) == Contains("none of them can be 'other'"));
    schema.columns[0].source_name = "y";
    CHECK(outcome("x,y\n1,2\n", schema) == "2 2");
    Schema numbered = schema_of(":i32");
    numbered.columns[0].source_name = "1";
    CHECK(outcome("0,1,2\n7,8,9\n", numbered) == "8");
    CHECK(reading("1 0.5 7\n2 0.6 8\n", numbered) == Contains(":1: error: this line is data"));
}

TEST_CASE("declared defaults stand in for missing columns and empty cells") {
    const Schema schema = schema_of("id:i32 height:f64 weight:f32=2.5");
    CHECK(outcome("height,id\n1.5,7\n", schema) == "7 1.5 2.5");
    CHECK(outcome("id\tweight\theight\n7\t\t1.5\n", schema) == "7 1.5 2.5");
    CHECK(outcome("7 1.5\n", schema) == "7 1.5 2.5");
    CHECK(outcome("7,1.5,\n8,2,3\n", schema) == "7 1.5 2.5|8 2 3");
    CHECK(outcome("id,altitude\n1,2\n", schema) ==
          "t.csv:1: error: no column for 'height'; the columns found are 'id', 'altitude'. "
          "Name one with --column rows.height=NAME");
    CHECK(reading("id,height\n1,\n", schema) == Contains("t.csv:2: error: column 'height': the cell is empty"));
    CHECK(reading("7\n", schema) == Contains("the 1 column here, and the array takes 2 to 3"));
    CHECK(reading("1 2 3 4\n", schema) == Contains("the 4 columns here"));
    CHECK(outcome("# x in metres\n1 2 3\n", schema_of("x:i8 y:i8=0 z:i8=0")) == "1 2 3");
    CHECK(outcome("# t id height\n9 7 1.5\n", schema) == "7 1.5 2.5");
    CHECK(outcome("# id height w\n7 1.5 9\n", schema) == "7 1.5 9");
    CHECK(reading("# t id x\n1 2 3\n", points()) == Contains(":1: error: no column for 'y'"));
}

TEST_CASE("a bad cell is placed by the file's own line and column") {
    CHECK(outcome("# note\nID,note,x,y\n1,\"a\nb\",2,3\n\n2.5,c,2,3\n", points()) ==
          "t.csv:6: error: column 'ID' (id): '2.5' is not a whole number, which i32 needs");
    CHECK(outcome("1,tall,3\n", points()) == "t.csv:1: error: column 2 (x): 'tall' is not a number");
    CHECK(reading("id,x,y\n1,2,3\n#N/A,2,3\n", points()) == Contains(":3: error: column 'id': '#N/A'"));
    CHECK(reading("id,x,y\n1,2,3\nid,x,y\n1,2,3\n", points()) == Contains("the header is repeated"));
    CHECK(reading("id,x,y\n1,2,3\n4,5", points()) == Contains(":3: error: this row has 2 cells"));
    CHECK(reading("id,x,y\n1,2,5,3\n", points()) == Contains(":2: error: this row has 4 cells"));
}

TEST_CASE("what is ambiguous is refused") {
    CHECK(reading("a,b,c\n1,2,3\n", points()) == Contains("the columns found are 'a', 'b', 'c'"));
    CHECK(reading("a b\n1 2 3\n", points()) == Contains("start it with #"));
    CHECK(reading("1,2,3\nid,x,y\n4,5,6\n", points()) == Contains("the header is below it, on line 2"));
    CHECK(reading("id;x;y\n1;1.234;2\n2;3;2,5\n", points()) == Contains("'2,5' and '1.234' on line 2"));
    CHECK(reading("n;price\n1.000;2,5\n", schema_of("n:i32")) == Contains("thousands separator"));
    CHECK(outcome("id;x;y\n1;0.125;2,5\n", points()) == "1 0.125 2.5");
    CHECK(reading("id\tx\ty\n1\t1,234\t2\n", points()) == Contains("decimal commas only between semicolons"));
    CHECK(reading("x\n1,234\n", schema_of("x:f64")) == Contains("this row has 2 cells"));
    CHECK(reading("a,b\n1,2\n,\n", schema_of("a:i8=0 b:i8=0")) == Contains(":3: error: a row of empty cells"));
    CHECK(reading("a,b\n1,2\n", schema_of("x:i8=0")) == Contains("no column for 'x'"));
    CHECK(reading("x,note\n1,\"open\n2,b\n", schema_of("x:i8")) == Contains(":2: error: a quote"));
    CHECK(reading("x,note\n1,\"open\n2,b\n3,\"c\"\n", schema_of("x:i8")) == Contains(":2: error: a quote"));
}

TEST_CASE("the habits of pandas, R and spreadsheets are read, or named") {
    CHECK(outcome("value\n1.5\n\"\"\n\n3\n", schema_of(":f64=nan")) == "1.5|nan|3");
    CHECK(reading("value\n1.5\n\"\"\n3\n", schema_of(":f64")) ==
          Contains(":3: error: column 'value': the cell is empty"));
    CHECK(outcome("id,x,y\n1\u00a0,\u00a02.5,3\n", points()) == "1 2.5 3");
    for (const char* text : {",a,b\n0,1.5,2\n1,3,4\n", ",0,1\n0,1.5,2\n1,3,4\n"})
        CHECK(reading(text, schema_of(":f64", 2)) == Contains(":1: error: the first cell is empty"));
    for (const char* text : {"\"a\" \"b\"\n\"1\" 1.5 2\n\"2\" 3 4\n", "     a  b\n0  1.5  2\n1  3.0  4\n"})
        CHECK(reading(text, schema_of(":f64", 2)) == Contains(":1: error: this line has no name for the first column"));
    CHECK(outcome("A grid\n1 5 6\n2 7 8\n", schema_of(":f64", 2)) == "1|5|6|2|7|8");
    CHECK(outcome(",1\n2,3\n", schema_of(":f64=9", 2)) == "9|1|2|3");
    CHECK(reading("id;x;y\n3.000;1;2\n", points()) == Contains("'3.000' may have a thousands separator"));
    CHECK(outcome("id;x;y\n3.0;1.000;2\n", points()) == "3 1 2");
    CHECK(reading("id|x|y\n1|2|3\n", points()) == Contains("'|' is not read as a separator"));
    CHECK(outcome("id x y |B|\n1 2 3 4\n", points()) == "1 2 3");
    CHECK(reading("id x y\n\"1\" 1 2 3\n", points()) == Contains("if each row starts with a label"));
    CHECK(reading("id x y\n1 2 3 # first\n", points()) == Contains("a comment needs a line of its own"));
    CHECK(reading("id,x,y\n1,NA,3\n", points()) == Contains("leave a missing value empty"));
}

TEST_CASE("a file that is no table says what it is") {
    CHECK(reading("\n# nothing\n", points()) == Contains("the file is empty"));
    CHECK(reading("\xff\xfei\0d\0"sv, points()) == Contains("UTF-16"));
    CHECK(reading("i\0d\0"sv, points()) == Contains("UTF-16"));
    CHECK(reading("\x1f\x8b\x08", points()) == Contains("gzip"));
    CHECK(reading("\x89HDF\r\n", points()) == Contains("HDF5"));
    CHECK(reading("{\"id\":1,\"x\":2}", points()) == Contains("JSON"));
    CHECK(reading("PK\x03\x04", points()) == Contains(".xlsx"));
    const Folder folder;
    CHECK_THROWS_WITH(read_array(folder.path("absent"), points()), Contains("absent: error: cannot read: No such"));
    CHECK_THROWS_WITH(read_array(folder.path(""), points()), Contains("Is a directory"));
}

TEST_CASE("arrays of scalars and of fixed arrays need no names") {
    const Schema scalars = schema_of(":i32");
    for (const char* text : {"4\n5\n", "value\n4\n5\n", "mass\n4\n5\n", "a,Rows\n0,4\n0,5\n"}) {
        CHECK(outcome(text, scalars) == "4|5");
    }
    for (const char* text : {"NA\n5\n", "4m\n5\n", "$4\n5\n"}) CHECK(reading(text, scalars) == Contains(":1: error"));
    const Schema pairs = schema_of("[0]:i8 [1]:i8");
    CHECK(outcome("1,0\n2,3\n", pairs) == "1 0|2 3");
    CHECK(outcome("[1],[0]\n2,3\n", pairs) == "3 2");
}

TEST_CASE("a rank-2 table has a row per line") {
    const Schema grid = schema_of(":f32", 2);
    const Folder folder;
    CHECK(read_array(folder.save("g.txt", "1 2 3\n4 5 6\n"), grid).extents == Extents{2, 3});
    CHECK(outcome("A grid\nleft;right\n1;2,5;\n3;4;\n", grid) == "1|2.5|3|4");
    CHECK(outcome("1 2 3\n4 5 6\n7 8\n", grid) ==
          "t.csv:3: error: this row has 2 cells, but the first row on line 1 has 3");
    CHECK(reading("1\n", schema_of(":f32", 3)) == Contains("use a .npy file"));
    CHECK(reading("1\n", schema_of("x:f32", 2)) == Contains("use a .npy file"));
}

TEST_CASE("rows past the limits are refused") {
    CHECK(reading(std::string(34 << 20, '1'), points()) == Contains("longer than 32 MiB"));
    CHECK(reading("id,x,y\n1" + std::string(1'100'000, ','), points()) == Contains(":2: error: this row has over a"));
}

TEST_CASE("rows straddle chunks, and progress only rises") {
    std::string text = "n,note\r\n";
    std::vector<std::uint16_t> expected;
    for (std::uint16_t n = 0; n < 30000; ++n) {
        text += std::to_string(n) + ",\"" + std::string(n % 97, 'a') + "\r\n" + std::string(n % 89, ',') + "\"\r\n";
        expected.push_back(n);
    }
    const Folder folder;
    std::vector<double> told;
    const OwnedArray array =
        read_array(folder.save("long.csv", text), schema_of("n:u16"), [&](double part) { told.push_back(part); });
    CHECK((array.memory[0] == std::string_view(reinterpret_cast<const char*>(expected.data()), 2 * expected.size())));
    REQUIRE(told.size() >= 4);
    CHECK(std::ranges::is_sorted(told));
    CHECK(told.back() <= 1);
}

}  // namespace
}  // namespace layc::formats::testing
