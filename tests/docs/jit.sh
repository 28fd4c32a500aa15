cat >>nbody.lay <<'END'
record Hit { time: f64 }
record Vertex { neighbors: list<i32>, hits: list<Hit> }
record Point { x: f32, y: f32 }
array Graph: Vertex[];
array Particles, Points: Point[];
layout Particles = aos;
layout Points = soa;
kernel axpy(a: f64, x: f64[], y: mut f64[]) { for [i] in y { y[i] += a * x[i]; } }
kernel trace(m: f64[,]) -> f64 { return m[0, 0]; }
kernel centre(bodies: Bodies, near: Point) -> Point { return near; }
END
layc run nbody.lay generate bodies=4 --out bodies=stars.csv
cat >main.cpp <<'END'
#include <cstdio>
#include <lay/jit.hpp>

struct Particle { float x, y; };

int main() {
    @ compile_file
    auto graph = module->make("Graph", {3}).value(), tracks = graph;
    @ graph.set
    {
        std::vector<float> xs(3), ys(3);
        double data[6] = {};
        const long n = 2, m = 3;
        @ bind_groups
        structs.value(), columns.value(), matrix.value();
    }
    const auto x = module->make("f64[]", {3}).value(), y = module->make("f64[]", {3}).value();
    @ "axpy"
}
END
build_project <<'END'
@ find_package
END
built/my_app
