// Drops a heavy star into a cluster, and lists the fastest bodies afterwards.
#include <algorithm>
#include <cstdio>

#include "nbody.hpp"

namespace {

float squared_speed(const nbody::Body& body) {
    return body.vel.x * body.vel.x + body.vel.y * body.vel.y + body.vel.z * body.vel.z;
}

}  // namespace

int main() {
    nbody::Bodies bodies(1000);
    nbody::generate(bodies);
    bodies.push_back({.pos = {2, 0, 0}, .vel = {-1, 0, 0}, .mass = 0.1f});

    const double before = nbody::energy(bodies);
    nbody::simulate(bodies, 100);
    std::printf("%zu bodies as %s\n", bodies.size(), nbody::Bodies::layout());
    std::printf("energy %.4f, then %.4f\n", before, nbody::energy(bodies));

    std::ranges::sort(bodies, std::ranges::greater{}, squared_speed);
    for (int rank = 0; rank < 3; ++rank) {
        const auto body = bodies[rank];
        std::printf("mass %.3f at (%.2f, %.2f, %.2f)\n", body.mass, body.pos.x, body.pos.y, body.pos.z);
    }
}
