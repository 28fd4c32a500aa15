#include <span>
#include <vector>

#include "program.hpp"

using particles::Particle;
using particles::Particles;

static_assert(particles::slots == 3 && particles::up.z == 1 && particles::identity[1][1] == 1);
static_assert(particles::lowest == INT64_MIN);

namespace {

void values() {
    Particles all = samples(37);
    CHECK(is_sample(particles::fetch(all, 36), 36));
    particles::put(all, 5, sample(77));
    CHECK(is_sample(all[5], 77));
    particles::shift(all);
    particles::shift(all, {.z = 1}, 10);
    CHECK(all[36].pos.x == 37 && all[36].pos.y == -34 && all[36].pos.z == 86);

    particles::Field field(2, 3, 19);
    field(1, 2, 18) = 0.5;
    particles::number(field);
    CHECK(field(1, 2, 18) == 138.5);
}

void errors() {
    Particles all = samples(4);
    CHECK_THROWS("particles.lay:", particles::fetch(all, 4));
    CHECK_THROWS("index -1 is outside", particles::fetch(all, -1));
    CHECK_THROWS("are given the same array", particles::select(all, all));
    CHECK(all.size() == 4 && is_sample(all[3], 3));
}

void spans() {
    // Rounded, the product is 1 + 2^-11, so a fused multiply and add would leave 2^-24.
    const float factor = 1 + 0x1p-12f;
    const std::vector<float> x(35, factor);
    std::vector<float> y(35, -1 - 0x1p-11f);
    particles::axpy(factor, x, y);
    CHECK(y == std::vector<float>(35, 0));
    CHECK_THROWS("same array", particles::axpy(1, std::span(y).first(20), std::span(y).last(20)));
    particles::axpy(1, std::span(y).first(17), std::span(y).last(17));
    particles::axpy(1, {}, {});

    const double matrix[] = {1, 2, 3, 4, 5, 6};
    CHECK(particles::trace({matrix, 2, 3}) == 6);
    CHECK_THROWS("9 elements, but it has 6", particles::trace({matrix, 3, 3}));

    std::vector<std::int32_t> grown{9};
    particles::evens(grown, 3);
    CHECK(grown == std::vector<std::int32_t>{9, 0, 2, 4});
    CHECK_THROWS("pass a std::vector", particles::evens(std::span(grown), 1));

    std::vector<Particle> structs{sample(2), sample(5), sample(1)};
    CHECK(particles::net_charge(structs) == 2);
    structs[2].charge = 5;
    CHECK_THROWS("5 is outside the range -1..=1 of 'particles.charge'", particles::net_charge(structs));
}

/// Enough work for several threads.
void large() {
    std::vector<std::int32_t> values(300'000);
    for (std::size_t index = 0; index < values.size(); ++index) values[index] = static_cast<std::int32_t>(index % 3);
    std::vector<std::int64_t> counts(3);
    particles::histogram(values, counts);
    CHECK(counts == std::vector<std::int64_t>(3, 100'000));
    values.back() = 3;
    CHECK_THROWS("index 3 is outside", particles::histogram(values, counts));

    Particles chosen;
    particles::select(samples(30'000), chosen);
    CHECK(chosen.size() == 10'000);
    for (int index = 0; index < 10'000; ++index) CHECK(chosen[index].id == 3 * index);
}

}  // namespace

void test_kernels() {
    values();
    errors();
    spans();
    large();
}
