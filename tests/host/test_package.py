"""An installation that has been moved, as a project outside the checkout uses it."""

import shutil

from workshop import BUILD, CMAKE, ROOT, Workshop

PROJECT = """
cmake_minimum_required(VERSION 3.16)
project(User CXX)
find_package(Lay 0.1 REQUIRED)
add_executable(user main.cpp)
lay_add_kernels(user "my kernels/answer.lay" OPTIONS --target scalar -D factor=2)
add_subdirectory(examples)
"""


class Package(Workshop):
    def test_a_moved_installation_builds_and_rebuilds_a_project(self) -> None:
        self.execute(CMAKE, "--install", BUILD, "--prefix", self.folder / "first")
        prefix = (self.folder / "first").rename(self.folder / "moved here")
        shutil.copytree(ROOT / "examples", self.folder / "user/examples")
        self.write("user/CMakeLists.txt", PROJECT)
        self.write("user/main.cpp", '#include <cstdio>\n#include "answer.hpp"\nint main() { answer::show(); }')
        self.write(
            "user/my kernels/answer.lay", 'import "base.lay"; const factor = 1; kernel show() { print(base * factor); }'
        )
        self.write("user/my kernels/base.lay", "const base = 21;")

        self.execute(CMAKE, "-G", "Ninja", "-S", "user", "-B", "build", f"-DCMAKE_PREFIX_PATH={prefix}")
        self.execute(CMAKE, "--build", "build", "--parallel", "2")
        self.assertEqual(self.execute("build/user"), "42\n")
        self.assertNotIn("Compiling", self.execute(CMAKE, "--build", "build"))
        self.write("user/my kernels/base.lay", "const base = 50;")
        self.execute(CMAKE, "--build", "build")
        self.assertEqual(self.execute("build/user"), "100\n")

        layc = prefix / "bin/layc"
        self.assertEqual(self.execute(layc, "run", "user/my kernels/answer.lay", "--backend=cpp"), "50\n")
        self.check_examples()

    def check_examples(self) -> None:
        line = self.execute("build/examples/nbody").splitlines()[1]
        before, after = map(float, line.removeprefix("energy ").split(", then "))
        self.assertAlmostEqual(after / before, 1, delta=0.01)

        # Masses of 90 and 70 GeV, and a pair of equal charges.
        self.write(
            "cms.csv",
            "Run,Type1,E1,px1,py1,pz1,Q1,E2,px2,py2,pz2,Q2\n1,G,45,45,0,0,1,45,-45,0,0,-1\n"
            "1,T,35,0,35,0,-1,35,0,-35,0,1\n1,G,45,45,0,0,1,45,-45,0,0,1\n",
        )
        lines = self.execute("build/examples/dimuon", "cms.csv").splitlines()
        self.assertEqual(lines[0], "2 of 3 events selected")
        self.assertEqual([line.split()[0] for line in lines if "#" in line], ["70", "90"])
        tallest = max(self.execute("build/examples/dimuon").splitlines(), key=len)
        self.assertEqual(tallest.split()[0], "90")
        self.assertIn("missing.csv: error:", self.execute("build/examples/dimuon", "missing.csv", fails=True))
