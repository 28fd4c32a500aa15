"""File names, comments and strings that would be code if they were copied into an output as they are."""

import os
import shlex
from xml.etree import ElementTree

from harness import LaycTest

HOSTILE = "%n%s {0} {} */ )\" ' ??/ <b>&lt; ]]> $(false) `false` \u202e \\"
NAME = f"a\n#error name\r#error name {HOSTILE.replace('/', '')}\n.lay"
QUOTED = '"' + HOSTILE.replace("\\", "\\\\").replace('"', '\\"') + '"'
COMMENT = f"/// {HOSTILE}\n/// \f#error comment ??/\n"

PROGRAM = f"""\
{COMMENT}const linux = 2;
{COMMENT}enum errno {{ NULL, EOF }}
{COMMENT}record std {{
{COMMENT}int: i32, this: errno }}
{COMMENT}array lay: std[];
{COMMENT}kernel main(
{COMMENT}new: mut lay, template: i32) {{
    parallel for class in new {{ class.int = template * linux; class.this = errno.EOF; }}
    print({QUOTED}, new[0]);
    assert template < 0, {QUOTED};
}}
"""


class HostileText(LaycTest):
    def setUp(self) -> None:
        super().setUp()
        self.write(NAME, PROGRAM)
        self.file = shlex.quote(NAME)

    def test_every_back_end_prints_it_as_it_is(self) -> None:
        environment = os.environ | {"CXX": os.environ.get("CXX", "c++") + " -O0 -trigraphs"}
        for backend in ["jit", "interp", "cpp --target scalar", "cuda-emulated"]:
            done = self.layc(f"run {self.file} new=3 template=4 --backend {backend}", 1, env=environment)
            self.assertEqual(done.stdout, f"{HOSTILE} 8 EOF\n", backend + done.stderr)
            self.assertIn(HOSTILE, done.stderr, backend)

    def test_an_explanation_reads_back(self) -> None:
        with open(self.folder / "kept.lay", "w") as kept:
            self.layc(f"explain {self.file} --svg picture.svg", stdout=kept)
        self.layc(f"check {self.file} --layouts kept.lay")
        tags = {element.tag.split("}")[1] for element in ElementTree.parse(self.folder / "picture.svg").iter()}
        self.assertIn("rect", tags)
        self.assertNotIn("b", tags)

    def test_an_extern_type_is_only_a_name_and_a_header(self) -> None:
        for name, header in [("int; int x", "a"), ("T\\n#error", "a"), ("T /*", "a"), ("T", 'a\\"\\n#error')]:
            self.write("foreign.lay", f'extern type T = "{name}" from "{header}" size 4 align 4;')
            self.fails("foreign.lay", 1, "foreign.lay:1:")
