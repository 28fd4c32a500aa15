// The least that a host does with the header, for its compile time.
#include "nbody.hpp"

float simulate() {
    nbody::Bodies bodies(1000);
    bodies[0].pos.x = 1;
    bodies[0].mass = 1;
    nbody::simulate(bodies, 10);
    return bodies[1].pos.x;
}
