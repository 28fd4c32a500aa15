"""The host program of this folder, under each layout in turn and the flags of demanding users."""

from workshop import CLANG, COMMON_FLAGS, FORMATS, GCC, HERE, LAYC, Workshop

WARNINGS = "-DLAY_SHOW_WARNINGS -Werror -Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wold-style-cast"
SOURCES = ("main", "containers", "kernels", "orders", "storage")
SANITIZERS = "-fsanitize=address,undefined -fno-sanitize-recover=all"
THREAD_SANITIZER = "-fsanitize=thread -fopenmp"


def archer_variables(workshop: Workshop) -> dict[str, str]:
    """The OpenMP library is not built with TSan. Archer tells it of that library's synchronization."""
    archer = workshop.execute(CLANG, "-print-file-name=libarcher.so").strip()
    return {"OMP_TOOL_LIBRARIES": archer, "TSAN_OPTIONS": "ignore_noninstrumented_modules=1"}


class HostProgram(Workshop):
    def check(self, compiler: str, flags: str, layout: str, target: str, **variables: str) -> None:
        layouts = [f"--layout=Particles = {layout}", f"--layout=Field = {layout}"]
        self.execute(LAYC, HERE / "particles.lay", "-o", "particles.hpp", "--target", target, *layouts)
        for name in ("double", "vec"):
            self.execute(LAYC, HERE / f"{name}.lay", "-o", f"{name}.hpp", "--target", "scalar")
        for name in ("stored", "ordered"):
            self.execute(LAYC, HERE / f"{name}.lay", "-o", f"{name}.hpp", "--target", target)
        # As one unit, which compiles each kernel once. CMake builds the same program from several.
        self.write("all.cpp", "".join(f'#include "{name}.cpp"\n' for name in SOURCES))
        self.execute(compiler, *COMMON_FLAGS, *WARNINGS.split(), *flags.split(), "all.cpp", *FORMATS, "-o", "program")
        self.execute("./program", fails=False, OMP_NUM_THREADS="3", **variables)


class Gcc(HostProgram):
    def test_packed_with_sanitizers(self) -> None:
        self.check(GCC, SANITIZERS, "aos packed", "scalar")

    def test_optimized_with_threads(self) -> None:
        self.check(GCC, "-O3 -march=native -ffp-contract=fast -fopenmp", "soa", "native")


class Clang(HostProgram):
    def test_blocks_with_sanitizers(self) -> None:
        self.check(CLANG, SANITIZERS, "aosoa(3)", "native")

    def test_threads_do_not_race(self) -> None:
        self.check(CLANG, THREAD_SANITIZER, "aos sorted", "native", **archer_variables(self))


class Lists(Workshop):
    def generate(self, layout: str) -> None:
        self.execute(LAYC, HERE / "lists.lay", "-o", "lists.hpp", "--target=scalar", f"--layout=Graph = {layout}")

    def test_ranges_with_sanitizers(self) -> None:
        self.generate("aosoa(3) { neighbors: inline(3) whole; }")
        self.execute(CLANG, *COMMON_FLAGS, *WARNINGS.split(), *SANITIZERS.split(), HERE / "lists.cpp", *FORMATS)
        self.execute("./a.out")

    def test_memory_with_threads_that_do_not_race(self) -> None:
        self.generate("soa { neighbors: inline(1) split; }")
        self.execute(CLANG, *COMMON_FLAGS, *THREAD_SANITIZER.split(), HERE / "list_memory.cpp")
        self.execute("./a.out", fails=False, OMP_NUM_THREADS="3", **archer_variables(self))

    def test_what_cannot_work_does_not_compile(self) -> None:
        self.generate("aos")
        self.write(
            "wrong.cpp",
            '#include "lists.hpp"\n'
            "void f(std::span<lists::Vertex> all) { lists::unnamed(all); lay::View<lists::Graph> view(all); }",
        )
        errors = self.execute(CLANG, *COMMON_FLAGS, "-fsyntax-only", "wrong.cpp", fails=True)
        self.assertIn("'vertices' holds lists and its array type has no name", errors)
        self.assertIn("must own its memory", errors)
