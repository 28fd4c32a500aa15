// Adapting under a clock on which all work takes one tick.
#include <doctest/doctest.h>

#include "backends/jit/jit.hpp"
#include "driver/library/engine.hpp"

namespace layc::driver {
namespace {

constexpr std::int64_t row_count = 100'000;

class Analysis {
public:
    explicit Analysis(const std::string& layout)
        : program_({.path = "test.lay",
                    .text = R"(
              record Row { hot: i32 = 1, cold: f64[30] }
              array Rows: Row[];
              kernel total(rows: Rows) -> i64 {
                  var sum = 0;
                  parallel for row in rows { sum += i64(row.hot); }
                  return sum;
              })",
                    .layouts = {"Rows = " + layout}},
                   {.machine = {jit::native_target()}}) {
        program_.choose_layouts();
        const auto note = [this](const std::string& line) { log.push_back(line), tick *= slowdown; };
        engine_.emplace(program_, 1,
                        AdaptOptions{false, note, [this] { return now += tick; }, [this] { return memory; }});
        const auto kind = engine_->first_kinds().front();
        rows.emplace(kind, kind->create({row_count}));
    }

    /// With nothing for `planned`, the engine does not know how many calls there will be.
    void call(int times, std::optional<std::int64_t> planned) {
        const ir::Kernel& kernel = program_.module().kernels.front();
        Value result({}, *kernel.result);
        for (int done = 1; done <= times; ++done) {
            engine_->call({kernel, {&*rows}, &result, stdout, planned ? std::optional(*planned - done) : planned});
            REQUIRE(result.get({}) == row_count);
        }
    }

    std::string layout() const { return rows->contents()->kind->layout_text(); }

    double now = 0;
    double tick = 1e-4;
    /// Of all work after a line in the log.
    double slowdown = 0.5;
    std::int64_t memory = std::int64_t{1} << 40;
    std::vector<std::string> log;
    std::optional<LiveArray> rows;

private:
    Program program_;
    std::optional<Engine> engine_;
};

TEST_CASE("a long analysis gets a better layout, and a short one does not") {
    Analysis brief("aos");
    brief.call(10, 10);
    CHECK(brief.log.empty());

    Analysis known("aos");
    known.call(20, 100'000);
    REQUIRE(known.log.size() == 1);
    CHECK(known.log[0] == "adapted the layout of Rows from `aos` to `" + known.layout() + "`");
}

TEST_CASE("an analysis of unknown length adapts once it has proved long, until an array cannot follow") {
    Analysis analysis("aos");
    analysis.call(10, std::nullopt);
    CHECK(analysis.log.empty());
    analysis.call(1000, std::nullopt);
    CHECK(analysis.log.size() == 1);
    CHECK(analysis.layout() != "aos");

    analysis.rows->is_pinned = true;
    analysis.call(1, std::nullopt);
    CHECK(analysis.log.back() == "going back to the first layout of Rows: a call of 'total' needs it");
}

TEST_CASE("a good layout stays") {
    Analysis analysis("soa");
    analysis.call(20, 100'000);
    CHECK(analysis.log.empty());
}

TEST_CASE("the old layout stays if there is no memory for the new") {
    Analysis analysis("aos");
    analysis.memory = row_count;
    analysis.call(20, 100'000);
    CHECK(analysis.log ==
          std::vector<std::string>{"keeping the first layout of Rows: there is not enough memory for 'Rows'"});
    CHECK(analysis.layout() == "aos");
}

TEST_CASE("the old layout comes back if the new proves slower") {
    Analysis analysis("aos");
    analysis.slowdown = 2;
    analysis.call(20, 100'000);
    REQUIRE(analysis.log.size() == 2);
    CHECK(analysis.log[1] == "going back to the first layout of Rows: the new one took 2.00 times as long");
    CHECK(analysis.layout() == "aos");
}

}  // namespace
}  // namespace layc::driver
