#include <algorithm>
#include <memory_resource>
#include <numeric>
#include <utility>
#include <vector>

#include "program.hpp"

using particles::Particle;
using particles::Particles;

static_assert(std::ranges::random_access_range<Particles> && std::ranges::sized_range<const Particles>);
static_assert(std::is_aggregate_v<Particle> && std::is_trivially_copyable_v<Particle>);
// GCC warns that a packed leaf's lack of alignment is no part of its type.
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wignored-attributes"
static_assert(std::is_same_v<decltype(std::declval<Particles&>()[0].pos.x), float&>);
static_assert(std::is_same_v<decltype(std::declval<const Particles&>()[0].pos.x), const float&>);
#pragma GCC diagnostic pop
static_assert(!std::is_reference_v<decltype(std::declval<Particles&>()[0].charge)>);
static_assert(!std::is_assignable_v<Particles::const_reference, Particle>);

Particle sample(int id) {
    const auto real = static_cast<float>(id);
    Particle particle{.tag = static_cast<std::uint8_t>(id), .pos = {real, -real, 2 * real}, .id = id};
    particle.charge = id % 3 - 1;
    particle.alive = id % 2 == 0;
    particle.hits[1] = {static_cast<std::uint8_t>(1 + id % 9), id + 0.25};
    particle.cov[1][2] = static_cast<std::int16_t>(-id);
    return particle;
}

bool is_sample(const Particle& particle, int id) {
    const auto leaves = [](const Particle& p) {
        return std::tie(p.tag, p.pos.x, p.pos.y, p.pos.z, p.id, p.charge, p.alive, p.hits[0].plane, p.hits[0].energy,
                        p.hits[1].plane, p.hits[1].energy, p.cov, p.weight);
    };
    return leaves(particle) == leaves(sample(id));
}

Particles samples(int count) {
    Particles all;
    for (int id = 0; id < count; ++id) all.push_back(sample(id));
    return all;
}

namespace {

void leaves() {
    Particles all(5);
    CHECK(all[4].pos.z == 3 && all[4].alive && all[4].hits[1].plane == 1 && all[4].cov[1][0] == 4);
    all[1].pos.x = 1.5f;
    all[1].hits[1].energy += 2;
    all[1].cov[0] = {7, 8, 9};
    all[2].pos = {4, 5, 6};
    all[3].pos = all[2].pos;
    for (auto particle : all) particle.weight *= 4;
    const Particle one = all[1];
    CHECK(one.pos.x == 1.5f && one.hits[1].energy == 2 && one.cov[0][2] == 9 && one.weight == 2);
    CHECK(all[0].pos.x == 0 && all[3].pos.y == 5 && (all.begin() + 2)->pos.z == 6);
    CHECK_THROWS("index 5 is outside", all.at(5));
}

void limits() {
    Particles all = samples(3);
    CHECK_THROWS("2 is outside the range -1..=1 of 'Particles.charge'", ++all[2].charge);
    CHECK_THROWS("257", all[0].hits[0].plane = 257);
    Particle bad = sample(9);
    bad.hits[1].plane = 0;
    CHECK_THROWS("Particles.hits.plane", all[1] = bad);
    CHECK_THROWS("Particles.hits.plane", all.push_back(bad));
    CHECK(all.size() == 3 && is_sample(all[1], 1) && is_sample(all[2], 2));
}

void growth() {
    Particles all = samples(200);
    all.reserve(1000);
    all.push_back(all[7]);
    CHECK(all.capacity() >= 1000 && is_sample(all[199], 199) && is_sample(all.back(), 7));
    all.erase(all.begin(), all.begin() + 2);
    all.resize(1);
    all.resize(3);
    CHECK(is_sample(all[0], 2) && all[2].id == 0 && all[2].weight == 0.5f);

    Particles copy = all;
    all.clear();
    const Particles moved = std::move(copy);
    CHECK(all.empty() && moved.size() == 3 && is_sample(moved[0], 2));
    CHECK_THROWS("negative", all.resize(-1));
    CHECK_THROWS("not enough memory", all.reserve(std::int64_t{1} << 60));
}

void sorting() {
    Particles all = samples(100);
    std::sort(all.begin(), all.end(), [](const auto& a, const auto& b) { return a.id > b.id; });
    for (int index = 0; index < 100; ++index) CHECK(is_sample(all[index], 99 - index));
    std::ranges::sort(all, {}, [](const Particle& particle) { return particle.pos.x; });
    for (int index = 0; index < 100; ++index) CHECK(is_sample(all[index], index));
    std::swap(all[0], all[1]);
    CHECK(is_sample(all[0], 1) && is_sample(all[1], 0));
}

void copies() {
    const Particles all = samples(20);
    particles::Plain plain(20);
    std::vector<Particle> structs(20);
    Particles back(20);
    lay::copy(all, plain);
    lay::copy(plain, structs);
    lay::copy(structs, back);
    CHECK(is_sample(structs[19], 19) && is_sample(back[13], 13));
    back.pop_back();
    CHECK_THROWS("20 and 19", lay::copy(all, back));
}

void ranks() {
    particles::Field field(2, 3, 4);
    std::iota(field.begin(), field.end(), 0);
    CHECK(field.extent(1) == 3 && field.size() == 24 && field(1, 2, 3) == 23 && field(1, 0, 0) == 12);
    CHECK_THROWS("index 3 is outside", field.at(0, 3, 0));

    particles::Image image(2, 2);
    image(1, 0) = 100;
    CHECK_THROWS("101", image(1, 0) += 1);
    particles::Cube cube(2, 1, 3, 2);
    cube(1, 0, 2, 1).x = 8;
    CHECK(cube.rbegin()->x == 8 && cube(0, 0, 0, 0).z == 3);
}

struct CountingResource : std::pmr::memory_resource {
    std::size_t held = 0;
    std::size_t limit = 1 << 20;

    void* do_allocate(std::size_t bytes, std::size_t alignment) override {
        if (held + bytes > limit) throw std::bad_alloc();
        held += bytes;
        return std::memset(std::pmr::new_delete_resource()->allocate(bytes, alignment), 0x55, bytes);
    }
    void do_deallocate(void* memory, std::size_t bytes, std::size_t alignment) override {
        held -= bytes;
        std::pmr::new_delete_resource()->deallocate(memory, bytes, alignment);
    }
    bool do_is_equal(const memory_resource& other) const noexcept override { return this == &other; }
};

void resources() {
    CountingResource resource;
    {
        const particles::Flags flags(10, &resource);
        const particles::Field field(2, 2, 2, &resource);
        CHECK(!flags[9] && field(1, 1, 1) == 0 && resource.held > 0);

        Particles chosen(&resource);
        const std::size_t before = resource.held;
        particles::select(samples(300), chosen);
        CHECK(resource.held > before + 100 * sizeof(std::int64_t) && is_sample(chosen[99], 297));
        CHECK_THROWS("not enough memory", chosen.resize(1 << 20));
        resource.limit = 0;
        CHECK_THROWS("not enough memory", particles::select(samples(3000), chosen));
    }
    CHECK(resource.held == 0);
}

}  // namespace

void test_containers() {
    leaves();
    limits();
    growth();
    sorting();
    copies();
    ranks();
    resources();
}
