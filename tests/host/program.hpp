// What the files of the host program share.
#pragma once

#include "check.hpp"
#include "particles.hpp"

/// Every leaf follows from the id.
particles::Particle sample(int id);
bool is_sample(const particles::Particle& particle, int id);
/// Those with the ids from 0.
particles::Particles samples(int count);

inline void write_text(const char* path, const char* text) {
    std::FILE* file = std::fopen(path, "w");
    CHECK(file != nullptr && std::fputs(text, file) >= 0 && std::fclose(file) == 0);
}

void test_containers();
void test_kernels();
void test_orders();
void test_storage();
