// Includes three headers that share a record, after standard ones that define the macros which `double.lay` names.
#include <cerrno>
#include <cmath>
#include <cstdio>
#include <string>

#include "double.hpp"
#include "program.hpp"
#include "vec.hpp"

static_assert(std::is_same_v<particles::Vec3, vec::Vec3>);
static_assert(std::is_same_v<double_::Vec3, vec::Vec3>);
static_assert(double_::EOF_ == 7 && double_::M_PI_ == 3.0);

namespace {

void test_names() {
    double_::size all(2);
    all[1].Vec3.y = 2;
    all[1].linux_ = true;
    CHECK(double_::delete_(all) == 42);
    const double_::class_ one = all[1];
    CHECK(one.new__ == 1 && one.new_ == 2 && one.errno_ == 8 && one.linux_ && one.Vec3.y == 2 && one.At.z == 3);
    CHECK(double_::main().lay == 7 && double_::errno_(1) == 2 && double_::int_(1)[0].detail == 0);
}

void test_files() {
    for (const std::string path : {"particles.csv", "particles.npy"}) {
        lay::write(path, samples(50));
        particles::Plain plain(3);
        lay::read(path, plain);
        CHECK(plain.size() == 50 && is_sample(plain[49], 49) && is_sample(plain[0], 0));
    }

    particles::Plain plain;
    write_text("few.csv", "id,tag,pos_x,pos_y,charge,hits_0_energy,hits_1_energy\n7,1,2,3,-1,4,5\n");
    lay::read("few.csv", plain);
    CHECK(plain[0].charge == -1 && plain[0].hits[1].energy == 5 && plain[0].pos.z == 3 && plain[0].cov[1][1] == 5);
    write_text("bad.csv", "id,tag,pos_x,pos_y,charge,hits_0_energy,hits_1_energy\n7,1,2,3,-2,4,5\n");
    CHECK_THROWS("bad.csv:2: error:", lay::read("bad.csv", plain));
    CHECK_THROWS("100%d.csv: error:", lay::read("100%d.csv", plain));
    CHECK(plain.size() == 1 && plain[0].id == 7);

    particles::Image image;
    write_text("image.txt", "1 2 3\n4 5 6\n");
    lay::read("image.txt", image);
    CHECK(image.extent(0) == 2 && image(1, 0) == 4);
}

}  // namespace

int main() {
    test_containers();
    test_kernels();
    test_names();
    test_files();
    test_storage();
    test_orders();
}
