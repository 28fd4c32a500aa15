"""Running: data through every layout, run errors, repeats, back ends and progress."""

import contextlib
import os
import pty
import shutil
import subprocess
from pathlib import Path

from harness import LAYC, STARS_CSV, LaycTest

HEADER = STARS_CSV.splitlines(keepends=True)[0]


class Run(LaycTest):
    def test_stdout_has_prints_then_the_result_then_arrays(self):
        result = self.layc("run stars.lay grow stars=stars.csv --out stars=-")
        self.assertEqual(result.stdout, f"grown 2\n11\n{HEADER}3,2,3,4,5\n8,7,8,9,10\n")
        self.assertEqual(result.stderr, "")

    def test_files_do_not_depend_on_the_layout(self):
        table = HEADER + "".join(f"{i},{-i - 1},{i % 10},{i}.5,{i * i}\n" for i in range(150))
        self.write("many.csv", table)
        for layout in ["aos", "aos packed", "aos sorted", "soa", "aosoa(1)", "aosoa(7)", "aosoa(16)"]:
            for backend in ["jit", "interp"]:
                line = f"run stars.lay grow by=0 --layout 'Stars = {layout}' --backend {backend}"
                self.layc(f"{line} stars=many.csv --out stars=many.npy")
                self.layc(f"{line} stars=many.npy --out stars=back.csv")
                self.assertEqual(self.read("back.csv"), table, line)
                self.assertEqual(self.layc(f"{line} --out stars=-").stdout, f"grown 0\n0\n{HEADER}")

    def test_a_run_error_shows_its_line(self):
        for backend in ["jit", "interp", "cpp"]:
            stderr = self.fails(f"run stars.lay peek stars=2 at=77 --backend {backend}", 1)
            self.assertRegex(stderr, r"^stars\.lay:16:\d+: error: .*77.*\n.*return stars\[at\].*\n +\| +\^")

    def test_repeat_restores_the_inputs_and_prints_once(self):
        self.write(
            "more.lay",
            """record P { a: i8, b: f64 }
            array Ps: P[];
            kernel main(ps: mut Ps, g: mut i32[,], rest: mut i64[]) -> i64 {
                ps[0].a += 1; ps.push(ps[0]); g[1, 1] += 5; rest.push(7);
                print(len(ps), ps[0].a, g[1, 1]);
                return len(ps) + ps[0].a + g[1, 1] + len(rest);
            }""",
        )
        for options in ["--layout 'Ps = aosoa(3)'", "--layout 'Ps = soa'", "--backend interp"]:
            result = self.layc(f"run more.lay ps=1 g=2x2 --repeat 4 --out ps=- {options}")
            self.assertEqual(result.stdout, "2 1 5\n9\na,b\n1,0\n1,0\n")
            self.assertRegex(result.stderr, r"^kernel time: best \d+\.\d{3} ms.* of 4 runs\n$")

    def test_a_target_runs_only_where_the_processor_has_it(self):
        line = "run stars.lay peek stars=1 at=0 --target avx512"
        if "avx512vl" in Path("/proc/cpuinfo").read_text().split():
            self.assertEqual(self.layc(line).stdout, "3\n")
        else:
            self.fails(line, 1, "cannot run", "avx512")

    def test_the_cpp_back_end_uses_cxx_and_cleans_up(self):
        line = "run stars.lay peek stars=stars.csv at=1 --backend cpp --target scalar"
        temporary = self.folder / "a folder's $name"
        temporary.mkdir()
        compiler = os.environ.get("CXX", "c++")

        def environment(cxx):
            return os.environ | {"CXX": cxx, "TMPDIR": str(temporary)}

        self.assertEqual(self.layc(line, env=environment(f"{compiler}  -O0 -Wall")).stdout, "8\n")
        self.fails(line, 1, "no-such-compiler", env=environment("no-such-compiler"))
        self.fails(line, 1, "failed", env=environment(f"{compiler} --no-such-flag"))
        self.assertEqual(list(temporary.iterdir()), [])

    def test_the_cpp_back_end_finds_headers_after_a_move(self):
        line = "run stars.lay peek stars=1 at=0 --backend cpp --target scalar"
        (self.folder / "bin").mkdir()
        moved = Path(shutil.copy(LAYC, self.folder / "bin"))
        self.assertIn("headers are missing", self.layc(line, 1, program=moved).stderr)
        shutil.copytree(LAYC.parent / "include", self.folder / "include")
        self.assertEqual(self.layc(line, program=moved).stdout, "3\n")

    def on_terminal(self, *words):
        """Stdout, and what a terminal got as stderr."""
        terminal, stderr = pty.openpty()
        with subprocess.Popen([LAYC, *words], cwd=self.folder, stdout=subprocess.PIPE, stderr=stderr) as process:
            os.close(stderr)
            shown = b""
            with contextlib.suppress(OSError):  # how a terminal says that its other end has closed
                while chunk := os.read(terminal, 4096):
                    shown += chunk
            os.close(terminal)
            return process.communicate()[0], shown.decode()

    def test_progress_shows_for_a_long_load_on_a_terminal(self):
        self.write("count.lay", "record R { x: i8 }\nkernel main(rs: R[]) -> i64 { return len(rs); }")
        self.write("small.csv", "x\n1\n")
        self.write("large.csv", "x,text\n" + f"1,{'a' * 1000}\n" * 17000)
        stdout, shown = self.on_terminal("run", "count.lay", "rs=large.csv")
        self.assertEqual(stdout, b"17000\n")
        self.assertRegex(shown, r"\rreading large\.csv \[#+ +\] +\d+%")
        self.assertTrue(shown.endswith("\r\x1b[K"))
        self.assertEqual(self.on_terminal("run", "count.lay", "rs=small.csv"), (b"1\n", ""))
        self.assertEqual(self.layc("run count.lay rs=large.csv").stderr, "")
