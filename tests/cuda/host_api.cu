// The host API of a generated header. nvcc builds this for a GPU, and any other compiler for the emulator.
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <vector>

#include "cells.cuh"
#include "cells.hpp"
#include "lamps.cuh"
#include "roads.cuh"

namespace {

void require(bool holds, const char* what, int line) {
    if (holds) return;
    std::fprintf(stderr, "host_api.cu:%d: failed: %s\n", line, what);
    std::exit(1);
}

#define CHECK(...) require(__VA_ARGS__, #__VA_ARGS__, __LINE__)

template <class Work>
bool throws(const char* text, Work work) try {
    work();
    return false;
} catch (const lay::Error& error) {
    return std::strstr(error.what(), text) != nullptr;
}

constexpr int count = 300;
constexpr unsigned block = 64;

cells::Cells sample_cells() {
    cells::Cells all(count);
    for (int i = 0; i < count; ++i) {
        all[i].pos = cells::Vec2{0.37F * static_cast<float>(i), 1 / static_cast<float>(i + 3)};
        all[i].corners[1].y = static_cast<float>(i);
        all[i].charge = i % 6 - 3;
        all[i].alive = i % 3 == 0;
    }
    return all;
}

/// Runs a thread for each of the view's elements.
template <auto Kernel, class View>
void launch(View view) {
    const auto blocks = static_cast<unsigned>(view.size() + block - 1) / block;
#ifdef __CUDACC__
    Kernel<<<blocks, block>>>(view);
    CHECK(cudaGetLastError() == cudaSuccess);
#else
    void* arguments[] = {&view};
    const auto kernel = reinterpret_cast<void*>(&lay::cuda::emulated::run<Kernel>);
    static_cast<lay::cuda::Emulator&>(lay::cuda::device_for(nullptr)).start({kernel, arguments, blocks, block, 0});
#endif
}

template <class View>
__global__ void edit(View all) {
    const long long i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= all.size()) return;
    cells::Cell cell = all[i];
    cell.history = all[i].history;
    cell.kind = cells::Kind::Marked;
    all[i] = cell;
    all[i].pos.x = all[i].corners[1].y + 1;
    all[i].history[1][0] = all[i].alive ? 5 : 6;
    all[i].charge += 1;
    all[i].weight = 0.1F;
}

template <class View>
__global__ void add_column(View all) {
    const long long k = blockIdx.x * blockDim.x + threadIdx.x;
    if (k < all.size()) all(k / all.extent(1), k % all.extent(1)) += static_cast<int>(k % all.extent(1));
}

/// From and to a padded container, and from a dense view.
template <class Device>
void test_orders_are_kept() {
    using Host = typename Device::Host;
    constexpr int rows = 20;
    constexpr int columns = 128;
    std::vector<typename Host::value_type> dense(rows * columns);
    for (int k = 0; k < rows * columns; ++k) dense[k] = k;
    Host host(rows, columns);
    for (const bool is_from_view : {false, true}) {
        lay::copy(dense, host);
        const lay::View<Host> view(dense, rows, columns);
        Device device(is_from_view ? view.array() : host);
        launch<add_column<typename Device::View>>(device.view());
        device.copy_to(host);
        for (int k = 0; k < rows * columns; ++k) CHECK(host(k / columns, k % columns) == k + k % columns);
    }
}

void test_exact_kernels_give_the_bits_of_the_cpu() {
    cells::Cells expected = sample_cells();
    cells::cuda::Cells device(expected);
    cells::drift(expected, {0.3F, -0.7F});
    cells::cuda::drift(device, {0.3F, -0.7F});
    cells::Cells actual;
    device.copy_to(actual);
    CHECK(actual.size() == count);
    for (int i = 0; i < count; ++i) {
        CHECK(actual[i].pos.x == expected[i].pos.x && actual[i].history[1][2] == expected[i].history[1][2]);
        CHECK(actual[i].charge == i % 6 - 3 && actual[i].corners[1].y == static_cast<float>(i));
    }
}

void test_layouts_are_converted() {
    CHECK(std::strcmp(lamps::Lamps::layout(), lamps::cuda::Lamps::layout()) != 0);
    lamps::Lamps host(count);
    for (int i = 0; i < count; ++i) host[i] = lamps::Lamp{i % 3 == 0, 0.3F, {i, -i}};
    const float level = host[0].level;
    CHECK(level > 0.3F);
    lamps::cuda::Lamps device(host);
    lamps::cuda::toggle(device);
    host.clear();
    device.copy_to(host);
    CHECK(host.size() == count);
    for (int i = 0; i < count; ++i)
        CHECK(host[i].on == (i % 3 != 0) && host[i].level == level && host[i].hours[1] == -i);
}

void test_arrays_start_with_defaults_and_grow() {
    CHECK(cells::cuda::Cells(5).to_host()[4].weight == 1);
    CHECK(cells::cuda::Cells(cells::Cells()).to_host().empty());
    cells::cuda::Packed chosen(2);
    CHECK(cells::cuda::select(cells::cuda::Cells(sample_cells()), chosen) == 2 + count / 3);
    CHECK(chosen.to_host()[7].corners[1].y == 15);

    cells::cuda::Field field(3, 50);
    cells::cuda::number(field);
    CHECK(field.extent(1) == 50 && field.to_host()(2, 49) == 249);
}

template <class Device>
void test_views_reach_every_leaf() {
    typename Device::Host host(count);
    lay::copy(sample_cells(), host);
    Device device(host);
    launch<edit<typename Device::View>>(device.view());
    device.copy_to(host);
    for (int i = 0; i < count; ++i) {
        CHECK(host[i].pos.x == static_cast<float>(i + 1) && host[i].history[1][0] == (i % 3 == 0 ? 5 : 6));
        CHECK(host[i].charge == i % 6 - 2 && host[i].kind == cells::Kind::Marked);
        CHECK(host[i].weight > 0.0999F && host[i].weight < 0.1001F);
    }
}

void test_buffers_serve_unnamed_array_types() {
    const std::vector<float> ones(count + 1, 1);
    const lay::cuda::Buffer<float> x(ones);
    lay::cuda::Buffer<float> y(ones);
    cells::cuda::axpy(2, x, y);
    CHECK(y.to_host() == std::vector<float>(count + 1, 3));
    CHECK(throws("same array", [&] { cells::cuda::axpy(2, y, y); }));
    CHECK(throws("cannot copy", [&] { y.copy_from({ones.data(), 1}); }));

    std::vector<cells::Sample> samples(count, {9, 0.5F});
    CHECK(cells::cuda::by_level(lay::cuda::Buffer<cells::Sample>(samples))[9] == count / 2);
    samples[1].level = 10;
    CHECK(throws("0..=9", [&] { cells::cuda::by_level(lay::cuda::Buffer<cells::Sample>(samples)); }));
}

void test_errors_are_thrown_once() {
    cudaStream_t stream = nullptr;
#ifdef __CUDACC__
    CHECK(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking) == cudaSuccess);
#endif
    cells::cuda::Cells device(sample_cells());
    cells::cuda::charge_up_async(device, stream);
    lay::cuda::wait(stream);
    cells::cuda::charge_up_async(device, stream);
    cells::cuda::drift_async(device, {}, 1, stream);
    CHECK(throws("cells.lay:38:31: error: the value 4 is outside", [&] { lay::cuda::wait(stream); }));
    lay::cuda::wait(stream);

    cells::cuda::Packed grown;
    cells::cuda::select_async(cells::cuda::Cells(sample_cells()), grown, stream);
    lay::cuda::wait(stream);
#ifdef __CUDACC__
    CHECK(cudaStreamDestroy(stream) == cudaSuccess);
#endif
    CHECK(grown.to_host().back().corners[1].y == count - 3);

    constexpr long long too_many = 1 << 20;
    CHECK(throws("not enough memory", [] { cells::cuda::hoard(too_many); }));
    CHECK(throws("not enough memory", [] { cells::cuda::Field(too_many, too_many); }));
    CHECK(throws("not enough memory", [] { lay::cuda::Buffer<float>(too_many * too_many); }));
    CHECK(cells::cuda::hoard(4) == 302);
}

__global__ void sum_exits(roads::cuda::Roads::View all) {
    const long long i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= all.size()) return;
    for (const int exit : all[i].exits) all[i].id += exit;
    all[i].exits.pop_back();
    const auto stops = all[i].stops[1];
    for (long long k = 0; k < stops.size(); ++k) stops[k].minutes += static_cast<int>(stops[k].place[1]);
}

void test_lists_are_converted_grown_and_viewed() {
    roads::Roads host(count);
    for (int i = 0; i < count; ++i) {
        host[i].exits.resize(i % 6, i);
        host[i].stops[1].resize(i % 5, {30, {1, 2}});
    }
    roads::cuda::Roads device(host);
    roads::cuda::extend(device, 10);
    launch<sum_exits>(device.view());
    device.copy_to(host);
    for (int i = 0; i < count; ++i) {
        const roads::Junction junction = host[i];
        CHECK(junction.id == i % 6 * i + 45 && std::ssize(junction.exits) == i % 6 + 9 && junction.exits.back() == 8);
        CHECK(junction.stops[0].empty() && std::ssize(junction.stops[1]) == i % 5);
        for (const roads::Stop& stop : junction.stops[1]) CHECK(stop.minutes == 32 && stop.place[0] == 1);
    }
    host[0].exits.resize(100, 1);
    CHECK(host[0].exits[99] == 1 && host[1].exits[0] == 1);

    roads::cuda::Roads created(3);
    CHECK(created.to_host()[2].exits.empty());
    roads::cuda::extend(created, 5);
    CHECK(created.to_host()[2].exits == std::vector{0, 1, 2, 3, 4});
}

void test_lists_are_copied_as_they_lie() {
    const roads::Lanes host(4, {{7, 8, 9}});
    roads::cuda::Lanes device(lay::subrange(host, 0, 3));
    roads::cuda::add_lane(device);
    const roads::Lanes back = device.to_host();
    CHECK(back.size() == 4 && back[2].cars == host[2].cars && back[3].cars.empty());
}

}  // namespace

int main() try {
    test_exact_kernels_give_the_bits_of_the_cpu();
    test_layouts_are_converted();
    test_arrays_start_with_defaults_and_grow();
    test_views_reach_every_leaf<cells::cuda::Cells>();
    test_views_reach_every_leaf<cells::cuda::Packed>();
    test_orders_are_kept<lamps::cuda::Wall>();
    test_orders_are_kept<lamps::cuda::Floor>();
    test_buffers_serve_unnamed_array_types();
    test_errors_are_thrown_once();
    test_lists_are_converted_grown_and_viewed();
    test_lists_are_copied_as_they_lie();
    std::puts("passed");
} catch (const lay::Error& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
}
