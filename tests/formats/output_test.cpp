#include <fcntl.h>
#include <unistd.h>

#include <random>

#include "formats/scalars.hpp"
#include "tests/formats/fixtures.hpp"

namespace layc::formats::testing {
namespace {

using doctest::Contains;
namespace fs = std::filesystem;

OwnedArray random_array(const std::string& leaves, const Extents& extents) {
    OwnedArray array{schema_of(leaves, static_cast<int>(extents.size()))};
    array.allocate(extents);
    std::mt19937_64 random(7);
    for (std::size_t leaf = 0; leaf < array.memory.size(); ++leaf) {
        const Scalar scalar = array.schema.columns[leaf].scalar;
        // Text keeps no NaN's payload, and a float with this exponent bit clear is finite.
        const Bits finite = ~(Bits{1} << (scalar == Scalar::F32 ? 23 : 52));
        const Bits mask = scalar == Scalar::Bool ? 1 : is_float(scalar) ? finite : ~Bits{0};
        for (std::size_t index = 0; index < array.memory[leaf].size() / byte_size(scalar); ++index) {
            store(array.memory[leaf].data(), index, scalar, random() & mask);
        }
    }
    return array;
}

void check_round_trip(const std::string& name, const OwnedArray& array) {
    CAPTURE(name);
    const Folder folder;
    write(folder.path(name), array.view());
    const OwnedArray again = read_array(folder.path(name), array.schema);
    CHECK(again.extents == array.extents);
    CHECK((again.memory == array.memory));
}

TEST_CASE("what is written reads back bit for bit") {
    const std::string every_type = "on:bool a:i8 A:i16 b.c:i32 b.d:i64 e[0]:u8 e[1]:u8 f:u16 g:u32 h:u64 nan:f32 y:f64";
    for (const char* name : {"a.csv", "a.tsv", "a.npy"}) {
        check_round_trip(name, random_array(every_type, {25000}));
        check_round_trip(name, random_array(every_type, {0}));
        check_round_trip(name, random_array(":f32", {100}));
        check_round_trip(name, random_array("[0]:u8 [1]:u8", {100}));
        check_round_trip(name, random_array("[0].x:u8 [1].x:u8", {100}));
        check_round_trip(name, random_array(":f64", {7, 1}));
        check_round_trip(name, random_array(":bool", {3, 5}));
    }
    check_round_trip("a.npy", random_array(every_type, {2, 3, 4, 5}));
    std::string wide;
    for (int leaf = 0; leaf < 4000; ++leaf) wide += "field" + std::to_string(leaf) + ":u8 ";
    check_round_trip("long_header.npy", random_array(wide, {2}));
}

TEST_CASE("a written table has a header of paths, except at rank 2") {
    const Folder folder;
    const auto rewritten = [&](const char* text, const Schema& schema, const char* name) {
        write(folder.path(name), read_array(folder.save("in", text), schema).view());
        return folder.contents(name);
    };
    CHECK(rewritten("1 -nan", schema_of("on:bool p[0].x:f32"), "a.csv") == "on,p[0].x\ntrue,nan\n");
    CHECK(rewritten("1 2.50", schema_of("a:i8 b:f32"), "a.tsv") == "a\tb\n1\t2.5\n");
    CHECK(rewritten("4", schema_of(":f64"), "a.txt") == "value\n4\n");
    CHECK(rewritten("1 2\n3 4", schema_of(":i8", 2), "a.dat") == "1,2\n3,4\n");
}

TEST_CASE("files change together or not at all") {
    const Folder folder;
    const std::string kept = folder.save("kept.txt", "old");
    {
        OutputFiles files;
        files.add_text(kept, "new");
        CHECK_THROWS_WITH(files.add(folder.path("cube.csv"), random_array(":u8", {1, 1, 1}).view()), Contains(".npy"));
        CHECK_THROWS_WITH(files.add_text(folder.path("./kept.txt"), ""), Contains("two outputs"));
    }
    CHECK(folder.contents("kept.txt") == "old");
    CHECK(folder.file_count() == 1);

    OutputFiles files;
    files.add_text(kept, "new");
    files.add_text(folder.path("second.txt"), "too");
    files.commit();
    CHECK(folder.contents("kept.txt") + folder.contents("second.txt") == "newtoo");
    CHECK(folder.file_count() == 2);
}

TEST_CASE("a rename that fails undoes those before it") {
    const Folder folder;
    {
        OutputFiles files;
        files.add_text(folder.save("kept.txt", "old"), "new");
        files.add_text(folder.path("fresh.txt"), "new");
        files.add_text(folder.path("blocked"), "new");
        fs::create_directory(folder.path("blocked"));
        CHECK_THROWS_WITH(files.commit(), Contains("blocked: error: cannot write: Is a directory"));
    }
    CHECK(folder.contents("kept.txt") == "old");
    CHECK(folder.file_count() == 2);
}

TEST_CASE("a replaced file keeps its permissions, and a link stays a link") {
    const Folder folder;
    fs::permissions(folder.save("real", "old"), fs::perms::owner_all);
    fs::create_symlink("real", folder.path("link"));
    fs::create_symlink("later", folder.path("dangling"));
    OutputFiles files;
    files.add_text(folder.path("link"), "new");
    files.add_text(folder.path("dangling"), "made");
    files.commit();
    CHECK(folder.contents("real") == "new");
    CHECK(folder.contents("later") == "made");
    CHECK(fs::is_symlink(folder.path("link")));
    CHECK(fs::status(folder.path("real")).permissions() == fs::perms::owner_all);
}

TEST_CASE("pipes and open descriptors are written and read in place") {
    const OwnedArray array = random_array("x:i32", {5});
    int ends[2];
    REQUIRE(pipe(ends) == 0);
    write("/dev/fd/" + std::to_string(ends[1]), array.view());
    close(ends[1]);
    CHECK(read_array("/dev/fd/" + std::to_string(ends[0]), array.schema).memory == array.memory);
    close(ends[0]);

    const Folder folder;
    const int log = open(folder.save("log", "before\n").c_str(), O_WRONLY | O_APPEND);
    write("/dev/fd/" + std::to_string(log), array.view());
    close(log);
    CHECK(folder.contents("log").starts_with("before\nx\n"));
}

TEST_CASE("an output that is sure to fail is refused in advance") {
    const Folder folder;
    const Schema schema = schema_of("x:f32");
    CHECK_THROWS_WITH(check_writable(folder.path("no/out.csv"), schema), Contains("cannot write: No such file"));
    CHECK_THROWS_WITH(check_writable(folder.path(""), schema), Contains("it is a directory"));
    CHECK_THROWS_WITH(check_writable(folder.path("out.png"), schema), Contains("an array of rank 2"));
    CHECK_THROWS_WITH(check_writable("-", schema_of(":f32", 3)), Contains("use a .npy file"));
    check_writable(folder.path("out.csv"), schema);
    CHECK(folder.file_count() == 0);
}

}  // namespace
}  // namespace layc::formats::testing
