// The whole simulation as one would write it without Lay, for its compile time.
#include <cmath>
#include <cstdio>
#include <vector>

namespace {

constexpr float dt = 0.0001F;
constexpr float eps2 = 0.01F;

struct Vec3 {
    float x, y, z;
};

Vec3 operator+(Vec3 a, Vec3 b) { return {a.x + b.x, a.y + b.y, a.z + b.z}; }
Vec3 operator*(Vec3 a, float factor) { return {a.x * factor, a.y * factor, a.z * factor}; }

struct Body {
    Vec3 pos, vel;
    float mass;
};

void step(std::vector<Body>& bodies) {
    for (Body& body : bodies) {
        for (const Body& other : bodies) {
            const Vec3 d = other.pos + body.pos * -1;
            const float r2 = eps2 + d.x * d.x + d.y * d.y + d.z * d.z;
            body.vel = body.vel + d * (other.mass * dt / std::sqrt(r2 * r2 * r2));
        }
    }
    for (Body& body : bodies) body.pos = body.pos + body.vel * dt;
}

}  // namespace

int main() {
    std::vector<Body> bodies(1000);
    bodies[0] = {{1, 0, 0}, {}, 1};
    for (int count = 0; count < 10; ++count) step(bodies);
    std::printf("%g\n", bodies[1].pos.x);
}
