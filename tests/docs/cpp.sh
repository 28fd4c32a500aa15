cat >roads.lay <<'END'
record Vertex { neighbors: list<i32> }
array Graph: Vertex[];
END
echo "layout Bodies = aos;" >>nbody.lay
layc roads.lay --target scalar -o roads.hpp
layc run nbody.lay generate bodies=4 --out bodies=stars.csv
cat >main.cpp <<'END'
#include <algorithm>
#include <memory_resource>
#include <vector>

#include "nbody.hpp"
#include "roads.hpp"

void proxies(nbody::Bodies& bodies) {
    @ auto same
}
void resources() {
    @ monotonic_buffer_resource
}
void lists(roads::Graph graph, int i, int j) {
    @ neighbors.push_back
}
// Each line of it needs another layout, so it is only compiled.
void views(nbody::Bodies& bodies, std::vector<nbody::Body>& structs, std::vector<float>& x, void* mapped, int n) {
    auto &y = x, &z = x, &vx = x, &vy = x, &vz = x, &mass = x;
    @ View::of_blocks
}
void files(nbody::Bodies& bodies, nbody::Bodies from, nbody::Bodies to) {
    @ lay::read(
}
int main() {
    @ bodies.push_back(body)
    proxies(bodies);
    resources();
    lists(roads::Graph(2), 0, 1);
    files(bodies, bodies, bodies);
}
END
build_project <<'END'
@ find_package
target_link_libraries(my_app PRIVATE Lay::formats)
END
built/my_app
test -s stars.npy
