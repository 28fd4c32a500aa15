#include <doctest/doctest.h>

#include <lay/message.hpp>

#include "backends/interp/interpreter.hpp"
#include "ir/array_operations.hpp"

namespace {

using namespace layc;
using namespace layc::ir;

/// An entry with one array parameter, `counts: i32[] in 0..=5`.
struct LogicalSample {
    Module module{.files = {"100%.lay"}};
    Function& function = module.functions.emplace_back();
    Builder builder{module, function};
    StorageId counts = function.new_storage({.kind = Storage::Kind::ArrayParameter, .name = "counts", .array_type = 0});
    lay::Array array;

    LogicalSample() {
        const Field element{.type = {.scalar = Scalar::I32}, .limits = Limits{0, 5}};
        module.array_types.push_back({.name = "Counts", .element = element, .leaves = leaves_of({}, element)});
        function.name = "main";
        function.parameters = {counts};
        builder.location = {0, 3, 7};
        create_array(builder, counts, {builder.index(3)});
    }
    ~LogicalSample() { lay::detail::release(array); }

    void add(std::int64_t index, int value) {
        builder.update(Opcode::Add, counts, 0, {builder.index(index)}, builder.integer(Scalar::I32, value));
    }

    /// The error, if any.
    std::string run() {
        builder.yield();
        const auto executable = interp::load(clone(module));
        lay::Context context;
        void* arguments[] = {&array};
        std::string error;
        if (executable->call("main", context, arguments)) return error;
        lay::render(context.error, [&](const char* text, std::size_t size) { error.append(text, size); });
        return error;
    }
};

}  // namespace

TEST_CASE("the caller sees updates and appended elements") {
    LogicalSample sample;
    sample.add(2, 2);
    sample.add(2, 3);
    const Value last = sample.builder.insert({.code = Opcode::Append, .storage = sample.counts}, Scalar::I64);
    sample.builder.store(sample.counts, 0, {last}, sample.builder.integer(Scalar::I32, 1));
    REQUIRE(sample.run() == "");
    const auto* values = reinterpret_cast<const std::int32_t*>(sample.array.blocks[0]);
    CHECK(std::vector(values, values + sample.array.extents[0]) == std::vector{0, 0, 5, 1});
}

TEST_CASE("an update checks limits") {
    LogicalSample sample;
    sample.add(0, 3);
    sample.add(0, 3);
    CHECK(sample.run() == "100%.lay:3:7: error: the value 6 is outside the range 0..=5 of 'counts'");
}

TEST_CASE("a bad index is a run error even without a check") {
    LogicalSample sample;
    sample.add(-1, 1);
    CHECK(sample.run() == "100%.lay:3:7: error: index -1 is outside 'counts', whose extent is 3");
}

TEST_CASE("a failed resize says why and keeps the array") {
    LogicalSample negative;
    resize_array(negative.builder, negative.counts, negative.builder.index(-2));
    CHECK(negative.run() == "100%.lay:3:7: error: 'counts' cannot have the negative extent -2");
    LogicalSample huge;
    resize_array(huge.builder, huge.counts, huge.builder.index(std::int64_t{1} << 60));
    CHECK(huge.run() == "100%.lay:3:7: error: there is not enough memory for 'counts'");
    CHECK(huge.array.extents[0] == 3);
}
