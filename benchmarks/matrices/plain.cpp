// The exact nests of examples/matrices in C++.
#include <algorithm>
#include <cmath>
#include <cstdint>
#include <numbers>
#include <vector>

#include "matrix.hpp"

using Pixels = Matrix<std::uint8_t>;

struct Mean {
    double sum;
    double weight;

    Mean operator*(double factor) const { return {sum * factor, weight * factor}; }
    Mean operator+(Mean other) const { return {sum + other.sum, weight + other.weight}; }
    void operator+=(Mean other) { *this = *this + other; }
};

namespace {

void centre(Reals x) {
    for (long v = 0; v < x.columns; ++v) {
        double mean = 0;
        for (long s = 0; s < x.rows; ++s) mean += x(s, v);
        mean /= static_cast<double>(x.rows);
        for (long s = 0; s < x.rows; ++s) x(s, v) -= mean;
    }
}

double inner_product(Reals x, long v, long w) {
    double total = 0;
    for (long s = 0; s < x.rows; ++s) total += x(s, v) * x(s, w);
    return total;
}

}  // namespace

extern "C" void covariance(Reals x, Reals result) {
    centre(x);
    for (long v = 0; v < x.columns; ++v) {
        for (long w = v; w < x.columns; ++w)
            result(w, v) = result(v, w) = inner_product(x, v, w) / static_cast<double>(x.rows - 1);
    }
}

extern "C" void correlation(Reals x, Reals result) {
    centre(x);
    for (long v = 0; v < x.columns; ++v) {
        const double length = std::sqrt(inner_product(x, v, v));
        for (long s = 0; s < x.rows; ++s) x(s, v) /= length;
    }
    for (long v = 0; v < x.columns; ++v) {
        result(v, v) = 1;
        for (long w = v + 1; w < x.columns; ++w) result(w, v) = result(v, w) = inner_product(x, v, w);
    }
}

extern "C" void lu(Reals a) {
    for (long pivot = 0; pivot < a.rows; ++pivot) {
        for (long row = pivot + 1; row < a.rows; ++row) {
            a(row, pivot) /= a(pivot, pivot);
            for (long column = pivot + 1; column < a.rows; ++column) a(row, column) -= a(row, pivot) * a(pivot, column);
        }
    }
}

extern "C" void shortest_paths(Matrix<std::int32_t> length) {
    std::vector<std::int32_t> onward(length.rows);
    for (long stop = 0; stop < length.rows; ++stop) {
        for (long to = 0; to < length.rows; ++to) onward[to] = length(stop, to);
        for (long from = 0; from < length.rows; ++from) {
            const std::int32_t to_stop = length(from, stop);
            for (long to = 0; to < length.rows; ++to)
                length(from, to) = std::min(length(from, to), to_stop + onward[to]);
        }
    }
}

extern "C" void adi(Reals heat, Reals halfway, Reals upper) {
    constexpr double courant = 0.375;
    const long last_y = heat.rows - 2;
    const long last_x = heat.columns - 2;
    for (int time = 0; time < 5; ++time) {
        for (long x = 1; x <= last_x; ++x) {
            for (long y = 1; y <= last_y; ++y) {
                const double known = heat(y, x) + courant * (heat(y, x - 1) - 2 * heat(y, x) + heat(y, x + 1));
                const double diagonal = 1 + 2 * courant - courant * upper(y - 1, x);
                upper(y, x) = courant / diagonal;
                halfway(y, x) = (known + courant * halfway(y - 1, x)) / diagonal;
            }
            for (long y = last_y; y >= 1; --y) halfway(y, x) += upper(y, x) * halfway(y + 1, x);
        }
        for (long y = 1; y <= last_y; ++y) {
            for (long x = 1; x <= last_x; ++x) {
                const double known =
                    halfway(y, x) + courant * (halfway(y - 1, x) - 2 * halfway(y, x) + halfway(y + 1, x));
                const double diagonal = 1 + 2 * courant - courant * upper(y, x - 1);
                upper(y, x) = courant / diagonal;
                heat(y, x) = (known + courant * heat(y, x - 1)) / diagonal;
            }
            for (long x = last_x; x >= 1; --x) heat(y, x) += upper(y, x) * heat(y, x + 1);
        }
    }
}

extern "C" void gesummv(Reals a, Reals b, Reals x, Reals y) {
    for (long row = 0; row < a.rows; ++row) {
        double of_a = 0;
        double of_b = 0;
        for (long column = 0; column < a.columns; ++column) {
            of_a += a(row, column) * x.data[column];
            of_b += b(row, column) * x.data[column];
        }
        y.data[row] = 1.5 * of_a + 0.25 * of_b;
    }
}

extern "C" void jpeg(Pixels image, Matrix<std::int16_t> spectra) {
    double wave[8][8];
    for (int frequency = 0; frequency < 8; ++frequency) {
        for (int at = 0; at < 8; ++at)
            wave[frequency][at] = (frequency == 0 ? std::sqrt(0.125) : 0.5) *
                                  std::cos((2 * at + 1) * frequency * (std::numbers::pi / 16));
    }
    const auto transform = [&](long top, long left) {
        double lines[8][8] = {};
        for (int y = 0; y < 8; ++y) {
            for (int across = 0; across < 8; ++across) {
                for (int x = 0; x < 8; ++x) {
                    const double pixel =
                        image(std::min(top + y, image.rows - 1), std::min(left + x, image.columns - 1));
                    lines[y][across] += (pixel - 128) * wave[across][x];
                }
            }
        }
        for (int down = 0; down < 8; ++down) {
            for (int across = 0; across < 8; ++across) {
                double amplitude = 0;
                for (int y = 0; y < 8; ++y) amplitude += wave[down][y] * lines[y][across];
                spectra(top + down, left + across) =
                    static_cast<std::int16_t>(std::nearbyint(amplitude / (8 + 3 * down + 5 * across)));
            }
        }
    };
    for (long top = 0; top < spectra.rows; top += 8) {
        for (long left = 0; left < spectra.columns; left += 8) transform(top, left);
    }
}

extern "C" void bilateral(Pixels image, Matrix<Mean> by_rows, Matrix<Mean> by_columns) {
    const double fading = std::exp(-std::numbers::sqrt2 / 6);
    double memory[256];
    for (int levels = 0; levels < 256; ++levels) memory[levels] = fading * std::exp(-levels / 12.0);
    const auto pixel = [&](long y, long x) { return Mean{static_cast<double>(image(y, x)), 1}; };
    const long last_y = image.rows - 1;
    const long last_x = image.columns - 1;
    for (long y = 0; y <= last_y; ++y) {
        Mean mean = by_rows(y, 0) = pixel(y, 0);
        for (long x = 1; x <= last_x; ++x)
            by_rows(y, x) = mean = pixel(y, x) * (1 - fading) + mean * memory[std::abs(image(y, x) - image(y, x - 1))];
        by_rows(y, last_x) += mean = pixel(y, last_x);
        for (long x = last_x - 1; x >= 0; --x)
            by_rows(y, x) += mean = pixel(y, x) * (1 - fading) + mean * memory[std::abs(image(y, x) - image(y, x + 1))];
    }
    for (long x = 0; x <= last_x; ++x) {
        Mean mean = by_columns(0, x) = by_rows(0, x);
        for (long y = 1; y <= last_y; ++y)
            by_columns(y, x) = mean =
                by_rows(y, x) * (1 - fading) + mean * memory[std::abs(image(y, x) - image(y - 1, x))];
        by_columns(last_y, x) += mean = by_rows(last_y, x);
        for (long y = last_y - 1; y >= 0; --y)
            by_columns(y, x) += mean =
                by_rows(y, x) * (1 - fading) + mean * memory[std::abs(image(y, x) - image(y + 1, x))];
    }
}
