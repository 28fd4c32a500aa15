#include "tests/formats/fixtures.hpp"

namespace layc::formats::testing {
namespace {

using doctest::Contains;

/// The columns whose paths start with `list` are that list's.
Schema with_list(const std::string& leaves, const std::string& list = "v", std::int64_t bound = 1 << 30) {
    Schema schema = schema_of(leaves);
    ListField field{list, bound};
    for (std::size_t index = 0; index < schema.columns.size(); ++index) {
        if (!schema.columns[index].path.starts_with(list)) continue;
        schema.columns[index].is_list = true;
        if (field.column_count++ == 0) field.first_column = index;
    }
    schema.lists.push_back(field);
    return schema;
}

/// The rows of the table that the file's elements are written as, with `|` between them; or else the error.
doctest::String rewritten(std::string_view bytes, const Schema& schema, const std::string& name = "t.csv") {
    const Folder folder;
    BatchRoom room;
    std::string rows;
    const auto start = [&](const Batches& batches) { return room = {schema, batches.capacity}, room.pointers(); };
    const auto take = [&](std::int64_t, std::int64_t count) {
        const std::vector<void*> columns = room.pointers();
        ArrayView batch{schema, {count}, {columns.begin(), columns.end()}};
        batch.schema.rank = 1;
        write(folder.path("out.csv"), batch);
        const std::string table = folder.contents("out.csv");
        rows += table.substr(table.find('\n') + 1);
    };
    try {
        read(folder.save(name, bytes), schema, {start, take});
    } catch (const Error& error) {
        return error.what() + folder.path("").size();
    }
    for (char& c : rows) c = c == '\n' ? '|' : c;
    return rows.c_str();
}

TEST_CASE("lists read the same however they were saved") {
    for (const char* text : {
             "id,v,x\n1,[1.5 -2 3],0.5\n2,[],1\n3,[2.5],2\n",
             "id,v,x\n1,\"[1.5, -2, 3]\",0.5\n2,[],1\n3,[2.5],2\n",
             "id,v,x\n1,[1.5, -2, 3],0.5\n2,[ ],1\n3,[2.5,],2\n",
             "id,v,x\n1,[1.5,-2,3],0.5\n2,,1\n3,2.5,2\n",
             "id v x\n1 [1.5 -2 3] 0.5\n2 [ ] 1\n3  [ 2.5 ]  2\n",
             "id\tv\tx\n1\t[1.5\t-2\t3]\t0.5\n2\t\t1\n3\t[2.5]\t2\n",
             "id,v,x\r\n1,\"[ 1.5 -2.\r\n  3. ]\",0.5\r\n2,[],1\r\n3,[2.5e+00],2\r\n",
             "id,v,x\n1,\"1.5, -2, 3\",0.5\n2,\"\",1\n3,\"2.5\",2\n",
             "id,v,x\n1,1.5 -2 3,0.5\n2,,1\n3,2.5,2\n",
             "id,v,x\n1,\"[np.float64(1.5), np.int64(-2), 3]\",0.5\n2,[],1\n3,[2.5],2\n",
             "id;v;x\n1;[1.5;-2;3];0.5\n2;[];1\n3;[2.5];2\n",
             "id;v;x\n1;[1,5 -2 3];0,5\n2;[];1\n3;[2,5];2\n",
             "id;v;x\n1;\"[1,5; -2; 3]\";0,5\n2;[];1\n3;2,5;2\n",
             "id;v;x\n1;[1.500, -2, 3];0,5\n2;[];1\n3;[2.5];2\n",
             "id,note,v,x\n1,[draft,[1.5, -2, 3],0.5\n2,[[1, 2], [3]],[],1\n3,a],[2.5],2\n",
             "# id v x\n1 [1.5, -2, 3] 0.5\n2 [] 1\n3 [2.5] 2\n",
             "[Results]\n1,[1.5;-2;3],0.5\n2,[],1\n3,[2.5],2\n",
             "1 [1.5,-2,3] 0.5\n2 [] 1\n3 [2.5] 2\n",
             "1;[1,5 -2 3];0,5\n2;[];1\n3;[2,5];2\n",
         }) {
        CAPTURE(std::string(text));
        CHECK(rewritten(text, with_list("id:i32 v:f64 x:f64")) == "1,[1.5 -2 3],0.5|2,[],1|3,[2.5],2|");
    }
    CHECK(rewritten("[]\n[1, 2]\n[3;4]\n5 6\n", with_list("v:i8")) == "[]|[1 2]|[3 4]|[5 6]|");
    CHECK(rewritten("v\n\"[True, false, np.True_, 0]\"\n", with_list("v:bool")) == "[true false true false]|");
    Schema colours = with_list("v:i32");
    colours.columns[0].cases = {"red", "blue"};
    CHECK(rewritten("[blue red]\n\"['red', 'blue']\"\n\"[\"\"red\"\"]\"\n", colours) == "[blue red]|[red blue]|[red]|");
}

TEST_CASE("the rest of the file says whether a lone comma is a decimal mark") {
    const Schema floats = with_list("x:f64 v:f64");
    CHECK(rewritten("x;v\n1;[1,5]\n2;[1,2,3]\n", floats) == "1,[1 5]|2,[1 2 3]|");
    CHECK(rewritten("x;v\n1;[1,5]\n2;[1,5 2]\n", floats) == "1,[1.5]|2,[1.5 2]|");
    CHECK(rewritten("x;v\n1;[1,5]\n2,5;[]\n", floats) == "1,[1.5]|2.5,[]|");
    CHECK(rewritten("x;v\n1;[1,5]\n2.5;[]\n", floats) == "1,[1 5]|2.5,[]|");
    CHECK(rewritten("x,v\n1,[1,5]\n", floats) == "1,[1 5]|");
    CHECK(rewritten("x;v\n2,5;[1,5]\n", with_list("x:f64 v:i8")) == "2.5,[1 5]|");
    for (const char* text : {"x;v\n1;[1,5]\n", "x;v\n1;[1,5]\n1;[1,2,3]\n1;[1,5 2]\n", "x\tv\n1\t1,5\n"})
        CHECK(rewritten(text, floats) == Contains("could be two items, or one with a decimal comma"));
    CHECK(rewritten("x;v\n1;[1.234 2,5]\n", floats) == Contains("different decimal marks"));
}

TEST_CASE("a bad list is an error with its line and column") {
    for (const auto& [cell, problem] : std::initializer_list<std::pair<std::string, const char*>>{
             {"[1 2 3 4]", "this list has 4 items, but its bound is 3"},
             {"[1 x]", "item 2, 'x', is not a number"},
             {"[1 2.5]", "item 2, '2.5', is not a whole number"},
             {"[300]", "item 1, '300', does not fit i8"},
             {"[1,,2]", "item 2 is missing"},
             {"[1 2", "'[1 2' has a '[' that is never closed"},
             {"[1, 2", "'[1' has a '[' that is never closed"},
             {"1 2]", "'1 2]' has a ']', but does not start with '['"},
             {"[1] 2", "'[1] 2' goes on after its ']'"},
             {"[[1], [2]]", "'[[1], [2]]' holds more than one list"},
             {"[0 1 ... 8 9]", "'...' stands for items that were left out"},
             {"[1, 2 3]", "'[1, 2 3]' separates its items in more than one way"},
             {"[1 2; 3]", "'[1 2; 3]' separates its items in more than one way"},
             {"[1,000, 2]", "'[1,000, 2]' separates its items in more than one way"},
             {"[1,0 2,0]", "'[1,0 2,0]' has commas within its items"},
         }) {
        CHECK(rewritten("id,v,x\n1,[],1\n2," + cell + ",2\n", with_list("id:i8 v:i8 x:i8", "v", 3)) ==
              Contains(("t.csv:3: error: column 'v': " + std::string(problem)).c_str()));
    }
}

TEST_CASE("a list of records has a column for each scalar") {
    const Schema hits = with_list("id:i8 v.e:f32 v.w:i8=7");
    CHECK(rewritten("V_W,id,v.e\n[1 2],1,[3 4]\n,2,[5]\n,3,\n", hits) == "1,[3 4],[1 2]|2,[5],[7]|3,[],[]|");
    CHECK(rewritten("id,v.e\n1,[3 4]\n", hits) == "1,[3 4],[7 7]|");
    CHECK(rewritten("1 [3 4]\n", hits) == "1,[3 4],[7 7]|");
    CHECK(rewritten("id,other\n1,2\n", hits) == "1,[],[]|");
    CHECK(rewritten("1\n", hits) == "1,[],[]|");
    CHECK(rewritten("id,v.w\n1,[3]\n", hits) == Contains("t.csv:1: error: no column for 'v.e'"));
    CHECK(rewritten("1 [3]\n", with_list("id:i8 v.e:i8 v.w:i8")) == Contains("the array takes 3"));
    CHECK(rewritten("id,v.e,v.w\n1,[3 4],[]\n", hits) ==
          Contains("t.csv:2: error: column 'v.w': this list has 0 items, but 'v.e' has 2"));
    CHECK(rewritten("id,v.e,v.w\n1,,[1]\n", hits) == Contains("column 'v.e': this list has 0 items, but 'v.w' has 1"));
    for (const std::string name : {"v", "v[0].e", "V_1_w"})
        CHECK(rewritten("id," + name + "\n1,2\n", hits) == Contains("cannot fill the list 'v'"));
}

TEST_CASE("a row may hold over a million items, or many open brackets") {
    std::string huge = "[0";
    for (int item = 0; item < 1'100'000; ++item) huge += " 1";
    CHECK((rewritten("id v\n1 " + huge + "]\n2 [3]\n", with_list("id:i8 v:i8")) == ("1," + huge + "]|2,[3]|").c_str()));
    std::string open;
    for (int cell = 0; cell < 50'000; ++cell) open += "[,";
    CHECK(rewritten("id,v\n1," + open + "\n", with_list("id:i8 v:i8")) == Contains("never closed"));
}

TEST_CASE("other formats leave lists empty, and cannot be written with them") {
    const Folder folder;
    const auto npy_of = [&](const std::string& table, const std::string& leaves) {
        write(folder.path("a.npy"), read_array(folder.save("a.csv", table), schema_of(leaves)).view());
        return folder.contents("a.npy");
    };
    const Schema last = with_list("id:i8 v:i8");
    const Schema first = with_list("v:i8 id:i8");
    CHECK(rewritten(npy_of("1\n2\n", "id:i8"), first, "t.npy") == "[],1|[],2|");
    CHECK(rewritten(npy_of("1\n2\n", ":i8"), last, "t.npy") == "1,[]|2,[]|");
    CHECK(rewritten(npy_of("1 2\n", "[0]:i8 [1]:i8"), last, "t.npy") == Contains("value 2 of each element would fill"));
    CHECK(rewritten(npy_of("1 2\n", "id:i8 v:i8"), last, "t.npy") == Contains("the field 'v' would fill the list"));
    CHECK(rewritten(npy_of("1 2\n", "id:i8 v[0]:i8"), last, "t.npy") == Contains("cannot fill the list 'v'"));
    Schema grid = first;
    grid.rank = 2;
    CHECK(rewritten("P2 2 1 9 4 5\n", grid, "t.pgm") == "[],4|[],5|");

    CHECK_THROWS_WITH(check_writable(folder.path("a.npy"), last), Contains("a .npy file cannot hold the list 'v'"));
    CHECK_THROWS_WITH(check_writable(folder.path("a.png"), last), Contains("an image cannot hold the list 'v'"));
    CHECK_THROWS_WITH(check_writable("-", grid), Contains("only in an array of rank 1"));
}

}  // namespace
}  // namespace layc::formats::testing
