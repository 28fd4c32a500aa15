// The loops of kernels.lay in plain C++, without index checks. Each function gives the size of its result.
#include <algorithm>
#include <cmath>
#include <cstdint>

namespace {

/// Of rank 1, or a square matrix.
template <class T>
struct Array {
    T* __restrict data;
    long extent;

    T& operator[](long index) const { return data[index]; }
    T& operator()(long row, long column) const { return data[row * extent + column]; }
};

struct Vec3 {
    float x, y, z;
};

double philox(std::uint64_t seed, std::uint64_t index) {
    std::uint32_t a = index, b = index >> 32, c = 0, d = 0, low_key = seed, high_key = seed >> 32;
    for (int round = 0; round < 10; ++round, low_key += 0x9e3779b9, high_key += 0xbb67ae85) {
        const std::uint64_t first = std::uint64_t{0xd2511f53} * a;
        const std::uint64_t second = std::uint64_t{0xcd9e8d57} * c;
        a = (second >> 32) ^ b ^ low_key;
        c = (first >> 32) ^ d ^ high_key;
        b = second;
        d = first;
    }
    return static_cast<double>((std::uint64_t{b} << 32 | a) >> 11) * 0x1p-53;
}

}  // namespace

extern "C" {

long saxpy(Array<float> x, Array<float> result) {
    for (long i = 0; i < result.extent; ++i) result[i] += 1.5F * x[i];
    return result.extent;
}

long inner_product(Array<double> x, Array<double> y, Array<double> result) {
    double total = 0;
#pragma omp simd reduction(+ : total)
    for (long i = 0; i < x.extent; ++i) total += x[i] * y[i];
    result[0] = total;
    return 1;
}

long histogram(Array<float> x, Array<int> result) {
    for (long i = 0; i < x.extent; ++i) {
        if (x[i] >= 0 && x[i] < 1) ++result[static_cast<int>(x[i] * static_cast<float>(result.extent))];
    }
    return result.extent;
}

long filter(Array<float> x, Array<float> result) {
    long count = 0;
    for (long i = 0; i < x.extent; ++i) {
        if (x[i] > 0.5F) result[count++] = x[i];
    }
    return count;
}

long gather(Array<float> x, Array<int> places, Array<float> result) {
    for (long i = 0; i < result.extent; ++i) result[i] = x[places[i]];
    return result.extent;
}

long sparse_product(Array<int> starts, Array<int> columns, Array<double> values, Array<double> x,
                    Array<double> result) {
    for (long row = 0; row < result.extent; ++row) {
        double total = 0;
        for (int k = starts[row]; k < starts[row + 1]; ++k) total += values[k] * x[columns[k]];
        result[row] = total;
    }
    return result.extent;
}

long running_sum(Array<int> x, Array<int> result) {
    int total = 0;
    for (long i = 0; i < x.extent; ++i) result[i] = total += x[i];
    return result.extent;
}

long mandelbrot(Array<int> result) {
    const auto size = static_cast<float>(result.extent);
    for (long row = 0; row < result.extent; ++row) {
        for (long column = 0; column < result.extent; ++column) {
            const float cx = static_cast<float>(column) * (3 / size) - 2;
            const float cy = static_cast<float>(row) * (2 / size) - 1;
            int count = 0;
            for (float x = 0, y = 0; count < 200 && x * x + y * y < 4; ++count) {
                const float next = x * x - y * y + cx;
                y = 2 * x * y + cy;
                x = next;
            }
            result(row, column) = count;
        }
    }
    return result.extent;
}

/// In the order that suits rows, which a C++ programmer has to know.
long matrix_product(Array<double> a, Array<double> b, Array<double> result) {
    for (long i = 0; i < result.extent; ++i) {
        for (long k = 0; k < result.extent; ++k) {
            for (long j = 0; j < result.extent; ++j) result(i, j) += a(i, k) * b(k, j);
        }
    }
    return result.extent;
}

long stencil(Array<double> x, Array<double> result) {
    for (long i = 1; i < x.extent - 1; ++i) {
        for (long j = 1; j < x.extent - 1; ++j) {
            result(i, j) = 0.25 * (x(i - 1, j) + x(i + 1, j) + x(i, j - 1) + x(i, j + 1));
        }
    }
    return result.extent;
}

long transpose(Array<float> x, Array<float> result) {
    for (long i = 0; i < result.extent; ++i) {
        for (long j = 0; j < result.extent; ++j) result(i, j) = x(j, i);
    }
    return result.extent;
}

long brighten(Array<std::uint8_t> x, Array<std::uint8_t> result) {
    for (long i = 0; i < result.extent; ++i) result[i] = std::min(x[i] * 5 / 4, 255);
    return result.extent;
}

long functions(Array<double> x, Array<double> result) {
    for (long i = 0; i < result.extent; ++i) result[i] = std::exp(-x[i]) * std::sin(10 * x[i]) + std::log(1 + x[i]);
    return result.extent;
}

long random_numbers(Array<double> result) {
    for (long i = 0; i < result.extent; ++i) result[i] = philox(1, i);
    return result.extent;
}

long normalize(Array<Vec3> result) {
    for (long i = 0; i < result.extent; ++i) {
        const Vec3 v = result[i];
        const float length = std::sqrt(v.x * v.x + v.y * v.y + v.z * v.z);
        result[i] = {v.x / length, v.y / length, v.z / length};
    }
    return result.extent;
}

long nearest(Array<Vec3> points, Array<Vec3> centres, Array<int> result) {
    for (long i = 0; i < points.extent; ++i) {
        float least = INFINITY;
        for (int k = 0; k < centres.extent; ++k) {
            const Vec3 d{points[i].x - centres[k].x, points[i].y - centres[k].y, points[i].z - centres[k].z};
            const float distance = d.x * d.x + d.y * d.y + d.z * d.z;
            if (distance < least) {
                least = distance;
                result[i] = k;
            }
        }
    }
    return result.extent;
}
}
