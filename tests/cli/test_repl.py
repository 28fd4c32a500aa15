"""`layc repl` from a pipe."""

import re
import subprocess
import xml.etree.ElementTree as ElementTree
from pathlib import Path

from harness import LAYC, STARS, STARS_CSV, LaycTest

TUTORIAL = (Path(__file__).resolve().parents[2] / "docs" / "repl.md").read_text()

LISTS = """\
enum Side { Left, Right }
record Node { side: Side, next: list<i32> }
array Nodes: Node[];
var nodes = Nodes(3);
for [i], node in nodes { for k in 0..3 * i { node.next.push(i32(k)); } }
nodes[1].side = Side.Right
"""
NODES_CSV = "side,next\nLeft,[]\nRight,[0 1 2]\nLeft,[0 1 2 3 4 5]\n"


class ReplTest(LaycTest):
    def repl(self, script: str, options: str = "", status: int = 0) -> subprocess.CompletedProcess:
        return self.layc(f"repl {options}", status, input=script)


class Statements(ReplTest):
    def test_variables_live_on_and_expressions_print(self):
        done = self.repl("""\
var n = 2; let v = Vec(1, 2); var m: i32[2]
for i in 0..3 { n *= 2; m[1] += 1; }
n; v * 2; m
var n = f32(n) / 5
n
"done"
""", "stars.lay")
        self.assertEqual(done.stdout, "16\nx = 2\ny = 4\n[0] = 0\n[1] = 3\n3.2\ndone\n")
        self.assertEqual(done.stderr, "")

    def test_inputs_of_several_lines(self):
        done = self.repl("""\
fn twice(x: i64) -> i64
{
    return 2 * x; /* a } in a
    comment */
}
let a = twice(
    4) +
    1
    - 2;
if a == 0 { print("{"); }
else { print(a); }
-a
:quit
print("never")
""")
        self.assertEqual(done.stdout, "7\n-7\n")

    def test_errors_point_at_the_input_and_change_nothing(self):
        done = self.repl("""\
var stars = Stars(2); var count = 1;
count = 5; const scale = 3; var late = cuont;
count = (1 + ;
kernel grow(stars: mut Stars) { stars[0].size = 1; }
{ count = 7; stars[1].kind = 4; stars[2].kind = 4; }
var other = Stars(-1);
parallel for i in 0..2 { count = i; }
:frobnicate
print(count, scale, stars[1].kind); grow(stars)
:vars
for i in 0..3 {
""", "stars.lay --layout 'Stars = aos'", 1)
        self.assertEqual(done.stdout, "5 2 4\ngrown 2\n4\nvar count: i64 = 5\nvar stars = Stars(2)  // aos, 64 B\n")
        self.assertEqual(re.findall(r"^<repl>:(\d+):\d+: error", done.stderr, re.MULTILINE),
                         ["2", "3", "4", "5", "6", "7", "11"])
        self.assertIn("<repl>:2:40: error: unknown name 'cuont'; did you mean 'count'?\n    2 | count", done.stderr)
        self.assertIn("there is no command ':frobnicate'", done.stderr)

    def test_a_warning_is_shown_once(self):
        self.assertEqual(self.repl("const big = 2 ^ 10;\nconst other = 1;\nbig\n").stderr.count("warning"), 1)


class Redefinitions(ReplTest):
    def test_they_reach_all_users_and_outrank_the_options(self):
        done = self.repl("""\
fn factor() -> i64 { return scale; }
kernel show() { print(factor()); }
show()
const scale = 5; show()
fn factor() -> i64 { return -scale; } show()
:drop factor
:drop show factor
""", "stars.lay -D scale=3", 1)
        self.assertEqual(done.stdout, "3\n5\n-5\n")
        self.assertEqual(done.stderr.count("error"), 1)

    def test_layouts_convert_live_arrays(self):
        script = LISTS + """\
layout Nodes = soa { next: inline(2); }
:write nodes -
layout Nodes = aos packed { next: inline(0); }
:write nodes -
nodes[2].next
"""
        for backend in ["jit", "interp"]:
            done = self.repl(script, f"--backend {backend}")
            self.assertEqual(done.stdout, 2 * NODES_CSV + "[0 1 2 3 4 5]\n")
            self.assertEqual(done.stderr.count("converted 'nodes'"), 2)

    def test_a_changed_codec_converts_too(self):
        done = self.repl("""\
const steps = 2; array Levels: f32[];
fn encode(x: f32) -> u8 { return u8(x * steps); } fn decode(code: u8) -> f32 { return f32(code) / steps; }
layout Levels = soa as codec(encode, decode); var levels = Levels(1); levels[0] = 1.5;
const steps = 10; levels[0]
""")
        self.assertEqual(done.stdout, "1.5\n")

    def test_editing_a_kernel_converts_nothing(self):
        one_field = "kernel work(stars: mut Stars) { parallel for star in stars { star.pos.x += 1; } }\n"
        at_random = "kernel work(stars: mut Stars) { for [i] in stars { stars[i * 7919 % len(stars)] = stars[i]; } }\n"
        types = STARS[:STARS.index("kernel")]
        done = self.repl(f"{types}{one_field}var stars = Stars(9); work(stars)\n{at_random}{one_field}{at_random}"
                         "layout Stars = auto\nstars[8].pos.x\n")
        self.assertEqual(done.stdout, "1\n")
        self.assertEqual(done.stderr.count("converted"), 1)

    def test_types_may_grow_but_lose_nothing(self):
        done = self.repl("""\
record P { x: i32, y: f32 } array Ps: P[];
var ps = Ps(1); ps[0] = P(300, 2); var p = P(3, 4);
record P { x: i32 }
record P { x: i64, y: f32 }
record P { x: i32 in 0..=9, y: f32 }
layout Ps = soa { x: as u4; }
const Ps = 1;
record P { w: u8 = 9, y: f32, x: i32 }
print(ps[0], p)
:drop ps p
record P { x: i32 }
""", status=1)
        self.assertEqual(done.stdout, "9 2 300 9 4 3\n")
        self.assertEqual(done.stderr.count("nothing has changed, because the variable"), 5)
        self.assertEqual(done.stderr.count("error"), 5)
        self.assertIn("'ps' keeps its values by their names", done.stderr)


class Commands(ReplTest):
    def test_reading_and_writing(self):
        self.write("my stars.csv", STARS_CSV.replace("pos.x", "X"))
        done = self.repl("""\
:read a stars.csv
:read b: Stars = "my stars.csv" column pos.x=X
:read a = missing.csv
:write a = 'a copy.npy';
:read c Stars "a copy.npy"
:write b to b.csv
:write c stars.lay
:write c -
""", "stars.lay", 1)
        self.assertEqual((done.stdout, self.read("b.csv"), self.read("stars.lay")), (STARS_CSV, STARS_CSV, STARS))
        self.assertEqual(done.stderr.count("error"), 2)

    def test_measuring_and_showing_code(self):
        done = self.repl("""\
var stars = Stars(100); let by: f32 = 2;
:time grow
:profile grow(stars, by)
:tune grow stars by=by budget=0
stars[0].pos.x
:explain stars
:asm peek
""", "stars.lay")
        self.assertRegex(done.stdout, r"^grown 100\n200\nkernel time: [\d.]+ ms")
        self.assertRegex(done.stdout, r"pos\.x +\d+ +100 ")
        self.assertRegex(done.stdout, r"(?s)untuned.*\n6\n// Stars: .*\nlayout Stars = .*lay\.peek:")
        self.assertNotIn("lay.grow", done.stdout)

    def test_plots(self):
        title = '<script>&"'
        done = self.repl(LISTS + f"""\
:plot nodes.side
:plot nodes next bins=2
array Cube: f64[,,]; var cube = Cube(2, 2, 3); cube[1, 0, 2] = 9; cube[1, 1, 0] = nan;
:plot cube[1, :, :]
:plot cube[:, 0] slice.pgm
:plot cube slice.svg title='{title}'
:plot cube hist counts.svg title='{title}'
:plot cube[2]
:plot nodes
""", status=1)
        self.assertEqual(re.findall(r"^ +(.*?) +(\d+) #", done.stdout, re.MULTILINE),
                         [("Left", "2"), ("Right", "1"), ("0 ..= 2", "6"), ("3 ..= 5", "3")])
        self.assertIn("  |    @@|\n  |??    |\n", done.stdout)
        self.assertTrue((self.folder / "slice.pgm").read_bytes().endswith(bytes([0, 0, 0, 0, 0, 255])))
        for name in ["slice.svg", "counts.svg"]:
            self.assertIn(title, [node.text for node in ElementTree.fromstring(self.read(name)).iter()])
        self.assertEqual(done.stderr.count("error"), 2)


class Memory(ReplTest):
    def test_redefinitions_leave_nothing_behind(self):
        with subprocess.Popen([LAYC, "repl"], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as repl:
            assert repl.stdin and repl.stdout
            sizes = []
            # Text that was kept, or a message in code that was, would show.
            padding = "x" * 50_000
            for number in range(60):
                print(f'var n = {number}; kernel k(n: i64) {{ assert n >= 0, "{padding}"; print(n); }} k(n)',
                      file=repl.stdin, flush=True)
                self.assertEqual(repl.stdout.readline(), f"{number}\n")
                status = Path(f"/proc/{repl.pid}/status").read_text()
                sizes.append(int(status.split("RssAnon:")[1].split()[0]))
            repl.stdin.close()
        self.assertLess(sizes[-1] - sizes[19], 1500, "in kB")


class Tutorial(ReplTest):
    def test_the_transcript(self):
        self.write("heat.lay", re.findall(r"```lay\n(.*?)```", TUTORIAL, re.DOTALL)[0])
        lines = "".join(re.findall(r"```console\n(.*?)```", TUTORIAL, re.DOTALL)).splitlines(keepends=True)
        self.assertEqual(lines.pop(0), "$ layc repl heat.lay\n")
        prompts = ("lay> ", "...> ")
        typed = "".join(line[len(prompts[0]):] for line in lines if line.startswith(prompts))
        shown = "".join(line for line in lines if not line.startswith(prompts))
        printed = self.layc("repl heat.lay", 1, input=typed, stderr=subprocess.STDOUT).stdout
        times = re.compile(r"[\d.…]+ ms")
        self.assertEqual(times.sub("ms", printed), times.sub("ms", shown))
