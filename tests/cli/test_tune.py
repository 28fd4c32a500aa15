"""What `layc tune` measures and saves. No test depends on which layout is fastest."""

import os
import pty
import re

from harness import STARS_CSV, LaycTest

QUICK = "--target scalar --threads 1 --budget 600"

SAMPLES = """\
record Sample { level: f32, weight: f32 }
array Samples: Sample[];
layout Samples = soa;

kernel main(samples: mut Samples, strict: bool = false) -> f32 {
    samples[0] = Sample(1 + 1.0 / 1024, 1);
    assert !strict || samples[0].level > 1, "the level was lost";
    return samples[0].level - 1;
}
"""


def rows_of(text: str) -> list[list[str]]:
    return [re.split(r"  +", line.strip()) for line in text.split("\n\n")[0].splitlines()[1:]]


class Tune(LaycTest):
    def test_it_ranks_checks_and_saves(self):
        # From a pipe, which can be read only once.
        text = self.layc(f"tune stars.lay grow stars=/dev/stdin {QUICK} -o best.lay", input=STARS_CSV).stdout
        rows = rows_of(text)
        self.assertGreater(len(rows), 1)
        times = [float(row[1]) for row in rows]
        self.assertEqual(times, sorted(times))
        self.assertEqual({row[5] for row in rows}, {"same"})
        self.assertEqual(text.count("(untuned)"), 1)
        self.assertTrue(text.endswith(self.read("best.lay")))
        self.assertIn(self.read("best.lay"), self.layc("explain stars.lay --layouts best.lay").stdout)

    def test_every_array_type_gets_the_plain_arrangements(self):
        self.write(
            "two.lay",
            """record Pair { a: f32, b: f32 }
            array Left, Right: Pair[];
            kernel main(left: mut Left, right: Right) { parallel for [i], x in left { x.a += right[i].b; } }""",
        )
        text = self.layc(f"tune two.lay left=9 right=9 {QUICK}").stdout
        for name in ["Left", "Right"]:
            for arrangement in ["aos", "soa"]:
                self.assertRegex(text, rf"same .*{name} = {arrangement}\b")

    def test_the_budget_ends_it(self):
        text = self.layc("tune stars.lay grow stars=9 --budget 0").stdout
        self.assertEqual([row[3] for row in rows_of(text)], ["1"])
        self.assertIn("A larger --budget", text)

    def test_a_layout_is_respected_and_a_terminal_gets_a_bar(self):
        screen, terminal = pty.openpty()
        self.addCleanup(os.close, screen)
        self.addCleanup(os.close, terminal)
        text = self.layc(f"tune stars.lay grow stars=9 {QUICK} --layout 'Stars = aosoa(3)'", stderr=terminal).stdout
        self.assertEqual([row[6] for row in rows_of(text)], ["Stars = aosoa(3) (untuned)"])
        self.assertIn("--layout 'Stars = auto'", text)
        self.assertRegex(os.read(screen, 4096).decode(), r"^\rtuning \[ +\] +0%.*\r\x1b\[K$")

    def test_the_precision_study_judges_outputs(self):
        self.write("samples.lay", SAMPLES)
        text = self.layc(f"tune samples.lay samples=1 --precision level --tolerance 0.01 {QUICK} -o small.lay").stdout
        rows = {row[1]: row for row in rows_of(text)}
        # Ten bits of mantissa hold the level. With fewer it is still within 0.1%, but the result is lost.
        self.assertEqual((rows["f16"][2], rows["f16"][5], rows["f16"][-1]), ("6", "0", "recommended"))
        self.assertEqual(rows["bf16"][5:], ["1", "the result", "too coarse"])
        self.assertEqual(rows["f32"][-1], "passes")
        self.assertEqual(self.read("small.lay"), "layout Samples = soa {\n    level: as f16;\n};\n")
        self.assertEqual(self.layc("run samples.lay samples=1 --layouts small.lay").stdout, "0.0009765625\n")

    def test_a_width_that_fails_is_reported(self):
        self.write("samples.lay", SAMPLES.replace("level: f32", "level: f32 in 0..=2"))
        line = "tune samples.lay samples=1 strict=true --precision samples.level --tolerance 0 --backend interp"
        text = self.layc(f"{line} {QUICK}").stdout
        self.assertRegex(text, r"With bf16: samples.lay:7:\d+: error: .*the level was lost")
        self.assertIn("fixed(0, 2, 16)", text)
        self.assertIn("within 0 is f16", text)

    def test_wrong_requests(self):
        self.write("plain.lay", "kernel main(x: f32[]) {}")
        for line, status, text in [
            ("plain.lay x=3", 1, "no named array type"),
            ("stars.lay peek stars=2 at=5 -o best.lay", 1, "stars.lay:16"),
            ("stars.lay peek stars=2", 2, "missing an argument"),
            ("stars.lay grow --budget -1", 2, "--budget"),
            ("stars.lay grow --budget nan", 2, "--budget"),
            ("stars.lay grow --precision pos", 2, "--tolerance"),
            ("stars.lay grow --tolerance 1", 2, "--precision"),
            ("stars.lay grow --precision pos,flax --tolerance 1", 2, "flux"),
            ("stars.lay grow --precision kind --tolerance 1", 2, "no float field 'kind'"),
            ("stars.lay grow -o stars.lay", 2, "overwrite"),
        ]:
            self.fails(f"tune {line}", status, text)
