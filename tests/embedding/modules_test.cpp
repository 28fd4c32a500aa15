#include <fstream>
#include <future>

#include "tests/embedding/shared.hpp"

namespace lay::jit {
namespace {

TEST_CASE("a program's errors are values") {
    const auto module =
        Module::compile("kernel a() { print(x); }\nkernel b() {\n  let n: i32 = true;\n}", {}, "typed.lay");
    REQUIRE_FALSE(module);
    const std::vector<Diagnostic>& all = module.error().diagnostics();
    REQUIRE(all.size() == 2);
    CHECK(std::tuple(all[1].is_error, all[1].file, all[1].line, all[1].column) == std::tuple(true, "typed.lay", 3, 16));
    CHECK(all[1].text.starts_with("typed.lay:3:16: error: " + all[1].message + "\n    3 |   let n"));
    CHECK_THROWS_WITH_AS(module.value(), (all[0].text + all[1].text).c_str(), Error);
    check_fails(Module::compile_file("absent.lay"), "cannot read 'absent.lay'");
    check_fails(Module::compile("", {.threads = -1}), "-1 threads");
}

TEST_CASE("options reach the program, and run errors come back") {
    std::FILE* output = std::tmpfile();
    const Module module =
        Module::compile(
            "const n = 1; record R { a: f32, b: f32 } array Rs: R[];\n"
            "kernel at(rs: Rs) { print(n); print(rs[n].a); }\n"
            "kernel odd() { var m: i32[2]; m[2] = 1; }",
            {.layouts = {"Rs = aosoa(4)"}, .defines = {"n=7"}, .target = Target::Scalar, .output = output})
            .value();
    REQUIRE(module.warnings().size() == 1);
    CHECK(std::pair(module.warnings()[0].is_error, module.warnings()[0].line) == std::pair(false, 3));
    const Array array = module.make("Rs", {2}).value();
    CHECK(array.layout() == "aosoa(4)");
    const Diagnostic fault = module.call("at", {array}).error().diagnostics().at(0);
    CHECK(std::tuple(fault.file, fault.line, fault.message) ==
          std::tuple("<source>", 2, "index 7 is outside 'rs', whose extent is 2"));
    std::rewind(output);
    CHECK(std::fgetc(output) == '7');
    std::fclose(output);
}

TEST_CASE("kernels are listed") {
    const Kernel& axpy = samples().kernels().at(0);
    const auto facts = [](const Parameter& one) {
        return std::tuple(one.name, one.type, one.rank, one.is_mut, one.has_default);
    };
    CHECK(axpy.name == "axpy");
    CHECK(facts(axpy.parameters.at(2)) == std::tuple("y", "f32[]", 1, true, false));
    CHECK(facts(axpy.parameters.at(3)) == std::tuple("shift", "f32", 0, false, true));
    CHECK(samples().kernels().at(2).result == "Vec");
}

TEST_CASE("arguments go by position and by name") {
    Array x = samples().make("f32[]", {2}).value();
    const Array y = samples().make("f32[]", {2}).value();
    x.set("", {1, 2}).value();
    samples().call("axpy", {2, x, y}).value();
    samples().call("axpy", {1, {"shift", 0.5}, {"y", y}, {"x", x}}).value();
    CHECK(y.get<double>().value() == std::vector{3.5, 6.5});
    CHECK(samples().call<std::vector<int>>("moved", {{"from.x", 1}, {"from.y", 5}, {"side", 1}}).value() ==
          std::vector{2, 6});
    CHECK(samples().call<Number>("echo", {{"n", UINT64_MAX}}).value() == Number(UINT64_MAX));

    check_fails(samples().call("apxy"), "did you mean 'axpy'?");
    check_fails(samples().call("axpy", {1, x}), "is missing y");
    check_fails(samples().call("axpy", {1, x, y, 0, 0}), "takes at most 4");
    check_fails(samples().call("axpy", {1, x, y, {"a", 1}}), "'a' is given twice");
    check_fails(samples().call("axpy", {{"a", 1}, x, y}), "cannot follow");
    check_fails(samples().call("axpy", {x, x, y}), "'a' takes a number");
    check_fails(samples().call("axpy", {1, 1, y}), "'x' takes an array");
    check_fails(samples().call("axpy", {1e300, x, y}), "does not fit f32");
    check_fails(samples().call("flip", {samples().make("Blocks", {1}).value()}), "takes a 'Columns', not a 'Blocks'");
    check_fails(samples().call("moved", {1, 0}), "from.x, from.y");
    check_fails(samples().call("moved", {{"from.x", 1}, {"from.y", 5}, {"side", 2}}), "from 0 to 1");
    check_fails(samples().call("echo", {-1}), "-1 does not fit u64");
    check_fails(samples().call<int>("axpy", {1, x, y}), "returns nothing");
    check_fails(samples().call<int>("moved"), "ask for a std::vector");
}

TEST_CASE("threads compile their own modules, and share one") {
    constexpr int rounds = 200;
    Array ones = samples().make("f32[]", {1000}).value();
    ones.set("", std::vector(1000, 1)).value();
    const Array common = samples().make("f32[]", {1000}).value();
    const auto work = [&](int factor) {
        const Module own = Module::compile("const k = 0; kernel times(x: f64) -> f64 { return k * exp(x); }",
                                           {.defines = {"k=" + std::to_string(factor)}})
                               .value();
        const Array sums = samples().make("f32[]", {1000}).value();
        for (int round = 0; round < rounds; ++round) {
            samples().call("axpy", {own.call<double>("times", {0}).value(), ones, sums}).value();
            samples().call("axpy", {1, ones, common}).value();
        }
        return sums.get<int>().value();
    };
    std::vector<std::future<std::vector<int>>> results;
    for (int factor = 0; factor < 4; ++factor) results.push_back(std::async(std::launch::async, work, factor));
    for (int factor = 0; factor < 4; ++factor) CHECK(results[factor].get() == std::vector(1000, factor * rounds));
    CHECK(common.get<int>().value() == std::vector(1000, 4 * rounds));
}

/// Of memory that holds code and is no file's.
std::size_t generated_code_bytes() {
    std::ifstream maps("/proc/self/maps");
    std::size_t bytes = 0;
    for (std::string line; std::getline(maps, line);) {
        if (line.find("r-xp") == std::string::npos || line.find_first_of("/[") != std::string::npos) continue;
        bytes += std::stoull(line.substr(line.find('-') + 1), nullptr, 16) - std::stoull(line, nullptr, 16);
    }
    return bytes;
}

TEST_CASE("code is freed with its module and arrays") {
    const std::size_t before = generated_code_bytes();
    std::optional<Module> module = Module::compile("kernel k(xs: mut i32[]) { xs[0] = 1; }").value();
    const std::size_t for_kernels = generated_code_bytes() - before;
    CHECK(for_kernels > 0);
    std::optional<Array> array = module->make("i32[]", {1}).value();
    const std::size_t with_array = generated_code_bytes();
    module.reset();
    CHECK(generated_code_bytes() == with_array - for_kernels);
    array.reset();
    CHECK(generated_code_bytes() == before);
}

}  // namespace
}  // namespace lay::jit
