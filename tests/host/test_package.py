"""An installation that has been moved, as a project outside the checkout uses it."""

import shutil
from pathlib import Path

from workshop import BUILD, CMAKE, ROOT, Workshop

PROJECT = """
cmake_minimum_required(VERSION 3.16)
project(User CXX)
find_package(Lay 0.1 REQUIRED)
add_executable(user main.cpp)
lay_add_kernels(user "my kernels/answer.lay" OPTIONS --target scalar -D factor=2)
add_subdirectory(examples EXCLUDE_FROM_ALL)
"""


class Package(Workshop):
    def test_the_deb_holds_every_program_and_names_its_libraries(self) -> None:
        # Compressing is most of the time.
        self.execute(Path(CMAKE).with_name("cpack"), "--config", f"{BUILD}/CPackConfig.cmake", "-B", ".", "-G", "DEB",
                     "-D", "CPACK_DEBIAN_COMPRESSION_TYPE=none")
        (package,) = self.folder.glob("lay_*.deb")
        for library in ("libllvm19", "libantlr4-runtime"):
            self.assertIn(library, self.execute("dpkg-deb", "--field", package, "Depends"))
        self.execute("dpkg-deb", "--extract", package, "root")
        programs = [f"bin/{path.name}" for path in Path(BUILD).glob("layc*")]
        for name in (*programs, "share/man/man1/layc.1", "share/bash-completion/completions/layc",
                     "share/doc/lay/docs/language.md", "include/lay/simd/neon.hpp"):
            self.assertTrue((self.folder / "root/usr" / name).is_file(), name)
        version = self.execute("dpkg-deb", "--field", package, "Version")
        self.assertEqual(self.execute("root/usr/bin/layc", "--version"), f"layc {version}")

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
        self.execute(CMAKE, "--build", "build", "--target", "dimuon")
        self.assertIn("missing.csv: error:", self.execute("build/examples/dimuon", "missing.csv", fails=True))

        self.execute(CMAKE, "--build", "build", "--target", "embedded")
        self.assertIn("after 3 s the first is at -0.990", self.execute("build/examples/embedded"))
        self.assertIn("in the formula: ", self.execute("build/examples/embedded", "p.y", fails=True))
