// Compiles Lay text in this process, and calls its kernels on vectors.
#pragma once

#include <algorithm>
#include <string>
#include <type_traits>
#include <vector>

#include "driver/library/runner.hpp"

namespace layc::tests {

template <class T>
const std::string type_name = std::is_same_v<T, float> ? "f32" : "f64";

struct Engine {
    driver::Backend backend;
    ir::Target target;

    std::string name() const;
};

/// The JIT for each target that this processor runs, the widest first.
std::vector<Engine> jit_engines();
/// Those, then the interpreter, and generated C++ for the widest target.
std::vector<Engine> all_engines();

driver::Program checked_program(const std::string& source, const passes::Options& options);

class Kernels {
public:
    Kernels(const std::string& source, Engine engine);

    const std::string& engine() const { return engine_; }

    /// Calls a kernel that takes these inputs and then an array of as many results, all of unnamed array types.
    template <class Result, class... Input>
    std::vector<Result> map(const std::string& kernel, std::vector<Input>... inputs) const {
        std::vector<Result> results(std::max({inputs.size()...}));
        call(kernel, results.size(), {inputs.data()..., results.data()});
        return results;
    }

private:
    void call(const std::string& kernel, std::size_t length, const std::vector<void*>& arrays) const;

    std::string engine_;
    driver::Program program_;
    driver::Runner runner_;
};

}  // namespace layc::tests
