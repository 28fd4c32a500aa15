// The one nest that is `fast`, and so is built with fast-math.
#include "matrix.hpp"

extern "C" void product(Reals a, Reals b, Reals c) {
    for (long i = 0; i < c.rows; ++i) {
        for (long j = 0; j < c.columns; ++j) {
            double cell = 0;
            for (long k = 0; k < b.rows; ++k) cell += a(i, k) * b(k, j);
            c(i, j) = cell;
        }
    }
}
