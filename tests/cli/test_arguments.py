"""What `layc run` takes for a kernel's parameters, and how it prints a result."""

from harness import LaycTest

VALUES = """
record Vec { x: f32, y: f32 = 2 }
kernel numbers(a: i8 = 0, b: u64 = 0, c: f32 = 0, d: bool = false) { print(a, b, c, d); }
kernel parts(v: Vec, m: i16[2, 2] = [[1, 2], [3, 4]]) -> Vec[2] { return [v, Vec(f32(m[0, 1]), f32(m[1, 0]))]; }
kernel grid(g: mut i32[,]) { print(len(g, 0), len(g, 1)); }
"""


class Arguments(LaycTest):
    def setUp(self):
        super().setUp()
        self.write("values.lay", VALUES)

    def test_choosing_the_kernel(self):
        self.write("one.lay", "kernel only() -> i32 { return 1; }")
        self.write("two.lay", "kernel other() -> i32 { return 1; }\nkernel main() -> i32 { return 2; }")
        self.write("none.lay", "const n = 1;")
        self.assertEqual(self.layc("run one.lay").stdout, "1\n")
        self.assertEqual(self.layc("run two.lay").stdout, "2\n")
        self.fails("run stars.lay", 2, "grow, peek")
        self.fails("run stars.lay gorw", 2, "did you mean 'grow'")
        self.fails("run none.lay", 1, "no kernel")

    def test_numbers_reach_the_ends_of_their_types(self):
        stdout = self.layc("run values.lay numbers a=-128 b=18446744073709551615 c=0.1 d=true").stdout
        self.assertEqual(stdout, "-128 18446744073709551615 0.1 true\n")
        self.assertEqual(self.layc("run values.lay numbers a=3.0 b=1e3 c=-inf").stdout, "3 1000 -inf false\n")

    def test_bad_values(self):
        for argument in ["a=128", "a=1.5", "a=", "a=one", "b=-1", "b=18446744073709551616", "c=1e39", "c=1f", "d=2"]:
            self.fails(f"run values.lay numbers {argument}", 1, argument)

    def test_records_and_fixed_arrays_go_by_path(self):
        stdout = self.layc("run values.lay parts v.x=1 m[1][0]=-7").stdout
        self.assertEqual(stdout, "[0].x = 1\n[0].y = 2\n[1].x = 2\n[1].y = -7\n")
        self.fails("run values.lay parts", 2, "v.x=<f32>")
        self.fails("run values.lay parts v=1", 2, "v.x, v.y")
        self.fails("run values.lay parts v.x=1 m[2][0]=1", 2, "m[2][0]")

    def test_missing_and_unknown_names(self):
        self.fails("run stars.lay peek", 2, "stars=", "at=")
        self.fails("run values.lay grid", 2, "g=")
        self.fails("run stars.lay grow strs=3", 2, "did you mean 'stars'")
        self.fails("run stars.lay grow stars.kind=3", 2, "is an array")
        self.fails("run stars.lay grow --out strs=-", 2, "did you mean 'stars'")
        self.fails("run stars.lay grow --out by=-", 2, "no array 'by'")

    def test_extents(self):
        self.assertEqual(self.layc("run values.lay grid g=3x0").stdout, "3 0\n")
        self.assertEqual(self.layc("run stars.lay grow").stdout, "grown 0\n0\n")
        self.fails("run values.lay grid g=3", 1, "rank 2")
        for extents in ["-3x2", "3x", "1.5x2", "1e3x2", ""]:
            self.fails(f"run values.lay grid g={extents}", 1, "neither a file nor extents")
        self.fails("run values.lay grid g=99999999999999999999x2", 1, "too large")
        self.fails("run values.lay grid g=4294967296x4294967296", 1, "memory")

    def test_columns(self):
        self.write("odd.csv", "a,b,pos.y,flux[0],c\n1,2,3,4,5\n")
        line = "run stars.lay grow stars=odd.csv by=0 --out stars=- --column stars.flux[1]=c"
        stdout = self.layc(f"{line} --column stars.pos.x=a --column stars.pos.x=b").stdout
        self.assertEqual(stdout.splitlines()[-1], "2,3,3,4,5")
        self.fails(line, 1, "pos.x", "odd.csv")
        self.fails(f"{line} --column stars.pos.x=absent", 1, "absent")
        self.fails(f"{line} --column stars.poss.x=a", 2, "did you mean 'stars.pos.x'")
        self.fails("run stars.lay grow stars=3 --column stars.pos.x=a", 2, "not read from a file")

    def test_a_bad_file_names_its_line(self):
        self.write("bad.csv", "pos.x,pos.y,kind,flux[0],flux[1]\n1,2,3,4,5\n1,2,10,4,5\n")
        self.assertTrue(self.fails("run stars.lay grow stars=bad.csv", 1, "kind").startswith("bad.csv:3"))
        self.fails("run stars.lay grow stars=absent.csv", 1, "absent.csv")
