// Compiles a formula that the user gives, and moves the program's own particles by it.
//
//     embedded '-4 * p.x - 0.5 * p.v'
#include <lay/jit.hpp>

#include <cstdio>
#include <string>
#include <vector>

namespace {

struct Particle {
    double x, v;
};

const std::string program = R"(
record Particle { x: f64, v: f64 }
array Particles: Particle[];
layout Particles = aos;

/// Gives the greatest distance from the origin.
kernel advance(particles: mut Particles, steps: i32, dt: f64 = 0.001) -> f64 {
    var farthest = 0.0;
    parallel for p in particles {
        for step in 0..steps {
            p.v += dt * force(p);
            p.x += dt * p.v;
        }
        farthest max= abs(p.x);
    }
    return farthest;
}
)";

}  // namespace

int main(int count, char** words) try {
    const std::string force = count > 1 ? words[1] : "-p.x";
    const auto module = lay::jit::Module::compile(program + "fn force(p: Particle) -> f64 { return " + force + "; }");
    if (!module) {
        for (const lay::jit::Diagnostic& diagnostic : module.error().diagnostics())
            std::fprintf(stderr, "in the formula: %s\n", diagnostic.message.c_str());
        return 1;
    }

    std::vector<Particle> particles{{1, 0}, {0, 1}, {-2, 0}};
    const lay::jit::Array bound = module->bind("Particles", particles).value();
    for (int second = 1; second <= 3; ++second) {
        const double farthest = module->call<double>("advance", {bound, {"steps", 1000}}).value();
        std::printf("after %d s the first is at %.3f, and the farthest at %.3f\n", second, particles[0].x, farthest);
    }
} catch (const lay::jit::Error& error) {
    std::fputs(error.what(), stderr);
    return 1;
}
