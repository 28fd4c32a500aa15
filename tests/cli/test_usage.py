"""Commands, options and exit statuses."""

import re
from pathlib import Path

from harness import LaycTest


class Usage(LaycTest):
    def test_version_and_help(self):
        self.assertRegex(self.layc("--version").stdout, r"^layc \d+\.\d+\.\d+\n$")
        for command in ["build", "check", "run", "explain"]:
            self.assertIn(command, self.layc("--help").stdout)
            self.assertIn("--layouts", self.layc(f"{command} --help").stdout)
        self.assertNotIn("--threads", self.layc("check --help").stdout)

    def test_the_reference_has_every_option(self):
        reference = (Path(__file__).resolve().parents[2] / "docs" / "commands.md").read_text()
        for command in ["build", "check", "run", "explain", "profile", "tune", "fmt"]:
            for option in re.findall(r"--[a-z-]+", self.layc(f"{command} --help").stdout):
                self.assertTrue(option in reference, f"docs/commands.md lacks {option}")

    def test_wrong_usage(self):
        for line, text in [
            ("", "Usage"),
            ("--frobnicate", "--help"),
            ("run", "FILE"),
            ("rnu stars.lay", "did you mean 'run'"),
            ("run stars.lay grow --thread 2", "did you mean '--threads'"),
            ("run stars.lay grow --threads", "--threads"),
            ("run stars.lay grow --threads 0", "'0'"),
            ("run stars.lay grow --repeat 2x", "'2x'"),
            ("run stars.lay grow --backend interpp", "did you mean 'interp'"),
            ("run stars.lay grow --out stars", "ARRAY=FILE"),
            ("run stars.lay grow stars.csv", "NAME=VALUE"),
            ("run stars.lay grow stars=2 --layout Stars = soa", "need quotes"),
            ("run stars.lay grow --stars=stars.csv", "without dashes"),
            ("stars.lay grow stars=2", "'layc run' runs a kernel"),
            ("help run", "did you mean '--help'"),
            ("check stars.lay --threads 2", "'layc check' has no option '--threads'"),
            ("check stars.lay stars.csv", "stars.csv"),
            ("check stars.lay --target sse", "avx2"),
            ("check stars.lay -D scale", "NAME=VALUE"),
            ("check stars.lay --print-after nothing", "no pass"),
            ("stars.lay --target avx2,", "cannot be ''"),
            ("stars.lay --target avx2,sclar", "scalar"),
            ("stars.lay --target avx2,cuda", "list of targets"),
            ("stars.lay --target avx2,scalar --emit asm", "several targets"),
            ("stars.lay --standalone --emit ir", "only for a header"),
            ("stars.lay --depfile stars.d", "--output"),
            ("stars.lay -o stars.hpp --namespace 'a; int b'", "C++ name"),
            ("stars.lay -o stars.hpp --namespace a::", "C++ name"),
        ]:
            self.fails(line, 2, text)

    def test_a_layout_needs_its_array_type(self):
        self.fails("check stars.lay --layout soa", 1, "--layout:1:1: error:", "--layout 'Name = soa'")

    def test_options_go_anywhere_and_the_last_wins(self):
        for line in [
            "--backend interp -D scale=5 run stars.lay grow stars=2",
            "run -Dscale=5 stars.lay --threads=2 grow --unchecked stars=2",
            "run stars.lay grow stars=9 -D scale=1 --backend cuda --backend jit stars=2 -D scale=5",
        ]:
            self.assertEqual(self.layc(line).stdout, "grown 2\n10\n")
        self.layc("-o first.hpp stars.lay -o second.hpp")
        self.assertEqual([path.name for path in self.folder.glob("*.hpp")], ["second.hpp"])

    def test_a_kernel_may_have_a_command_for_its_name(self):
        self.write("named.lay", "kernel check(run: i32) -> i32 { return run; }\nkernel run() -> i32 { return 2; }")
        self.assertEqual(self.layc("run named.lay check run=1").stdout, "1\n")
        self.assertEqual(self.layc("run named.lay run").stdout, "2\n")

    def test_check_is_silent_or_lists_every_error(self):
        result = self.layc("check stars.lay")
        self.assertEqual(result.stdout + result.stderr, "")
        self.write("bad.lay", "kernel a() { print(one); }\nkernel b() { print(two); }\nkernel main() {}\n")
        for command in ["check", "run", "explain", "-o bad.hpp"]:
            self.fails(f"{command} bad.lay", 1, "bad.lay:1:20: error:", "bad.lay:2:20: error:", "^")

    def test_inputs_that_are_missing_or_wrong(self):
        self.fails("check absent.lay", 1, "absent.lay")
        self.fails("check .", 1)
        self.fails("check stars.lay --layouts absent.lay", 1, "absent.lay")
        self.fails("check stars.lay --layout 'Stars = aosoa(0)'", 1)
        self.fails("check stars.lay -D scael=1", 1, "scael")

    def test_verbose_logs_only_to_stderr(self):
        result = self.layc("run stars.lay peek stars=1 at=0 --verbose")
        self.assertEqual(result.stdout, "3\n")
        self.assertIn("ran the kernel", result.stderr)
