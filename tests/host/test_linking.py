"""Headers beside each other, in one translation unit and in one program."""

from workshop import CLANG, COMMON_FLAGS, GCC, LAYC, Workshop

POINTS = "const n = 2; record Point { x: f32[n], y: f32 } array Points: Point[];"


class Linking(Workshop):
    def test_only_builds_that_agree_on_the_data_link(self) -> None:
        self.write("points.lay", POINTS)
        self.write("use.cpp", '#include "points.hpp"\nvoid use(points::Points& all) { all[1].y = 3; }')
        self.write(
            "main.cpp",
            '#include "points.hpp"\nvoid use(points::Points&);\n'
            "int main() { points::Points all(2); use(all); return all[1].y != 3; }",
        )
        generate = [LAYC, "points.lay", "-o", "points.hpp", "--target=scalar", "--layout=Points = soa"]
        self.execute(*generate)
        self.execute(GCC, *COMMON_FLAGS, "-c", "main.cpp")
        link = [GCC, *COMMON_FLAGS, "use.cpp", "main.o"]

        self.execute(*generate, "--target=native")
        self.execute(*link)
        self.execute("./a.out")
        for change in ("--layout=Points = aos", "-Dn=3"):
            self.execute(*generate, change)
            self.assertIn("undefined reference to `use(", self.execute(*link, fails=True, LC_ALL="C"))

    def test_imports_of_one_name_and_programs_in_one_namespace(self) -> None:
        for name, scalar in (("first", "i8"), ("second", "i64")):
            self.write(f"{name}/types.lay", f"record Item {{ v: {scalar} }}")
            self.write(f"{name}/{name}.lay", f'import "types.lay"; kernel {name}() -> Item {{ return Item(1); }}')
            self.execute(LAYC, f"{name}/{name}.lay", "-o", f"{name}.hpp", "--target=scalar", "--namespace=my::app")
        self.write(
            "main.cpp",
            '#include "first.hpp"\n#include "second.hpp"\n#include "first.hpp"\n'
            "static_assert(sizeof(my::app::first()) == 1 && sizeof(my::app::second()) == 8);",
        )
        self.execute(CLANG, *COMMON_FLAGS, "-fsyntax-only", "main.cpp")

    def test_any_file_name_gives_a_namespace_and_any_flags_no_warning(self) -> None:
        namespaces = {"2d grid": "_2d_grid", "time": "time_", "std": "std_", "delta_t": "delta_t", 'a"*\\': "a___"}
        text = "#include <ctime>\n"
        for index, (stem, namespace) in enumerate(namespaces.items()):
            kernel = '/// \\param nothing \u202e\nkernel k(p: Points) { assert len(p) > 0, "%s"; }'
            self.write(f"{stem}.lay", POINTS + kernel)
            self.execute(LAYC, f"{stem}.lay", "-o", f"{index}.hpp", "--target=scalar")
            text += f'#include "{index}.hpp"\nstatic_assert({namespace}::n == 2, "");\n'
        self.write("main.cpp", text)
        for compiler, flags in ((CLANG, ["-Weverything", "-Wno-c++98-compat"]),
                                (GCC, ["-Wall", "-Weffc++", "-Wpadded", "-Wuseless-cast"])):
            self.execute(compiler, *COMMON_FLAGS, *flags, "-Werror", "-fsyntax-only", "main.cpp")
