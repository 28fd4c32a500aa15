"""Data files into reduced storage: enums by name, values that do not fit, and the memory that a run takes."""

import os
import re
import shlex
import subprocess
from pathlib import Path

from harness import LAYC, LaycTest

B2HHH = Path(__file__).resolve().parents[2] / "examples/b2hhh"

HITS = """\
enum Side { left, right, Left }
record Hit { side: Side = Side.right, plane: u8, energy: f64 within 1e-3 }
array Hits: Hit[];
layout Hits = aos packed { plane: as u3; energy: as f32; }

kernel turn(hits: mut Hits, to: Side) -> Side {
    let before = hits[0].side;
    hits[0].side = to;
    return before;
}
kernel count(hits: Hits) -> i64 { return len(hits); }
"""
HEADER = "side,plane,energy\n"


class Storage(LaycTest):
    def setUp(self) -> None:
        super().setUp()
        self.write("hits.lay", HITS)

    def test_enums_go_by_name(self) -> None:
        self.write("hits.csv", HEADER + 'left,1,2\n,3,4\n "Left" ,5,6\n')
        for backend in ("jit", "interp"):
            line = f"run hits.lay turn --backend {backend}"
            self.assertEqual(self.layc(f"{line} hits=hits.csv to=Left --out hits=hits.npy").stdout, "left\n")
            result = self.layc(f"{line} hits=hits.npy to=right --out hits=-")
            self.assertEqual(result.stdout, f"Left\n{HEADER}right,1,2\nright,3,4\nLeft,5,6\n")
        self.fails("run hits.lay turn hits=1 to=up", 1, "to=up", "'left', 'right'")
        self.fails("run hits.lay turn hits=1", 2, "to=<left, right")

    def test_a_misfit_names_field_value_and_row_even_in_a_column_that_nothing_reads(self) -> None:
        misfits = {"up,1,2": ["side", "up"], "left,8,2": ["plane", "8", "u3"], "left,1,1e39": ["energy", "1e+39"]}
        for row, texts in misfits.items():
            self.write("hits.csv", HEADER + "left,1,2\n" * 70_000 + f"\n# a comment\n{row}\nleft,1,2\n")
            for options in ("", "--out hits=out.csv", "--backend interp"):
                self.fails(f"run hits.lay count hits=hits.csv {options}", 1, "hits.csv:70004: error", *texts)

    def peak_bytes(self, line: str) -> int:
        with subprocess.Popen([LAYC, *shlex.split(line)], cwd=self.folder, stdout=subprocess.DEVNULL) as process:
            _, status, usage = os.wait4(process.pid, 0)
        self.assertEqual(status, 0, line)
        return usage.ru_maxrss * 1024

    def test_memory_is_what_explain_says(self) -> None:
        program = f"'{B2HHH}/b2hhh.lay' --layouts '{B2HHH}/layouts/reduced.lay'"
        explained = float(re.findall(r"Events: ([\d.]+) bytes", self.layc(f"explain {program}").stdout)[0])
        small, large = (self.peak_bytes(f"run {program} generate n={n}") for n in (1_000_000, 7_000_000))
        self.assertLessEqual(explained, 46)
        self.assertAlmostEqual((large - small) / 6e6 / explained, 1, delta=0.02)

    def test_columns_that_nothing_reads_take_no_memory(self) -> None:
        self.write(
            "wide.lay",
            """record Row { used: u8, unread: f64[63] = 1 }
            array Rows: Row[];
            kernel main(rows: Rows) -> u8 { return rows[0].used; }""",
        )
        self.write("few.csv", "used\n1\n")
        self.write("many.csv", "used\n" + "1\n" * 200_000)
        few, many = (self.peak_bytes(f"run wide.lay rows={name}.csv") for name in ("few", "many"))
        self.assertLess(many - few, 0.2 * 200_000 * 63 * 8)
