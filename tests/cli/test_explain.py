"""What `layc explain` prints, and that the choices it shows change no result."""

import re
from pathlib import Path

from harness import LaycTest

EXAMPLES = Path(__file__).resolve().parents[2] / "examples"

SURVEY = """\
enum Kind { A, B, C }
record Row {
    ok: bool, kind: Kind, year: i32 in 1970..=2030 = 2000, step: i64 in -1..=0, p: f64 in 0..=1, n: u16[3] in 0..=5,
}
record Note { digit: i64, sign: i32, unread: f64, kind: Kind, total: i64 }
array Rows: Row[];
array Notes: Note[];

kernel main(rows: mut Rows) {
    var notes = Notes(len(rows));
    parallel for [i], r in rows {
        r = Row(i % 3 == 0, i % 2 == 0 ? Kind.C : Kind.B, 1970 + i32(i % 61), -(i % 2), f64(i % 8) / 8);
        r.n[i % 3] = 5;
        notes[i] = Note(i % 10, i % 4 == 0 ? -1 : 1, 0.5, r.kind, 1000 * i);
    }
    var sum = 0;
    parallel for [i], r in rows {
        if r.ok && r.p < 0.5 && notes[i].kind == Kind.C { sum += i64(r.year) + r.step + i64(r.n[0]); }
        sum += notes[i].digit * i64(notes[i].sign) + notes[i].total;
    }
    print(sum);
}
"""

GRAPH = """\
record Node { x: f64, y: f64, z: f64, q: f64 }
array Nodes: Node[];
kernel link(near: mut i64[], span: f64) { for [i] in near { near[i] = (i + i64(span * random(1, i, 0))) % len(near); } }
kernel pull(nodes: Nodes, near: i64[]) -> f64 { var s = 0.0; parallel for j in near { s += sum(nodes[j]); } return s; }
"""

CROWD = """\
record Row { p: f64 in 0..=1 }
array Rows: Row[];
kernel below(rows: Rows) -> i64 { var n = 0; parallel for r in rows { if r.p < 0.5 { n += 1; } } return n; }
"""


def survey_result(count: int) -> int:
    selected = sum(1970 + i % 61 + 5 for i in range(0, count, 6) if i % 8 < 4)
    return selected + sum(i % 10 * (-1 if i % 4 == 0 else 1) + 1000 * i for i in range(count))


class ExplainTest(LaycTest):
    def assert_round_trip(self, program: Path, options: str = "") -> str:
        explanation = self.layc(f"explain '{program}' {options}").stdout
        self.write("chosen.lay", explanation)
        self.assertEqual(self.layc(f"'{program}' {options} --layouts chosen.lay").stdout,
                         self.layc(f"'{program}' {options}").stdout)
        return explanation

    def test_orders_come_back_as_text_and_decide_what_is_gathered(self) -> None:
        source = """record P { x: f32, y: f32 } array Grid: P[,,];
            fn at(i: i64, j: i64, k: i64, a: i64, b: i64, c: i64) -> i64 { return (k * b + j) * a + i; }
            fn size(a: i64, b: i64, c: i64) -> i64 { return a * b * c; }
            kernel main(g: mut Grid, j: i64) { parallel for i in 0..len(g, 0) { g[i, j, 0].x *= 2; } }"""
        program = self.write("grid.lay", source)
        for layout, gathers in {
            "soa column_major": False,
            "soa dims(1, 2, 0) pad(3)": False,
            "soa row_major": True,
            "aos tiled(2, 4, 8) diagonal": True,
            "soa order(at, size)": True,
            "morton {\n    x: soa;\n    y: aos;\n}": True,
        }.items():
            options = f"--target avx2 --vectorize always --layout 'Grid = {layout}'"
            explanation = self.assert_round_trip(program, options)
            self.assertIn(f"layout Grid = {layout};", explanation)
            self.assertEqual("needs a gather" in explanation, gathers, layout)

    def test_every_example_gives_the_same_header_from_its_explanation(self) -> None:
        programs = sorted(EXAMPLES.glob("*/*.lay"))
        self.assertGreaterEqual(len(programs), 4)
        for program in programs:
            with self.subTest(program=program.name):
                self.assert_round_trip(program, "--target avx2")

    def test_reduced_storage_comes_back_and_changes_no_result(self) -> None:
        program = self.write("survey.lay", SURVEY)
        for goal in ["speed", "size"]:
            with self.subTest(goal=goal):
                explanation = self.assert_round_trip(program, f"--optimize {goal}")
                self.assertIn("unread is never read", explanation)
                self.assertIn("offset(1970, ", explanation)
                for backend in ["jit", "interp"]:
                    result = self.layc(f"run survey.lay rows=1003 --optimize {goal} --backend {backend}")
                    self.assertEqual(int(result.stdout), survey_result(1003))

    def test_tracks_get_rows_in_the_pool_and_planes_in_the_queues(self) -> None:
        program = EXAMPLES / "tracks" / "tracks.lay"
        explanation = self.layc(f"explain '{program}' --target avx2").stdout
        layouts = dict(re.findall(r"^layout (\w+) = (\w+)", explanation, re.M))
        self.assertEqual(layouts["Pool"], "aos")
        self.assertIn(layouts["Queue"], ["soa", "aosoa"])
        sparse, dense = (int(self.layc(f"run '{program}' {kernel} n=200").stdout) for kernel in ["sparse", "dense"])
        self.assertEqual(sparse, dense)
        self.assertAlmostEqual(dense / 200, 52_500, delta=6000)

    def test_a_profile_of_cuts_gives_bit_planes_keys_and_cold_rows(self) -> None:
        program = EXAMPLES / "b2hhh" / "b2hhh.lay"
        self.layc(f"run '{program}' generate n=20000 --out events=events.npy")
        self.layc(f"profile '{program}' spectrum events=events.npy counts=500 -o events.profile")
        explanation = self.assert_round_trip(program, "--target avx2 --profile events.profile")
        self.assertIn("h1.is_muon, h2.is_muon, h3.is_muon: as u1;", explanation)
        self.assertIn("h1.prob_k, h2.prob_k, h3.prob_k: sliced(8);", explanation)
        self.assertRegex(explanation, r"\n    h1.px, [^;]*h3.pz[^;]*: aos;")
        self.assertIn("selective", explanation)

    def test_values_that_crowd_into_one_key_are_not_sliced(self) -> None:
        self.write("crowd.lay", CROWD)
        for width, is_sliced in [(1, True), (1e-6, False)]:
            self.write("rows.csv", "p\n" + "".join(f"{0.5 + width * (i / 100 - 0.5)}\n" for i in range(100)))
            self.layc("profile crowd.lay rows=rows.csv -o rows.profile")
            self.assertEqual("sliced" in self.layc("explain crowd.lay --profile rows.profile").stdout, is_sliced)

    def test_a_cut_that_many_pass_is_not_sliced(self) -> None:
        program = EXAMPLES.parent / "benchmarks" / "selection" / "filter.lay"
        for period, is_sliced in [(50, True), (1, False)]:
            self.write("rows.csv", "".join(f"{int(i % period == 0)},{i * 0.618 % 1}{',1' * 12}\n" for i in range(5000)))
            self.layc(f"profile '{program}' items=rows.csv -o rows.profile")
            done = self.layc(f"explain '{program}' --profile rows.profile --target avx2 --caches 1k,2k,4k")
            self.assertEqual("sliced" in done.stdout, is_sliced)

    def test_neighbours_get_rows_only_if_they_are_far_apart(self) -> None:
        self.write("graph.lay", GRAPH)
        for span, arrangement in [(100, "soa"), (200_000, "aos")]:
            self.layc(f"run graph.lay link near=200000 span={span} --out near=near.npy")
            self.layc("profile graph.lay pull nodes=200000 near=near.npy -o graph.profile")
            explanation = self.layc("explain graph.lay --profile graph.profile --target avx2").stdout
            self.assertIn(f"layout Nodes = {arrangement};", explanation)

    def test_the_manual_shows_what_is_printed(self) -> None:
        manual = (EXAMPLES.parent / "docs" / "layouts.md").read_text()
        examples = re.findall(r"```lay\n([^`]*)```\s*```console\n\$ layc (.*)\n((?:.*\n)*?)```", manual)
        self.assertEqual(len(examples), 2)
        for program, command, shown in examples:
            self.write(command.split()[1], program)
            pattern = re.escape(shown).replace(re.escape("…\n"), r"(.*\n)*")
            self.assertRegex(self.layc(command).stdout, rf"\A{pattern}\Z")

    def test_cache_sizes_are_checked(self) -> None:
        self.assertIn("layout Stars", self.layc("explain stars.lay --caches 32768,512k,1G").stdout)
        for sizes in ["32K", "32K,1M", "1M,32K,8M", "0,1M,8M", "32K,1M,8M,", "32K,1M,8MB", "-1,2,3", "''"]:
            self.fails(f"explain stars.lay --caches={sizes} --target avx2", 2, "--caches")
        self.fails("explain stars.lay --optimize small", 2, "--optimize")
