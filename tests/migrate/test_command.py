"""The command's options, its outputs and its failures."""

import json
import re
import shutil

from workbench import HERE, LAYC, MigrationTest

SMALL = """\
#include <stdio.h>
#include <stdlib.h>
#include "body.h"
struct body *P;
int main(void) {
    P = calloc(3, sizeof *P);
    for (int i = 0; i < 3; i++) P[i].x = P[i].pos[1] = i;
    P[0].id = 7;
    printf("%g %d\\n", P[2].x + P[1].pos[1], P[0].id);
    free(P);
}"""
BODY = "struct body { double x; float pos[3]; int id; };\nextern struct body *P;\n"

HOST = """\
#include <cstdio>
#include "record.hpp"
extern "C" {
#include "body.h"
}
extern "C" void double_all(int n) {
    record::twice(lay::View<record::P_SoA_columns>::of_blocks({BLOCKS}, n));
}
"""


class Command(MigrationTest):
    def setUp(self) -> None:
        super().setUp()
        self.write("small.c", SMALL)
        self.write("body.h", BODY)

    def test_each_step_leaves_a_program_and_the_next_goes_on(self) -> None:
        before = self.behaviour()
        at_once = self.migrate("--array P small.c")
        original = self.contents()
        for step, added in [("struct", "struct P_SoA_t {"), ("functions", "P_SoA_get("),
                            ("variable", "struct P_SoA_t P_SoA;"), ("allocation", "P_SoA_call_calloc(&P_SoA"),
                            ("accesses", "P_SoA.x[i]")]:
            self.assertNotIn(added, self.text())
            self.assertEqual(self.migrate(f"--array P --until {step} --in-place small.c"), b"")
            self.assertIn(added, self.text())
            self.assertEqual(self.behaviour(), before)
        by_steps = self.contents()
        for name, text in original.items():
            self.write(name, text.decode())
        self.execute("git apply", given=at_once)
        self.assertEqual(self.contents(), by_steps)

    def test_new_code_is_migrated_by_another_run(self) -> None:
        self.migrate("--array P --around main --in-place small.c")
        path = self.folder / "small.c"
        path.write_text(path.read_text().replace("    printf", "    P[2].x = 40;\n    printf"))
        self.migrate("--array P --in-place small.c")
        self.assertNotIn("P_SoA_enter", self.text())
        self.assertEqual(self.behaviour(), [b"41 7\n"])

    def test_crlf_and_odd_names_survive_a_patch(self) -> None:
        (self.folder / "small.c").unlink()
        self.write("my code/a b.c", SMALL.replace("\n", "\r\n"))
        self.write("body.h", "\ufeff" + BODY.replace("\n", "\r\n"))
        patch = self.migrate("--array P 'my code/a b.c' -- -I.")
        self.execute("patch -p1 --binary --dry-run", given=patch)
        self.execute("git apply", given=patch)
        self.assertNotIn("\n", self.text().replace("\r\n", ""))
        self.assertIn("P_SoA.id[0] = 7;", self.text())
        self.assertEqual(self.behaviour("-I."), [b"3 7\n"])

    def test_a_build_folder_gives_files_and_flags(self) -> None:
        self.write("small.c", SMALL.replace("i < 3", "i < COUNT").replace('"body.h"', "<body.h>"))
        command = "gcc -I.. -DCOUNT=3 -fno-such-flag -Werror -MD -MF small.d -o small.o -c ../small.c"
        self.write("build/compile_commands.json",
                   json.dumps([{"directory": str(self.folder / "build"), "file": "../small.c", "command": command}]))
        self.migrate("--array P -p build --in-place")
        self.assertEqual(list(self.contents()), ["body.h", "build/compile_commands.json", "small.c"])
        self.assertIn("P_SoA.x[i]", self.text())
        self.fails("--array P -p absent", 1, "compile_commands.json")

    def test_members_can_be_chosen_by_their_use(self) -> None:
        self.write("hot.c", '#include "body.h"\ndouble first(void) { return P[0].x; }\n')
        self.migrate("--array P --used-in hot.c --in-place hot.c small.c")
        self.assertIn("P_SoA.x[i] = P[i].pos[1]", self.text())

    def test_a_configuration_lets_a_branch_be_checked(self) -> None:
        self.write("extra/types.h", "enum { WIDTH = 2 };\n")
        self.write("save.c", '#include <stdio.h>\n#include "body.h"\n#ifdef SAVE\n#include <types.h>\n'
                             "void save(void) { fwrite(P, sizeof *P, WIDTH, stdout); }\n#endif\n")
        self.fails("--array P save.c small.c", 1, "save.c:5:", "--config")
        patch = self.migrate("--array P --config '-DSAVE -Iextra' save.c small.c")
        self.assertIn(b"P_SoA_call_fwrite(&P_SoA, P", patch)

    def test_allocators_and_libraries_can_be_vouched_for(self) -> None:
        self.write("pool.c", "#include <stddef.h>\nstatic double pool[99];\n"
                             "void *take(const char *why, size_t n) { return *why && n ? pool : NULL; }\n"
                             "void give(void *p) { *(char *) p = 0; }\nvoid halve(double *x) { *x /= 2; }\n")
        self.write("body.h", BODY + "void *take(const char *, size_t), give(void *), halve(double *);\n")
        self.write("small.c", SMALL.replace("calloc(3, sizeof *P)", 'take("P", 3 * sizeof *P)')
                   .replace("free(P)", "give(P)").replace("P[0].id = 7", "halve(&P[2].x)"))
        before = self.behaviour()
        self.fails("--array P small.c", 1, "--allocator", "--trust halve")
        self.write("pool.c", (self.folder / "pool.c").read_text() + "extern struct body *P;\n")
        self.fails("--array P small.c", 1, "pool.c:6:", "was not named")
        self.write("pool.c", (self.folder / "pool.c").read_text().replace("*P;", "*other;"))
        self.migrate("--array P --allocator take:2 --deallocator give --trust halve --in-place small.c")
        self.assertEqual(self.behaviour(), before)

    def test_the_report_suggests_what_loops_use(self) -> None:
        self.copy(HERE.parents[1] / "examples" / "migrate")
        report = self.migrate("--array P --report dust.c").decode()
        self.assertRegex(report, r"\nheight +3 +2 ")
        self.assertRegex(report, r"\ncharge +0 +0 ")
        self.assertRegex(report, r"\nsettle +4 +2 .* height, speed\n")
        self.assertIn("--members speed,height\n", report)

    def test_lay_works_on_the_columns(self) -> None:
        self.write("body.h", BODY.replace("int id;", "int id; struct { char a; short b; } in; double m[2][2];"))
        self.write("small.c", SMALL.replace("P[0].id = 7;", "void double_all(int);\nP[1].in.b = P[2].m[1][0] = 4;\n"
                                                            "double_all(3);\nP[0].id = P[1].in.b + P[2].m[1][0];"))
        self.migrate("--array P --split m --in-place small.c")
        record = self.migrate("--array P --emit-lay small.c").decode()
        self.write("record.lay", record + "kernel twice(all: mut P_SoA_columns) { parallel for b in all {\n"
                                          "b.x *= 2; b.pos[1] *= 2; b.in_.b *= 2; b.m[1, 0] *= 2; } }\n")
        self.execute(f"{LAYC} record.lay --target scalar -o record.hpp")
        self.write("host.cpp", HOST.replace("BLOCKS", " ".join(re.findall(r"\{P_SoA\..*", record))))
        self.execute(f"g++ -I{HERE.parents[1]}/runtime/include -x c small.c -x c++ -std=c++20 host.cpp -o program")
        self.assertEqual(self.execute("./program").stdout, b"6 16\n")

    def test_faults_are_explained(self) -> None:
        self.write("broken.c", "int main(void) { return undeclared; }\n")
        self.write("clash.c", '#include "body.h"\nint P_SoA_get;\n')
        self.write("twin.c", "static struct { int a; } Q[2];\nint f(void) { return Q[0].a; }\n")
        self.write("other.c", "static struct { int b; } Q[2];\nint g(void) { return Q[0].b; }\n")
        self.write("user.cpp", '#include "body.h"\ndouble f() { return P[0].x; }\n')
        for line, status, text in [
            ("small.c", 2, "--array"),
            ("--array P", 2, "C files"),
            ("--array P small.c --in-plaec", 2, "--in-place"),
            ("--array P small.c -DX", 2, "after '--'"),
            ("--array P small.c --until never", 2, "steps are"),
            ("--array P small.c --report --in-place", 2, "only one"),
            ("--array P small.c --members", 2, "needs a value"),
            ("--array P absent.c", 1, "absent.c"),
            ("--array p small.c", 1, "'P'"),
            ("--array P small.c --members poss", 1, "'pos'"),
            ("--array P small.c --split x", 1, "cannot be split"),
            ("--array P small.c --around mian", 1, "'main'"),
            ("--array P --in-place small.c broken.c", 1, "broken.c:1:25: error"),
            ("--array P --in-place clash.c", 1, "none of the files given defines"),
            ("--array P --in-place small.c clash.c", 1, "would not compile"),
            ("--array P --in-place small.c user.cpp", 1, "user.cpp:2:"),
            ("--array Q twin.c other.c", 1, "--array twin.c:Q"),
        ]:
            self.fails(line, status, text)

    def test_every_option_in_the_help_is_taken(self) -> None:
        for option in re.findall(r"^  (--?[a-z][-a-z]*) ", self.migrate("--help").decode(), re.MULTILINE):
            self.assertNotIn("has no option", self.fails(option, 2))

    def test_a_layc_without_it_says_so(self) -> None:
        shutil.copy(LAYC, self.folder)
        self.assertIn(b"libclang-19-dev", self.execute("./layc migrate --array P small.c", 1).stderr)
