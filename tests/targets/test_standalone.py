"""Headers that hold the runtime."""

import re

from cells_program import HERE
from workshop import CLANG, COMMON_FLAGS, GCC, LAYC, ROOT, Workshop

BAGS = """
record Bag { items: list<i32> }
array Bags: Bag[];
kernel fill(bags: mut Bags) { parallel for [i], bag in bags { bag.items.push(i32(i)); } }
"""
MAIN = """
int main() {
    cells::Cells all(5);
    bags::Bags bags(3);
    bags::cuda::Bags device(bags);
    bags::cuda::fill(device);
    device.copy_to(bags);
    return cells::square(all, 0) == 5 && bags[2].items[0] == 2 ? 0 : 1;
}
"""


class Standalone(Workshop):
    def generate(self, *includes: str) -> None:
        self.write("bags.lay", BAGS)
        self.execute(LAYC, HERE / "cells.lay", "--standalone", "--target=avx2,neon,scalar", "-o", "cells.hpp")
        self.execute(LAYC, "bags.lay", "--standalone", "--target=cuda", "-o", "bags.cuh")
        self.write("main.cpp", "".join(f'#include "{name}"\n' for name in includes) + MAIN)

    def test_two_need_no_other_file(self) -> None:
        self.generate("bags.cuh", "cells.hpp")
        self.execute(GCC, "-std=c++20", "-Wall", "-Wextra", "-Werror", "main.cpp")
        self.execute("./a.out")

    def test_ordinary_headers_may_come_before_and_after(self) -> None:
        self.generate("before.hpp", "cells.hpp", "bags.cuh", "after.hpp")
        for name in ("before", "after"):
            self.execute(LAYC, "bags.lay", "--target=scalar", "--namespace", name, "-o", f"{name}.hpp")
        self.execute(CLANG, *COMMON_FLAGS, "-fsyntax-only", "main.cpp")

    def test_two_versions_do_not_mix(self) -> None:
        self.generate("cells.hpp", "bags.cuh")
        self.write("bags.cuh", re.sub(r"(RUNTIME.* 0x)\w+", r"\g<1>1", (self.folder / "bags.cuh").read_text()))
        self.assertIn("different versions of layc", self.execute(GCC, "-E", "main.cpp", "-o", "main.i", fails=True))

    def test_the_runtime_has_include_guards(self) -> None:
        """`#pragma once` would not know a header from its copy."""
        root = ROOT / "runtime/include"
        for path in [*root.rglob("*.hpp"), *root.rglob("*.cuh")]:
            guard = re.sub(r"\W", "_", str(path.relative_to(root))).upper()
            self.assertTrue(f"#ifndef {guard}\n#define {guard}\n" in path.read_text(), f"{path} lacks {guard}")
